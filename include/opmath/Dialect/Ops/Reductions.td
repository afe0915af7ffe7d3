//===- Reductions.td - Short names for IR/Primitives/Reductions.td --------===//

#ifndef OPMATH_DIALECT_OPS_REDUCTIONS_TD
#define OPMATH_DIALECT_OPS_REDUCTIONS_TD

include "opmath/Dialect/Base.td"
include "opmath/Dialect/IR/Primitives/Reductions.td"

defvar SumOp = Opmath_SumOp;
defvar ProdOp = Opmath_ProdOp;
defvar AmaxOp = Opmath_AmaxOp;
defvar AminOp = Opmath_AminOp;

#endif // OPMATH_DIALECT_OPS_REDUCTIONS_TD
