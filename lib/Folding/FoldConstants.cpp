//===- FoldConstants.cpp - The folder, with the CPU target to evaluate ----===//

#include "HostEvaluator.h"
#include "opmath/Folding/Passes.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_FOLDCONSTANTSPASS
#include "opmath/Folding/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

namespace {
struct FoldConstants : opmath::impl::FoldConstantsPassBase<FoldConstants> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    HostEvaluator::buildPipeline().getDependentDialects(registry);
  }

  void runOnOperation() override {
    FoldConstantsPassOptions options{
        .exclude = {exclude.begin(), exclude.end()},
        .smallBytes = smallBytes,
        .remarks = remarks,
        .expand = expand,
        .prepare = prepare};
    if (failed(foldConstants(getOperation(), HostEvaluator(), options)))
      signalPassFailure();
  }
};
} // namespace
