//===- KernelParts.h - What a kernel on tensors computes ------------------===//

#ifndef OPMATH_LIB_TARGET_COMMON_KERNELPARTS_H
#define OPMATH_LIB_TARGET_COMMON_KERNELPARTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "opmath/Support/Size.h"

namespace mlir::opmath {

/// Whether `function` is a kernel that no target has emitted yet.
bool isKernelOnTensors(func::FuncOp function);

/// The strides of `tensor` in its kernel. They are dense unless it is an
/// argument that has been given others.
Sizes getKernelStrides(Value tensor);

struct KernelParts {
  /// Reports a kernel that is empty, or whose loops no target can emit.
  static FailureOr<KernelParts> of(func::FuncOp kernel);

  /// The generics before the core.
  ArrayRef<linalg::GenericOp> getPrologue() const;
  /// The generic after the core, or null.
  linalg::GenericOp getEpilogue() const;

  /// The kernel's main op, such as a product or attention. Null if the kernel
  /// has only linalg ops.
  Operation *core;
  SmallVector<linalg::GenericOp> generics;
};

} // namespace mlir::opmath

#endif // OPMATH_LIB_TARGET_COMMON_KERNELPARTS_H
