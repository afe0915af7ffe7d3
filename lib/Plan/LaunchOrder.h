//===- LaunchOrder.h - Which launches can run together --------------------===//

#ifndef OPMATH_LIB_PLAN_LAUNCHORDER_H
#define OPMATH_LIB_PLAN_LAUNCHORDER_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "opmath/Plan/Layout.h"

namespace mlir::opmath::plan {

/// Where each argument of `call` lies, and then each result.
SmallVector<Layout, 0> getPlacements(func::CallOp call);

/// Calls of kernels, none of which needs another to have finished.
using LaunchGroup = SmallVector<func::CallOp, 4>;

/// `calls`, of one block, in the order in which they are to run. Products that
/// share an input are brought together. With `ordersChecks`, kernels that check
/// or that update an argument wait for all before them.
SmallVector<LaunchGroup>
groupLaunches(ArrayRef<func::CallOp> calls,
              function_ref<func::FuncOp(func::CallOp)> getKernel,
              bool ordersChecks);

} // namespace mlir::opmath::plan

#endif // OPMATH_LIB_PLAN_LAUNCHORDER_H
