//===- Logic.td - Composite predicates ------------------------------------===//

#ifndef OPMATH_DIALECT_COMPOSITES_LOGIC_TD
#define OPMATH_DIALECT_COMPOSITES_LOGIC_TD

include "opmath/Dialect/Composites/Base.td"

def IsnanOp : Opmath_CompositePredicate<"isnan", "Whether self is NaN">;
def : Pat<(IsnanOp $x), (NeOp $x, $x)>;

def IsinfOp : Opmath_CompositePredicate<"isinf", "Whether self is infinite">;
def : Pat<(IsinfOp $x), (EqOp (AbsOp $x), (Infinity $x)), [(IsFloat $x)], [], First>;
def : Pat<(IsinfOp $x), (NeOp $x, $x)>;

def SignbitOp : Opmath_CompositePredicate<"signbit", "Whether the sign bit is set">;
def : Pat<(SignbitOp $x), (LtOp (CopysignOp (One $x), $x), (Zero $x)),
          [(IsFloat $x)], [], First>;
def : Pat<(SignbitOp $x), (LtOp $x, (Zero $x))>;

def LogicalNotOp : Opmath_CompositePredicate<"logical_not", "self == 0">;
def : Pat<(LogicalNotOp $x), (EqOp $x, (Zero $x))>;

class Connective<Op logical, Op bitwise>
    : Pat<(logical $a, $b), (bitwise (NeOp $a, (Zero $a)), (NeOp $b, (Zero $b)))>;

def LogicalAndOp : Opmath_CompositePredicate<"logical_and", "Whether both are nonzero", Binary>;
def : Connective<LogicalAndOp, BitwiseAndOp>;

def LogicalOrOp : Opmath_CompositePredicate<"logical_or", "Whether either is nonzero", Binary>;
def : Connective<LogicalOrOp, BitwiseOrOp>;

def LogicalXorOp : Opmath_CompositePredicate<"logical_xor", "Whether just one is nonzero", Binary>;
def : Connective<LogicalXorOp, BitwiseXorOp>;

#endif // OPMATH_DIALECT_COMPOSITES_LOGIC_TD
