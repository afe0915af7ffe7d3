//===- Pipeline.cpp - From widened primitives to kernels on tensors -------===//

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"
#include "opmath/Conversion/Passes.h"
#include "opmath/Plan/Passes.h"

using namespace mlir;

void opmath::buildOutliningPipeline(OpPassManager &manager,
                                    OutlineKernelsPassOptions options) {
  manager.addPass(createSplitReductionsPass());
  manager.addPass(createConvertToLinalgPass({/*keepKernelOps=*/true}));
  manager.addPass(createLowerGeneratePass());
  manager.addPass(createFuseLinalgPass());
  manager.addPass(createLowerAffinePass());
  manager.addNestedPass<func::FuncOp>(createResolveViewsPass());
  manager.addPass(createOutlineKernelsPass(options));
}
