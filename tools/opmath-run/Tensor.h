//===- Tensor.h - Tensors, and the files that hold them -------------------===//

#ifndef OPMATH_TOOLS_OPMATH_RUN_TENSOR_H
#define OPMATH_TOOLS_OPMATH_RUN_TENSOR_H

#include "opmath/Runtime/Program.h"

#include <ostream>

namespace mlir::opmath::runtime {

/// Dense, row-major and little-endian.
struct Tensor {
  explicit Tensor(TensorType type)
      : type(std::move(type)), memory(this->type.getBytes()) {}
  /// Throws unless `bytes` is as long as `type` says.
  Tensor(TensorType type, std::string_view bytes);

  std::string_view getBytes() const {
    return {reinterpret_cast<const char *>(memory.data()), memory.size()};
  }

  TensorType type;
  Allocation memory;
};

/// Prints the type, then the elements in order.
std::ostream &operator<<(std::ostream &stream, const Tensor &tensor);

/// NumPy has no bf16 or fp8, and stores them as raw bytes. `readNpy` gives such
/// a tensor this stand-in for `element`. It is empty for a type that NumPy has.
std::string getRawElement(const std::string &element);

Tensor readNpy(std::string_view contents);
std::string writeNpy(const Tensor &tensor);

} // namespace mlir::opmath::runtime

#endif // OPMATH_TOOLS_OPMATH_RUN_TENSOR_H
