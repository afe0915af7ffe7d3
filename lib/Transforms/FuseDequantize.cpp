//===- FuseDequantize.cpp - Read weights in their stored type -------------===//

#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Transforms/Passes.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_FUSEDEQUANTIZEPASS
#include "opmath/Transforms/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

namespace {
/// An operand of a matrix product, as it is stored.
struct Stored {
  Value data, scale, zeroPoint;

  /// Greater for the operand that is more worth reading in place. That is the
  /// weight: narrow, large, and not quantized on the fly.
  auto getRank() const {
    RankedTensorType type = getTensorType(data);
    return std::tuple(scale && !isQuantizedHere(data),
                      scale && type.hasStaticShape() ? type.getNumElements()
                                                     : 0);
  }

  static bool isQuantizedHere(Value value) {
    while (isa_and_nonnull<ReshapeOp, PermuteOp, ExpandOp, SliceOp>(
        value.getDefiningOp()))
      value = value.getDefiningOp()->getOperand(0);
    return value.getDefiningOp<QuantizeOp>();
  }
};
} // namespace

static Value skipExactCasts(Value value) {
  while (isa_and_nonnull<WidenOp, CastOp>(value.getDefiningOp())) {
    Value source = value.getDefiningOp()->getOperand(0);
    Type from = getElementTypeOrSelf(source);
    if (from.isInteger(1) ||
        !isExactConversion(from, getElementTypeOrSelf(value)))
      break;
    value = source;
  }
  return value;
}

/// Whether the difference that `op` takes cannot wrap around. The fused op
/// takes it in floats, which would hide that.
static bool hasPlainDifference(DequantizeOp op) {
  Type difference = op.getDifferenceElementType();
  return isa<FloatType>(difference) || !op.getZeroPoint() ||
         getSplatValue(op.getZeroPoint()) == 0 ||
         difference.getIntOrFloatBitWidth() >
             op.getSelf().getType().getElementTypeBitWidth();
}

static Stored findStored(Value operand) {
  Value value = skipExactCasts(operand);
  auto dequantize = value.getDefiningOp<DequantizeOp>();
  if (!dequantize || !hasPlainDifference(dequantize))
    return {value, nullptr, nullptr};
  Value zeroPoint = dequantize.getZeroPoint();
  if (zeroPoint && getSplatValue(zeroPoint) == 0)
    zeroPoint = nullptr;
  return {dequantize.getSelf(), dequantize.getScale(), zeroPoint};
}

static Value transpose(ImplicitLocOpBuilder &b, Value matrix) {
  int64_t rank = matrix ? getTensorType(matrix).getRank() : 0;
  if (rank == 0)
    return matrix;
  auto dims = llvm::to_vector(llvm::seq(rank));
  std::swap(dims[rank - 2], dims[rank - 1]);
  return b.createOrFold<PermuteOp>(matrix, dims);
}

static LogicalResult fuse(MatmulOp op, PatternRewriter &rewriter) {
  Value lhs = op.getSelf(), rhs = op.getMat2();
  if (getElementTypeOrSelf(lhs) != getElementTypeOrSelf(rhs))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  // Even if it has not been widened, a product sums in the compute type.
  Type element = op.getType().getElementType();
  RankedTensorType type = op.getType().clone(getComputeType(element));

  Stored left = findStored(lhs), right = findStored(rhs);
  Value product;
  if (left.getRank() > right.getRank()) {
    // The fused op decodes its right operand: W @ x is (x^T @ W^T)^T.
    SmallVector<int64_t> shape(type.getShape());
    std::swap(shape.end()[-1], shape.end()[-2]);
    product =
        transpose(b, FusedMatmulOp::create(b, type.clone(shape),
                                           transpose(b, skipExactCasts(rhs)),
                                           transpose(b, left.data),
                                           transpose(b, left.scale),
                                           transpose(b, left.zeroPoint)));
  } else {
    product = FusedMatmulOp::create(b, type, skipExactCasts(lhs), right.data,
                                    right.scale, right.zeroPoint);
  }
  if (type != op.getType())
    product = NarrowOp::create(b, product, element);
  rewriter.replaceOp(op, product);
  return success();
}

namespace {
struct FuseDequantize : opmath::impl::FuseDequantizePassBase<FuseDequantize> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(fuse);
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
