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

/// The codes of a row that a lane holds decoded at a time.
constexpr int64_t kMaxDecoded = 8;

namespace {
/// The lanes form a grid over the tile's rows, its columns and the chunk.
class LaneMultiplier : public Multiplier {
public:
  explicit LaneMultiplier(const Problem &problem);

  Exprs createSums() const override {
    return Exprs(rows / rowLanes * (columns / columnLanes),
                 Expr::constant(kernel.b, type, 0));
  }
  Fragments loadWeights(const Window &right, Expr k) const override;
  Exprs multiply(ArrayRef<Expr> sums, const Window &left,
                 ArrayRef<Fragment> loaded, Expr k) const override;
  void forEachSum(ArrayRef<Expr> sums,
                  function_ref<void(Expr, Expr, Expr)> visit) const override;

private:
  Exprs getPlace() const {
    return delinearize(kernel.getLane(), {rowLanes, columnLanes, termLanes});
  }

  Problem problem;
  Kernel &kernel;
  Type type;
  int64_t rowLanes = 4, columnLanes = 8, termLanes = 1;
};
} // namespace

LaneMultiplier::LaneMultiplier(const Problem &problem)
    : problem(problem), kernel(problem.kernel), type(problem.sumType) {
  const Matrix &right = problem.right;
  sumsInSteps = isa<FloatType>(type);
  minKStep = std::max<int64_t>(32, right.countCodesFillingVectors());
  if (problem.isStreamed) {
    span = std::max(fitWidth(std::min(128 / right.getCodeBits(), kMaxDecoded),
                             right.sizeK, {}),
                    right.getGranule());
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

Fragments LaneMultiplier::loadWeights(const Window &right, Expr k) const {
  Exprs place = getPlace();
  Fragments loaded;
  for (int64_t column = 0; column < columns; column += columnLanes)
    loaded.push_back(
        right.loadFragment(place[1] + column, k, place[2] * span, span));
  return loaded;
}

Exprs LaneMultiplier::multiply(ArrayRef<Expr> sums, const Window &left,
                               ArrayRef<Fragment> loaded, Expr k) const {
  Exprs place = getPlace(), results(sums);
  int64_t count = std::min(span, kMaxDecoded);
  bool hasTail = problem.right.sizeK % std::max(problem.kStep, chunk) != 0;
  for (int64_t first = 0; first < span; first += count) {
    Expr offset = place[2] * span + first;
    auto decode = [&](const Matrix &matrix, const Fragment &fragment,
                      int64_t code) {
      Expr values =
          matrix.decode(fragment.units, fragment.parameters, type, code, count);
      return hasTail ? matrix.maskTail(values, k + offset) : values;
    };
    Exprs weights = llvm::map_to_vector<4>(loaded, [&](const Fragment &own) {
      return decode(problem.right, own, first);
    });
    Expr *sum = results.begin();
    for (int64_t row = 0; row < rows; row += rowLanes) {
      Expr activations = decode(
          left.matrix, left.loadFragment(place[0] + row, k, offset, count), 0);
      for (Expr weight : weights) {
        for (int64_t lane : llvm::seq(count))
          *sum =
              getLaneOf(activations, lane).fma(getLaneOf(weight, lane), *sum);
        ++sum;
      }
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
