//===- AMX.h - Multiply blocks on Intel's tile unit -----------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_AMX_H
#define OPMATH_LIB_TARGET_CPU_AMX_H

#include "Kernel.h"

namespace mlir::opmath::cpu {

/// A tile register has 16 rows of 64 bytes.
constexpr int64_t kTileRows = 16, kTileRowBytes = 64;
/// A block of sums is two tiles by two.
constexpr int64_t kMatrixBlock = 2 * kTileRows;

/// A matrix in memory, from one of its elements on.
struct MatrixView {
  const Buffer &buffer;
  Expr position;
  /// The distance between rows, in elements.
  int64_t stride;
};

/// Emits AMX instructions for one block of 32 by 32 accumulators, which are f32
/// or i32.
class MatrixUnit {
public:
  /// Configures the running thread's tile registers. Each call of a kernel must
  /// do so, because other libraries change the configuration.
  explicit MatrixUnit(Kernel &kernel);
  /// Spares the system from saving the tiles when it switches threads.
  void release();

  void zeroSums();
  void loadSums(const MatrixView &sums);
  void storeSums(const MatrixView &sums);
  /// Adds the product of 32 rows of 64 bytes by 32 columns. Each of the 16 rows
  /// of `rhs` has 4 bytes of each column. bf16 subnormals count as zero.
  void multiply(const MatrixView &lhs, const MatrixView &rhs);

private:
  void call(const Twine &name, ArrayRef<int> tiles, ValueRange operands = {});
  void transfer(StringRef name, int tile, const MatrixView &view, int64_t down,
                int64_t across);
  Value getAddress(const Buffer &buffer, Expr position);

  ImplicitLocOpBuilder &b;
};

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_AMX_H
