//===- Dialect.h - The opmath dialect -------------------------------------===//

#ifndef OPMATH_DIALECT_DIALECT_H
#define OPMATH_DIALECT_DIALECT_H

#include "mlir/IR/Dialect.h"

#include "opmath/Dialect/Dialect.h.inc"
#include "opmath/Dialect/Enums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "opmath/Dialect/Attributes.h.inc"

namespace mlir::opmath {

/// The precision policy of the module that is, or holds, `op`.
Precision getPrecision(Operation *op);

} // namespace mlir::opmath

#endif // OPMATH_DIALECT_DIALECT_H
