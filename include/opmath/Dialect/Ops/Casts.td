//===- Casts.td - Short names for IR/Primitives/Casts.td ------------------===//

#ifndef OPMATH_DIALECT_OPS_CASTS_TD
#define OPMATH_DIALECT_OPS_CASTS_TD

include "opmath/Dialect/Base.td"
include "opmath/Dialect/IR/Primitives/Casts.td"

defvar ConstantOp = Opmath_ConstantOp;
defvar CastOp = Opmath_CastOp;
defvar WidenOp = Opmath_WidenOp;
defvar NarrowOp = Opmath_NarrowOp;
defvar BitcastOp = Opmath_BitcastOp;

#endif // OPMATH_DIALECT_OPS_CASTS_TD
