//===- ConvertToLinalg.cpp - Lower widened primitives to linalg -----------===//

#include "FourBitConstants.h"
#include "Lowering.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "opmath/Conversion/Passes.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Transforms/Widened.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_CONVERTTOLINALGPASS
#include "opmath/Conversion/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

static Value createBitcast(OpBuilder &b, Type type, ValueRange inputs,
                           Location loc) {
  return tensor::BitcastOp::create(b, loc, type, inputs.front());
}

static void convertSignatures(const TypeConverter &converter,
                              ConversionTarget &target,
                              RewritePatternSet &patterns) {
  populateFunctionOpInterfaceTypeConversionPattern<func::FuncOp>(patterns,
                                                                 converter);
  populateCallOpTypeConversionPattern(patterns, converter);
  populateReturnOpTypeConversionPattern(patterns, converter);
  target.addDynamicallyLegalOp<func::FuncOp>([&](func::FuncOp op) {
    return converter.isSignatureLegal(op.getFunctionType());
  });
  target.addDynamicallyLegalOp<func::CallOp, func::ReturnOp>(
      [&](Operation *op) { return converter.isLegal(op); });
  scf::populateSCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                       target);
}

/// Upstream's folders would evaluate such a cast on a constant tensor, but not
/// in the body of a linalg op.
static void shieldWideningCasts(Operation *root) {
  SmallVector<Operation *> casts;
  root->walk([&](Operation *op) {
    if (widensNarrowTensor(op) && !isKept(op))
      casts.push_back(op);
  });
  RewritePatternSet patterns(root->getContext());
  linalg::populateElementwiseToLinalgConversionPatterns(patterns);
  (void)applyOpPatternsGreedily(
      casts, std::move(patterns),
      GreedyRewriteConfig().enableFolding(false).setStrictness(
          GreedyRewriteStrictness::ExistingOps));
}

void opmath::populateToLinalgTypeConversions(TypeConverter &converter) {
  converter.addConversion([](Type type) { return type; });
  converter.addConversion(
      [](RankedTensorType type) { return getSignlessType(type); });
  converter.addSourceMaterialization(createBitcast);
  converter.addTargetMaterialization(createBitcast);
}

void opmath::populateToLinalgConversionPatterns(const TypeConverter &converter,
                                                RewritePatternSet &patterns) {
  Lowerings lowerings(converter, patterns);
  populatePointwiseLowerings(converter, patterns);
  populateQuantizationLowerings(lowerings);
  populateReductionLowerings(lowerings);
  populateAttentionLowering(lowerings);
  populateShapeLowerings(lowerings);
  populateIndexingLowerings(lowerings);
  populateSortingLowerings(lowerings);
  populateWindowLowerings(lowerings);
}

namespace {
struct ConvertToLinalg
    : opmath::impl::ConvertToLinalgPassBase<ConvertToLinalg> {
  using Base::Base;

  void runOnOperation() override {
    WalkResult widened = getOperation()->walk(
        [](OpmathOpInterface op) { return WalkResult(verifyWidened(op)); });
    if (widened.wasInterrupted())
      return signalPassFailure();

    refineResultShapes(getOperation());
    shieldWideningCasts(getOperation());
    // Our kernels read bytes.
    SmallVector<linalg::GenericOp> extensions;
    if (!keepKernelOps)
      extensions = createFourBitConstants(getOperation());

    TypeConverter converter;
    populateToLinalgTypeConversions(converter);
    RewritePatternSet patterns(&getContext());
    populateToLinalgConversionPatterns(converter, patterns);

    ConversionTarget target(getContext());
    target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
    target.addDynamicallyLegalDialect<OpmathDialect>(isKept);
    if (keepKernelOps)
      target.addLegalOp<AttentionOp, EmbeddingBagOp, ScanOp, ScatterOp,
                        AsStridedOp, GuardOp>();
    else
      convertSignatures(converter, target, patterns);

    if (failed(
            applyFullConversion(getOperation(), target, std::move(patterns))))
      return signalPassFailure();
    llvm::for_each(extensions, sinkIntoReaders);
  }
};
} // namespace
