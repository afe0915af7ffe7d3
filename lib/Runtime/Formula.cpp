//===- Formula.cpp - Numbers that depend on a call's sizes ----------------===//

#include "opmath/Runtime/Program.h"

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
