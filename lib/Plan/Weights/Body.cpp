//===- Body.cpp - Facts about the body of a generate ----------------------===//

#include "opmath/Plan/Weights/Body.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Plan/Layout.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

SetVector<Value> plan::getInputs(Operation *op) {
  SetVector<Value> inputs(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return inputs;
}

//===----------------------------------------------------------------------===//
// Ranges
//===----------------------------------------------------------------------===//

/// The tensor that `extract`, in the body of `op`, reads.
static Value getExtracted(GenerateOp op, tensor::ExtractOp extract) {
  return op.getOperand(cast<BlockArgument>(extract.getTensor()).getArgNumber() -
                       op.getType().getRank());
}

static std::optional<ConstantIntRanges> findLiteralRange(Value tensor) {
  DenseIntElementsAttr literal;
  if (!matchPattern(tensor, m_Constant(&literal)) || literal.empty() ||
      literal.getNumElements() > kMaxTableEntries)
    return std::nullopt;
  ConstantIntRanges range = ConstantIntRanges::constant(*literal.begin());
  for (const APInt &element : literal)
    range = range.rangeUnion(ConstantIntRanges::constant(element));
  return range;
}

/// If `guard` checks that its value is below a number, that number.
static std::optional<APInt> findGuardedBound(GuardOp guard) {
  auto comparison = guard.getCondition().getDefiningOp<arith::CmpIOp>();
  APInt bound;
  if (comparison && comparison.getPredicate() == arith::CmpIPredicate::ult &&
      comparison.getLhs() == guard.getValue() &&
      matchPattern(comparison.getRhs(), m_ConstantInt(&bound)) &&
      !bound.isZero() && matchPattern(guard.getSubstitute(), m_Zero()))
    return bound;
  return std::nullopt;
}

ConstantIntRanges BodyAnalysis::inferRange(Value value) {
  unsigned width = ConstantIntRanges::getStorageBitwidth(value.getType());
  ConstantIntRanges result = ConstantIntRanges::maxRange(width);
  auto getRangeBelow = [&](const APInt &bound) {
    return ConstantIntRanges::fromUnsigned(APInt::getZero(width), bound - 1);
  };
  Operation *source = value.getDefiningOp();
  if (!source) {
    for (auto [coordinate, size] :
         llvm::zip(op.getCoordinates(), op.getType().getShape()))
      if (coordinate == value && size > 0)
        return getRangeBelow(APInt(width, size));
    return result;
  }
  if (auto extract = dyn_cast<tensor::ExtractOp>(source))
    return findLiteralRange(getExtracted(op, extract)).value_or(result);
  if (auto guard = dyn_cast<GuardOp>(source)) {
    std::optional<APInt> bound = findGuardedBound(guard);
    return bound ? getRangeBelow(*bound)
                 : getRange(guard.getValue())
                       .rangeUnion(getRange(guard.getSubstitute()));
  }

  auto inferrer = dyn_cast<InferIntRangeInterface>(source);
  if (!inferrer || !llvm::all_of(source->getOperandTypes(),
                                 [](Type type) { return type.isIntOrIndex(); }))
    return result;
  auto operands =
      llvm::map_to_vector(source->getOperands(), [&](Value operand) {
        return IntegerValueRange(getRange(operand));
      });
  inferrer.inferResultRangesFromOptional(
      operands, [&](Value, const IntegerValueRange &range) {
        if (!range.isUninitialized())
          result = range.getValue();
      });
  return result;
}

ConstantIntRanges BodyAnalysis::getRange(Value value) {
  if (auto known = ranges.find(value); known != ranges.end())
    return known->second;
  ConstantIntRanges range = inferRange(value);
  ranges.try_emplace(value, range);
  return range;
}

//===----------------------------------------------------------------------===//
// Runs
//===----------------------------------------------------------------------===//

int64_t BodyAnalysis::getRun(Value value, int64_t dim) {
  return getRunWithout(value, dim, nullptr);
}

int64_t BodyAnalysis::getRunWithout(Value value, int64_t dim, Value ignored) {
  Value coordinate = op.getCoordinates()[dim];
  Operation *source = value.getDefiningOp();
  if (value == ignored || !source)
    return value == coordinate && value != ignored ? 1 : 0;
  if (auto known = runs.find({value, dim, ignored}); known != runs.end())
    return known->second;

  // A quotient of the coordinate by a constant, or a comparison with one,
  // changes only at multiples of that constant.
  auto comparison = dyn_cast<arith::CmpIOp>(source);
  bool coarsens =
      isa<arith::DivUIOp>(source) ||
      (comparison && comparison.getPredicate() == arith::CmpIPredicate::ult);
  std::optional<int64_t> step = coarsens && source->getOperand(0) == coordinate
                                    ? getConstantIntValue(source->getOperand(1))
                                    : std::nullopt;
  int64_t run = step.value_or(0);
  if (!step)
    for (Value input : getInputs(source))
      run = std::gcd(run, getRunWithout(input, dim, ignored));
  return runs[{value, dim, ignored}] = run;
}

//===----------------------------------------------------------------------===//
// The dimension for vectors
//===----------------------------------------------------------------------===//

/// By how much the index `value` moves, on average, for a step of `coordinate`.
static double estimateSlope(Value value, Value coordinate,
                            DenseMap<Value, double> &slopes) {
  Operation *source = value.getDefiningOp();
  if (!source)
    return value == coordinate ? 1 : 0;
  if (auto known = slopes.find(value); known != slopes.end())
    return known->second;
  double slope = 0;
  for (Value input : getInputs(source))
    slope += estimateSlope(input, coordinate, slopes);
  if (isa<arith::MulIOp, arith::DivUIOp>(source)) {
    auto number = static_cast<double>(
        getConstantIntValue(source->getOperand(1)).value_or(1));
    slope = isa<arith::MulIOp>(source) ? slope * number : slope / number;
  } else if (isa<tensor::ExtractOp>(source)) {
    // An index that comes from memory may jump anywhere.
    slope *= kAlignment;
  }
  return slopes[value] = slope;
}

/// Estimates the bytes by which the body's loads move for one step along `dim`.
/// Lookup tables do not count, and no load counts for more than a cache line.
static double estimateScatter(GenerateOp op, int64_t dim) {
  DenseMap<Value, double> slopes;
  double total = 0;
  op.walk([&](tensor::ExtractOp extract) {
    Value tensor = getExtracted(op, extract);
    double step = 0;
    for (auto [index, stride] :
         llvm::zip(extract.getIndices(), getDenseStrides(getSizes(tensor))))
      step += static_cast<double>(stride.estimate() *
                                  getElementBytes(extract.getType())) *
              estimateSlope(index, op.getCoordinates()[dim], slopes);
    if (countElements(tensor.getType()) >
        std::min(kMaxTableEntries, countElements(op.getType()) / 16))
      total += std::min<double>(step, kAlignment);
  });
  return total;
}

int64_t plan::chooseVectorDim(GenerateOp op) {
  ArrayRef<int64_t> shape = op.getType().getShape();
  int64_t last = std::ssize(shape) - 1;
  if (last < 1 || shape[last - 1] == 1)
    return std::max<int64_t>(last, 0);
  return shape[last] == 1 ||
                 estimateScatter(op, last - 1) < estimateScatter(op, last)
             ? last - 1
             : last;
}
