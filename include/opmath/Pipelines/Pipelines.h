//===- Pipelines.h - The named pipelines, and registration ----------------===//

#ifndef OPMATH_PIPELINES_PIPELINES_H
#define OPMATH_PIPELINES_PIPELINES_H

#include "mlir/Pass/PassManager.h"

namespace mlir::opmath {

/// `--opmath-to-linalg`. An empty `precision` stands for the module's.
void buildToLinalgPipeline(OpPassManager &manager, StringRef precision = "");

/// `--opmath-to-cpu`, for the processor that LLVM calls `cpu`.
void buildToCPUPipeline(OpPassManager &manager, StringRef precision = "",
                        StringRef cpu = "native");

/// Adds our dialects, and those that our pipelines read or write.
void registerDialects(DialectRegistry &registry);

/// Makes our passes and pipelines known by name.
void registerPasses();

} // namespace mlir::opmath

#endif // OPMATH_PIPELINES_PIPELINES_H
