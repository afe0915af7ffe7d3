//===- RoundActivations.h - Round a product's left operand to 8 bits ------===//

#ifndef OPMATH_LIB_TARGET_CPU_ROUNDACTIVATIONS_H
#define OPMATH_LIB_TARGET_CPU_ROUNDACTIVATIONS_H

#include "opmath/Plan/Format.h"

namespace mlir::opmath::cpu {

/// Whether the module allows `op` to round its activations, and integers can
/// then multiply them by a weight in `format`.
bool mayRoundActivations(plan::ProductOp op, const plan::Format &format);

/// Quantizes the left operand of `op` to 8-bit codes with a scale for each
/// block. Ordinary ops compute both, so they later fuse with the producer of
/// the activations.
void roundActivations(plan::ProductOp op);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_ROUNDACTIVATIONS_H
