//===- Pipelines.cpp - The order of the passes ----------------------------===//

#include "opmath/Pipelines/Pipelines.h"

#include "Kernels.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Transforms/Passes.h"
#include "opmath/Conversion/Passes.h"
#include "opmath/Dialect/Dialect.h"
#include "opmath/Folding/Passes.h"
#include "opmath/Import/Passes.h"
#include "opmath/Plan/Passes.h"
#include "opmath/Plan/Plan.h"
#include "opmath/Target/CPU/Passes.h"
#include "opmath/Target/NVVM/Passes.h"
#include "opmath/Transforms/Passes.h"
#include "opmath/Transforms/Rewriting.h"

using namespace mlir;
using namespace mlir::opmath;

namespace {
/// Rejects input that already has plan ops or attributes, because code
/// generation trusts a plan to be its own. Also drops `opmath.keep`, because a
/// target has no kernel for an op that is kept whole.
struct AdmitToTarget : PassWrapper<AdmitToTarget, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(AdmitToTarget)

  void runOnOperation() override {
    auto isPlanned = [](StringRef name) {
      return name.starts_with("opmath_plan.") &&
             name != plan::kSchedulesAttrName;
    };
    WalkResult result = getOperation()->walk<WalkOrder::PreOrder>(
        [&](Operation *op) -> WalkResult {
          op->removeDiscardableAttr(OpmathDialect::kKeepAttrName);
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
  }
};

/// Checks the names in `keep` and `exclude` before any work. With `marks`, it
/// also marks the kept ops that need no casts, before any pass rebuilds them.
struct ApplyOpNames : PassWrapper<ApplyOpNames, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ApplyOpNames)

  ApplyOpNames(const ToLinalgOptions &options, bool marks)
      : keep(options.keep.begin(), options.keep.end()),
        exclude(options.exclude.begin(), options.exclude.end()), marks(marks) {}

  void runOnOperation() override {
    if (failed(verifyOpNames(getOperation(), "keep", keep)) ||
        failed(verifyOpNames(getOperation(), "exclude", exclude)))
      return signalPassFailure();
    getOperation()->walk([&](Operation *op) {
      if (marks && !isa<OpmathOpInterface>(op))
        keepIfNamed(op, keep);
    });
  }

  SmallVector<std::string> keep, exclude;
  bool marks;
};
} // namespace

/// Returns folder options without remarks. Kept ops are excluded by name, since
/// they may not be marked yet.
static FoldConstantsPassOptions
getQuietFolding(const ToLinalgOptions &options) {
  FoldConstantsPassOptions folding;
  llvm::append_range(folding.exclude, options.exclude);
  llvm::append_range(folding.exclude, options.keep);
  folding.remarks = false;
  return folding;
}

/// Adds the passes that all pipelines share. With `hasTarget`, all calls are
/// inlined and all composites decomposed. Work on frozen arguments then stays
/// in place, so that the passes that form kernels can still see how weights
/// decode.
static void buildFrontPipeline(OpPassManager &manager,
                               const ToLinalgOptions &options, bool hasTarget) {
  manager.addPass(
      std::make_unique<ApplyOpNames>(options, /*marks=*/!hasTarget));
  manager.addPass(createVerifyLimitsPass());
  manager.addPass(createInlineCallsPass({.onlyQuantized = !hasTarget}));
  manager.addPass(createRaisePass());
  FoldConstantsPassOptions folding = getQuietFolding(options);
  if (options.expandWeights) {
    // Expand the weights before they are fused into their products.
    folding.expand = true;
    manager.addPass(createFoldConstantsPass(folding));
    folding.expand = false;
  }
  manager.addPass(createRaiseUnpackPass());

  WidenPassOptions widening;
  DecomposePassOptions decomposing;
  widening.precision = options.precision;
  decomposing.exclude = folding.exclude;
  if (!hasTarget)
    llvm::append_range(decomposing.keep, options.keep);
  if (!options.keepCasts)
    widening.keep = decomposing.keep;
  // A target fuses more than --opmath-fuse-dequantize does, and warns of the
  // rest itself.
  buildNumericsPipeline(manager, widening, decomposing,
                        {.remarks = options.remarks && !hasTarget});

  folding.remarks = options.remarks;
  folding.prepare = !hasTarget;
  manager.addPass(createFoldConstantsPass(folding));
}

void opmath::buildToLinalgPipeline(OpPassManager &manager,
                                   const ToLinalgOptions &options) {
  buildFrontPipeline(manager, options, /*hasTarget=*/false);
  manager.addPass(createConvertToLinalgPass());
  manager.addPass(createCSEPass());
}

static void buildKernelsPipeline(OpPassManager &manager,
                                 const ToLinalgOptions &options,
                                 std::unique_ptr<Pass> prepareProducts,
                                 std::unique_ptr<Pass> beforeOutlining,
                                 OutlineKernelsPassOptions outlining,
                                 PipelineOverrides overrides) {
  manager.addPass(std::make_unique<AdmitToTarget>());
  buildFrontPipeline(manager, options, /*hasTarget=*/true);
  manager.addNestedPass<func::FuncOp>(createNormalizeControlFlowPass());
  manager.addNestedPass<func::FuncOp>(createRequireSizesPass());
  manager.addNestedPass<func::FuncOp>(createInlineOperandsPass());
  manager.addPass(std::move(prepareProducts));
  // A weight that several products share is packed once.
  manager.addPass(createCSEPass());
  manager.addPass(createFoldConstantsPass(getQuietFolding(options)));
  if (overrides.storesPrepared)
    manager.addPass(createStorePreparedPass());
  manager.addPass(createDigestPreparedPass());
  manager.addPass(std::move(beforeOutlining));
  buildOutliningPipeline(manager, outlining);
  if (!overrides.stopsAtKernels)
    manager.addPass(createWarnWidenedPass());
}

void opmath::buildCPUPipeline(OpPassManager &manager,
                              const ToCPUOptions &options,
                              PipelineOverrides overrides) {
  buildKernelsPipeline(manager, options,
                       cpu::createPrepareProductsPass({options.cpu}),
                       cpu::createPrepareSortsPass(), {}, overrides);
  if (!overrides.stopsAtKernels)
    cpu::buildCodegenPipeline(manager, options.cpu);
}

void opmath::buildNVVMPipeline(OpPassManager &manager,
                               const ToNVVMOptions &options,
                               PipelineOverrides overrides) {
  buildKernelsPipeline(manager, options, nvvm::createNVVMPrepareProductsPass(),
                       createInlineProducersPass(), {nvvm::kMaxRowBytes},
                       overrides);
  if (!overrides.stopsAtKernels)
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
