//===- Nest.h - The loops and the memory of a linalg.generic --------------===//

#ifndef OPMATH_LIB_TARGET_COMMON_NEST_H
#define OPMATH_LIB_TARGET_COMMON_NEST_H

#include "KernelBuilder.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::opmath {

/// The target-independent part of emitting a linalg.generic: the order of its
/// loops, its memory accesses, and one step of its body. Each target's subclass
/// emits the loops around those steps.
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
    /// The loop's stride in each of `accesses`.
    Sizes strides;
    /// The loop's bounds, which are null unless it is restricted. A fixed loop
    /// has only `begin`.
    Expr begin, end;
  };

  /// The kernel must have a buffer for each operand and result that is used.
  Nest(KernelBuilder &kernel, linalg::GenericOp op);

  /// Sorts the loops by their strides, and merges neighbors that walk memory as
  /// one loop would.
  void arrangeLoops();
  const Loop *getVectorLoop() const;
  /// Whether `access` is strided along the vector loop, and would need a
  /// gather.
  bool isAcross(unsigned access) const;
  /// Returns another loop along which all the strided inputs are dense, or
  /// null.
  const Loop *findTransposedLoop() const;
  /// The buffer of an access, with a stride for each loop.
  Buffer getMemory(unsigned access) const;
  /// The position of `access` in its buffer at the current `coordinates`.
  Expr locate(unsigned access);

  /// Runs the body at `coordinates`, and returns the new partial results.
  Exprs emitStep(Lanes lanes, ArrayRef<Expr> partials);
  /// Emits a reduction loop with cascade summation, which bounds the rounding
  /// error of a long float sum. `count` is the number of iterations, or
  /// negative if that is dynamic. The partial results have the shape `lanes`.
  Exprs emitCascade(Expr begin, Expr end, int64_t count, int64_t step,
                    Lanes lanes,
                    function_ref<Exprs(Expr, ArrayRef<Expr>)> body);
  Exprs createIdentities(Lanes lanes);
  Exprs combine(ArrayRef<Expr> lhs, ArrayRef<Expr> rhs);
  void storeReductions(Lanes lanes, ArrayRef<Expr> partials);

  linalg::GenericOp op;
  /// A buffer for each operand, then one for each result. An entry is nullopt
  /// if the value has no memory.
  SmallVector<std::optional<Buffer>, 0> accesses;
  /// The operands whose values are already in registers, and are not loaded.
  DenseMap<Value, Expr> given;
  /// The results that are reduced, each with the op that combines its elements.
  SmallVector<std::pair<unsigned, Operation *>> reductions;
  /// Outermost first, once arranged: the parallel loops, then the reductions.
  SmallVector<Loop, 0> loops;
  std::optional<unsigned> vectorDim;
  /// The current position in each loop, indexed by the loop's dimension in
  /// `op`.
  Exprs coordinates;

private:
  Expr load(unsigned access, Lanes lanes);
  void store(unsigned result, Expr value, Lanes lanes);

  KernelBuilder &kernel;
};

} // namespace mlir::opmath

#endif // OPMATH_LIB_TARGET_COMMON_NEST_H
