//===- Attention.cpp - Attention's gradient as products -------------------===//

#include "Decompositions.h"

using namespace mlir;
using namespace mlir::opmath;

/// The softmax of `scores` along their last dimension. A row with no finite
/// score gives zeros, as it does in opmath.attention.
static Value createProbabilities(TensorBuilder &b, Value scores) {
  int64_t last = getTensorType(scores).getRank() - 1;
  auto replace = [&](Value tensor, double number, double substitute) {
    return WhereOp::create(
        b, EqOp::create(b, tensor, b.constantLike(tensor, number)),
        b.constantLike(tensor, substitute), tensor);
  };
  Value maxima = AmaxOp::create(b, scores, ArrayRef<int64_t>(last));
  Value weights =
      ExpOp::create(b, SubOp::create(b, scores, replace(maxima, -INFINITY, 0)));
  Value totals = SumOp::create(b, weights, ArrayRef<int64_t>(last));
  return DivOp::create(b, weights, replace(totals, 0, 1));
}

static SmallVector<Value> decomposeAttentionBackward(TensorBuilder &b,
                                                     AttentionBackwardOp op) {
  Type element = getElementTypeOrSelf(op.getQuery()),
       compute = getComputeType(element);
  MixedShape queries = b.getShape(op.getQuery());
  int64_t rank = std::ssize(queries), last = rank - 1;
  auto multiply = [&](Value lhs, Value rhs) -> Value {
    return MatmulOp::create(b, b.convert(lhs, compute),
                            b.convert(rhs, compute));
  };
  // Heads may share a key or a value, whose gradient is then the sum of theirs.
  auto share = [&](Value matrices) {
    MixedShape shape = b.getShape(matrices);
    llvm::copy(ArrayRef(queries).drop_back(2), shape.begin());
    return b.expand(matrices, shape);
  };
  auto sumInto = [&](Value shared, Value gradient) {
    auto dims = llvm::filter_to_vector(llvm::seq(rank - 2), [&](int64_t dim) {
      return getTensorType(shared).getDimSize(dim) !=
             getTensorType(gradient).getDimSize(dim);
    });
    return b.convert(dims.empty() ? gradient : SumOp::create(b, gradient, dims),
                     element);
  };

  Value query = op.getQuery(), key = share(op.getKey()),
        gradient = op.getGradOutput();
  Value scores = multiply(query, b.transpose(key));
  Value scale = b.constantLike(scores, op.getScale().convertToDouble());
  scores = MulOp::create(b, scores, scale);
  if (op.getMask())
    scores = AddOp::create(b, scores, b.convert(op.getMask(), compute));
  if (op.getCausal()) {
    Value isVisible =
        LeOp::create(b, b.iota(b.getShape(key)[last - 1], last, rank),
                     b.iota(queries[last - 1], last - 1, rank));
    scores = WhereOp::create(b, isVisible, scores,
                             b.constantLike(scores, -INFINITY));
  }
  Value probabilities = createProbabilities(b, scores);

  // Through the softmax: p * (g - sum(p * g)).
  Value ofProbabilities = multiply(gradient, b.transpose(share(op.getValue())));
  Value expected =
      SumOp::create(b, MulOp::create(b, probabilities, ofProbabilities),
                    ArrayRef<int64_t>(last));
  Value ofScores = MulOp::create(b, MulOp::create(b, probabilities, scale),
                                 SubOp::create(b, ofProbabilities, expected));
  return {
      sumInto(query, multiply(ofScores, key)),
      sumInto(op.getKey(), multiply(b.transpose(ofScores), query)),
      sumInto(op.getValue(), multiply(b.transpose(probabilities), gradient))};
}

void opmath::populateAttentionDecompositions(RewritePatternSet &patterns) {
  addDecomposition<AttentionBackwardOp, decomposeAttentionBackward>(patterns);
}
