//===- TileWriter.h - Take a product's sums through its epilogue ----------===//

#ifndef OPMATH_LIB_TARGET_NVVM_TILEWRITER_H
#define OPMATH_LIB_TARGET_NVVM_TILEWRITER_H

#include "ProductOperands.h"
#include "ThreadNest.h"

namespace mlir::opmath::nvvm {

/// Adjacent threads take adjacent columns of sums that lie in shared memory.
class TileWriter {
public:
  /// `losesInfinities` says that the sums were not taken from the operands as
  /// eager has them, apart from the scales that are left for the end.
  TileWriter(const ProductOperands &operands, const plan::Schedule &tile,
             bool losesInfinities);

  /// `sums` has the `shape` of splits, rows and columns, and every block of the
  /// cluster has such sums. This thread is `member` of the block's `threads`
  /// that call it.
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
  /// Without an epilogue, only the last is set.
  std::optional<ThreadNest> nest;
  std::optional<Epilogue> reader;
  std::optional<Buffer> result;
};

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_TILEWRITER_H
