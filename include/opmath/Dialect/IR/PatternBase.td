//===- PatternBase.td - What decompositions are written with --------------===//

#ifndef OPMATH_DIALECT_IR_PATTERNBASE_TD
#define OPMATH_DIALECT_IR_PATTERNBASE_TD

include "mlir/IR/PatternBase.td"

// A 0-dim constant with the element type of the argument. `value` is C++.
class Opmath_ConstantLike<string value> : NativeCodeCall<
    "::mlir::opmath::createConstantLike($_builder, $_loc, $0, " # value # ")">;

// The first argument, converted to the element type of the second.
def Opmath_CastLike : NativeCodeCall<
    "$_builder.createOrFold<::mlir::opmath::CastOp>($_loc, $0, ::mlir::getElementTypeOrSelf($1))">;

def Opmath_IsFloat
    : Constraint<CPred<"::llvm::isa<::mlir::FloatType>(::mlir::getElementTypeOrSelf($0))">>;

#endif // OPMATH_DIALECT_IR_PATTERNBASE_TD
