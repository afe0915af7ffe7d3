//===- SinkDequantize.cpp - Move dequantize past views --------------------===//

#include "Grids.h"
#include "Views.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Transforms/Passes.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_SINKDEQUANTIZEPASS
#include "opmath/Transforms/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

template <typename ViewOp>
static LogicalResult sinkPast(ViewOp view, PatternRewriter &rewriter) {
  auto dequantize = view.getSelf().template getDefiningOp<DequantizeOp>();
  GridView gridView =
      dequantize ? getGridView(view, dequantize.getScale()) : nullptr;
  if (!gridView)
    return failure();

  ImplicitLocOpBuilder b(view.getLoc(), rewriter);
  Value codes = cloneViewOn(b, view, dequantize.getSelf());
  Value scale = gridView(b, dequantize.getScale());
  Value zeroPoint = dequantize.getZeroPoint();
  rewriter.replaceOp(
      view,
      DequantizeOp::create(b, dequantize.getLoc(), view.getType(), codes, scale,
                           zeroPoint ? gridView(b, zeroPoint) : zeroPoint,
                           dequantize.getDifferenceTypeAttr(),
                           dequantize.getCodeRangeAttr()));
  return success();
}

/// A dequantize that has not rounded its product again can round it for the
/// cast.
static LogicalResult absorbCast(CastOp cast, PatternRewriter &rewriter) {
  auto dequantize = cast.getSelf().getDefiningOp<DequantizeOp>();
  Type target = cast.getType().getElementType();
  if (!dequantize || !isa<FloatType>(target) || target.isFloat(8))
    return failure();
  Type difference = dequantize.getDifferenceElementType();
  if (promoteElementTypes(difference,
                          getElementTypeOrSelf(dequantize.getScale())) !=
      dequantize.getType().getElementType())
    return failure();
  rewriter.replaceOp(
      cast,
      DequantizeOp::create(rewriter, dequantize.getLoc(), cast.getType(),
                           dequantize.getSelf(), dequantize.getScale(),
                           dequantize.getZeroPoint(), TypeAttr::get(difference),
                           dequantize.getCodeRangeAttr()));
  return success();
}

static bool isPointwise(Operation *op) {
  return isa<CastOp, WidenOp, NarrowOp, BitcastOp>(op) ||
         (isa<OpmathOpInterface>(op) && !op->hasAttr("dim") && !isa<MatmulOp>(op) && !op->hasTrait<Composite>());
}

/// However a table is decoded, only the elements that are looked up need to be.
static LogicalResult gatherFirst(GatherOp gather, PatternRewriter &rewriter) {
  Value table = gather.getSelf();
  Operation *op = table.getDefiningOp();
  if (!op || !isPointwise(op) || !gather.getType().hasStaticShape() ||
      gather.getType().getNumElements() == 0 || getTensorType(table).getElementTypeBitWidth() == 8 ||
      !isDecoded(table))
    return failure();
  ImplicitLocOpBuilder b(gather.getLoc(), rewriter);
  SmallVector<Value> operands(op->getOperands());
  for (Value &operand : operands) {
    auto type = dyn_cast<RankedTensorType>(operand.getType());
    if (!type || type.getRank() == 0)
      continue;
    operand = createWithRank(b, operand, getTensorType(table).getRank());
    operand = getGridView(gather, operand)(b, operand);
  }
  rewriter.replaceOp(gather, clone(b, op, gather.getType(), operands));
  return success();
}

/// The number in every element of `value`, which may be converted and repeated.
static std::optional<double> findNumber(Value value) {
  while (isa_and_nonnull<ExpandOp, ReshapeOp, CastOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return getSplatValue(value);
}

/// Padding with zeros is padding the codes with their zero point.
static LogicalResult sinkPastPadding(CatOp cat, PatternRewriter &rewriter) {
  auto parts = llvm::filter_to_vector(cat.getTensors(), [](Value part) {
    std::optional<double> number = findNumber(part);
    return number != 0 || std::signbit(*number);
  });
  auto op = parts.size() == 1 ? parts[0].getDefiningOp<DequantizeOp>() : nullptr;
  if (!op || !cat.getType().hasStaticShape() || op.getScale().getType().getRank() != 0 ||
      !op.getZeroPoint() || getElementTypeOrSelf(op.getZeroPoint()) != getElementTypeOrSelf(op.getSelf()))
    return failure();
  // Only a positive, finite scale turns a difference of zero into +0.
  double scale = findNumber(op.getScale()).value_or(0);
  if (!(scale > 0 && scale <= std::numeric_limits<float>::max() && op.getScale().getType().getElementTypeBitWidth() >= 32))
    return failure();
  ImplicitLocOpBuilder b(cat.getLoc(), rewriter);
  Type code = getElementTypeOrSelf(op.getSelf());
  auto codes = llvm::map_to_vector(cat.getTensors(), [&](Value part) -> Value {
    return part == op ? op.getSelf()
                      : b.createOrFold<ExpandOp>(getTensorType(part).clone(code), op.getZeroPoint());
  });
  rewriter.replaceOp(cat, clone(b, op, cat.getType(),
      ValueRange{CatOp::create(b, codes, cat.getDim()), op.getScale(), op.getZeroPoint()}));
  return success();
}

namespace {
struct SinkDequantize : opmath::impl::SinkDequantizePassBase<SinkDequantize> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(sinkPast<PermuteOp>)
        .add(sinkPast<ExpandOp>)
        .add(sinkPast<SliceOp>)
        .add(sinkPast<ReshapeOp>)
        .add(sinkPast<GatherOp>)
        .add(sinkPast<AsStridedOp>).add(sinkPastPadding).add(gatherFirst).add(absorbCast);
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
