//===- Scalars.h - Have kernels compute the scalars that depend on data ---===//

#ifndef OPMATH_LIB_PLAN_SCALARS_H
#define OPMATH_LIB_PLAN_SCALARS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::opmath::plan {

/// Returns a *box*: a tensor of rank 0 that holds `scalar`. An `index` is
/// stored as an `i64`.
Value boxScalar(ImplicitLocOpBuilder &b, Value scalar);

/// The element of `box` as a `type`.
Value unboxScalar(ImplicitLocOpBuilder &b, Value box, Type type);

/// Has the condition of each `scf.if` in `function` be read from a tensor of
/// rank 0.
void boxConditions(func::FuncOp function);

/// Moves each scalar that is computed from a tensor's element into the linalg
/// ops that use it. Slices and elements at such an index become gathers and
/// scatters.
void moveScalarsIntoKernels(func::FuncOp function);

} // namespace mlir::opmath::plan

#endif // OPMATH_LIB_PLAN_SCALARS_H
