//===- Prologue.h - What a block computes before its products -------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_PROLOGUE_H
#define OPMATH_LIB_TARGET_NVVM_PROLOGUE_H

#include "Kernel.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::opmath::nvvm {

/// The generics that come before a kernel's products, and compute their
/// activations. Every block runs all of them, and keeps the results in shared
/// memory.
class Prologue {
public:
  /// Gives the results of `ops`, and their views, their memory.
  Prologue(Kernel &kernel, ArrayRef<linalg::GenericOp> ops);

  bool isEmpty() const { return ops.empty(); }
  /// Has one thread of the grid prefetch the inputs, such as a norm's weight.
  void prefetch() const;
  /// All threads of the block must reach this code. It ends with a barrier.
  void emit() const;

private:
  Kernel &kernel;
  SmallVector<linalg::GenericOp> ops;
};

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_PROLOGUE_H
