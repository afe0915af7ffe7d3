//===- Decompose.cpp - Rewrite composite ops as primitives ----------------===//
//
// Formulas are in Dialect/Composites/*.td, and this file has their helpers.
// Decompositions that depend on an op's rank are in Decompositions/.
//
//===----------------------------------------------------------------------===//

#include "Decompositions/Decompositions.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "opmath/Dialect/Composites.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Transforms/Passes.h"
#include "opmath/Transforms/Rewriting.h"
#include "opmath/Transforms/Widened.h"

#include <cmath>
#include <numbers>

namespace mlir::opmath {
#define GEN_PASS_DEF_DECOMPOSEPASS
#include "opmath/Transforms/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

static SaturatedInteger countReduced(Value tensor, ArrayRef<int64_t> dims) {
  SaturatedInteger count = SaturatedInteger::wrap(1);
  for (int64_t dim : dims)
    count =
        count * SaturatedInteger::wrap(getTensorType(tensor).getDimSize(dim));
  return count;
}

static Value createCount(OpBuilder &b, Location loc, Value tensor,
                         ArrayRef<int64_t> dims) {
  SaturatedInteger count = countReduced(tensor, dims);
  if (!count.saturated)
    return createConstantLike(b, loc, tensor, static_cast<double>(count.v));
  // Anything to the power of zero is one.
  Value ones =
      PowOp::create(b, loc, tensor, createConstantLike(b, loc, tensor, 0));
  return SumOp::create(b, loc, ones, dims);
}

/// Whether `tensor` was widened by so many bits that a sum of equal elements
/// along `dims` is exact.
static bool sumsEqualElementsExactly(Value tensor, ArrayRef<int64_t> dims) {
  Operation *widening = tensor.getDefiningOp();
  SaturatedInteger count = countReduced(tensor, dims);
  if (!isa_and_nonnull<WidenOp, CastOp>(widening) || count.saturated)
    return false;
  auto narrow =
      dyn_cast<FloatType>(getElementTypeOrSelf(widening->getOperand(0)));
  auto wide = cast<FloatType>(getElementTypeOrSelf(tensor));
  return narrow && narrow.getFPMantissaWidth() + llvm::Log2_64_Ceil(count.v) <=
                       wide.getFPMantissaWidth();
}

static Value createCentered(OpBuilder &b, Location loc, Value tensor,
                            ArrayRef<int64_t> dims) {
  if (sumsEqualElementsExactly(tensor, dims))
    return SubOp::create(b, loc, tensor, MeanOp::create(b, loc, tensor, dims));
  // The mean of the differences is the first mean's error. So the first mean
  // may be rough, and can be summed from parts that cannot overflow.
  Value count = createCount(b, loc, tensor, dims);
  Value parts =
      MulOp::create(b, loc, tensor, ReciprocalOp::create(b, loc, count));
  Value rough =
      SubOp::create(b, loc, tensor, SumOp::create(b, loc, parts, dims));
  Value error =
      DivOp::create(b, loc, SumOp::create(b, loc, rough, dims), count);
  return SubOp::create(b, loc, rough, error);
}

static Value createForSquaring(OpBuilder &b, Location loc, Value tensor) {
  auto widening = tensor.getDefiningOp<WidenOp>();
  if (!getElementTypeOrSelf(tensor).isF32() ||
      (widening && getElementTypeOrSelf(widening.getSelf()).isF16()))
    return tensor;
  return CastOp::create(b, loc, tensor, b.getF64Type());
}

template <typename AccurateOp, typename ApproximateOp>
static Value createFor(OpBuilder &b, Location loc, Value result,
                       Value argument) {
  if (llvm::all_of(result.getUsers(), llvm::IsaPred<NarrowOp>))
    return ApproximateOp::create(b, loc, argument);
  return AccurateOp::create(b, loc, argument);
}

/// 2 sqrt(2 / pi): gelu's tanh(u), with its own factor, is sigmoid(2 u).
constexpr double kGeluSlope =
    2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;

namespace {
#include "opmath/Dialect/Decompositions.inc"

/// Applies a decomposition only to an op that is ready for it, and has the
/// parts of an excluded op say where they come from.
class GuardedDecomposition : public RewritePattern {
public:
  GuardedDecomposition(std::unique_ptr<RewritePattern> formula,
                       OperationName root,
                       std::function<bool(Operation *)> shouldDecompose,
                       bool isExcluded)
      : RewritePattern(root.getStringRef(), formula->getBenefit(),
                       formula->getContext()),
        formula(std::move(formula)),
        shouldDecompose(std::move(shouldDecompose)), isExcluded(isExcluded) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    auto compute = dyn_cast<OpmathOpInterface>(op);
    if (isKept(op) || (compute && !isWidened(compute)) ||
        (shouldDecompose && !shouldDecompose(op)))
      return failure();
    Attribute origin =
        isExcluded ? op->getName().getIdentifier()
                   : op->getDiscardableAttr(OpmathDialect::kExcludedAttrName);
    if (!origin)
      return formula->matchAndRewrite(op, rewriter);

