//===- Formula.cpp - Numbers that depend on a call's sizes ----------------===//

#include "opmath/Runtime/Program.h"

#include <algorithm>

using namespace mlir::opmath::runtime;

int64_t Formula::compute(std::span<const int64_t> sizes) const {
  if (kind == Kind::Size)
    return sizes[number];
  int64_t lhs = operands[0].evaluate(sizes), rhs = operands[1].evaluate(sizes),
          result = 0;
  if (kind == Kind::CeilDiv)
    return lhs / rhs + (lhs % rhs > 0 ? 1 : 0);
  if (kind == Kind::Add ? __builtin_add_overflow(lhs, rhs, &result)
                        : __builtin_mul_overflow(lhs, rhs, &result))
    throw std::runtime_error("the sizes are too large");
  return result;
}

TensorType Parameter::getType(std::span<const int64_t> sizes) const {
  TensorType type{isSize() ? "i64" : element, {}};
  for (const Formula &size : shape)
    type.shape.push_back(size.evaluate(sizes));
  return type;
}

std::vector<int64_t> Function::readSizes(void *const *buffers) const {
  std::vector<int64_t> sizes;
  for (const Parameter &input : inputs) {
    if (input.isSize())
      sizes.push_back(*static_cast<const int64_t *>(*buffers));
    ++buffers;
  }
  for (const auto &[lhs, rhs, isBound, message] : requirements)
    if (int64_t left = lhs.evaluate(sizes), right = rhs.evaluate(sizes);
        isBound ? left > right : left != right)
      throw std::runtime_error(message + ": " + std::to_string(left) +
                               (isBound ? " exceeds " : " and ") +
                               std::to_string(right));
  if (sizes.empty())
    return sizes;
  for (const auto *parameters : {&inputs, &outputs}) {
    for (const Parameter &parameter : *parameters) {
      int64_t bytes = sizeof(double);
      for (const Formula &formula : parameter.shape) {
        int64_t size = formula.evaluate(sizes);
        if (size < 0 || __builtin_mul_overflow(bytes, size, &bytes))
          throw std::runtime_error(size < 0 ? "a size is negative"
                                            : "the sizes are too large");
      }
    }
  }
  return sizes;
}

bool Function::hasJumps() const {
  return std::ranges::any_of(
      launches, [](const Launch &launch) { return launch.jump.has_value(); });
}

int64_t Function::getWorkspaceBytes(std::span<const int64_t> sizes) const {
  int64_t bytes = 0;
  if (__builtin_add_overflow(workspaceBytes,
                             std::max<int64_t>(dynamicBytes.evaluate(sizes), 0),
                             &bytes))
    throw std::runtime_error("the sizes are too large");
  return bytes;
}
