//===- Report.h - Tell what became of each weight -------------------------===//

#ifndef OPMATH_PLAN_REPORT_H
#define OPMATH_PLAN_REPORT_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::opmath::plan {

/// Returns a readable report of the weights and kernels of `module`. Call it
/// after kernels are outlined, and before memory is planned.
std::string createReport(ModuleOp module);

} // namespace mlir::opmath::plan

#endif // OPMATH_PLAN_REPORT_H
