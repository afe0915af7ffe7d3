//===- Activations.h - The left operand of a product ----------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_PRODUCT_ACTIVATIONS_H
#define OPMATH_LIB_TARGET_CPU_PRODUCT_ACTIVATIONS_H

#include "../Kernel.h"
#include "MultiplyStep.h"
#include "Picks.h"
#include "Windows.h"
#include "opmath/Plan/Plan.h"

namespace mlir::opmath::cpu {

/// Copies a block of the left operand into scratch memory, as the multiply step
/// takes it. One that is already so is read in place.
class Activations {
public:
  /// More rows than this may not fit the one set of the cache that their stride
  /// maps them to.
  static constexpr int64_t kMaxRowsInPlace = 6;

  /// With `picked`, the rows are those alone.
  Activations(Kernel &kernel, plan::ProductOp op, const MultiplyStep &step,
              const PickedRows *picked);

  /// Makes room for `rows` by `depth` elements. Rows are read up to `paddedK`,
  /// `blockRows` side by side. Without this call, all are read in place.
  void allocate(int64_t rows, int64_t depth, const Size &paddedK,
                int64_t blockRows);
  /// Selects the matrix that the other methods read.
  void setBatch(ArrayRef<Expr> coordinates) { batch.assign(coordinates); }

  /// Copies `count` rows from (mBegin, kBegin) on. A row past the last holds
  /// harmless numbers, and elements past the end of a row stand for zero.
  void stage(Expr mBegin, Expr count, Expr kBegin);
  /// Staged elements, by their position in the block.
  Expr load(Expr row, Expr k, Lanes lanes) const;
  /// The staged block. Only for rows that are not read in place.
  const Buffer &getBlock() const { return block; }
  /// The elements that one lane of the step takes, in every lane.
  Expr loadForAllLanes(Expr row, Expr k) const;

  /// The scale of element (m, k), as `type`. Null if there is none.
  Expr loadScale(Expr m, Expr k, Type type) const;
  /// The i32 that stands for zero among the staged bytes of row `m`. Null if
  /// that is 0.
  Expr loadByteZero(Expr m) const;
  /// Element (m, k) itself, dequantized to `type`.
  Expr decode(Expr m, Expr k, Type type) const;

private:
  Expr loadStored(Expr m, Expr k, Lanes lanes) const;
  Expr loadParameter(Value tensor, Expr m, Expr k, Type type) const;
  Expr subtract(Expr stored, Expr m, Type type) const;
  /// Converts elements of row `m`, from `k` on, to what the step takes.
  Expr convert(Expr stored, Expr m, Expr k) const;
  int64_t getStagingWidth() const;
  void stageRow(Expr m, Expr row, Expr kBegin);
  void stageWindows(Expr mBegin, Expr count, Expr kBegin);
  /// The number of row `m` among the rows of all matrices.
  Expr getRowNumber(Expr m) const;

  Kernel &kernel;
  const MultiplyStep &step;
  Value lhs, scale, zeroPoint;
  Type storedType;
  const PickedRows *picked;
  /// The batch and M.
  Sizes rowSizes;
  Expr lastRow;
  Size sizeK;
  /// For a convolution, whose rows are never read in place.
  std::optional<WindowRows> windows;
  int64_t depth = 0;
  bool isBlockScaled, isInPlace = true;
  Buffer block;
  Expr firstRow, firstK;
  Exprs batch;
};

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_ACTIVATIONS_H
