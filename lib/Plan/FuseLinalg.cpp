//===- FuseLinalg.cpp - Fuse pointwise linalg ops into their consumers ----===//
//
// Upstream does the fusing. This file decides when.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/Transforms/Transforms.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Passes.h"
#include "opmath/Plan/Plan.h"
#include "opmath/Transforms/Rewriting.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_FUSELINALGPASS
#include "opmath/Plan/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;
using linalg::GenericOp;

/// Past these sizes a fused op gains little, and compiles slowly.
constexpr size_t kMaxBodyOps = 256;
constexpr size_t kMaxOperands = 24;
constexpr size_t kMaxCheapOps = 8;

static size_t countOps(GenericOp op) {
  return op.getBody()->getOperations().size();
}

/// Whether computing `op` again costs less than reading its result would.
static bool isCheap(GenericOp op) {
  if (op.getNumResults() != 1 || countOps(op) > kMaxCheapOps)
    return false;
  int64_t bytesRead = 0;
  for (Value input : op.getDpsInputs())
    bytesRead +=
        isa<TensorType>(input.getType()) ? getTensorBytes(input.getType()) : 0;
  if (!isCopy(op) && bytesRead >= getTensorBytes(op.getType(0)))
    return false;
  return llvm::all_of(op.getBody()->without_terminator(), [](Operation &inner) {
    return isa<CastOpInterface, linalg::IndexOp, arith::AddIOp, arith::MulIOp,
               arith::SubIOp, arith::AddFOp, arith::SubFOp, arith::MulFOp>(
        inner);
  });
}

/// The product that `value` is, but for dimensions that are split or of size 1.
static Operation *findProduct(Value value) {
  while (auto expand = value.getDefiningOp<tensor::ExpandShapeOp>())
    value = expand.getSrc();
  auto countLongDims = [](ShapedType type) {
    return type.getRank() - llvm::count(type.getShape(), 1);
  };
  if (auto collapse = value.getDefiningOp<tensor::CollapseShapeOp>();
      collapse &&
      countLongDims(collapse.getSrcType()) == countLongDims(collapse.getType()))
    value = collapse.getSrc();
  return plan::takesEpilogue(value.getDefiningOp()) ? value.getDefiningOp()
                                                    : nullptr;
}

/// Whether `value` is made by a pointwise op that reads a product.
static bool isOfEpilogue(Value value) {
  auto op = value.getDefiningOp<GenericOp>();
  return op && op.isAllParallelLoops() &&
         llvm::any_of(op.getDpsInputs(), findProduct);
}

/// The last product that `op` reads, or null. With `isIndirect`, also through
/// its epilogue.
static Operation *findLastProduct(GenericOp op, bool isIndirect) {
  Operation *last = nullptr;
  for (Value input : op.getDpsInputs()) {
    Operation *product =
        isIndirect && isOfEpilogue(input)
            ? findLastProduct(input.getDefiningOp<GenericOp>(), false)
            : findProduct(input);
    if (product && product->getBlock() == op->getBlock() &&
        (!last || last->isBeforeInBlock(product)))
      last = product;
  }
  return last;
}

/// Whether `op` only widens floats, and its readers can each do that instead.
static bool isSpareWidening(GenericOp op) {
  return countOps(op) == 2 && isa<arith::ExtFOp>(op.getBody()->front()) &&
         isCheap(op) && llvm::all_of(op->getUsers(), llvm::IsaPred<GenericOp>);
}

static bool isReadAsMatrix(OpOperand &use) {
  auto reader = dyn_cast<plan::KernelOpInterface>(use.getOwner());
  return reader && !reader.getDenseDims(use).empty();
}

static bool isFirstUser(Operation *consumer, Operation *producer) {
  return llvm::all_of(producer->getUsers(), [&](Operation *user) {
    // A user inside a body reads the tensor by index.
    return user->getBlock() == consumer->getBlock()
               ? !user->isBeforeInBlock(consumer)
               : consumer->isBeforeInBlock(
                     consumer->getBlock()->findAncestorOpInBlock(*user));
  });
}

namespace {
enum class Fusion : uint8_t {
  None,
  /// The consumer computes the value for itself. Other users keep the producer.
  Recompute,
  /// The consumer takes over, and stores the value if others need it.
  Absorb,
};
} // namespace