    OpBuilder::Listener *previous = rewriter.getListener();
    PartMarker marker(previous, origin);
    rewriter.setListener(&marker);
    LogicalResult result = formula->matchAndRewrite(op, rewriter);
    rewriter.setListener(previous);
    return result;
  }

private:
  struct PartMarker : RewriterBase::ForwardingListener {
    PartMarker(OpBuilder::Listener *next, Attribute origin)
        : ForwardingListener(next), origin(origin) {}

    void notifyOperationInserted(Operation *part,
                                 OpBuilder::InsertPoint previous) override {
      if (!part->hasTrait<OpTrait::ConstantLike>())
        part->setDiscardableAttr(OpmathDialect::kExcludedAttrName, origin);
      ForwardingListener::notifyOperationInserted(part, previous);
    }

    Attribute origin;
  };

  std::unique_ptr<RewritePattern> formula;
  std::function<bool(Operation *)> shouldDecompose;
  bool isExcluded;
};
} // namespace

static void
addDecompositions(RewritePatternSet &patterns,
                  const std::function<bool(Operation *)> &shouldDecompose,
                  ArrayRef<std::string> excluded) {
  size_t earlier = patterns.getNativePatterns().size();
  populateWithGenerated(patterns);
  populateAttentionDecompositions(patterns);
  populateConvolutionDecompositions(patterns);
  populatePoolingDecompositions(patterns);
  populateSortingDecompositions(patterns);
  for (const DecompositionInterface &other :
       DialectInterfaceCollection<DecompositionInterface>(
           patterns.getContext()))
    other.populateDecompositions(patterns);
  for (std::unique_ptr<RewritePattern> &pattern :
       llvm::drop_begin(patterns.getNativePatterns(), earlier))
    if (std::optional<OperationName> root = pattern->getRootKind())
      pattern = RewritePattern::create<GuardedDecomposition>(
          std::move(pattern), *root, shouldDecompose,
          llvm::is_contained(excluded, root->getStringRef()));
}

void opmath::populateDecompositionPatterns(
    RewritePatternSet &patterns,
    const std::function<bool(Operation *)> &shouldDecompose) {
  addDecompositions(patterns, shouldDecompose, /*excluded=*/{});
}

namespace {
struct Decompose : opmath::impl::DecomposePassBase<Decompose> {
  using Base::Base;

  void runOnOperation() override {
    Operation *root = getOperation();
    if (failed(verifyOpNames(root, "keep", keep)) ||
        failed(verifyOpNames(root, "exclude", exclude)))
      return signalPassFailure();
    auto shouldDecompose = [&](Operation *op) {
      return !llvm::is_contained(keep, op->getName().getStringRef());
    };
    WalkResult result = root->walk([&](OpmathOpInterface op) {
      return WalkResult(op->hasTrait<Composite>() && shouldDecompose(op)
                            ? verifyWidened(op)
                            : success());
    });
    RewritePatternSet patterns(&getContext());
    addDecompositions(patterns, shouldDecompose, exclude);
    if (result.wasInterrupted() ||
        failed(applyPatterns(root, std::move(patterns))))
      return signalPassFailure();
    root->walk([&](Operation *op) { keepIfNamed(op, keep); });
  }
};
} // namespace
