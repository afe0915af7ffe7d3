//===- BulkStage.h - Have the copy engine fill shared memory --------------===//
//
// The kernels that use wgmma load their tiles with bulk copies, which the
// Tensor Memory Accelerator (TMA, or "copy engine") performs.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_BULKSTAGE_H
#define OPMATH_LIB_TARGET_NVVM_BULKSTAGE_H

#include "Matrix.h"

namespace mlir::opmath::nvvm {

/// The mbarriers of a ring of shared-memory slots. One producer thread fills
/// the slots, and several warps read them, all in the same order. A *turn* is
/// an i32 that counts the uses of the slots.
class BarrierRing {
public:
  /// The block must pass a barrier between construction and the first turn.
  BarrierRing(Kernel &kernel, int64_t slots, int64_t readingWarps);
  static int64_t countBytes() { return 128; }

  Expr getSlot(Expr turn) const;

  /// For the producer: waits until the slot is free, and announces copies of
  /// `bytes` in total. Returns the address of the mbarrier that the copies must
  /// signal.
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

/// Several slots of shared memory, each for `rows` by `kStep` codes of a
/// matrix.
///
/// A slot is a series of *planes*, each with up to 128 bytes of every row. TMA
/// swizzles the 16-byte pieces of a row, so that reading the same piece of
/// eight rows has no bank conflict. Rows of an odd number of pieces have none
/// anyway, so they form one plane, with no swizzle.
class BulkStage {
public:
  /// Stages must be allocated before all other shared memory.
  BulkStage(Kernel &kernel, const Matrix &matrix, int64_t rows, int64_t kStep,
            int64_t slots);

  int64_t getSlotBytes() const { return planes * rows * planeWidth; }
  /// One thread starts to copy the tile at (firstRow, firstK), with zeros past
  /// the matrix's edges.
  void fill(Expr slot, Expr barrier, Expr firstRow, Expr firstK) const;

  /// Loads `count` elements of `type` from row `row + lateRows`, where
  /// `lateRows` is a multiple of eight. The load starts `within` bytes after
  /// the row's `byte`, and must stay in that byte's 16-byte piece.
  Expr load(Expr slot, Expr row, int64_t lateRows, int64_t byte, Expr within,
            Type type, int64_t count) const;
  /// Returns the wgmma matrix descriptor of the tile that starts at `row` and
  /// code `k`.
  Expr describe(Expr slot, Expr row, int64_t k) const;

private:
  bool isSwizzled() const { return planeWidth % 32 == 0; }

  Kernel &kernel;
  const Matrix &matrix;
  int64_t rows, planeWidth, planes;
  Buffer memory;
  Value map;
};

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_BULKSTAGE_H
