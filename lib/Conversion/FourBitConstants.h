//===- FourBitConstants.h - Store codes of four bits in a type of four ----===//

#ifndef OPMATH_LIB_CONVERSION_FOURBITCONSTANTS_H
#define OPMATH_LIB_CONVERSION_FOURBITCONSTANTS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::opmath {

/// Replaces constant codes that fit four bits by a constant of `i4` or
/// `f4E2M1FN`, and an op that extends it to eight. Returns those ops.
SmallVector<linalg::GenericOp> createFourBitConstants(Operation *root);

/// Moves `extension` past views, into the bodies of the linalg ops that compute
/// with it. No tensor of eight bits is then left for a folder to store.
void sinkIntoReaders(linalg::GenericOp extension);

} // namespace mlir::opmath

#endif // OPMATH_LIB_CONVERSION_FOURBITCONSTANTS_H
