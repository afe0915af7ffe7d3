//===- Safetensors.h - The safetensors file format ------------------------===//

#ifndef OPMATH_RUNTIME_SAFETENSORS_H
#define OPMATH_RUNTIME_SAFETENSORS_H

#include "opmath/Runtime/Program.h"

namespace mlir::opmath::runtime {

struct StoredTensor {
  TensorType type;
  std::string_view bytes;
};

/// Returns the tensors of a file by name. Their bytes point into `contents`.
std::map<std::string, StoredTensor> readSafetensors(std::string_view contents);
std::string
writeSafetensors(const std::map<std::string, StoredTensor> &tensors);

} // namespace mlir::opmath::runtime

#endif // OPMATH_RUNTIME_SAFETENSORS_H
