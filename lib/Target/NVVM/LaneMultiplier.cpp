//===- LaneMultiplier.cpp - Multiply with each lane's own arithmetic ------===//
//
// This multiplier uses scalar FMAs. It serves the operands that tensor cores
// would round, such as f32 and f64 weights, and wide integers.
//
//===----------------------------------------------------------------------===//

#include "Multiplier.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

namespace {
/// The lanes form a grid over the tile's rows, its columns and the chunk.
class LaneMultiplier : public Multiplier {
public:
  explicit LaneMultiplier(const Problem &problem);

  Exprs createSums() const override {
    return Exprs(rows / rowLanes * (columns / columnLanes),
                 Expr::constant(kernel.b, type, 0));
  }
  Exprs loadWeights(const Window &right, Expr k) const override;
  Exprs multiply(ArrayRef<Expr> sums, const Window &left, const Window &right,
                 ArrayRef<Expr> loaded, Expr k) const override;
  void forEachSum(ArrayRef<Expr> sums,
                  function_ref<void(Expr, Expr, Expr)> visit) const override;

private:
  Exprs getPlace() const {
    return delinearize(kernel.getLane(), {rowLanes, columnLanes, termLanes});
  }

  Kernel &kernel;
  Type type;
  int64_t rowLanes = 4, columnLanes = 8, termLanes = 1;
  /// The adjacent codes of a row that one lane takes.
  int64_t span;
};
} // namespace

LaneMultiplier::LaneMultiplier(const Problem &problem)
    : kernel(problem.kernel),
      type(plan::ProductOp(problem.op).getType().getElementType()) {
  const Matrix &right = problem.right;
  sumsInSteps = isa<FloatType>(type);
  minKStep = 32;
  if (problem.isStreamed) {
    span = fitWidth(std::min<int64_t>(128 / right.getCodeBits(), 8),
                    right.sizeK, {});
    rowLanes = 1;
    termLanes = std::min(ceilToPowerOfTwo(right.sizeK / span), kWarpLanes);
    columnLanes = kWarpLanes / termLanes;
    rows = problem.rows;
    columns = 2 * columnLanes;
  } else {
    bool isWide = type.getIntOrFloatBitWidth() == 64;
    span = std::max<int64_t>(isWide ? 2 : 4, right.getGranule());
    rows = std::clamp<int64_t>(ceilToPowerOfTwo(problem.rows), rowLanes,
                               isWide ? 16 : 32);
    columns = 4 * columnLanes;
  }
  chunk = termLanes * span;
}

Exprs LaneMultiplier::loadWeights(const Window &right, Expr) const {
  Exprs place = getPlace(), loaded;
  for (int64_t column = 0; column < columns; column += columnLanes)
    loaded.push_back(right.load(place[1] + column, place[2] * span, span));
  return loaded;
}

Exprs LaneMultiplier::multiply(ArrayRef<Expr> sums, const Window &left,
                               const Window &right, ArrayRef<Expr> loaded,
                               Expr k) const {
  Exprs place = getPlace();
  Expr offset = place[2] * span, own = k + offset;
  auto decode = [&](const Window &window, Expr row, Expr units) {
    const Matrix &matrix = window.matrix;
    row = window.firstRow + row;
    Expr values = matrix.hasGroups() ? matrix.decode(units, row, own, type)
                                     : matrix.subtract(units, row, own, type);
    return matrix.sizeK % std::max(minKStep, chunk) == 0
               ? values
               : matrix.maskTail(values, own);
  };
  Exprs weights, results;
  for (auto [number, units] : llvm::enumerate(loaded))
    weights.push_back(decode(right, place[1] + number * columnLanes, units));
  for (int64_t row = 0; row < rows; row += rowLanes) {
    Expr activations =
        decode(left, place[0] + row, left.load(place[0] + row, offset, span));
    for (Expr weight : weights) {
      Expr sum = sums[results.size()];
      for (int64_t lane : llvm::seq(span))
        sum = getLaneOf(activations, lane).fma(getLaneOf(weight, lane), sum);
      results.push_back(sum);
    }
  }
  return results;
}

void LaneMultiplier::forEachSum(
    ArrayRef<Expr> sums, function_ref<void(Expr, Expr, Expr)> visit) const {
  Exprs totals = llvm::map_to_vector<4>(sums, [&](Expr sum) {
    return kernel.combineLanes(sum, termLanes, std::plus());
  });
  Exprs place = getPlace();
  emitIf(place[2].equals(0), [&] {
    const Expr *next = totals.begin();
    for (int64_t row = 0; row < rows; row += rowLanes)
      for (int64_t column = 0; column < columns; column += columnLanes)
        visit(place[0] + row, place[1] + column, *next++);
  });
}

std::unique_ptr<Multiplier> nvvm::createLaneMultiplier(const Problem &problem) {
  return std::make_unique<LaneMultiplier>(problem);
}
