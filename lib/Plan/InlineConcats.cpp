//===- InlineConcats.cpp - Read a concatenation's parts in place ----------===//

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/RegionUtils.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Passes.h"
#include "opmath/Plan/Weights/Cone.h"
#include "opmath/Plan/Weights/Generator.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_INLINECONCATSPASS
#include "opmath/Plan/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

/// Each element computes all the parts, and keeps one.
constexpr size_t kMaxParts = 3;

static void inlineConcat(CatOp cat) {
  std::optional<Sizes> sizes = findSizes(cat);
  if (!sizes || llvm::is_contained(*sizes, 0) || !plan::canTrace(cat) ||
      cat->getNumOperands() > kMaxParts || !llvm::all_of(cat->getUsers(), isPointwise))
    return;
  ImplicitLocOpBuilder b(cat.getLoc(), cat);
  plan::Generator generator(b, *sizes);
  // The pointwise ops that only a part needs are computed with it.
  generator.isStored = [&](Value tensor) {
    Operation *op = tensor.getDefiningOp();
    return op != cat && !(isPointwise(op) && tensor.hasOneUse() &&
                          !llvm::any_of(op->getOperands(), [](Value operand) {
                            return plan::takesEpilogue(operand.getDefiningOp());
                          }));
  };
  plan::GenerateOp generate = generator.finish(
      generator.trace(cat, generator.coordinates), cat.getType().getElementType());
  if (!generator.hasGivenUp())
    cat.replaceAllUsesWith(generate.getResult());
}

namespace {
struct InlineConcats : opmath::impl::InlineConcatsPassBase<InlineConcats> {
  void runOnOperation() override {
    getOperation()->walk(inlineConcat);
    IRRewriter rewriter(&getContext());
    (void)runRegionDCE(rewriter, getOperation()->getRegions());
  }
};
} // namespace
