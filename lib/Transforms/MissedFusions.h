//===- MissedFusions.h - Tell why a product reads a wide weight -----------===//

#ifndef OPMATH_LIB_TRANSFORMS_MISSEDFUSIONS_H
#define OPMATH_LIB_TRANSFORMS_MISSEDFUSIONS_H

#include "mlir/IR/Operation.h"

namespace mlir::opmath {

/// Gives a remark at each dequantize in `root` that a product or an embedding
/// bag still reads, directly or not. Fusion must have ended.
void explainMissedFusions(Operation *root);

} // namespace mlir::opmath

#endif // OPMATH_LIB_TRANSFORMS_MISSEDFUSIONS_H
