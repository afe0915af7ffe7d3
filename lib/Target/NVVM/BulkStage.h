//===- BulkStage.h - Have the copy engine fill shared memory --------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_BULKSTAGE_H
#define OPMATH_LIB_TARGET_NVVM_BULKSTAGE_H

#include "Matrix.h"

namespace mlir::opmath::nvvm {

/// The barriers of some slots, which one thread fills and some warps read, all
/// in the same order. A *turn* is an i32 that counts the uses of the slots.
class Ring {
public:
  /// A barrier of the block must lie between this and the first turn.
  Ring(Kernel &kernel, int64_t slots, int64_t readingWarps);
  static int64_t countBytes() { return 128; }

  Expr getSlot(Expr turn) const;

  /// For the producer: waits until the slot is free. Returns the address of the
  /// barrier to which copies of `bytes` in all must report.
  Expr acquire(Expr turn, int64_t bytes) const;
  /// For a reading warp: waits until the copies have landed.
  void await(Expr turn) const;
  void release(Expr turn) const;

private:
  Expr getBarrier(Expr turn, bool isFree) const;
  void awaitPhase(Expr turn, bool isFree) const;

  Kernel &kernel;
  int64_t slots;
  Buffer barriers;
};

/// Several slots, each for `rows` by `depth` codes of a matrix.
///
/// A slot is a series of *planes*, each with up to 128 bytes of every row. The
/// copy engine swizzles the 16-byte pieces of a row, so that the same piece of
/// eight rows meets no bank twice.
class BulkStage {
public:
  /// Stages must be allocated before all other shared memory.
  BulkStage(Kernel &kernel, const Matrix &matrix, int64_t rows, int64_t depth,
            int64_t slots);

  int64_t getSlotBytes() const { return planes * rows * planeWidth; }
  /// One thread starts to copy the tile at (firstRow, firstK), with zeros past
  /// the matrix's edges.
  void fill(Expr slot, Expr barrier, Expr firstRow, Expr firstK) const;

  /// Loads `count` elements of `type` from `lateRows` after `row`, a multiple
  /// of eight. They start at `within` of the piece that has the code `k`.
  Expr load(Expr slot, Expr row, int64_t lateRows, int64_t k, Expr within,
            Type type, int64_t count) const;
  /// What tells wgmma of the tile from `row` and the code `k` on.
  Expr describe(Expr slot, Expr row, int64_t k) const;

private:
  Kernel &kernel;
  const Matrix &matrix;
  int64_t rows, planeWidth, planes;
  Buffer memory;
  Value map;
};

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_BULKSTAGE_H
