//===- Passes.h - Code generation for CPUs --------------------------------===//

#ifndef OPMATH_TARGET_CPU_PASSES_H
#define OPMATH_TARGET_CPU_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::opmath::cpu {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "opmath/Target/CPU/Passes.h.inc"

/// From outlined kernels to what `emit` takes.
void buildCodegenPipeline(OpPassManager &manager, StringRef cpu);

} // namespace mlir::opmath::cpu

#endif // OPMATH_TARGET_CPU_PASSES_H
