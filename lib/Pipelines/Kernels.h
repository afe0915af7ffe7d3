//===- Kernels.h - The pipelines, as far as kernels on tensors ------------===//

#ifndef OPMATH_LIB_PIPELINES_KERNELS_H
#define OPMATH_LIB_PIPELINES_KERNELS_H

#include "opmath/Pipelines/Pipelines.h"

namespace mlir::opmath {

/// How `opmath-compile` departs from a named pipeline.
struct PipelineOverrides {
  /// Stop at kernels on tensors, which plan::createReport reads.
  bool stopsAtKernels = false;
  bool storesPrepared = false;
};

void buildCPUPipeline(OpPassManager &manager, const ToCPUOptions &options,
                      PipelineOverrides overrides);
void buildNVVMPipeline(OpPassManager &manager, const ToNVVMOptions &options,
                       PipelineOverrides overrides);

} // namespace mlir::opmath

#endif // OPMATH_LIB_PIPELINES_KERNELS_H
