//===- Memory.cpp - Tensor sizes and aligned memory -----------------------===//

#include "opmath/Runtime/Program.h"

#include <cstdlib>
#include <map>

using namespace mlir::opmath::runtime;

int64_t TensorType::getElementBytes() const {
  static const std::map<std::string, int64_t> sizes = {
      {"i1", 1},
      {"i8", 1},
      {"ui8", 1},
      {"f8E4M3FN", 1},
      {"f8E5M2", 1},
      {"i16", 2},
      {"f16", 2},
      {"bf16", 2},
      {"i32", 4},
      {"f32", 4},
      {"i64", 8},
      {"f64", 8},
      // Files may have these, and functions take their bits.
      {"ui16", 2},
      {"f8E8M0FNU", 1},
      {"f8E4M3FNUZ", 1},
      {"f8E5M2FNUZ", 1},
      {"raw8", 1},
      {"raw16", 2}};
  auto found = sizes.find(element);
  if (found == sizes.end())
    throw std::runtime_error("unsupported element type " + element);
  return found->second;
}

int64_t TensorType::getBytes() const {
  int64_t bytes = getElementBytes();
  for (int64_t size : shape)
    if (size < 0 || __builtin_mul_overflow(bytes, size, &bytes))
      throw std::runtime_error(toString() + " has an impossible size");
  return bytes;
}

void TensorType::checkBytes(int64_t bytes) const {
  if (getBytes() != bytes)
    throw std::runtime_error(toString() + " takes " +
                             std::to_string(getBytes()) +
                             " bytes, but there are " + std::to_string(bytes));
}

std::string TensorType::toString() const {
  std::string text = "tensor<";
  for (int64_t size : shape)
    text += std::to_string(size) + "x";
  return text + element + ">";
}

Allocation::Allocation(size_t bytes)
    : memory(static_cast<std::byte *>(std::aligned_alloc(
                 kAlignment, (bytes / kAlignment + 1) * kAlignment)),
             std::free),
      bytes(bytes) {
  if (!memory)
    throw std::runtime_error("cannot allocate " + std::to_string(bytes) +
                             " bytes");
}
