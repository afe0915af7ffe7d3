//===- SinkDequantize.cpp - Move dequantize past views --------------------===//

#include "Grids.h"
#include "Views.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Transforms/Passes.h"
#include "opmath/Transforms/Rewriting.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_SINKDEQUANTIZEPASS
#include "opmath/Transforms/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

template <typename ViewOp>
static LogicalResult sinkPast(ViewOp view, PatternRewriter &rewriter) {
  DequantizeOp dequantize = findMovableDequantize(view.getSelf());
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
  DequantizeOp dequantize = findMovableDequantize(cast.getSelf());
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

static bool isDecodingStep(Value value) {
  return value.getDefiningOp() && isPointwise(value.getDefiningOp()) &&
         getTensorType(value).getElementTypeBitWidth() != 8 &&
         isDecoded(value) &&
         llvm::any_of(value.getDefiningOp()->getOperands(), [&](Value operand) {
           auto type = dyn_cast<RankedTensorType>(operand.getType());
           return type && type.getShape() == getTensorType(value).getShape();
         });
}

/// What `gather` would read of `value`, which broadcasts to its table.
static Value lookUp(ImplicitLocOpBuilder &b, GatherOp gather, Value value,
                    IRMapping &done) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  RankedTensorType table = gather.getSelf().getType();
  if (!type || type.getRank() == 0 || done.contains(value))
    return done.lookupOrDefault(value);
  Value result;
  if (type.getShape() != table.getShape()) {
    Value grid = createWithRank(b, value, table.getRank());
    result = getGridView(gather, grid)(b, grid);
  } else if (isDecodingStep(value)) {
    Operation *op = value.getDefiningOp();
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return lookUp(b, gather, operand, done);
    });
    result =
        clone(b, op, gather.getType().clone(type.getElementType()), operands)
            ->getResult(0);
  } else {
    result = cloneViewOn(b, gather, value);
  }
  done.map(value, result);
  return result;
}

/// However a table is decoded, only the elements that are looked up need to be.
static LogicalResult gatherFirst(GatherOp gather, PatternRewriter &rewriter) {
  if (llvm::is_contained(gather.getType().getShape(), 0) ||
      gather.getSelf().getType().getRank() == 0 ||
      !isDecodingStep(gather.getSelf()))
    return failure();
  ImplicitLocOpBuilder b(gather.getLoc(), rewriter);
  IRMapping done;
  rewriter.replaceOp(gather, lookUp(b, gather, gather.getSelf(), done));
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
  DequantizeOp op =
      parts.size() == 1 ? findMovableDequantize(parts[0]) : nullptr;
  if (!op || op.getScale().getType().getRank() != 0 || !op.getZeroPoint() ||
      getElementTypeOrSelf(op.getZeroPoint()) !=
          getElementTypeOrSelf(op.getSelf()))
    return failure();
  // Only a positive, finite scale turns a difference of zero into +0.
  double scale = findNumber(op.getScale()).value_or(0);
  bool isFinite = std::abs(scale) <= std::numeric_limits<float>::max() &&
                  op.getScale().getType().getElementTypeBitWidth() >= 32;
  if (!isFinite || scale < std::numeric_limits<float>::min())
    return failure();
  ImplicitLocOpBuilder b(cat.getLoc(), rewriter);
  Type code = getElementTypeOrSelf(op.getSelf());
  auto codes = llvm::map_to_vector(cat.getTensors(), [&](Value part) -> Value {
    if (part == op)
      return op.getSelf();
    SmallVector<Value> sizes =
        decomposeMixedValues(createSizes(b, part)).second;
    return b.createOrFold<ExpandOp>(getTensorType(part).clone(code),
                                    op.getZeroPoint(), sizes);
  });
  rewriter.replaceOp(cat,
                     clone(b, op, cat.getType(),
                           ValueRange{CatOp::create(b, codes, cat.getDim()),
                                      op.getScale(), op.getZeroPoint()}));
  return success();
}

void opmath::populateSinkDequantizePatterns(RewritePatternSet &patterns) {
  patterns.add(sinkPast<PermuteOp>)
      .add(sinkPast<ExpandOp>)
      .add(sinkPast<SliceOp>)
      .add(sinkPast<ReshapeOp>)
      .add(sinkPast<GatherOp>)
      .add(sinkPast<AsStridedOp>)
      .add(sinkPastPadding)
      .add(gatherFirst)
      .add(absorbCast);
}

namespace {
struct SinkDequantize : opmath::impl::SinkDequantizePassBase<SinkDequantize> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateSinkDequantizePatterns(patterns);
    if (failed(applyPatterns(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
