//===- RoundActivations.h - Round a product's left operand to 8 bits ------===//

#ifndef OPMATH_LIB_TARGET_CPU_ROUNDACTIVATIONS_H
#define OPMATH_LIB_TARGET_CPU_ROUNDACTIVATIONS_H

#include "opmath/Plan/Format.h"

namespace mlir::opmath::cpu {

/// Whether the module allows `op` to round its activations, and integers can
/// then multiply them by a weight in `format`.
bool mayRoundActivations(plan::ProductOp op, const plan::Format &format);

/// Gives `op` codes and a scale for each block of them. These are computed by
/// ordinary ops, which later fuse with what produces the activations.
void roundActivations(plan::ProductOp op);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_ROUNDACTIVATIONS_H
