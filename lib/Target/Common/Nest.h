//===- Nest.h - The loops and the memory of a linalg.generic --------------===//

#ifndef OPMATH_LIB_TARGET_COMMON_NEST_H
#define OPMATH_LIB_TARGET_COMMON_NEST_H

#include "KernelBuilder.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::opmath {

/// Emits single steps of a generic. Each target arranges them in its own loops.
class Nest {
public:
  /// Checks that `op` can be emitted, and reports if not.
  static LogicalResult verify(linalg::GenericOp op);

  /// Runs only one iteration of the parallel loop `dim`.
  void fix(unsigned dim, Expr position);

protected:
  struct Loop {
    unsigned dim;
    Size size;
    bool isReduction;
    /// One for each access.
    Sizes strides;
    /// Null unless restricted. A fixed loop has no `end`.
    Expr begin, end;
  };

  /// The kernel must have a buffer for each operand and result that is used.
  Nest(KernelBuilder &kernel, linalg::GenericOp op);

  /// Orders the loops as memory is, and merges those that can be one.
  void arrangeLoops();
  const Loop *getVectorLoop() const;
  /// The buffer of an access, with a stride for each loop.
  Buffer getMemory(unsigned access) const;
  /// Its position at `coordinates`.
  Expr locate(unsigned access);

  /// Runs the body at `coordinates`, and returns the new partial results.
  Exprs emitStep(Lanes lanes, ArrayRef<Expr> partials);
  /// A loop of `count` turns, or if that is negative of any number, over
  /// partial results of the shape `lanes`.
  Exprs emitCascade(Expr begin, Expr end, int64_t count, int64_t step,
                    Lanes lanes,
                    function_ref<Exprs(Expr, ArrayRef<Expr>)> body);
  Exprs createIdentities(Lanes lanes);
  Exprs combine(ArrayRef<Expr> lhs, ArrayRef<Expr> rhs);
  void storeReductions(Lanes lanes, ArrayRef<Expr> partials);

  linalg::GenericOp op;
  /// One for each operand, then one for each result. None if it has no memory.
  SmallVector<std::optional<Buffer>, 0> accesses;
  /// The operands that are at hand, and not in memory.
  DenseMap<Value, Expr> given;
  /// The results that are reduced, each with the op that combines its elements.
  SmallVector<std::pair<unsigned, Operation *>> reductions;
  /// Outermost first, once arranged: the parallel loops, then the reductions.
  SmallVector<Loop, 0> loops;
  std::optional<unsigned> vectorDim;
  /// By dimension of `op`.
  Exprs coordinates;

private:
  Expr load(unsigned access, Lanes lanes);
  void store(unsigned result, Expr value, Lanes lanes);

  KernelBuilder &kernel;
};

} // namespace mlir::opmath

#endif // OPMATH_LIB_TARGET_COMMON_NEST_H
