//===- Chip.h - What code may assume of the GPU ---------------------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_CHIP_H
#define OPMATH_LIB_TARGET_NVVM_CHIP_H

#include "mlir/IR/Location.h"
#include "mlir/Support/LLVM.h"

namespace mlir::opmath::nvvm {

constexpr int64_t kWarpLanes = 32;
/// The most that a schedule may give a block.
constexpr int64_t kMaxWarps = 8;
/// The most blocks that any chip with clusters can put into one.
constexpr int64_t kMaxCluster = 8;
/// About as many blocks as keep all multiprocessors busy.
constexpr int64_t kFullGrid = 128;

struct Chip {
  /// An error is reported at `loc`.
  static FailureOr<Chip> get(StringRef name, Location loc);

  bool convertsFloat8() const { return capability >= 89; }

  /// Whether it has clusters of blocks, and can start a kernel early.
  bool hasClusters() const { return capability >= 90; }
  /// Whether it has wgmma, which later chips have dropped.
  bool hasWarpgroups() const { return isExact; }
  /// What a block may have on every chip that runs the code.
  int64_t getMaxSharedBytes() const {
    return int64_t{isExact ? 227 : 99} * 1024;
  }

  /// 80 for sm_80.
  int capability;
  /// Whether the code runs on no later chip, as that for sm_90a.
  bool isExact = false;
};

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_CHIP_H
