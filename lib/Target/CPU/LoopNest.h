//===- LoopNest.h - Tile and vectorize a linalg.generic -------------------===//
//
// Upstream's vectorizer makes n-D vectors, and reduces them to a scalar at
// every step. This one spreads a single loop over 1-D vectors that are several
// registers wide, and keeps partial results in their lanes to the end.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_LOOPNEST_H
#define OPMATH_LIB_TARGET_CPU_LOOPNEST_H

#include "Kernel.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::opmath::cpu {

class LoopNest {
public:
  /// Checks that `op` can be emitted, and reports if not.
  static LogicalResult verify(linalg::GenericOp op);

  /// The kernel must have a buffer for each operand and result that is used.
  LoopNest(Kernel &kernel, linalg::GenericOp op);

  /// Runs only [begin, end) of the parallel loop `dim`.
  void restrict(unsigned dim, Expr begin, Expr end);
  /// Runs only one iteration of the parallel loop `dim`.
  void fix(unsigned dim, Expr position);
  /// Overrides the choice of the vector loop. If it is restricted, the bounds
  /// must be multiples of `alignment`, a power of two, or the loop's size.
  void vectorizeAlong(std::optional<unsigned> dim, int64_t alignment);

  /// Each step of the vector loop also prefetches those elements of the dense
  /// `row`.
  void prefetch(Buffer row) { prefetched.push_back(std::move(row)); }

  /// Emits the iterations that are left.
  void emit();
  /// Emits all iterations, as the kernel's tasks.
  void emitAsTasks();

  /// Roughly the vector instructions that all iterations of `op` take.
  static int64_t estimateCost(linalg::GenericOp op, const Processor &cpu);

private:
  struct Loop {
    unsigned dim;
    Size size;
    bool isReduction;
    /// One for each access.
    Sizes strides;
    /// Null unless restricted. A fixed loop has no `end`.
    Expr begin, end;
  };

  void arrangeLoops();
  int64_t chooseWidth() const;
  const Loop *getVectorLoop() const;

  void emitParallel(unsigned depth, Lanes lanes);
  Exprs emitReduction(unsigned depth, Lanes lanes);
  Exprs emitCascade(Expr begin, Expr end, int64_t count, int64_t step,
                    Lanes lanes,
                    function_ref<Exprs(Expr, ArrayRef<Expr>)> body);
  Exprs emitStep(Lanes lanes, ArrayRef<Expr> partials);
  void storeReductions(Lanes lanes, ArrayRef<Expr> partials);

  Exprs createIdentities(Lanes lanes);
  Exprs combine(ArrayRef<Expr> lhs, ArrayRef<Expr> rhs);
  Expr locate(unsigned access);
  Expr load(unsigned access, Lanes lanes);
  void store(unsigned result, Expr value, Lanes lanes);

  Kernel &kernel;
  linalg::GenericOp op;
  /// One for each operand, then one for each result. None if it has no memory.
  SmallVector<std::optional<Buffer>> accesses;
  /// The results that are reduced, each with the op that combines its elements.
  SmallVector<std::pair<unsigned, Operation *>> reductions;
  /// Outermost first, once arranged: the parallel loops, then the reductions.
  SmallVector<Loop, 0> loops;
  SmallVector<Buffer, 2> prefetched;
  std::optional<unsigned> vectorDim;
  int64_t maxWidth = std::numeric_limits<int64_t>::max(), width = 0;
  /// By dimension of `op`.
  Exprs coordinates;
};

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_LOOPNEST_H
