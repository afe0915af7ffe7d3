//===- Ops.td - Short names for IR/Primitives.td --------------------------===//

#ifndef OPMATH_DIALECT_OPS_TD
#define OPMATH_DIALECT_OPS_TD

include "opmath/Dialect/Ops/Casts.td"
include "opmath/Dialect/Ops/Contractions.td"
include "opmath/Dialect/Ops/Indexing.td"
include "opmath/Dialect/Ops/Pointwise.td"
include "opmath/Dialect/Ops/Quantization.td"
include "opmath/Dialect/Ops/Reductions.td"
include "opmath/Dialect/Ops/Shapes.td"

#endif // OPMATH_DIALECT_OPS_TD
