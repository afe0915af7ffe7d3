//===- SinkDequantize.cpp - Move dequantize past views --------------------===//
//
// view(dequantize(codes, scale)) is dequantize(view(codes), view'(scale)),
// where view' does to the grid of blocks what view does to the elements. Each
// kind of view only has to say what view' is.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Utils/ReshapeOpsUtils.h"
#include "mlir/IR/IRMapping.h"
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

/// Builds the new scale or zero point from the old. Empty if the view cuts
/// across blocks.
using GridView = std::function<Value(ImplicitLocOpBuilder &, Value)>;

static GridView getGridView(PermuteOp op, ArrayRef<int64_t> blocks) {
  return [=](ImplicitLocOpBuilder &b, Value grid) mutable {
    return b.createOrFold<PermuteOp>(grid, op.getDims());
  };
}

static GridView getGridView(ExpandOp op, ArrayRef<int64_t> blocks) {
  return [=](ImplicitLocOpBuilder &b, Value grid) mutable {
    RankedTensorType type = getTensorType(grid);
    SmallVector<int64_t> shape(op.getType().getRank() - type.getRank(), 1);
    llvm::append_range(shape, type.getShape());
    return b.createOrFold<ReshapeOp>(type.clone(shape), grid);
  };
}

static GridView getGridView(SliceOp op, ArrayRef<int64_t> blocks) {
  int64_t dim = op.getDim(), block = blocks[dim];
  if (block == op.getSelf().getType().getDimSize(dim))
    return [](ImplicitLocOpBuilder &, Value grid) { return grid; };
  if (block != 1 &&
      (op.getStep() != 1 || op.getStart() % block || op.getEnd() % block))
    return {};
  return [=](ImplicitLocOpBuilder &b, Value grid) mutable {
    return b.createOrFold<SliceOp>(grid, dim, op.getStart() / block,
                                   op.getEnd() / block, op.getStep());
  };
}

/// Row-major order is a sequence of factors, along each of which the scale
/// either varies or does not. The reshape regroups the factors, and each new
/// dimension must take its varying ones first.
static GridView getGridView(ReshapeOp op, ArrayRef<int64_t> blocks) {
  struct Factor {
    int64_t size;
    bool varies;
  };
  SmallVector<Factor> factors;
  for (auto [size, block] :
       llvm::zip(op.getSelf().getType().getShape(), blocks)) {
    for (Factor factor : {Factor{size / block, true}, Factor{block, false}}) {
      if (!factors.empty() && factors.back().varies == factor.varies)
        factors.back().size *= factor.size;
      else if (factor.size != 1)
        factors.push_back(factor);
    }
  }

  SmallVector<int64_t> shape;
  Factor *next = factors.begin();
  for (int64_t size : op.getType().getShape()) {
    int64_t count = 1;
    for (bool inBlock = false; size != 1;) {
      int64_t taken = std::min(size, next->size);
      if (size % taken || next->size % taken || (next->varies && inBlock))
        return {};
      count *= next->varies ? taken : 1;
      inBlock = !next->varies;
      size /= taken;
      if ((next->size /= taken) == 1)
        ++next;
    }
    shape.push_back(count);
  }
  return [=](ImplicitLocOpBuilder &b, Value grid) {
    return b.createOrFold<ReshapeOp>(getTensorType(grid).clone(shape), grid);
  };
}

template <typename ViewOp>
static LogicalResult sinkPast(ViewOp view, PatternRewriter &rewriter) {
  auto dequantize = view.getSelf().template getDefiningOp<DequantizeOp>();
  if (!dequantize || !dequantize.getType().hasStaticShape() ||
      view.getType().getNumElements() == 0)
    return failure();
  GridView gridView = [](ImplicitLocOpBuilder &, Value grid) { return grid; };
  if (dequantize.getScale().getType().getRank() != 0)
    gridView = getGridView(
        view, getBlockSizes(dequantize.getSelf(), dequantize.getScale()));
  if (!gridView)
    return failure();

  ImplicitLocOpBuilder b(dequantize.getLoc(), rewriter);
  Operation *codes = b.clone(*view);
  codes->setOperand(0, dequantize.getSelf());
  codes->getResult(0).setType(
      view.getType().clone(getElementTypeOrSelf(dequantize.getSelf())));
  Value scale = gridView(b, dequantize.getScale());
  Value zeroPoint = dequantize.getZeroPoint();
  rewriter.replaceOp(
      view, DequantizeOp::create(b, view.getType(), codes->getResult(0), scale,
                                 zeroPoint ? gridView(b, zeroPoint) : zeroPoint,
                                 dequantize.getDifferenceTypeAttr()));
  return success();
}

namespace {
struct SinkDequantize : opmath::impl::SinkDequantizePassBase<SinkDequantize> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(sinkPast<PermuteOp>)
        .add(sinkPast<ExpandOp>)
        .add(sinkPast<SliceOp>)
        .add(sinkPast<ReshapeOp>);
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
