//===- Report.h - Tell what became of each weight -------------------------===//

#ifndef OPMATH_PLAN_REPORT_H
#define OPMATH_PLAN_REPORT_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::opmath::plan {

/// The weights and the kernels of `module`, for a person to read. Its kernels
/// must have been outlined, and its memory not yet planned.
std::string createReport(ModuleOp module);

} // namespace mlir::opmath::plan

#endif // OPMATH_PLAN_REPORT_H
