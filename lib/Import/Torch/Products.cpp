//===- Products.cpp - Matrix products and attention -----------------------===//

#include "Converters.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "opmath/Dialect/Composites.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::torch;

/// `x @ matrix + bias`, where all dimensions of `x` but its last are rows.
static Value multiplyRows(Call &call, Tensor x, Value matrix,
                          std::optional<Tensor> bias) {
  TensorBuilder &b = call.b;
  MixedShape shape = b.getShape(x);
  Value rows = b.reshape(
      x, MixedShape{b.multiply(ArrayRef(shape).drop_back()), shape.back()});
  Value one = call.createNumber(b.getI64IntegerAttr(1));
  Value product = bias ? b.compute<AddmmOp>({*bias, rows, matrix, one, one})
                       : b.compute<MatmulOp>({rows, matrix});
  shape.back() = b.getShape(matrix).back();
  return product ? b.reshape(product, shape) : nullptr;
}

static Value convertLinear(Call &call, Tensor x, Tensor weight,
                           std::optional<Tensor> bias) {
  if (x.getType().getRank() == 0 || weight.getType().getRank() != 2)
    return call.refuse("it needs an input with dimensions, and a matrix");
  return multiplyRows(call, x, call.b.permute(weight, {1, 0}), bias);
}

static Value convertMatmul(Call &call, Tensor lhs, Tensor rhs) {
  TensorBuilder &b = call.b;
  if (lhs.getType().getRank() == 0 || rhs.getType().getRank() == 0)
    return call.refuse("its operands need dimensions");
  OpFoldResult one = b.getIndexAttr(1);
  MixedShape left = b.getShape(lhs), right = b.getShape(rhs);
  if (right.size() == 1)
    right.push_back(one);
  Value product;
  if (right.size() == 2) {
    product = multiplyRows(call, lhs, b.reshape(rhs, right), std::nullopt);
  } else {
    size_t rank = std::max(left.size(), right.size());
    left.insert(left.begin(), rank - left.size(), one);
    right.insert(right.begin(), rank - right.size(), one);
    Value matrices = b.reshape(lhs, left);
    for (size_t dim : llvm::seq(rank - 2)) {
      if (left[dim] == one)
        left[dim] = right[dim];
      else if (right[dim] == one)
        right[dim] = left[dim];
    }
    product =
        b.compute<MatmulOp>({b.expand(matrices, left), b.expand(rhs, right)});
  }
  return product ? b.reshape(product, call.getType().getShape()) : nullptr;
}

/// `tensor` with five dimensions: batch, groups, heads of a group, and a
/// matrix.
static Value splitHeads(TensorBuilder &b, Value tensor, int64_t groups) {
  SmallVector<int64_t> shape(getTensorType(tensor).getShape());
  shape.insert(shape.begin(), 4 - shape.size(), 1);
  int64_t heads = shape[1];
  MixedShape sizes = b.getShape(b.reshape(tensor, shape));
  bool splits = heads > groups && heads % groups == 0;
  sizes[1] = splits ? b.getIndexAttr(groups) : sizes[1];
  sizes.insert(sizes.begin() + 2, b.getIndexAttr(splits ? heads / groups : 1));
  return b.reshape(tensor, sizes);
}

static Value convertAttention(Call &call, Tensor query, Tensor key,
                              Tensor value, std::optional<Tensor> mask,
                              double dropout, bool isCausal,
                              std::optional<double> scale) {
  TensorBuilder &b = call.b;
  int64_t rank = query.getType().getRank();
  if (dropout != 0)
    return call.refuse("it has dropout");
  if (rank < 2 || rank > 4 || key.getType().getRank() != rank ||
      value.getType().getRank() != rank ||
      (mask &&
       (mask->getType().getRank() == 0 || mask->getType().getRank() > rank)))
    return call.refuse("it needs operands of one rank, from 2 to 4");
  int64_t headDim = query.getType().getShape().back(),
          groups = rank > 2 ? key.getType().getShape().end()[-3] : 1;
  if (headDim <= 0 || groups == 0)
    return call.refuse("it needs heads of a static size");
  if (ShapedType::isDynamic(groups))
    groups = std::numeric_limits<int64_t>::max();

  Type element = call.getElementType();
  Value bias;
  if (mask) {
    bias = *mask;
    if (mask->getType().getElementType().isInteger(1))
      bias = b.compute<WhereOp>(
          {bias, b.constant(0, element),
           b.constant(b.getF64FloatAttr(-INFINITY), element)});
    MixedShape shape = b.getShape(bias);
    shape.back() = b.getShape(key).end()[-2];
    bias = splitHeads(b, b.expand(bias, shape), groups);
  }
  MixedShape shape = b.getShape(query);
  shape.back() = b.getShape(value).back();
  Value queries = splitHeads(b, query, groups),
        keys = splitHeads(b, key, groups),
        values = splitHeads(b, value, groups);
  SmallVector<int64_t> splitShape(getTensorType(queries).getShape());
  splitShape.back() = value.getType().getShape().back();
  Value result = AttentionOp::create(
      b, RankedTensorType::get(splitShape, element), queries, keys, values,
      bias, APFloat(scale.value_or(1 / std::sqrt(headDim))), isCausal);
  return b.reshape(result, shape);
}

void torch::addProductConverters(Converters &converters) {
  converters.add({"aten.linear"}, convertLinear);
  converters.add({"aten.matmul", "aten.mv", "aten.dot"}, convertMatmul);
  converters.add({"aten.baddbmm.default"}, [](Call &call, Tensor bias,
                                              Tensor lhs, Tensor rhs,
                                              Operand beta, Operand alpha) {
    return call.b.compute<AddmmOp>({bias, lhs, rhs, beta, alpha});
  });
  converters.add({"aten._int_mm"}, [](Call &call, Tensor lhs, Tensor rhs) {
    Type sum = call.getElementType();
    return call.b.compute<MatmulOp>(
        {call.b.convert(lhs, sum), call.b.convert(rhs, sum)});
  });
  converters.add({"aten.scaled_dot_product_attention"}, convertAttention);
  converters.add({"aten._scaled_dot_product_flash_attention_for_cpu"},
                 [](Call &call, Tensor query, Tensor key, Tensor value,
                    double dropout, bool isCausal, std::optional<Tensor> mask,
                    std::optional<double> scale) {
                   return convertAttention(call, query, key, value, mask,
                                           dropout, isCausal, scale);
                 });
}
