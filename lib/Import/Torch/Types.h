//===- Types.h - torch-mlir's types, read from their text -----------------===//

#ifndef OPMATH_LIB_IMPORT_TORCH_TYPES_H
#define OPMATH_LIB_IMPORT_TORCH_TYPES_H

#include "mlir/IR/Types.h"

namespace mlir::opmath::torch {

/// Whether `type` is of the `torch` dialect, which may or may not be loaded.
bool isTorchType(Type type);

/// The ranked tensor for a value tensor, and `i64`, `f64` or `i1` for a Python
/// number. Null for any other type.
Type convertType(Type type);

} // namespace mlir::opmath::torch

#endif // OPMATH_LIB_IMPORT_TORCH_TYPES_H
