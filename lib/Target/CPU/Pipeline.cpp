//===- Pipeline.cpp - From widened primitives to the LLVM dialect ---------===//

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "opmath/Conversion/Passes.h"
#include "opmath/Plan/Passes.h"
#include "opmath/Target/CPU/Passes.h"

using namespace mlir;
using namespace mlir::opmath;

void cpu::buildCodegenPipeline(OpPassManager &manager, StringRef cpu) {
  manager.addPass(createPrepareProductsPass({cpu.str()}));
  manager.addPass(createSplitReductionsPass());
  manager.addPass(createConvertToLinalgPass({/*keepKernelOps=*/true}));
  manager.addPass(createFuseLinalgPass());
  manager.addPass(createLowerAffinePass());
  manager.addNestedPass<func::FuncOp>(createResolveViewsPass());
  manager.addPass(createOutlineKernelsPass());
  manager.addPass(createPlanMemoryPass());

  manager.addNestedPass<func::FuncOp>(createEmitKernelsPass({cpu.str()}));
  manager.addNestedPass<func::FuncOp>(createCSEPass());
  manager.addPass(createExpandMathPass({cpu.str()}));
  manager.addPass(createConvertToLLVMPass());
  manager.addPass(createReconcileUnrealizedCastsPass());
}
