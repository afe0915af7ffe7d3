//===- Values.cpp - Which values a scalar can have ------------------------===//

#include "Values.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

Interval Interval::of(BodyAnalysis &analysis, Value integer, bool isSigned) {
  ConstantIntRanges range = analysis.getRange(integer);
  if (isSigned)
    return {range.smin().getSExtValue(), range.smax().getSExtValue()};
  return {static_cast<int64_t>(range.umin().getLimitedValue(INT64_MAX)),
          static_cast<int64_t>(range.umax().getLimitedValue(INT64_MAX))};
}

int64_t Interval::countBits() const {
  return llvm::bit_width(static_cast<uint64_t>(max) -
                         static_cast<uint64_t>(min));
}

Type Interval::findType(MLIRContext *context) const {
  if (min >= 0 && max > INT8_MAX && max <= UINT8_MAX)
    return IntegerType::get(context, 8, IntegerType::Unsigned);
  for (unsigned width : {8, 16, 32})
    if (isWithin(llvm::minIntN(width), llvm::maxIntN(width)))
      return IntegerType::get(context, width);
  return nullptr;
}

/// If the f32 `value` is always an integer of 16 bits, its interval.
static std::optional<Interval> findIntegers(BodyAnalysis &analysis,
                                            Value value) {
  Operation *source = value.getDefiningOp();
  std::optional<Interval> found;
  if (isa_and_nonnull<arith::SIToFPOp, arith::UIToFPOp>(source))
    found = Interval::of(analysis, source->getOperand(0),
                         isa<arith::SIToFPOp>(source));
  if (isa_and_nonnull<arith::NegFOp>(source))
    if (auto before = findIntegers(analysis, source->getOperand(0)))
      found = {-before->max, -before->min};
  if (FloatAttr number;
      isa_and_nonnull<arith::AddFOp, arith::SubFOp>(source) &&
      matchPattern(source->getOperand(1), m_Constant(&number)) &&
      number.getValue().isInteger() &&
      std::abs(number.getValueAsDouble()) <= INT16_MAX) {
    int64_t shift = static_cast<int64_t>(number.getValueAsDouble()) *
                    (isa<arith::SubFOp>(source) ? -1 : 1);
    if (auto before = findIntegers(analysis, source->getOperand(0)))
      found = {before->min + shift, before->max + shift};
  }
  return found && found->isWithin(INT16_MIN, INT16_MAX) ? found : std::nullopt;
}

namespace {
/// Folds an expression of one stored byte, for one value of that byte.
struct ByteFolder {
  /// Returns null if `value` depends on more than that byte, or on an op that
  /// does not fold.
  Attribute fold(Value value);

  unsigned byte;
  Operation *load = nullptr;
  DenseMap<Value, Attribute> known = DenseMap<Value, Attribute>();
};
} // namespace

Attribute ByteFolder::fold(Value value) {
  Operation *op = value.getDefiningOp();
  if (Attribute number = known.lookup(value); number || !op)
    return number;
  if (isa<tensor::ExtractOp>(op)) {
    if (std::exchange(load, op) || !value.getType().isInteger(8))
      return nullptr;
    return known[value] = IntegerAttr::get(value.getType(), APInt(8, byte));
  }
  SmallVector<Attribute> operands;
  for (Value operand : op->getOperands())
    if (!operands.emplace_back(fold(operand)))
      return nullptr;
  SmallVector<OpFoldResult> results;
  if (op->getNumRegions() != 0 || failed(op->fold(operands, results)) ||
      results.empty())
    return nullptr;
  Attribute number = isa<Value>(results.front())
                         ? fold(cast<Value>(results.front()))
                         : cast<Attribute>(results.front());
  return known[value] = number;
}

/// Whether `value` is a constant or a function of one byte, such as a power of
/// two, that needs no more bits than a bf16 has.
static bool fitsBF16(Value value) {
  return llvm::all_of(llvm::seq(256U), [&](unsigned byte) {
    auto number = dyn_cast_or_null<FloatAttr>(ByteFolder{byte}.fold(value));
    return number && number.getValue().bitcastToAPInt().countr_zero() >= 16;
  });
}

Type plan::findExactType(BodyAnalysis &analysis, Value value, Type preferred) {
  MLIRContext *context = value.getContext();
  if (std::optional<Interval> integers = findIntegers(analysis, value))
    return preferred && preferred.isUnsignedInteger() &&
                   integers->isWithin(0, UINT8_MAX)
               ? preferred
               : integers->findType(context);
  if (auto negation = value.getDefiningOp<arith::NegFOp>())
    value = negation.getOperand();
  if (auto extension = value.getDefiningOp<arith::ExtFOp>())
    return extension.getIn().getType();
  return fitsBF16(value) ? BFloat16Type::get(context) : value.getType();
}
