//===- LanePattern.cpp - Indices whose lanes differ by constants ----------===//

#include "LanePattern.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::opmath;

/// Larger factors could make an offset overflow.
constexpr int64_t kMaxLaneOffset = int64_t{1} << 30;

LanePattern LanePattern::consecutive(Expr first, int64_t alignment,
                                     int64_t width) {
  return {first, alignment, llvm::to_vector(llvm::seq(width))};
}

LanePattern LanePattern::uniform(Expr scalar, int64_t width) {
  std::optional<int64_t> known = getConstantIntValue(Value(scalar));
  return {scalar, known && *known >= 0 ? *known : 1,
          SmallVector<int64_t>(width, 0)};
}

Expr LanePattern::emit() const {
  if (isUniform())
    return base;
  ImplicitLocOpBuilder &b = base.getBuilder();
  Expr steps(b, arith::ConstantOp::create(b, b.getIndexVectorAttr(offsets)));
  return spread(base, steps) + steps.to<arith::IndexCastOp>(base.getType());
}

/// The quotient and the remainder, unless they depend on where the base lies
/// between two multiples of `divisor`.
static std::optional<std::pair<LanePattern, LanePattern>>
divideLanes(const LanePattern &pattern, int64_t divisor) {
  LanePattern quotient = pattern, remainder = pattern;
  quotient.base = pattern.base.apply<arith::DivUIOp>(divisor);
  if (pattern.alignment % divisor == 0) {
    quotient.alignment /= divisor;
    remainder.base = pattern.base.like(0);
    remainder.alignment = 0;
  } else {
    remainder.base = pattern.base.apply<arith::RemUIOp>(divisor);
    remainder.alignment = std::gcd(pattern.alignment, divisor);
    quotient.alignment = 1;
    if (*llvm::max_element(pattern.offsets) >= remainder.alignment)
      return std::nullopt;
  }
  for (auto [whole, rest] : llvm::zip(quotient.offsets, remainder.offsets)) {
    whole /= divisor;
    rest %= divisor;
  }
  return std::pair(quotient, remainder);
}

std::optional<LanePattern> LanePattern::apply(Operation *op,
                                              ArrayRef<LanePattern> operands) {
  LanePattern result = operands.front();
  if (isa<arith::IndexCastOp>(op)) {
    result.base =
        result.base.to<arith::IndexCastOp>(op->getResult(0).getType());
    return result;
  }
  const LanePattern &other = operands.back();
  if (isa<arith::AddIOp>(op) || (isa<arith::SubIOp>(op) && other.isUniform())) {
    result.base = isa<arith::AddIOp>(op) ? result.base + other.base
                                         : result.base - other.base;
    result.alignment = std::gcd(result.alignment, other.alignment);
    for (auto [sum, offset] : llvm::zip(result.offsets, other.offsets))
      sum += offset;
    return result;
  }

  int64_t number = getConstantIntValue(Value(other.base)).value_or(0);
  if (!other.isUniform() || number <= 0 || number > kMaxLaneOffset)
    return std::nullopt;
  if (isa<arith::MulIOp>(op) && result.alignment <= kMaxLaneOffset &&
      *llvm::max_element(result.offsets) <= kMaxLaneOffset) {
    result.base = result.base * number;
    result.alignment *= number;
    for (int64_t &offset : result.offsets)
      offset *= number;
    return result;
  }
  if (isa<arith::DivUIOp, arith::RemUIOp>(op))
    if (auto parts = divideLanes(result, number))
      return isa<arith::DivUIOp>(op) ? parts->first : parts->second;
  return std::nullopt;
}
