//===- LaunchOrder.h - Which launches can run together --------------------===//

#ifndef OPMATH_LIB_PLAN_LAUNCHORDER_H
#define OPMATH_LIB_PLAN_LAUNCHORDER_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "opmath/Plan/Layout.h"

namespace mlir::opmath::plan {

/// Where each argument of `call` lies, and then each result.
SmallVector<Layout, 0> getPlacements(func::CallOp call);

/// Kernel calls that do not depend on each other, and so may run concurrently.
using LaunchGroup = SmallVector<func::CallOp, 4>;

/// Splits `calls`, which are in one block, into groups in the order of
/// execution. Products that share an input are moved into one group. With
/// `ordersChecks`, a kernel that has a check or updates an argument waits for
/// all earlier kernels.
SmallVector<LaunchGroup>
groupLaunches(ArrayRef<func::CallOp> calls,
              function_ref<func::FuncOp(func::CallOp)> getKernel,
              bool ordersChecks);

} // namespace mlir::opmath::plan

#endif // OPMATH_LIB_PLAN_LAUNCHORDER_H
