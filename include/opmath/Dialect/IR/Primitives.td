//===- Primitives.td - The ops that have a lowering -----------------------===//

#ifndef OPMATH_DIALECT_IR_PRIMITIVES_TD
#define OPMATH_DIALECT_IR_PRIMITIVES_TD

include "opmath/Dialect/IR/Primitives/Casts.td"
include "opmath/Dialect/IR/Primitives/Contractions.td"
include "opmath/Dialect/IR/Primitives/Indexing.td"
include "opmath/Dialect/IR/Primitives/Pointwise.td"
include "opmath/Dialect/IR/Primitives/Quantization.td"
include "opmath/Dialect/IR/Primitives/Reductions.td"
include "opmath/Dialect/IR/Primitives/Shapes.td"
include "opmath/Dialect/IR/Primitives/Windows.td"

#endif // OPMATH_DIALECT_IR_PRIMITIVES_TD
