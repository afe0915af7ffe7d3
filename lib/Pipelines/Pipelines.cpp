//===- Pipelines.cpp - The order of the passes ----------------------------===//

#include "opmath/Pipelines/Pipelines.h"

#include "Kernels.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Transforms/Passes.h"
#include "opmath/Conversion/Passes.h"
#include "opmath/Folding/Passes.h"
#include "opmath/Plan/Passes.h"
#include "opmath/Plan/Plan.h"
#include "opmath/Target/CPU/Passes.h"
#include "opmath/Target/NVVM/Passes.h"
#include "opmath/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::opmath;

namespace {
/// Code generation trusts a plan to be of its own making.
struct RefusePlans : PassWrapper<RefusePlans, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RefusePlans)

  void runOnOperation() override {
    auto isPlanned = [](StringRef name) {
      return name.starts_with("opmath_plan.") &&
             name != plan::kSchedulesAttrName;
    };
    WalkResult result = getOperation()->walk<WalkOrder::PreOrder>(
        [&](Operation *op) -> WalkResult {
          if (isPlanned(op->getName().getStringRef()) ||
              llvm::any_of(op->getAttrs(), [&](NamedAttribute attribute) {
                return isPlanned(attribute.getName());
              }))
            return op->emitOpError("is part of a plan: this pipeline takes the "
                                   "IR from before that");
          return success();
        });
    if (result.wasInterrupted())
      signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace

static FoldConstantsPassOptions
getQuietFolding(const ToLinalgOptions &options) {
  FoldConstantsPassOptions folding;
  folding.exclude.assign(options.exclude.begin(), options.exclude.end());
  folding.remarks = false;
  return folding;
}

/// All that the targets share. Without `prepares`, work on frozen arguments
/// stays in place, where the kernels' passes can still see how weights decode.
static void buildFrontPipeline(OpPassManager &manager,
                               const ToLinalgOptions &options, bool prepares) {
  manager.addPass(createVerifyLimitsPass());
  FoldConstantsPassOptions folding = getQuietFolding(options);
  if (options.expandWeights) {
    // Before anything is fused.
    folding.expand = true;
    manager.addPass(createFoldConstantsPass(folding));
    folding.expand = false;
  }
  manager.addPass(createRaiseUnpackPass());
  buildNumericsPipeline(manager, options.precision);
  folding.remarks = options.remarks;
  folding.prepare = prepares;
  manager.addPass(createFoldConstantsPass(folding));
}

void opmath::buildToLinalgPipeline(OpPassManager &manager,
                                   const ToLinalgOptions &options) {
  buildFrontPipeline(manager, options, /*prepares=*/true);
  manager.addPass(createConvertToLinalgPass());
  manager.addPass(createCSEPass());
}

/// `beforeOutlining` may be null.
static void buildKernelsPipeline(OpPassManager &manager,
                                 const ToLinalgOptions &options,
                                 std::unique_ptr<Pass> prepareProducts,
                                 std::unique_ptr<Pass> beforeOutlining,
                                 OutlineKernelsPassOptions outlining,
                                 Departures departures) {
  manager.addPass(std::make_unique<RefusePlans>());
  buildFrontPipeline(manager, options, /*prepares=*/false);
  manager.addNestedPass<func::FuncOp>(createRequireSizesPass());
  manager.addNestedPass<func::FuncOp>(createInlineOperandsPass());
  manager.addPass(std::move(prepareProducts));
  // A weight that several products share is packed once.
  manager.addPass(createCSEPass());
  manager.addPass(createFoldConstantsPass(getQuietFolding(options)));
  if (departures.storesPrepared)
    manager.addPass(createStorePreparedPass());
  manager.addPass(createDigestPreparedPass());
  if (beforeOutlining)
    manager.addPass(std::move(beforeOutlining));
  buildOutliningPipeline(manager, outlining);
  if (!departures.stopsAtKernels)
    manager.addPass(createWarnWidenedPass());
}

void opmath::buildCPUPipeline(OpPassManager &manager,
                              const ToCPUOptions &options,
                              Departures departures) {
  buildKernelsPipeline(manager, options,
                       cpu::createPrepareProductsPass({options.cpu}), nullptr,
                       {}, departures);
  if (!departures.stopsAtKernels)
    cpu::buildCodegenPipeline(manager, options.cpu);
}

void opmath::buildNVVMPipeline(OpPassManager &manager,
                               const ToNVVMOptions &options,
                               Departures departures) {
  buildKernelsPipeline(manager, options, nvvm::createNVVMPrepareProductsPass(),
                       createInlineProducersPass(), {nvvm::kMaxRowBytes},
                       departures);
  if (!departures.stopsAtKernels)
    nvvm::buildCodegenPipeline(manager, options.chip, !options.unaligned);
}

void opmath::buildToCPUPipeline(OpPassManager &manager,
                                const ToCPUOptions &options) {
  buildCPUPipeline(manager, options, {});
}

void opmath::buildToNVVMPipeline(OpPassManager &manager,
                                 const ToNVVMOptions &options) {
  buildNVVMPipeline(manager, options, {});
}
