//===- AffineForm.h - An operand as scaled and shifted codes --------------===//

#ifndef OPMATH_LIB_TRANSFORMS_AFFINEFORM_H
#define OPMATH_LIB_TRANSFORMS_AFFINEFORM_H

#include "opmath/Dialect/Ops.h"

namespace mlir::opmath {

/// If `operand` is computed from 8-bit codes by views, concatenations, casts
/// and arithmetic with scales and offsets, rebuilds it as one dequantize. The
/// result omits the intermediate roundings, so only a sum may read it. Unused
/// ops may be left behind, even when the function returns null.
Value rebuildAsDequantize(ImplicitLocOpBuilder &b, Value operand);

} // namespace mlir::opmath

#endif // OPMATH_LIB_TRANSFORMS_AFFINEFORM_H
