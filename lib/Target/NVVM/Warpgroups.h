//===- Warpgroups.h - wgmma, and warps with different roles ---------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_WARPGROUPS_H
#define OPMATH_LIB_TARGET_NVVM_WARPGROUPS_H

#include "Kernel.h"

namespace mlir::opmath::nvvm {

/// A *warpgroup* is four adjacent warps that run a wgmma together, each for 16
/// of its 64 rows.
constexpr int64_t kWarpgroupWarps = 4,
                  kWarpgroupThreads = kWarpgroupWarps * kWarpLanes;
constexpr int64_t kWarpgroupRows = 64;

/// A sequence of wgmma steps that compute `left @ right^T`. Each step takes 256
/// bits of K.
struct WgmmaProduct {
  /// Starts the steps asynchronously. They add to `sums`, or start from zero if
  /// that is empty. For each block of rows and each eight columns, a lane has
  /// four sums, laid out as for `emitMma`. The results may be read only after
  /// `awaitProducts`.
  Exprs start(ArrayRef<Expr> sums) const;

  Type leftType, rightType;
  int64_t columns;
  /// For each block of 64 rows, and then each step: a descriptor of shared
  /// memory, or four words as one mma.sync takes them.
  SmallVector<SmallVector<Exprs>> left = {};
  /// The shared-memory descriptor of the right operand of each step.
  Exprs right = {};
  /// Whether the right operand is contiguous along N in memory, and not along
  /// K.
  bool isRightTransposed = false;
};

/// Waits until at most `pending` started products are still running. Returns
/// `sums`, which must belong to a product that has finished by then.
Exprs awaitProducts(Kernel &kernel, int64_t pending, ArrayRef<Expr> sums = {});

/// The warps of a warp-specialized block: the consumer warpgroups that
/// multiply, followed by a producer that starts the copies.
struct WarpRoles {
  /// Whether the consumers have so many sums that they need the producer's
  /// registers. The producer is then a whole warpgroup, which gives them up
  /// with setmaxnreg.
  bool movesRegisters() const { return groups == 2 && sumsPerThread > 64; }
  int64_t countThreads() const {
    return groups * kWarpgroupThreads +
           (movesRegisters() ? kWarpgroupThreads : kWarpLanes);
  }
  /// One thread runs `produce`. Each consumer warpgroup runs `consume` with its
  /// index.
  void emit(Kernel &kernel, function_ref<void()> produce,
            function_ref<void(Expr)> consume) const;

  int64_t groups, sumsPerThread;
};

/// Synchronizes the warps of the warpgroup `group` alone.
void emitWarpgroupBarrier(Expr group);

/// Makes the kernel persistent, and runs `body` for this block's share of the
/// `count` tasks. The order of the blocks reverses in each round, which
/// balances tasks of decreasing cost.
void emitTaskLoop(Kernel &kernel, const Size &count, ArrayRef<Expr> initial,
                  function_ref<Exprs(Expr, ArrayRef<Expr>)> body);

/// Maps `task` to an outer and an inner coordinate. Consecutive tasks cover a
/// band of `band` inner values at a time, so that the data of a band stays in
/// the cache.
std::pair<Expr, Expr> placeInBands(Expr task, const Size &outer,
                                   const Size &inner, int64_t band);

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_WARPGROUPS_H
