//===- AffineForm.h - An operand as scaled and shifted codes --------------===//

#ifndef OPMATH_LIB_TRANSFORMS_AFFINEFORM_H
#define OPMATH_LIB_TRANSFORMS_AFFINEFORM_H

#include "opmath/Dialect/Ops.h"

namespace mlir::opmath {

/// If `operand` is computed from 8-bit codes by views, concatenations, casts
/// and arithmetic with scales and offsets, builds it anew as one dequantize.
/// That leaves out the roundings in between, so only a sum may read it. It may
/// leave unused ops behind, also where it returns null.
Value rebuildAsDequantize(ImplicitLocOpBuilder &b, Value operand);

} // namespace mlir::opmath

#endif // OPMATH_LIB_TRANSFORMS_AFFINEFORM_H
