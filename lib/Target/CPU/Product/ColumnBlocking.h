//===- ColumnBlocking.h - The sizes that the column schedule uses ---------===//

#ifndef OPMATH_LIB_TARGET_CPU_PRODUCT_COLUMNBLOCKING_H
#define OPMATH_LIB_TARGET_CPU_PRODUCT_COLUMNBLOCKING_H

#include "ColumnReader.h"

namespace mlir::opmath::cpu {

/// How a product is cut into tiles, panels, runs and blocks of registers.
/// Columns.cpp says what each of those is for.
class ColumnBlocking {
public:
  explicit ColumnBlocking(Product &product);

  bool usesPanel = true;
  /// Whether scales are applied to the weights, and not to the sums of runs.
  bool scalesWeights = false;
  /// Whether a block has a further row of ones, for the activations' zero
  /// point.
  bool needsWeightSums;
  int64_t blockRows = 1, blockVectors = 1, blockColumns = 0, tileRows = 0;
  /// K with its padding, and the lengths that it is cut into.
  int64_t paddedK = 0, panelDepth = 0, runLength = 0, unrolled = 0;

private:
  void chooseBlock(Product &product, const ColumnReader &reader);
  void chooseDepths(Product &product, const ColumnReader &reader);
  int64_t chooseTileRows(Product &product) const;
};

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_COLUMNBLOCKING_H
