//===- Multiplier.h - How a warp multiplies its tile ----------------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_MULTIPLIER_H
#define OPMATH_LIB_TARGET_NVVM_MULTIPLIER_H

#include "Matrix.h"

namespace mlir::opmath::nvvm {

/// The part of an operand that a warp multiplies.
struct Window {
  const Matrix &matrix;
  Expr firstRow;
  /// As Matrix::load, with the row counted from `firstRow` and `k` from the
  /// start of the chunk.
  function_ref<Expr(Expr row, Expr k, int64_t count)> load;
};

/// A warp sums `rows` by `columns` of the result, `chunk` terms at a time. It
/// applies the scales that vary along the sum, and leaves the others.
class Multiplier {
public:
  virtual ~Multiplier() = default;

  /// This lane's sums, all zero.
  virtual Exprs createSums() const = 0;
  /// This lane's part of the weight's chunk that starts at `k`, as memory has
  /// it.
  virtual Exprs loadWeights(const Window &right, Expr k) const = 0;
  /// Adds that chunk.
  virtual Exprs multiply(ArrayRef<Expr> sums, const Window &left,
                         const Window &right, ArrayRef<Expr> loaded,
                         Expr k) const = 0;
  /// Some lane visits each sum of the tile once, with its row and column.
  virtual void forEachSum(ArrayRef<Expr> sums,
                          function_ref<void(Expr, Expr, Expr)> visit) const = 0;

  int64_t rows = 0, columns = 0, chunk = 0;
  /// The terms that a turn of a pipeline should take at least.
  int64_t depth = 0;
  /// Whether a long sum must be split into short ones, to be as accurate as
  /// eager's.
  bool sumsInSteps = false;
  /// Whether a sum may be NaN where eager's is infinite.
  bool losesInfinities = false;
};

/// What a multiplier is made for.
struct Problem {
  Kernel &kernel;
  plan::ProductOp op;
  const Matrix &left, &right;
  /// The rows to plan for.
  int64_t rows;
  /// The terms that are staged at a time, or 0.
  int64_t kStep;
  /// Whether the operands are read from global memory, and not from stages.
  bool isStreamed;
  /// Whether the result is only kept rounded to a narrow float.
  bool isRounded;
};

/// Null if tensor cores cannot keep the contract for these operands, or cannot
/// stream them.
std::unique_ptr<Multiplier> createCoreMultiplier(const Problem &problem);
/// For any operands.
std::unique_ptr<Multiplier> createLaneMultiplier(const Problem &problem);

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_MULTIPLIER_H