static Fusion chooseFusion(GenericOp consumer, OpOperand &operand) {
  auto producer = operand.get().getDefiningOp<GenericOp>();
  if (!producer || producer->getBlock() != consumer->getBlock() ||
      !linalg::areElementwiseOpsFusable(&operand) ||
      countOps(producer) + countOps(consumer) > kMaxBodyOps ||
      producer.getNumOperands() + consumer.getNumOperands() > kMaxOperands)
    return Fusion::None;
  // Upstream would keep such a result, and broadcast it as if it were a
  // reduction.
  if (llvm::any_of(producer.getRegionOutputArgs(),
                   [](Value old) { return !old.use_empty(); }))
    return Fusion::None;
  // A product reads a transposed operand in place.
  if (isCopy(consumer) && !isCopy(producer) &&
      llvm::any_of(consumer->getUses(), isReadAsMatrix))
    return Fusion::None;
  if (isCheap(producer))
    return Fusion::Recompute;
  // Or the wide value would be the one that is stored.
  if (isSpareWidening(consumer))
    return Fusion::None;
  // An epilogue stays with its product, and does not move to a later one.
  if (Operation *product = findLastProduct(producer, /*isIndirect=*/false);
      product && (!consumer.isAllParallelLoops() ||
                  product != findLastProduct(consumer, /*isIndirect=*/true)))
    return Fusion::None;

  // The same element must be read each time.
  AffineMap map = consumer.getMatchingIndexingMap(&operand);
  auto getProducerLoops = [&](OpOperand &use) {
    return inversePermutation(
               producer.getIndexingMapMatchingResult(cast<OpResult>(use.get())))
        .compose(consumer.getMatchingIndexingMap(&use));
  };
  for (OpOperand &use : consumer->getOpOperands())
    if (use.get().getDefiningOp() == producer &&
        (consumer.isDpsInit(&use) ||
         getProducerLoops(use) != getProducerLoops(operand)))
      return Fusion::None;
  if (map.isPermutation())
    return isFirstUser(consumer, producer) ? Fusion::Absorb : Fusion::None;

  // A value that is broadcast along the inner loops is hoisted out of them.
  bool isPerRow = map == AffineMap::getMultiDimIdentityMap(map.getNumDims(),
                                                           map.getContext())
                             .getMajorSubMap(map.getNumResults());
  isPerRow |= map.getNumResults() == 0;
  bool isOnlyUser = llvm::all_equal(producer->getUsers());
  return isPerRow && producer.getNumResults() == 1 &&
                 (isOnlyUser || countOps(producer) <= kMaxCheapOps)
             ? Fusion::Recompute
             : Fusion::None;
}

static linalg::ElementwiseOpFusionResult fuse(OpOperand &operand,
                                              PatternRewriter &rewriter) {
  rewriter.setInsertionPoint(operand.getOwner());
  return *linalg::fuseElementwiseOps(rewriter, &operand);
}

static void replaceConsumer(GenericOp consumer, Operation *fused,
                            PatternRewriter &rewriter) {
  rewriter.replaceOp(consumer,
                     fused->getResults().take_back(consumer.getNumResults()));
}

static void recompute(GenericOp consumer, OpOperand &operand,
                      PatternRewriter &rewriter) {
  // A private copy has no other users, for which upstream would keep a result.
  rewriter.setInsertionPoint(consumer);
  Operation *copy = rewriter.clone(*operand.get().getDefiningOp());
  operand.set(copy->getResult(0));
  replaceConsumer(consumer, fuse(operand, rewriter).fusedOp, rewriter);
  rewriter.eraseOp(copy);
}

static void absorb(GenericOp consumer, OpOperand &operand,
                   PatternRewriter &rewriter) {
  // Upstream fuses one operand, and keeps a result only if a third op uses it.
  // Have it keep them all, so that the other operands can be served too.
  auto producer = operand.get().getDefiningOp<GenericOp>();
  auto user = UnrealizedConversionCastOp::create(
      rewriter, consumer.getLoc(), TypeRange(), producer.getResults());
  auto fused = cast<GenericOp>(fuse(operand, rewriter).fusedOp);
  rewriter.eraseOp(user);

  for (OpOperand *input : fused.getDpsInputOperands()) {
    if (input->get().getDefiningOp() != producer)
      continue;
    unsigned index = cast<OpResult>(input->get()).getResultNumber();
    rewriter.replaceAllUsesWith(fused.getMatchingBlockArgument(input),
                                fused.getBody()->back().getOperand(index));
    input->set(producer.getDpsInits()[index]);
  }
  replaceConsumer(consumer, fused, rewriter);
  rewriter.replaceOp(producer,
                     fused.getResults().take_front(producer.getNumResults()));
}

