//===- ThreadNest.h - Spread a linalg.generic over threads ----------------===//
//
// Adjacent threads take adjacent vectors of up to 128 bits. A reduction is
// combined within a vector, then by shuffles, then through shared memory.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_THREADNEST_H
#define OPMATH_LIB_TARGET_NVVM_THREADNEST_H

#include "../Common/Nest.h"
#include "Kernel.h"

namespace mlir::opmath::nvvm {

/// The threads that work on one row, or on one result of a reduction.
struct Team {
  /// Gives each of `count` items a team of `size` threads, and sets the grid.
  /// With `isAdjacent`, a team's members are adjacent threads. Otherwise
  /// adjacent threads belong to different teams.
  static Team distribute(Kernel &kernel, const Size &count, int64_t size,
                         bool isAdjacent);

  int64_t size = 1;
  bool isAdjacent = true;
  /// The item that the team works on, the team's index in the block, and this
  /// thread's index in the team.
  Expr item, number, member;
  /// False for a team past the last item, which only takes part in barriers.
  Expr isActive;
};

class ThreadNest : public Nest {
public:
  ThreadNest(Kernel &kernel, linalg::GenericOp op)
      : Nest(kernel, op), kernel(kernel) {}

  /// Emits all iterations, as the kernel's grid.
  void emitAsGrid();
  /// Has `team` run the loops that are not fixed.
  void emitByTeam(const Team &team);
  /// Has the threads of one block run all iterations.
  void emitByBlock();
  /// The size of the team that suits a reduction over rows.
  int64_t chooseRowTeam();

  /// Vectorizes an epilogue along `dim`, and returns the vector width, which is
  /// at most `maxWidth`.
  int64_t vectorizeAlong(std::optional<unsigned> dim, int64_t maxWidth);
  void moveAlong(unsigned dim, Expr position) { coordinates[dim] = position; }
  /// Runs one step at the coordinates that `moveAlong` has set, with `values`
  /// in place of `operands`.
  void emitWith(ArrayRef<Value> operands, ArrayRef<Expr> values);

private:
  void arrange();
  void setWidth(int64_t maxWidth, bool mayHaveTail);
  Lanes getLanes() const {
    return vectorDim ? Lanes::full(width) : Lanes::scalar();
  }
  /// The steps along each of the reduction loops, or of the free parallel ones.
  Sizes countSteps(bool isReduction) const;
  void moveTo(Expr step, bool isReduction);

  void emitTransposing(const Loop &across);
  void emitPointwise(Expr step);
  void emitReduction(const Team &team);
  Expr combineTeam(const Team &team, Expr partial, Operation *combiner);

  Kernel &kernel;
  int64_t width = 1;
};

/// Runs `ops` in turn, with a team for each row. The first is a reduction,
/// whose parallel loops are the rows.
void emitRows(Kernel &kernel, ArrayRef<linalg::GenericOp> ops);

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_THREADNEST_H
