//===- SinkDequantize.cpp - Move dequantize past views --------------------===//

#include "Grids.h"
#include "Views.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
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

namespace {
struct SinkDequantize : opmath::impl::SinkDequantizePassBase<SinkDequantize> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(sinkPast<PermuteOp>)
        .add(sinkPast<ExpandOp>)
        .add(sinkPast<SliceOp>)
        .add(sinkPast<ReshapeOp>)
        .add(sinkPast<GatherOp>)
        .add(absorbCast);
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