static LogicalResult fuseProducer(GenericOp consumer,
                                  PatternRewriter &rewriter) {
  for (OpOperand *operand : consumer.getDpsInputOperands()) {
    Fusion fusion = chooseFusion(consumer, *operand);
    if (fusion == Fusion::None)
      continue;
    (fusion == Fusion::Absorb ? absorb : recompute)(consumer, *operand,
                                                    rewriter);
    return success();
  }
  return failure();
}

/// Expanding an op to the shape across a reshape pays if that lets it fuse.
static bool shouldExpand(OpOperand *operand) {
  Value source = operand->get();
  if (auto collapse = source.getDefiningOp<tensor::CollapseShapeOp>()) {
    if (!collapse->hasOneUse())
      return false;
    source = collapse.getSrc();
  } else if (!llvm::all_of(operand->getOwner()->getUsers(),
                           llvm::IsaPred<GenericOp>) ||
             isOfEpilogue(source)) {
    return false;
  }
  auto producer = source.getDefiningOp<GenericOp>();
  return producer && producer.isAllParallelLoops() && producer->hasOneUse();
}

/// An epilogue takes the shape of its product, and so does an op that can join
/// it.
static bool shouldCollapse(OpOperand *operand) {
  auto reader = dyn_cast<GenericOp>(operand->getOwner());
  if (!reader || findProduct(operand->get()))
    return reader != nullptr;
  auto expand = operand->get().getDefiningOp<tensor::ExpandShapeOp>();
  return expand && expand->hasOneUse() && isOfEpilogue(expand.getSrc()) &&
         expand.getSrc().getDefiningOp()->hasOneUse() &&
         reader.isAllParallelLoops();
}

/// A fill stays as it is: it is how a reduction names its identity.
static void generalize(linalg::LinalgOp op) {
  IRRewriter rewriter(op);
  if (!isa<GenericOp, linalg::FillOp>(op))
    (void)linalg::generalizeNamedOp(rewriter, op);
}

/// An output whose old value is not read needs no operand but its shape.
static LogicalResult detachOutputs(GenericOp op, PatternRewriter &rewriter) {
  for (OpOperand &output : op.getDpsInitsMutable()) {
    if (op.payloadUsesValueFromOperand(&output) ||
        output.get().getDefiningOp<tensor::EmptyOp>())
      continue;
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Value empty = tensor::EmptyOp::create(b, createSizes(b, output.get()),
                                          getElementTypeOrSelf(output.get()));
    rewriter.modifyOpInPlace(op, [&] { output.set(empty); });
    return success();
  }
  return failure();
}

static LogicalResult inlineSplatInput(GenericOp op, PatternRewriter &rewriter) {
  for (OpOperand *input : op.getDpsInputOperands()) {
    BlockArgument element = op.getMatchingBlockArgument(input);
    SplatElementsAttr splat;
    if (element.use_empty() || !matchPattern(input->get(), m_Constant(&splat)))
      continue;
    Value scalar = arith::ConstantOp::create(rewriter, op.getLoc(),
                                             splat.getSplatValue<TypedAttr>());
    rewriter.modifyOpInPlace(
        op, [&] { rewriter.replaceAllUsesWith(element, scalar); });
    return success();
  }
  return failure();
}

static LogicalResult resolveDim(tensor::DimOp op, PatternRewriter &rewriter) {
  std::optional<Size> size = findSize(op.getResult());
  if (!size)
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  rewriter.replaceOp(op, Value(size->emit(b)));
  return success();
}

/// Upstream cannot tell that several dynamic sizes come back as they were.
static LogicalResult cancelReshapes(tensor::ExpandShapeOp op,
                                    PatternRewriter &rewriter) {
  auto collapse = op.getSrc().getDefiningOp<tensor::CollapseShapeOp>();
  if (!collapse || collapse.getSrcType() != op.getType() ||
      findSizes(collapse.getSrc()) != findSizes(op))
    return failure();
  rewriter.replaceOp(op, collapse.getSrc());
  return success();
}

