//===- SinkDequantize.cpp - Move dequantize past views --------------------===//
//
// view(dequantize(codes, scale)) is dequantize(view(codes), view'(scale)),
// where view' does to the grid of blocks what view does to the elements. Each
// kind of view only has to say what view' is.
//
//===----------------------------------------------------------------------===//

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
    return createWithRank(b, grid, op.getType().getRank());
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
      next->size /= taken;
      if (next->size == 1)
        ++next;
    }
    shape.push_back(count);
  }
  return [=](ImplicitLocOpBuilder &b, Value grid) {
    return b.createOrFold<ReshapeOp>(getTensorType(grid).clone(shape), grid);
  };
}

static GridView getGridView(GatherOp op, ArrayRef<int64_t> blocks) {
  return [op, blocks = llvm::to_vector(blocks)](ImplicitLocOpBuilder &b,
                                                Value grid) mutable {
    auto constant = [&](int64_t number) {
      return ConstantOp::create(
          b, getScalarTensorAttr(b.getI64IntegerAttr(number), b.getI64Type()));
    };
    SmallVector<Value> indices;
    for (auto [index, block, count] :
         llvm::zip(op.getIndices(), blocks, getTensorType(grid).getShape())) {
      if (count == 1)
        indices.push_back(constant(0));
      else
        indices.push_back(
            block == 1 ? index
                       : TruncDivideOp::create(b, index, constant(block)));
    }
    return createWithRank(b, GatherOp::create(b, grid, indices),
                          op.getType().getRank());
  };
}

template <typename ViewOp>
static LogicalResult sinkPast(ViewOp view, PatternRewriter &rewriter) {
  auto dequantize = view.getSelf().template getDefiningOp<DequantizeOp>();
  if (!dequantize || !dequantize.getType().hasStaticShape() ||
      llvm::is_contained(view.getType().getShape(), 0))
    return failure();
  GridView gridView = [](ImplicitLocOpBuilder &, Value grid) { return grid; };
  if (dequantize.getScale().getType().getRank() != 0)
    gridView = getGridView(
        view, getBlockSizes(dequantize.getSelf(), dequantize.getScale()));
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
                           dequantize.getDifferenceTypeAttr()));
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
      cast, DequantizeOp::create(rewriter, dequantize.getLoc(), cast.getType(),
                                 dequantize.getSelf(), dequantize.getScale(),
                                 dequantize.getZeroPoint(),
                                 TypeAttr::get(difference)));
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
