//===- Pipeline.cpp - From outlined kernels to the LLVM dialect -----------===//

#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "opmath/Plan/Passes.h"
#include "opmath/Target/CPU/Passes.h"

using namespace mlir;
using namespace mlir::opmath;

void cpu::buildCodegenPipeline(OpPassManager &manager, StringRef cpu) {
  manager.addPass(createPlanMemoryPass());

  manager.addNestedPass<func::FuncOp>(createChooseSchedulesPass({cpu.str()}));
  manager.addNestedPass<func::FuncOp>(createEmitKernelsPass({cpu.str()}));
  manager.addNestedPass<func::FuncOp>(createCSEPass());
  manager.addPass(createExpandMathPass({cpu.str()}));
  manager.addPass(createConvertToLLVMPass());
  manager.addPass(createReconcileUnrealizedCastsPass());
}
