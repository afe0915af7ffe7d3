//===- TileWriter.h - Take a product's sums through its epilogue ----------===//

#ifndef OPMATH_LIB_TARGET_NVVM_TILEWRITER_H
#define OPMATH_LIB_TARGET_NVVM_TILEWRITER_H

#include "ProductOperands.h"
#include "ThreadNest.h"

namespace mlir::opmath::nvvm {

/// Reads a tile's sums from shared memory, applies the remaining scales, and
/// runs the epilogue. Adjacent threads take adjacent columns.
class TileWriter {
public:
  /// With `losesInfinities`, a sum may be NaN where eager's is infinite, so
  /// sums that are not finite are recomputed. The constructor starts loads that
  /// `write` needs, so call it before the sums are computed.
  TileWriter(ArrayRef<ProductOperands> products, const plan::Schedule &tile,
             bool losesInfinities);

  /// Adds up the partial sums of a tile, and writes the results. Every block of
  /// the cluster has the buffer `sums`. It holds a matrix for each split of
  /// each product, and `shape` gives the splits, rows and columns. `threads`
  /// threads of the block call this, and `member` is this thread's index among
  /// them.
  void write(const Buffer &sums, std::array<int64_t, 3> shape, Expr firstM,
             Expr firstN, Expr member, int64_t threads);

private:
  /// Returns how wide vectors may be.
  int64_t chooseWidth(int64_t maxWidth);
  Expr finishSums(const ProductOperands &product, Expr sums, Expr isIrregular,
                  Expr m, Expr n) const;
  void store(ArrayRef<Expr> values, Expr m, Expr n);

  ArrayRef<ProductOperands> products;
  plan::Schedule tile;
  Kernel &kernel;
  bool losesInfinities;
  /// For each product: null if it has no `groups`, or else whether this lane
  /// has found an irregular one.
  Exprs irregularities;
  /// With an epilogue, there is a `nest`, and a reader for each product.
  /// Without one, there is only a `result`.
  std::optional<ThreadNest> nest;
  SmallVector<Epilogue, 2> readers;
  std::optional<Buffer> result;
};

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_TILEWRITER_H
