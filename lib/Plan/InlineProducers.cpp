//===- InlineProducers.cpp - Compute operands where they are read ---------===//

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
#define GEN_PASS_DEF_INLINEPRODUCERSPASS
#include "opmath/Plan/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

/// An element of a concatenation computes all the parts, and keeps one.
constexpr size_t kMaxConcatParts = 3;
constexpr size_t kMaxInlinedOps = 64;

/// Whether `op` can be computed an element at a time, and is no product's
/// epilogue.
static bool canInline(Operation *op) {
  if (!plan::canTrace(op))
    return false;
  if (isa<CatOp>(op))
    return op->getNumOperands() <= kMaxConcatParts;
  return plan::isView(op) ||
         (isPointwise(op) &&
          llvm::none_of(op->getOperands(), [](Value operand) {
            return plan::takesEpilogue(operand.getDefiningOp());
          }));
}

/// `root`, and the ops before it that nothing else needs, or that only widen.
static DenseSet<Operation *> findPrivateOps(Operation *root) {
  DenseSet<Operation *> found = {root};
  SmallVector<Value> pending(root->getOperands());
  while (!pending.empty() && found.size() < kMaxInlinedOps) {
    Operation *op = pending.pop_back_val().getDefiningOp();
    // Concatenations of concatenations would multiply the work.
    if (canInline(op) &&
        !(isa<CatOp>(op) && llvm::any_of(found, llvm::IsaPred<CatOp>)) &&
        (isa<WidenOp>(op) ||
         llvm::all_of(op->getUsers(),
                      [&](Operation *user) { return found.contains(user); })) &&
        found.insert(op).second)
      llvm::append_range(pending, op->getOperands());
  }
  return found;
}

/// Replaces `tensor` by a generate that also computes its private producers.
static void generate(Value tensor) {
  Operation *root = tensor.getDefiningOp();
  std::optional<Sizes> sizes = findSizes(tensor);
  if (!canInline(root) || !sizes || llvm::is_contained(*sizes, 0))
    return;
  DenseSet<Operation *> inlined = findPrivateOps(root);
  if (llvm::all_of(inlined, plan::isView))
    return;
  ImplicitLocOpBuilder b(root->getLoc(), root);
  plan::Generator generator(b, *sizes);
  generator.isStored = [&](Value source) {
    return !inlined.contains(source.getDefiningOp());
  };
  plan::GenerateOp op =
      generator.finish(generator.trace(tensor, generator.coordinates),
                       getElementTypeOrSelf(tensor));
  if (!generator.hasGivenUp())
    tensor.replaceAllUsesWith(op);
}

namespace {
struct InlineProducers
    : opmath::impl::InlineProducersPassBase<InlineProducers> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([](ScatterOp scatter) {
      if (scatter.getSource().hasOneUse())
        generate(scatter.getSource());
    });
    (void)runRegionDCE(rewriter, getOperation()->getRegions());
    getOperation()->walk([](CatOp cat) {
      if (llvm::all_of(cat->getUsers(), isPointwise))
        generate(cat);
    });
    (void)runRegionDCE(rewriter, getOperation()->getRegions());
  }
};
} // namespace
