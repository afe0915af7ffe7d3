//===- FuseDequantize.cpp - Read weights in their stored type -------------===//

#include "MissedFusions.h"
#include "Views.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Transforms/Passes.h"
#include "opmath/Transforms/Rewriting.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_FUSEDEQUANTIZEPASS
#include "opmath/Transforms/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

namespace {
/// An operand of a matrix product, as it is stored.
struct Stored {
  /// Ranks the operands by how much is gained by reading them in place. The
  /// weight ranks highest: it is narrow, not quantized on the fly, and large.
  auto getRank() const {
    RankedTensorType type = getTensorType(data);
    bool isWeight =
        (scale || type.getElementTypeBitWidth() == 8) && !isQuantizedHere(data);
    return std::tuple(isWeight, isWeight && type.hasStaticShape()
                                    ? type.getNumElements()
                                    : 0);
  }

  Value data, scale, zeroPoint;
  bool wraps = false;
  DenseI64ArrayAttr codeRange;
};
} // namespace

static Stored findStored(Value operand) {
  Stored stored;
  stored.data = skipExactCasts(operand);
  DequantizeOp op = findMovableDequantize(stored.data);
  if (!op || (op.mayWrap() && op.getDifferenceElementType() !=
                                  getElementTypeOrSelf(op.getSelf())))
    return stored;
  Value zeroPoint = op.getZeroPoint();
  if (zeroPoint && getSplatValue(zeroPoint) == 0)
    zeroPoint = nullptr;
  return {op.getSelf(), op.getScale(), zeroPoint, op.mayWrap(),
          op.getCodeRangeAttr()};
}

static Value transpose(ImplicitLocOpBuilder &b, Value matrix) {
  return matrix && getTensorType(matrix).getRank() != 0
             ? transposeMatrices(b, matrix)
             : matrix;
}

/// Whether the program rounds `weight` to the narrow type in which `other` is
/// read.
static bool mayRound(Value weight, Value other) {
  Value decoded = skipExactCasts(weight);
  Type type = getElementTypeOrSelf(decoded);
  return decoded.getDefiningOp<DequantizeOp>() && isNarrowFloat(type) &&
         type == getElementTypeOrSelf(skipExactCasts(other));
}

static LogicalResult fuse(MatmulOp op, PatternRewriter &rewriter) {
  Value lhs = op.getSelf(), rhs = op.getMat2();
  if (isKept(op) || getElementTypeOrSelf(lhs) != getElementTypeOrSelf(rhs))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  // Even if it has not been widened, a product sums in the compute type.
  Type element = op.getType().getElementType();
  RankedTensorType type = op.getType().clone(getComputeType(element));

  Stored left = findStored(lhs), right = findStored(rhs);
  Value product;
  // A schedule that is written on the product stays with it.
  auto inherit = [&](FusedMatmulOp fused) {
    for (NamedAttribute attribute : op->getDiscardableAttrs())
      if (attribute.getName() != OpmathDialect::kSizesAttrName)
        fused->setAttr(attribute.getName(), attribute.getValue());
    return fused;
  };
  if (left.getRank() > right.getRank()) {
    // The fused op decodes its right operand: W @ x is (x^T @ W^T)^T.
    SmallVector<int64_t> shape(type.getShape());
    std::swap(shape.end()[-1], shape.end()[-2]);
    product = transpose(
        b, inherit(FusedMatmulOp::create(
               b, type.clone(shape), transpose(b, skipExactCasts(rhs)),
               transpose(b, left.data), transpose(b, left.scale),
               transpose(b, left.zeroPoint), left.wraps, mayRound(lhs, rhs),
               left.codeRange)));
  } else {
    product = inherit(FusedMatmulOp::create(
        b, type, skipExactCasts(lhs), right.data, right.scale, right.zeroPoint,
        right.wraps, mayRound(rhs, lhs), right.codeRange));
  }
  if (type != op.getType())
    product = NarrowOp::create(b, product, element);
  rewriter.replaceOp(op, product);
  return success();
}

static LogicalResult fuseTable(EmbeddingBagOp op, PatternRewriter &rewriter) {
  Stored table = findStored(op.getTable());
  if (isKept(op) || op.getScale() || table.data == op.getTable())
    return failure();
  rewriter.modifyOpInPlace(op, [&] {
    op.getTableMutable().set(table.data);
    if (table.scale)
      op.getScaleMutable().assign(table.scale);
    if (table.zeroPoint)
      op.getZeroPointMutable().assign(table.zeroPoint);
    op.setWraps(table.wraps);
  });
  return success();
}

void opmath::populateFuseDequantizePatterns(RewritePatternSet &patterns) {
  patterns.add(fuse).add(fuseTable);
}

namespace {
struct FuseDequantize : opmath::impl::FuseDequantizePassBase<FuseDequantize> {
  using Base::Base;

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateFuseDequantizePatterns(patterns);
    if (failed(applyPatterns(getOperation(), std::move(patterns))))
      return signalPassFailure();
    if (remarks)
      explainMissedFusions(getOperation());
  }
};
} // namespace
