//===- Widened.h - What --opmath-widen establishes ------------------------===//

#ifndef OPMATH_TRANSFORMS_WIDENED_H
#define OPMATH_TRANSFORMS_WIDENED_H

#include "opmath/Interfaces/Interfaces.h"

namespace mlir::opmath {

/// Whether `op` already computes in its compute type.
bool isWidened(OpmathOpInterface op);

/// Reports an error unless `op` computes in its compute type, or is marked
/// `opmath.keep`.
LogicalResult verifyWidened(OpmathOpInterface op);

} // namespace mlir::opmath

#endif // OPMATH_TRANSFORMS_WIDENED_H
