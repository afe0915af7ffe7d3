//===- RaiseDequantize.cpp - Recognize a spelt-out dequantize -------------===//
//
// The one place that infers a dequantize from what a program computes. The
// patterns here change no bit. What a sum reads may be rounded less often, so
// there AffineForm.h finds far more spellings.
//
//===----------------------------------------------------------------------===//

#include "AffineForm.h"
#include "Views.h"
#include "mlir/Dialect/Traits.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "opmath/Dialect/Composites.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Transforms/Passes.h"
#include "opmath/Transforms/Rewriting.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_RAISEDEQUANTIZEPASS
#include "opmath/Transforms/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

static bool isCodes(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && type.getElementTypeBitWidth() == 8;
}

/// The 8-bit data that `value` is, or that it converts exactly. Otherwise null.
static Value findCodes(Value value) {
  while (!isCodes(value)) {
    auto cast = value.getDefiningOp<CastOp>();
    if (!cast || !isExactConversion(getElementTypeOrSelf(cast.getSelf()),
                                    getElementTypeOrSelf(value)))
      return nullptr;
    value = cast.getSelf();
  }
  return value;
}

/// view(cast(codes)) is cast(view(codes)), which brings the cast next to its
/// product.
template <typename ViewOp>
static LogicalResult sinkCast(ViewOp view, PatternRewriter &rewriter) {
  Value codes = findCodes(view.getSelf());
  if (!codes || codes == view.getSelf())
    return failure();
  rewriter.replaceOpWithNewOp<CastOp>(view, view.getType(),
                                      cloneViewOn(rewriter, view, codes));
  return success();
}

namespace {
struct Difference {
  Value codes, zeroPoint;
  Type type;
};
} // namespace

/// A tensor, or a Python number that is known.
static bool isParameter(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type ? type.hasStaticShape() : matchPattern(value, m_Constant());
}

static std::optional<Difference> matchDifference(Value value, Type product) {
  // The product converts an integer difference in just this way.
  if (auto cast = value.getDefiningOp<CastOp>();
      cast && getElementTypeOrSelf(value) == product &&
      isa<IntegerType>(getElementTypeOrSelf(cast.getSelf())))
    value = cast.getSelf();

  Difference found{findCodes(value), nullptr, getElementTypeOrSelf(value)};
  if (auto sub = value.getDefiningOp<SubOp>()) {
    found.codes = findCodes(sub.getSelf());
    found.zeroPoint = sub.getOther();
    if (Value stored = findCodes(found.zeroPoint))
      found.zeroPoint = stored;
    Type stored = getElementTypeOrSelf(found.zeroPoint);
    if (!isParameter(found.zeroPoint) || stored.isInteger(1) ||
        stored.isFloat(8))
      return std::nullopt;
  }
  if (!found.codes || found.type.isFloat(8) ||
      getTensorType(found.codes).getShape() != getTensorType(value).getShape())
    return std::nullopt;
  return found;
}

static Value toTensor(ImplicitLocOpBuilder &b, Value value, Type element) {
  Attribute number;
  if (isa<TensorType>(value.getType()) ||
      !matchPattern(value, m_Constant(&number)))
    return value;
  return ConstantOp::create(b, getScalarTensorAttr(number, element));
}

/// `(codes - zeroPoint) * scale`, where operand `position` of `op` is the
/// scale.
static LogicalResult raiseWithScale(MulOp op, unsigned position,
                                    PatternRewriter &rewriter) {
  Value scale = op->getOperand(position);
  Type product = op.getType().getElementType();
  std::optional<Difference> found =
      matchDifference(op->getOperand(1 - position), product);
  if (!found || !op.getType().hasStaticShape() || !isParameter(scale) ||
      !isa<FloatType>(product) || product.isFloat(8) ||
      getTensorType(found->codes).getShape() != op.getType().getShape())
    return failure();
  // A full tensor of scales is just another operand.
  auto scaleType = dyn_cast<RankedTensorType>(scale.getType());
  int64_t count = scaleType ? scaleType.getNumElements() : 1;
  if (count >= op.getType().getNumElements())
    return failure();

  // As `mul` reads it: a lone factor on the right is not rounded to the
  // product's type.
  Type scaleElement =
      count == 1 && position == 1 ? getComputeType(product) : product;
  if (scaleElement != product && found->type != product &&
      !isExactConversion(found->type, product))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  scale = toTensor(b, scale, scaleElement);
  if (promoteElementTypes(found->type, getElementTypeOrSelf(scale)) !=
          scaleElement ||
      !isa<FloatType>(getElementTypeOrSelf(scale)) ||
      getElementTypeOrSelf(scale).isFloat(8))
    scale = b.createOrFold<CastOp>(scale, scaleElement);

  int64_t rank = op.getType().getRank();
  scale = createWithRank(b, scale, rank);
  Value zeroPoint = found->zeroPoint;
  if (zeroPoint) {
    zeroPoint = createWithRank(b, toTensor(b, zeroPoint, found->type), rank);
    SmallVector<int64_t> grid;
    (void)OpTrait::util::getBroadcastedShape(
        getTensorType(scale).getShape(), getTensorType(zeroPoint).getShape(),
        grid);
    for (Value *parameter : {&scale, &zeroPoint})
      *parameter = b.createOrFold<ExpandOp>(
          getTensorType(*parameter).clone(grid), *parameter);
  }
  rewriter.replaceOpWithNewOp<DequantizeOp>(
      op, op.getType(), found->codes, scale, zeroPoint,
      TypeAttr::get(found->type), DenseI64ArrayAttr());
  return success();
}

