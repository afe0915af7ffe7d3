//===- Logic.td - Composite predicates ------------------------------------===//

#ifndef OPMATH_DIALECT_IR_COMPOSITES_LOGIC_TD
#define OPMATH_DIALECT_IR_COMPOSITES_LOGIC_TD

include "opmath/Dialect/IR/Base.td"

def Opmath_IsnanOp : Opmath_CompositePredicate<"isnan", "Whether self is NaN">;

def Opmath_IsinfOp : Opmath_CompositePredicate<"isinf", "Whether self is infinite">;

def Opmath_SignbitOp : Opmath_CompositePredicate<"signbit", "Whether the sign bit is set">;

def Opmath_LogicalNotOp : Opmath_CompositePredicate<"logical_not", "self == 0">;

def Opmath_LogicalAndOp : Opmath_CompositePredicate<"logical_and", "Whether both are nonzero",
    Opmath_Binary>;

def Opmath_LogicalOrOp : Opmath_CompositePredicate<"logical_or", "Whether either is nonzero",
    Opmath_Binary>;

def Opmath_LogicalXorOp : Opmath_CompositePredicate<"logical_xor", "Whether just one is nonzero",
    Opmath_Binary>;

#endif // OPMATH_DIALECT_IR_COMPOSITES_LOGIC_TD
