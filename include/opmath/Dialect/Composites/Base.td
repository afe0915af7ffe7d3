//===- Base.td - What decompositions are written with ---------------------===//
//
// A decomposition sees only widened ops: every operand that is not `Verbatim` is
// a tensor of the compute type. So a formula needs no casts.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_DIALECT_COMPOSITES_BASE_TD
#define OPMATH_DIALECT_COMPOSITES_BASE_TD

include "opmath/Dialect/IR/PatternBase.td"
include "opmath/Dialect/Ops.td"

class Like<string value> : Opmath_ConstantLike<value>;
def Zero : Like<"0">;
def Half : Like<"0.5">;
def One : Like<"1">;
def Two : Like<"2">;
def Infinity : Like<"INFINITY">;
def NaN : Like<"NAN">;

defvar CastLike = Opmath_CastLike;
defvar IsFloat = Opmath_IsFloat;

// The function of the second argument, only as accurate as the first argument needs. That
// is the result being replaced, and no step in between may magnify the error.
def ExpFor : NativeCodeCall<"createFor<ExpOp, ApproxExpOp>($_builder, $_loc, $0, $1)">;
def ErfcFor : NativeCodeCall<"createFor<ErfcOp, ApproxErfcOp>($_builder, $_loc, $0, $1)">;

// The argument is a constant that equals `value`.
class Is<string value> : Constraint<CPred<"getSplatValue($0) == " # value>>;

// For a pattern that is a special case of another.
defvar First = (addBenefit 100);

#endif // OPMATH_DIALECT_COMPOSITES_BASE_TD
