//===- Attention.cpp - Lowering of attention ------------------------------===//
//
// This form stores the scores. Our own back ends have kernels that do not.
//
//===----------------------------------------------------------------------===//

#include "Lowering.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::opmath;

static Value lowerAttention(ImplicitLocOpBuilder &b, AttentionOp op,
                            AttentionOp::Adaptor) {
  Type element = op.getType().getElementType(), type = getComputeType(element);
  auto widen = [&](Expr x) {
    return convertElement(x, x.getElementType(), type);
  };
  Expr zero = Expr::constant(b, type, 0), lowest = zero.like(-INFINITY);

  // The loops are the batch, L and S, then E or D.
  int64_t loopS = op.getType().getRank() - 1, loopL = loopS - 1,
          inner = loopS + 1;
  auto withBatch = [&](std::initializer_list<int64_t> last) {
    auto loops = llvm::to_vector(llvm::seq(loopL));
    loops.append(last);
    return loops;
  };
  SmallVector<int64_t> square(op.getType().getShape());
  square.back() = op.getKey().getType().getDimSize(loopL);
  auto multiply = [&](Value lhs, int64_t lhsLoop, Value rhs, int64_t summed) {
    SmallVector<int64_t> sizes = square;
    sizes.push_back(getTensorType(rhs).getShape().back());
    GenericBuilder generic(b, sizes);
    generic.addInput(lhs, withBatch({loopL, lhsLoop}));
    generic.addInput(rhs, withBatch({loopS, inner}));
    return generic.buildReduction(summed, zero, [&](ArrayRef<Expr> x) {
      return x[2] + widen(x[0]) * widen(x[1]);
    });
  };
  auto reduce = [&](Value matrix, ScatterMode mode, Expr identity) {
    GenericBuilder generic(b, square);
    generic.addInput(matrix);
    return generic.buildReduction(loopS, identity, [&](ArrayRef<Expr> x) {
      return combineElements(mode, type, x[1], x[0]);
    });
  };
  auto mapRows = [&](Value matrix, Value perRow, Type result,
                     GenericBuilder::Body body) {
    GenericBuilder generic(b, getTensorType(matrix).getShape());
    generic.addInput(matrix);
    generic.addInput(perRow, withBatch({loopL}));
    return generic.build(result, body);
  };

  GenericBuilder masked(b, square);
  masked.addInput(multiply(op.getQuery(), inner, op.getKey(), inner));
  if (op.getMask())
    masked.addInput(op.getMask());
  Value scores = masked.build(type, [&](ArrayRef<Expr> x) {
    Expr score = x[0] * op.getScale().convertToDouble();
    if (op.getMask())
      score = score + widen(x[1]);
    if (!op.getCausal())
      return score;
    Expr key(b, linalg::IndexOp::create(b, loopS));
    return (key <= Value(linalg::IndexOp::create(b, loopL)))
        .select(score, lowest);
  });
  Value weights =
      mapRows(scores, reduce(scores, ScatterMode::Amax, lowest), type,
              [&](ArrayRef<Expr> x) {
                return (x[0] - x[1].equals(lowest).select(zero, x[1]))
                    .apply<math::ExpOp>();
              });
  Value sums = multiply(weights, loopS, op.getValue(), loopS);
  return mapRows(sums, reduce(weights, ScatterMode::Sum, zero), element,
                 [&](ArrayRef<Expr> x) {
                   return convertElement(x[0] / x[1].equals(0).select(1, x[1]),
                                         type, element);
                 });
}

void opmath::populateAttentionLowering(Lowerings &lowerings) {
  lowerings.add<AttentionOp>(lowerAttention);
}
