//===- Contractions.td - Short names for IR/Primitives/Contractions.td ----===//

#ifndef OPMATH_DIALECT_OPS_CONTRACTIONS_TD
#define OPMATH_DIALECT_OPS_CONTRACTIONS_TD

include "opmath/Dialect/Ops/Quantization.td"
include "opmath/Dialect/IR/Primitives/Contractions.td"

defvar MatmulOp = Opmath_MatmulOp;
defvar FusedMatmulOp = Opmath_FusedMatmulOp;
defvar AttentionOp = Opmath_AttentionOp;
defvar EmbeddingBagOp = Opmath_EmbeddingBagOp;

#endif // OPMATH_DIALECT_OPS_CONTRACTIONS_TD
