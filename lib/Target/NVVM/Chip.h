//===- Chip.h - What code may assume of the GPU ---------------------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_CHIP_H
#define OPMATH_LIB_TARGET_NVVM_CHIP_H

#include "mlir/IR/Location.h"
#include "mlir/Support/LLVM.h"

namespace mlir::opmath::nvvm {

constexpr int64_t kWarpLanes = 32;
/// The most that a schedule may give a block.
constexpr int64_t kMaxWarps = 8;
/// What a block may have on every chip that we support.
constexpr int64_t kMaxSharedBytes = int64_t{99} * 1024;
/// About as many blocks as keep all multiprocessors busy.
constexpr int64_t kFullGrid = 128;

struct Chip {
  /// An error is reported at `loc`.
  static FailureOr<Chip> get(StringRef name, Location loc);

  bool convertsFloat8() const { return capability >= 89; }

  /// 80 for sm_80.
  int capability;
};

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_CHIP_H
