//===- Multiplier.h - How a warp multiplies its tile ----------------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_MULTIPLIER_H
#define OPMATH_LIB_TARGET_NVVM_MULTIPLIER_H

#include "Matrix.h"

namespace mlir::opmath::nvvm {

/// A lane's part of one row of a chunk. It is loaded, but not yet decoded.
struct Fragment {
  Expr units;
  RunParameters parameters;
};
using Fragments = SmallVector<Fragment, 4>;

/// The part of an operand that a warp multiplies.
struct Window {
  /// Loads `count` codes from `offset` on in the chunk at `k`, and their
  /// parameters.
  Fragment loadFragment(Expr row, Expr k, Expr offset, int64_t count) const {
    return {load(row, offset, count),
            matrix.loadParameters(firstRow + row, k + offset, count)};
  }

  const Matrix &matrix;
  Expr firstRow;
  /// As Matrix::load, with the row counted from `firstRow` and `k` from the
  /// start of the chunk.
  function_ref<Expr(Expr row, Expr k, int64_t count)> load;
};

/// Computes a warp's `rows` by `columns` of the result, `chunk` terms of K at a
/// time. A multiplier applies all parameters but the deferred scales, which it
/// leaves to the TileWriter.
class Multiplier {
public:
  virtual ~Multiplier() = default;

  /// This lane's sums, all zero.
  virtual Exprs createSums() const = 0;
  /// Loads this lane's part of the weight's chunk that starts at `k`.
  virtual Fragments loadWeights(const Window &right, Expr k) const = 0;
  /// Adds the products of the chunk at `k` to `sums`. `loaded` is the result of
  /// `loadWeights`.
  virtual Exprs multiply(ArrayRef<Expr> sums, const Window &left,
                         ArrayRef<Fragment> loaded, Expr k) const = 0;
  /// Calls `visit` with the row, the column and the value of each sum of the
  /// tile. Exactly one lane visits each sum.
  virtual void forEachSum(ArrayRef<Expr> sums,
                          function_ref<void(Expr, Expr, Expr)> visit) const = 0;

  int64_t rows = 0, columns = 0, chunk = 0;
  /// The adjacent codes of a row that one lane takes.
  int64_t span = 0;
  /// The smallest `k_step` that a staged schedule may use.
  int64_t minKStep = 0;
  /// Whether a long sum must be split into short ones, to be as accurate as
  /// eager's.
  bool sumsInSteps = false;
  /// Whether a sum may be NaN where eager's is infinite.
  bool losesInfinities = false;
};

/// The product and the schedule choices that a multiplier is built for.
struct Problem {
  Kernel &kernel;
  const Matrix &left, &right;
  /// The element type of the product's result.
  Type sumType;
  /// The rows to plan for.
  int64_t rows;
  /// The terms that are staged at a time, or 0.
  int64_t kStep;
  /// Whether the operands are read from global memory, and not from stages.
  bool isStreamed;
  /// Whether the epilogue keeps the result only after rounding it to 16 bits.
  bool isRounded;
  /// Whether the weights may be rounded to the activations' type.
  bool mayRound;
};

/// Creates a multiplier that uses mma.sync. Returns null if tensor cores cannot
/// keep the numerics contract for these operands, or cannot stream them.
std::unique_ptr<Multiplier> createCoreMultiplier(const Problem &problem);
/// Creates a multiplier that uses scalar FMAs, and takes any operands.
std::unique_ptr<Multiplier> createLaneMultiplier(const Problem &problem);

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_MULTIPLIER_H
