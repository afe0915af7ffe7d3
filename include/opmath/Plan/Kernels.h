//===- Kernels.h - What each op means to a plan ---------------------------===//

#ifndef OPMATH_PLAN_KERNELS_H
#define OPMATH_PLAN_KERNELS_H

#include "mlir/IR/Operation.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::opmath::plan {

/// Whether `op` implements KernelOpInterface: targets emit a dedicated kernel
/// for it, and it is not lowered to linalg.
bool isKernelOp(Operation *op);

/// Whether the kernel that has `operand` can compute it from an
/// `opmath_plan.generate`.
bool canBeGenerated(OpOperand &operand);

/// Whether a pointwise consumer can be fused into the kernel of `op` as its
/// epilogue. `op` may be null.
bool takesEpilogue(Operation *op);

/// Whether `op` only names memory or computes a size, so that nothing runs for
/// it.
bool needsNoKernel(Operation *op);

/// Returns the block argument that `returned` updates, or null. `returned` is
/// an operand of a function's return or of a loop's yield.
BlockArgument findUpdated(OpOperand &returned);

/// Whether `op` is an `scf` op whose regions hold kernels.
bool isControlFlow(Operation *op);

/// Lists the blocks of `op` that can hold kernels, outer blocks first. `op` is
/// a function or a control-flow op.
SmallVector<Block *> getKernelBlocks(Operation *op);

/// The function that prepares the last arguments of `function`, if it has one.
func::FuncOp findPrepare(func::FuncOp function, SymbolTable &symbols);

/// A way in which a kernel can reject its data.
struct Check {
  Operation *op;
  std::string message;
};

/// Lists the run-time checks in `kernel`. The kernel reports a failed check by
/// its position in this list, counted from 1.
SmallVector<Check> getChecks(Operation *kernel);

/// "file:line: ", or nothing if `loc` has no line.
std::string getSourcePrefix(Location loc);

/// The `opmath.name` of a function's argument, or its name as a weight, or "".
StringRef getArgumentName(BlockArgument argument);

} // namespace mlir::opmath::plan

#endif // OPMATH_PLAN_KERNELS_H
