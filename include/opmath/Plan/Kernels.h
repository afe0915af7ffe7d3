//===- Kernels.h - What each op means to a plan ---------------------------===//

#ifndef OPMATH_PLAN_KERNELS_H
#define OPMATH_PLAN_KERNELS_H

#include "mlir/IR/Operation.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::opmath::plan {

/// Whether `op` is the core of a kernel that is not made of linalg ops alone.
bool isKernelOp(Operation *op);

/// Whether the kernel that has `operand` can compute it from an
/// `opmath_plan.generate`.
bool canBeGenerated(OpOperand &operand);

/// Whether a pointwise reader can join the kernel of `op`, which may be null.
bool takesEpilogue(Operation *op);

/// Whether `op` only names memory or computes a size, so that nothing runs for
/// it.
bool needsNoKernel(Operation *op);

/// The argument that `returned`, an operand of a return or of a loop's yield,
/// replaces. Null if none.
BlockArgument findUpdated(OpOperand &returned);

/// Whether `op` is an `scf` op whose regions hold kernels.
bool isControlFlow(Operation *op);

/// The blocks of `op`, a function or control flow, that can hold kernels, each
/// before those within it.
SmallVector<Block *> getKernelBlocks(Operation *op);

/// The function that prepares the last arguments of `function`, if it has one.
func::FuncOp findPrepare(func::FuncOp function, SymbolTable &symbols);

/// A way in which a kernel can reject its data.
struct Check {
  Operation *op;
  std::string message;
};

/// The checks within `kernel`. It reports one by its position here, from 1.
SmallVector<Check> getChecks(Operation *kernel);

/// "file:line: ", or nothing if `loc` has no line.
std::string getSourcePrefix(Location loc);

/// The `opmath.name` of a function's argument, or its name as a weight, or "".
StringRef getArgumentName(BlockArgument argument);

} // namespace mlir::opmath::plan

#endif // OPMATH_PLAN_KERNELS_H
