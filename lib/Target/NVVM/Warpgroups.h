//===- Warpgroups.h - wgmma, and warps with different roles ---------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_WARPGROUPS_H
#define OPMATH_LIB_TARGET_NVVM_WARPGROUPS_H

#include "Kernel.h"

namespace mlir::opmath::nvvm {

/// Four adjacent warps multiply together, each for 16 of the rows.
constexpr int64_t kGroupWarps = 4, kGroupThreads = kGroupWarps * kWarpLanes;
constexpr int64_t kGroupRows = 64;

/// Some steps of `left @ right^T`, each 256 bits deep.
struct GroupProduct {
  /// Starts them, to add to `sums`, or if that is empty to replace them. For
  /// each block and each eight columns a lane has four sums, which lie as those
  /// of `multiplyOnCores`. They may be read only after `awaitProducts`.
  Exprs start(ArrayRef<Expr> sums) const;

  Type leftType, rightType;
  int64_t columns;
  /// For each block of 64 rows, and then each step: a descriptor of shared
  /// memory, or four words as one mma.sync takes them.
  SmallVector<SmallVector<Exprs>> left = {};
  /// A descriptor for each step.
  Exprs right = {};
  /// Whether the rows of `right` in memory run along the columns.
  bool isRightTransposed = false;
};

/// Waits until no more than `pending` products that were started still run.
/// Returns `sums`, which must be of one that has then ended.
Exprs awaitProducts(Kernel &kernel, int64_t pending, ArrayRef<Expr> sums = {});

/// The warps of a block: some groups that multiply, and then a producer.
struct Roles {
  /// With many sums, the groups need the registers of a whole fourth one.
  bool movesRegisters() const { return groups == 2 && sumsPerThread > 64; }
  int64_t countThreads() const {
    return groups * kGroupThreads +
           (movesRegisters() ? kGroupThreads : kWarpLanes);
  }
  /// One thread runs `produce`. Each group runs `consume` with its number.
  void emit(Kernel &kernel, function_ref<void()> produce,
            function_ref<void(Expr)> consume) const;

  int64_t groups, sumsPerThread;
};

/// A barrier of the warps of `group` alone.
void emitGroupBarrier(Expr group);

/// Runs `body` for each of the `count` tasks that a block of a persistent
/// kernel takes. They are dealt back and forth, which evens out tasks of
/// falling cost.
void emitTaskLoop(Kernel &kernel, const Size &count, ArrayRef<Expr> initial,
                  function_ref<Exprs(Expr, ArrayRef<Expr>)> body);

/// The outer and the inner coordinate of `task`. Tasks cover `band` values of
/// the inner one at a time, so that what those read stays in the cache.
std::pair<Expr, Expr> placeInBands(Expr task, const Size &outer,
                                   const Size &inner, int64_t band);

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_WARPGROUPS_H
