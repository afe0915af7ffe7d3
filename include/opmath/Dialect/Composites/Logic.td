//===- Logic.td - Composite predicates ------------------------------------===//

#ifndef OPMATH_DIALECT_COMPOSITES_LOGIC_TD
#define OPMATH_DIALECT_COMPOSITES_LOGIC_TD

include "opmath/Dialect/Composites/Base.td"
include "opmath/Dialect/IR/Composites/Logic.td"

defvar IsnanOp = Opmath_IsnanOp;
def : Pat<(IsnanOp $x), (NeOp $x, $x)>;

defvar IsinfOp = Opmath_IsinfOp;
def : Pat<(IsinfOp $x), (EqOp (AbsOp $x), (Infinity $x)), [(IsFloat $x)], [], First>;
def : Pat<(IsinfOp $x), (NeOp $x, $x)>;

defvar SignbitOp = Opmath_SignbitOp;
def : Pat<(SignbitOp $x), (LtOp (CopysignOp (One $x), $x), (Zero $x)),
          [(IsFloat $x)], [], First>;
def : Pat<(SignbitOp $x), (LtOp $x, (Zero $x))>;

defvar LogicalNotOp = Opmath_LogicalNotOp;
def : Pat<(LogicalNotOp $x), (EqOp $x, (Zero $x))>;

class Connective<Op logical, Op bitwise>
    : Pat<(logical $a, $b), (bitwise (NeOp $a, (Zero $a)), (NeOp $b, (Zero $b)))>;

defvar LogicalAndOp = Opmath_LogicalAndOp;
def : Connective<LogicalAndOp, BitwiseAndOp>;

defvar LogicalOrOp = Opmath_LogicalOrOp;
def : Connective<LogicalOrOp, BitwiseOrOp>;

defvar LogicalXorOp = Opmath_LogicalXorOp;
def : Connective<LogicalXorOp, BitwiseXorOp>;

#endif // OPMATH_DIALECT_COMPOSITES_LOGIC_TD