static LogicalResult raiseProduct(MulOp op, PatternRewriter &rewriter) {
  return success(succeeded(raiseWithScale(op, 1, rewriter)) ||
                 succeeded(raiseWithScale(op, 0, rewriter)));
}

/// Skips what changes no element of a 32-bit sum.
static Value skipWideViews(Value value) {
  while (isa_and_nonnull<CastOp, ReshapeOp>(value.getDefiningOp())) {
    Value source = value.getDefiningOp()->getOperand(0);
    if (!getElementTypeOrSelf(source).isInteger(32) &&
        !getElementTypeOrSelf(source).isInteger(64))
      break;
    value = source;
  }
  return value;
}

/// `a @ w - 128 * sum(w)` is `(a - 128) @ w`, which reads the weight once.
/// Programs spell it so for the sake of instructions that want `a` unsigned.
static LogicalResult undoUnsignedShift(SubOp op, PatternRewriter &rewriter) {
  auto product = op.getSelf().getDefiningOp<MatmulOp>();
  auto shift = op.getOther().getDefiningOp<MulOp>();
  if (!product || !shift || product.getType() != op.getType() ||
      op.getType().getRank() != 2 || !shift.getType().hasStaticShape() ||
      !op.getType().getElementType().isInteger(32) ||
      !shift.getType().getElementType().isInteger(32) ||
      shift.getType().getRank() == 0 ||
      shift.getType().getShape().back() != shift.getType().getNumElements())
    return failure();
  unsigned factor = getSplatValue(shift.getOther()) == 128 ? 1 : 0;
  auto sum =
      skipWideViews(shift->getOperand(1 - factor)).getDefiningOp<SumOp>();
  Value lhs = findCodes(product.getSelf()), rhs = findCodes(product.getMat2());
  if (getSplatValue(shift->getOperand(factor)) != 128 || !sum ||
      sum.getDim() != ArrayRef<int64_t>{0} || !lhs ||
      !getElementTypeOrSelf(lhs).isUnsignedInteger() || !rhs ||
      findCodes(sum.getSelf()) != rhs)
    return failure();
  ImplicitLocOpBuilder b(product.getLoc(), rewriter);
  Value half =
      ConstantOp::create(b, getScalarTensorAttr(b.getI64IntegerAttr(128),
                                                getElementTypeOrSelf(lhs)));
  Value codes =
      BitcastOp::create(b, SubOp::create(b, lhs, half), b.getI8Type());
  rewriter.replaceOp(
      op, MatmulOp::create(b, CastOp::create(b, codes, b.getI32Type()),
                           product.getMat2()));
  return success();
}

/// The operands of `op` that it sums and that may be weights.
static MutableArrayRef<OpOperand> getMatrices(Operation *op) {
  if (isa<MatmulOp>(op))
    return op->getOpOperands();
  if (isa<AddmmOp>(op))
    return op->getOpOperands().slice(1, 2);
  if (isa<ConvolutionOp, ConvTransposeOp>(op))
    return op->getOpOperands().take_front(2);
  return op->getOpOperands().take_front(isa<EmbeddingBagOp>(op) ? 1 : 0);
}

static void raiseMatrices(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  for (OpOperand &matrix : getMatrices(op))
    if (Value raised = rebuildAsDequantize(b, matrix.get()))
      matrix.set(raised);
}

namespace {
struct RaiseDequantize
    : opmath::impl::RaiseDequantizePassBase<RaiseDequantize> {
  void runOnOperation() override {
    getOperation()->walk(raiseMatrices);
    RewritePatternSet patterns(&getContext());
    patterns.add(raiseProduct)
        .add(undoUnsignedShift)
        .add(sinkCast<PermuteOp>)
        .add(sinkCast<ExpandOp>)
        .add(sinkCast<SliceOp>)
        .add(sinkCast<ReshapeOp>)
        .add(sinkCast<GatherOp>);
    if (failed(applyPatterns(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
