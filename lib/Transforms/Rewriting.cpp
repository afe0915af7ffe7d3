//===- Rewriting.cpp - What our passes that rewrite share -----------------===//

#include "opmath/Transforms/Rewriting.h"

#include "opmath/Dialect/Ops.h"

using namespace mlir;
using namespace mlir::opmath;

namespace {
/// Does the greedy driver's folding, but not that of arithmetic on tensors.
struct FoldAllButTensorArithmetic : RewritePattern {
  explicit FoldAllButTensorArithmetic(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), kBeforeOtherPatterns, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (op->hasTrait<OpTrait::Elementwise>() &&
        llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
      return failure();
    SmallVector<Value> results;
    if (failed(rewriter.tryFold(op, results)))
      return failure();
    if (results.empty())
      rewriter.modifyOpInPlace(op, [] {});
    else
      rewriter.replaceOp(op, results);
    return success();
  }

  static constexpr unsigned kBeforeOtherPatterns = 60000;
};
} // namespace

LogicalResult opmath::applyPatterns(Operation *root, RewritePatternSet patterns,
                                    GreedyRewriteConfig config) {
  patterns.add<FoldAllButTensorArithmetic>(root->getContext());
  return applyPatternsGreedily(root, std::move(patterns),
                               config.enableFolding(false));
}

/// Whether `name` can be the name of an op. A dialect that is registered but
/// not loaded cannot list its ops, so any name in it is accepted.
static bool mayNameOp(StringRef name, MLIRContext *context) {
  auto [prefix, rest] = name.split('.');
  if (Dialect *dialect = context->getLoadedDialect(prefix))
    return dialect->allowsUnknownOperations() ||
           context->isOperationRegistered(name);
  return !rest.empty() &&
         (context->allowsUnregisteredDialects() ||
          context->getDialectRegistry().getDialectAllocator(prefix));
}

LogicalResult opmath::verifyOpNames(Operation *root, StringRef option,
                                    ArrayRef<std::string> names) {
  for (const std::string &name : names) {
    if (mayNameOp(name, root->getContext()))
      continue;
    InFlightDiagnostic error = emitError(root->getLoc(), "the option '")
                               << option << "' names '" << name
                               << "', which is no op";
    if (root->getContext()->isOperationRegistered("opmath." + name))
      error << ": write 'opmath." << name << "'";
    return error;
  }
  return success();
}

void opmath::keepIfNamed(Operation *op, ArrayRef<std::string> names) {
  if (llvm::is_contained(names, op->getName().getStringRef()))
    op->setDiscardableAttr(OpmathDialect::kKeepAttrName,
                           UnitAttr::get(op->getContext()));
}

Value opmath::transposeMatrices(ImplicitLocOpBuilder &b, Value matrices) {
  auto dims = llvm::to_vector(llvm::seq(getTensorType(matrices).getRank()));
  std::swap(dims.end()[-2], dims.end()[-1]);
  return b.createOrFold<PermuteOp>(matrices, dims);
}
