//===- Chip.h - What code may assume of the GPU ---------------------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_CHIP_H
#define OPMATH_LIB_TARGET_NVVM_CHIP_H

#include "mlir/IR/Location.h"
#include "mlir/Support/LLVM.h"

namespace mlir::opmath::nvvm {

constexpr int64_t kWarpLanes = 32;
/// The most warps that a schedule may give a block.
constexpr int64_t kMaxWarps = 8;
/// The largest cluster that every chip with clusters supports, in blocks.
constexpr int64_t kMaxCluster = 8;
/// About as many blocks as keep all multiprocessors busy.
constexpr int64_t kFullGrid = 128;

struct Chip {
  /// An error is reported at `loc`.
  static FailureOr<Chip> get(StringRef name, Location loc);

  bool convertsFloat8() const { return capability >= 89; }

  /// Whether the chip has thread block clusters and programmatic dependent
  /// launch.
  bool hasClusters() const { return capability >= 90; }
  /// Whether the chip has wgmma, which later chips have dropped.
  bool hasWarpgroups() const { return isExact; }
  /// The shared memory that a block may use on every chip that runs the code.
  int64_t getMaxSharedBytes() const {
    return int64_t{isExact ? 227 : 99} * 1024;
  }

  /// The compute capability: 80 for sm_80.
  int capability;
  /// Whether the code runs on no later chip, which is true of sm_90a.
  bool isExact = false;
};

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_CHIP_H
