//===- TensorBuilder.cpp - Build ops, and infer their types ---------------===//

#include "TensorBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Transforms/Rewriting.h"

using namespace mlir;
using namespace mlir::opmath;

SmallVector<int64_t> opmath::dropUnitDims(ArrayRef<int64_t> shape) {
  return llvm::filter_to_vector(shape, [](int64_t size) { return size != 1; });
}

SmallVector<int64_t> opmath::getChannelsLastOrder(int64_t rank) {
  auto order = llvm::to_vector(llvm::seq(rank));
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return order;
}

Value TensorBuilder::compute(StringRef name, ValueRange operands,
                             ArrayRef<NamedAttribute> attributes) {
  if (llvm::is_contained(operands, Value()))
    return nullptr;
  OperationState state(getLoc(), name, operands, getNoneType(), attributes);
  Operation *op = OpBuilder::create(state);
  SmallVector<Type> types;
  if (failed(cast<InferTypeOpInterface>(op).inferReturnTypes(
          getContext(), getLoc(), operands, op->getRawDictionaryAttrs(),
          op->getPropertiesStorage(), op->getRegions(), types)))
    return nullptr;
  op->getResult(0).setType(types.front());
  return op->getResult(0);
}

Value TensorBuilder::constant(Attribute number, Type element) {
  return ConstantOp::create(*this, getScalarTensorAttr(number, element));
}

Value TensorBuilder::sizeAsTensor(OpFoldResult size) {
  if (std::optional<int64_t> number = getConstantIntValue(size))
    return constant(*number, getI64Type());
  return tensor::FromElementsOp::create(
      *this, RankedTensorType::get({}, getI64Type()),
      Value(
          Expr(*this, cast<Value>(size)).to<arith::IndexCastOp>(getI64Type())));
}

Value TensorBuilder::iota(OpFoldResult size, int64_t dim, int64_t rank) {
  MixedShape shape(rank, getIndexAttr(1));
  shape[dim] = size;
  auto [sizes, dynamicSizes] = decomposeMixedValues(shape);
  return IotaOp::create(*this, RankedTensorType::get(sizes, getI64Type()),
                        dynamicSizes, dim);
}

Value TensorBuilder::convert(Value tensor, Type element) {
  return createOrFold<CastOp>(tensor, element);
}

Value TensorBuilder::bitcast(Value tensor, Type element) {
  if (auto inner = tensor.getDefiningOp<BitcastOp>())
    tensor = inner.getSelf();
  return getElementTypeOrSelf(tensor) == element
             ? tensor
             : BitcastOp::create(*this, tensor, element);
}

Value TensorBuilder::permute(Value tensor, ArrayRef<int64_t> dims) {
  return createOrFold<PermuteOp>(tensor, dims);
}

Value TensorBuilder::transpose(Value matrices) {
  return transposeMatrices(*this, matrices);
}

Value TensorBuilder::moveChannelsLast(Value image) {
  return permute(image, getChannelsLastOrder(getTensorType(image).getRank()));
}

Value TensorBuilder::moveChannelsFirst(Value image) {
  return permute(image, invertPermutationVector(getChannelsLastOrder(
                            getTensorType(image).getRank())));
}

Value TensorBuilder::reshape(Value tensor, ArrayRef<int64_t> shape) {
  return createOrFold<ReshapeOp>(getTensorType(tensor).clone(shape), tensor);
}

Value TensorBuilder::reshape(Value tensor, ArrayRef<OpFoldResult> shape) {
  auto [sizes, dynamicSizes] = decomposeMixedValues(shape);
  RankedTensorType type = getTensorType(tensor);
  if (dynamicSizes.size() <= 1 &&
      dropUnitDims(sizes) == dropUnitDims(type.getShape()))
    dynamicSizes.clear();
  return createOrFold<ReshapeOp>(type.clone(sizes), tensor, dynamicSizes);
}

Value TensorBuilder::expand(Value tensor, ArrayRef<OpFoldResult> shape) {
  auto [sizes, dynamicSizes] = decomposeMixedValues(shape);
  return createOrFold<ExpandOp>(getTensorType(tensor).clone(sizes), tensor,
                                dynamicSizes);
}

Value TensorBuilder::slice(Value tensor, int64_t dim, int64_t start,
                           int64_t count, int64_t step) {
  int64_t end = count == 0 ? start : start + (count - 1) * step + 1;
  return createOrFold<SliceOp>(tensor, dim, start, end, step);
}

MixedShape TensorBuilder::getShape(Value tensor) {
  return createSizes(*this, tensor);
}

MixedShape TensorBuilder::append(ArrayRef<OpFoldResult> sizes,
                                 ArrayRef<int64_t> more) {
  MixedShape shape(sizes);
  llvm::append_range(shape, getAsIndexOpFoldResult(getContext(), more));
  return shape;
}

OpFoldResult TensorBuilder::multiply(ArrayRef<OpFoldResult> sizes) {
  auto [numbers, values] = decomposeMixedValues(sizes);
  llvm::erase(numbers, ShapedType::kDynamic);
  if (values.empty())
    return getIndexAttr(computeProduct(numbers));
  Expr product = Expr::index(*this, computeProduct(numbers));
  for (Value size : values)
    product = Expr(*this, size) * product;
  return Value(product);
}
