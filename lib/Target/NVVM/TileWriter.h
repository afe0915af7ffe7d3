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
  /// sums that are not finite are recomputed.
  TileWriter(const ProductOperands &operands, const plan::Schedule &tile,
             bool losesInfinities);

  /// Adds up the partial sums of a tile, and writes the results. `shape` gives
  /// the splits, rows and columns of `sums`, a buffer that every block of the
  /// cluster has. `threads` threads of the block call this, and `member` is
  /// this thread's index among them.
  void write(const Buffer &sums, std::array<int64_t, 3> shape, Expr firstM,
             Expr firstN, Expr member, int64_t threads);

private:
  /// Returns how wide vectors may be.
  int64_t chooseWidth(int64_t maxWidth);
  Expr finishSums(Expr sums, Expr m, Expr n) const;
  Expr sumAgain(Expr sums, Expr m, Expr n) const;
  void store(Expr values, Expr m, Expr n);

  const ProductOperands &operands;
  plan::Schedule tile;
  Kernel &kernel;
  Type type;
  bool losesInfinities;
  /// With an epilogue, `nest` and `reader` are set. Without one, only `result`
  /// is.
  std::optional<ThreadNest> nest;
  std::optional<Epilogue> reader;
  std::optional<Buffer> result;
};

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_TILEWRITER_H