/// A size that is used as data.
static LogicalResult generalizeScalar(tensor::FromElementsOp op,
                                      PatternRewriter &rewriter) {
  if (op.getType().getRank() != 0)
    return failure();
  Value empty = tensor::EmptyOp::create(rewriter, op.getLoc(), op.getType(),
                                        ValueRange());
  rewriter.replaceOpWithNewOp<GenericOp>(
      op, op.getType(), ValueRange(), empty, AffineMap::get(op.getContext()),
      ArrayRef<utils::IteratorType>(),
      [&](OpBuilder &b, Location loc, ValueRange) {
        linalg::YieldOp::create(b, loc, op.getElements());
      });
  return success();
}

/// A view of ours that is kept for the plan folds to a constant of our dialect.
static LogicalResult lowerConstant(ConstantOp op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<arith::ConstantOp>(op, op.getValue());
  return success();
}

static void populateCleanupPatterns(RewritePatternSet &patterns) {
  MLIRContext *context = patterns.getContext();
  linalg::populateEraseUnusedOperandsAndResultsPatterns(patterns);
  patterns.add(inlineSplatInput)
      .add(lowerConstant)
      .add(resolveDim)
      .add(cancelReshapes)
      .add(generalizeScalar);
  tensor::populateFoldTensorEmptyPatterns(patterns);
  affine::AffineApplyOp::getCanonicalizationPatterns(patterns, context);
  GenericOp::getCanonicalizationPatterns(patterns, context);
  linalg::FillOp::getCanonicalizationPatterns(patterns, context);
  tensor::BitcastOp::getCanonicalizationPatterns(patterns, context);
  tensor::CollapseShapeOp::getCanonicalizationPatterns(patterns, context);
  tensor::ExpandShapeOp::getCanonicalizationPatterns(patterns, context);
}

static LogicalResult verifyType(Value value, Location loc) {
  auto tensor = dyn_cast<TensorType>(value.getType());
  if (tensor && (!tensor.hasRank() || !findSizes(value)))
    return emitError(loc, "code generation needs static shapes, or sizes that "
                          "follow from 'opmath.sizes'");
  if (tensor && !isSupportedElement(tensor.getElementType()))
    return emitError(loc, "code generation does not support elements of type ")
           << tensor.getElementType();
  return success();
}

static LogicalResult verifyTypes(Operation *root) {
  WalkResult result = root->walk([](Operation *op) {
    SmallVector<Value> values(op->getResults());
    // The tensors in a generate's body are its operands again.
    if (!isa<plan::GenerateOp>(op))
      for (Region &region : op->getRegions())
        llvm::append_range(values, region.getArguments());
    for (Value value : values)
      if (failed(verifyType(value, op->getLoc())))
        return WalkResult::interrupt();
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

namespace {
struct FuseLinalg : opmath::impl::FuseLinalgPassBase<FuseLinalg> {
  void runOnOperation() override {
    if (failed(verifyTypes(getOperation())))
      return signalPassFailure();
    getOperation()->walk(generalize);
    run(linalg::populateElementwiseToLinalgConversionPatterns);
    run([](RewritePatternSet &patterns) {
      linalg::ControlDropUnitDims options;
      linalg::populateFoldUnitExtentDimsPatterns(patterns, options);
      patterns.add(detachOutputs);
    });
    run([](RewritePatternSet &patterns) { patterns.add(fuseProducer); });
    run([](RewritePatternSet &patterns) {
      patterns.add(fuseProducer);
      linalg::populateFoldReshapeOpsByExpansionPatterns(patterns, shouldExpand);
    });
    run([](RewritePatternSet &patterns) {
      patterns.add(fuseProducer);
      linalg::populateFoldReshapeOpsByCollapsingPatterns(patterns,
                                                         shouldCollapse);
    });
  }

  void run(function_ref<void(RewritePatternSet &)> populate) {
    RewritePatternSet patterns(&getContext());
    populate(patterns);
    populateCleanupPatterns(patterns);
    // Not reaching a fixed point costs speed at worst.
    (void)applyPatterns(getOperation(), std::move(patterns),
                        GreedyRewriteConfig().setUseTopDownTraversal());
    IRRewriter rewriter(&getContext());
    DominanceInfo dominance;
    eliminateCommonSubExpressions(rewriter, dominance, getOperation());
  }
};
} // namespace
