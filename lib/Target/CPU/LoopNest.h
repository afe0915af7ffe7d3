//===- LoopNest.h - Tile and vectorize a linalg.generic -------------------===//
//
// Upstream's vectorizer makes n-D vectors, and reduces them to a scalar at
// every step. LoopNest instead vectorizes a single loop, with 1-D vectors that
// are several registers wide, and keeps partial results in their lanes until
// the end.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_LOOPNEST_H
#define OPMATH_LIB_TARGET_CPU_LOOPNEST_H

#include "../Common/Nest.h"
#include "Kernel.h"

namespace mlir::opmath::cpu {

class LoopNest : public Nest {
public:
  LoopNest(Kernel &kernel, linalg::GenericOp op)
      : Nest(kernel, op), kernel(kernel) {}

  /// Runs only [begin, end) of the parallel loop `dim`.
  void restrict(unsigned dim, Expr begin, Expr end);
  /// Overrides the choice of the loop to vectorize. If that loop is restricted,
  /// each bound must be the loop's size or a multiple of `alignment`, a power
  /// of two.
  void vectorizeAlong(std::optional<unsigned> dim, int64_t alignment);

  /// Makes each step of the vector loop also prefetch the same elements of the
  /// dense `row`.
  void prefetch(Buffer row) { prefetched.push_back(std::move(row)); }

  /// Emits the iterations that `fix` and `restrict` have left.
  void emit();
  /// Emits all iterations, as the kernel's tasks.
  void emitAsTasks();

  /// Roughly the vector instructions that all iterations of `op` take.
  static int64_t estimateCost(linalg::GenericOp op, const Processor &cpu);

private:
  int64_t chooseWidth() const;
  void emitTransposing(const Loop &across);
  void emitTransposedTile(const Loop &across, Lanes rows, Lanes lanes);
  void emitPrefetches(Lanes lanes);
  void emitParallel(unsigned depth, Lanes lanes);
  Exprs emitReduction(unsigned depth, Lanes lanes);

  Kernel &kernel;
  SmallVector<Buffer, 2> prefetched;
  int64_t maxWidth = std::numeric_limits<int64_t>::max(), width = 0;
};

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_LOOPNEST_H
