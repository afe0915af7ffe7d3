//===- SimplifyCasts.cpp - Remove casts that change no value --------------===//

#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Transforms/Passes.h"
#include "opmath/Transforms/Rewriting.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_SIMPLIFYCASTSPASS
#include "opmath/Transforms/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

/// Whether every element of `value` is known to be a value of `type`.
static bool fitsExactly(Value value, FloatType type, unsigned depth = 4) {
  if (isExactConversion(getElementTypeOrSelf(value), type))
    return true;
  if (std::optional<double> splat = getSplatValue(value)) {
    APFloat number(*splat);
    bool inexact = false;
    number.convert(type.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                   &inexact);
    return !inexact;
  }
  Operation *op = value.getDefiningOp();
  if (!op || depth == 0 || !(isa<WidenOp>(op) || op->hasTrait<NeverRounds>()))
    return false;
  return llvm::all_of(op->getOperands(), [&](Value operand) {
    return fitsExactly(operand, type, depth - 1);
  });
}

/// widen(narrow(x)) is x if the rounding does nothing, or may be dropped.
static LogicalResult skipRounding(WidenOp op, PatternRewriter &rewriter) {
  auto narrow = op.getSelf().getDefiningOp<NarrowOp>();
  if (!narrow)
    return failure();
  // If the narrow value is needed anyway, a reader of the wide one might have
  // both stored.
  auto type = cast<FloatType>(getElementTypeOrSelf(narrow.getType()));
  if (getPrecision(op) != Precision::Fused &&
      (!llvm::all_of(narrow->getUsers(), llvm::IsaPred<WidenOp>) ||
       !fitsExactly(narrow.getSelf(), type)))
    return failure();
  rewriter.replaceOp(op, narrow.getSelf());
  return success();
}

/// A cast of an exactly widened float can start from the float itself.
template <typename OpTy>
static LogicalResult skipExactCast(OpTy op, PatternRewriter &rewriter) {
  Operation *inner = op.getSelf().getDefiningOp();
  if (!isa_and_nonnull<CastOp, WidenOp>(inner))
    return failure();
  Value source = inner->getOperand(0);
  Type from = getElementTypeOrSelf(source);
  Type to = op.getType().getElementType();
  if (!isa<FloatType>(from) ||
      !isExactConversion(from, getElementTypeOrSelf(op.getSelf())))
    return failure();
  rewriter.replaceOp(op,
                     rewriter.createOrFold<CastOp>(op.getLoc(), source, to));
  return success();
}

namespace {
struct SimplifyCasts : opmath::impl::SimplifyCastsPassBase<SimplifyCasts> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(skipRounding)
        .add(skipExactCast<CastOp>)
        .add(skipExactCast<NarrowOp>);
    if (failed(applyPatterns(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
