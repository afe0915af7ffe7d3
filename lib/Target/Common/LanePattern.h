//===- LanePattern.h - Indices whose lanes differ by constants ------------===//

#ifndef OPMATH_LIB_TARGET_COMMON_LANEPATTERN_H
#define OPMATH_LIB_TARGET_COMMON_LANEPATTERN_H

#include "Vectors.h"

namespace mlir::opmath {

/// A vector of integers that is one scalar plus a constant for each lane. The
/// elements at such indices can be loaded together, and need no gather.
struct LanePattern {
  /// Lanes that count up by one from `first`, a multiple of `alignment`.
  static LanePattern consecutive(Expr first, int64_t alignment, int64_t width);
  static LanePattern uniform(Expr scalar, int64_t width);

  /// Returns the pattern of the result of `op`, given those of its operands.
  /// Returns nullopt if the result has no such pattern.
  static std::optional<LanePattern> apply(Operation *op,
                                          ArrayRef<LanePattern> operands);

  bool isUniform() const { return llvm::all_equal(offsets); }
  /// A scalar if it is uniform, and otherwise a vector.
  Expr emit() const;

  Expr base;
  /// A known divisor of `base`. Zero if `base` is zero.
  int64_t alignment;
  /// Each lane's distance from `base`. The first is zero, and none is negative.
  SmallVector<int64_t> offsets;
};

} // namespace mlir::opmath

#endif // OPMATH_LIB_TARGET_COMMON_LANEPATTERN_H
