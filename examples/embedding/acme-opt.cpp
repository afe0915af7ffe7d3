//===- acme-opt.cpp - A compiler that embeds opmath's pieces --------------===//

#include "Interpreter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "opmath/Conversion/Passes.h"
#include "opmath/Dialect/Composites.h"
#include "opmath/Transforms/Passes.h"

#include "dialect-decls.inc"
#define GET_OP_CLASSES
#include "op-decls.inc"

#include "dialect-defs.inc"
#define GET_OP_CLASSES
#include "op-defs.inc"

using namespace mlir;

namespace {
#include "rewriters.inc"

struct Decompositions : opmath::DecompositionInterface {
  using DecompositionInterface::DecompositionInterface;

  void populateDecompositions(RewritePatternSet &patterns) const override {
    populateWithGenerated(patterns);
  }
};

/// Widens and decomposes in one driver, and then folds constants.
struct Simplify : PassWrapper<Simplify, OperationPass<ModuleOp>> {
  StringRef getArgument() const override { return "acme-simplify"; }

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    opmath::populateWideningPatterns(patterns);
    opmath::populateSinkDequantizePatterns(patterns);
    // Say that our back end has a kernel for gelu, and one for our own decode.
    opmath::populateDecompositionPatterns(patterns, [](Operation *op) {
      return !isa<opmath::GeluOp, acme::DecodeOp>(op);
    });
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))) ||
        failed(opmath::foldConstants(getOperation(), acme::Interpreter())))
      signalPassFailure();
  }
};

/// Lowers the primitives to linalg, and leaves all other ops.
struct Lower : PassWrapper<Lower, OperationPass<ModuleOp>> {
  StringRef getArgument() const override { return "acme-lower"; }

  void getDependentDialects(DialectRegistry &registry) const override {
    opmath::createConvertToLinalgPass()->getDependentDialects(registry);
  }

  void runOnOperation() override {
    TypeConverter converter;
    opmath::populateToLinalgTypeConversions(converter);
    RewritePatternSet patterns(&getContext());
    opmath::populateToLinalgConversionPatterns(converter, patterns);
    ConversionTarget target(getContext());
    target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
    target.addIllegalDialect<opmath::OpmathDialect>();
    target.addLegalOp<opmath::GeluOp>();
    if (failed(
            applyFullConversion(getOperation(), target, std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace

void acme::AcmeDialect::initialize() {
  addOperations<DecodeOp, SoftsignOp>();
  addInterfaces<Decompositions>();
}

int main(int argc, char **argv) {
  DialectRegistry registry;
  registry
      .insert<acme::AcmeDialect, func::FuncDialect, opmath::OpmathDialect>();
  PassRegistration<Simplify>();
  PassRegistration<Lower>();
  return asMainReturnCode(
      MlirOptMain(argc, argv, "acme's pass driver\n", registry));
}
