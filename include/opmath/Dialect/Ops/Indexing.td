//===- Indexing.td - Short names for IR/Primitives/Indexing.td ------------===//

#ifndef OPMATH_DIALECT_OPS_INDEXING_TD
#define OPMATH_DIALECT_OPS_INDEXING_TD

include "opmath/Dialect/Base.td"
include "opmath/Dialect/IR/Primitives/Indexing.td"

defvar IotaOp = Opmath_IotaOp;
defvar CheckOp = Opmath_CheckOp;
defvar GatherOp = Opmath_GatherOp;
defvar ScatterOp = Opmath_ScatterOp;
defvar GuardOp = Opmath_GuardOp;

#endif // OPMATH_DIALECT_OPS_INDEXING_TD
