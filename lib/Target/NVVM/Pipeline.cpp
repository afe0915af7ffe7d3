//===- Pipeline.cpp - From outlined kernels to the NVVM dialect -----------===//

#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "opmath/Plan/Passes.h"
#include "opmath/Runtime/Format.h"
#include "opmath/Target/NVVM/Passes.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

void nvvm::buildCodegenPipeline(OpPassManager &manager, StringRef chip,
                                bool isAligned) {
  manager.addPass(createNVVMFuseKernelsPass({chip.str()}));
  // A GPU runs all kernels of a call, whatever their checks find.
  manager.addPass(createPlanMemoryPass(
      {isAligned ? runtime::kVectorAlignment : 1, /*ordersChecks=*/false}));
  manager.addNestedPass<func::FuncOp>(
      createNVVMChooseSchedulesPass({chip.str()}));
  manager.addPass(createNVVMSplitSchedulesPass());
  manager.addNestedPass<func::FuncOp>(createNVVMEmitKernelsPass({chip.str()}));
  manager.addPass(createNVVMMergeLaunchesPass());
  manager.addNestedPass<func::FuncOp>(createCSEPass());
  manager.addPass(createNVVMConvertToLLVMPass());
  manager.addPass(createReconcileUnrealizedCastsPass());
}
