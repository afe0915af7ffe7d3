//===- Pooling.cpp - Pooling as stencils and windows ----------------------===//

#include "../Views.h"
#include "Decompositions.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::opmath;

Value opmath::createStencil(TensorBuilder &b, ScatterMode mode, Value image,
                            Value weights, WindowAttr window, Type element) {
  SmallVector<int64_t> shape(getTensorType(image).getShape());
  for (int64_t dim : llvm::seq(window.getRank()))
    if (int64_t &size = shape[1 + dim]; ShapedType::isStatic(size))
      size = llvm::divideCeilSigned(size + window.getSurplus(dim),
                                    window.getStride()[dim]);
  return StencilOp::create(b, RankedTensorType::get(shape, element), image,
                           weights, mode, window);
}

Value opmath::createOverlapAdd(TensorBuilder &b, Value parts, WindowAttr window,
                               ArrayRef<OpFoldResult> space) {
  MixedShape shape = b.getShape(parts);
  shape.erase(shape.begin() + 1, shape.end() - 1);
  shape.insert(shape.begin() + 1, space.begin(), space.end());
  auto [sizes, dynamicSizes] = decomposeMixedValues(shape);
  return OverlapAddOp::create(b, getTensorType(parts).clone(sizes), parts,
                              dynamicSizes, window);
}

Value opmath::addTapDims(TensorBuilder &b, Value image) {
  SmallVector<int64_t> shape(getTensorType(image).getShape());
  shape.insert(shape.end() - 1, shape.size() - 2, 1);
  return b.reshape(image, shape);
}

/// The spatial sizes of `image`, whose channels come first.
static MixedShape getSpace(TensorBuilder &b, Value image) {
  return MixedShape(ArrayRef(b.getShape(image)).drop_front(2));
}

/// For each tap of each window of `image`, whose channels come first, the index
/// of the element that it lies on. A tap in the padding has -1.
static Value createTapIndices(TensorBuilder &b, Value image,
                              WindowAttr window) {
  MixedShape shape = b.append(getSpace(b, image), 1);
  shape.insert(shape.begin(), b.getIndexAttr(1));
  Value indices = b.reshape(b.iota(b.multiply(shape), 0, 1), shape);
  return WindowsOp::create(b, indices, b.constantLike(indices, -1), window);
}

static Value decomposeMaxPool(TensorBuilder &b, MaxPoolOp op) {
  return b.moveChannelsFirst(createStencil(
      b, ScatterMode::Amax, b.moveChannelsLast(skipExactCasts(op.getSelf())),
      /*weights=*/nullptr, op.getWindow(), op.getType().getElementType()));
}

static Value decomposeMaxPoolIndices(TensorBuilder &b, MaxPoolIndicesOp op) {
  WindowAttr window = op.getWindow();
  Type element = getElementTypeOrSelf(op.getSelf());
  Value image = b.moveChannelsLast(skipExactCasts(op.getSelf()));
  Value maxima = createStencil(b, ScatterMode::Amax, image,
                               /*weights=*/nullptr, window, element);
  Value taps = b.convert(
      WindowsOp::create(b, image, b.constantLike(image, 0), window), element);
  Value indices = createTapIndices(b, op.getSelf(), window);

  // The least rank wins. That of a NaN is negative, and falls with its index.
  Value none = b.constant(std::numeric_limits<int64_t>::max(), b.getI64Type());
  Value isMaximum = BitwiseAndOp::create(
      b, EqOp::create(b, taps, addTapDims(b, maxima)),
      GeOp::create(b, indices, b.constantLike(indices, 0)));
  Value ranks = WhereOp::create(b, NeOp::create(b, taps, taps),
                                BitwiseNotOp::create(b, indices),
                                WhereOp::create(b, isMaximum, indices, none));
  int64_t rank = window.getRank();
  Value winner = AminOp::create(
      b, ranks, llvm::to_vector(llvm::seq(1 + rank, 1 + 2 * rank)));
  winner = MaximumOp::create(b, winner, BitwiseNotOp::create(b, winner));
  return b.moveChannelsFirst(
      b.reshape(winner, getTensorType(maxima).getShape()));
}

/// Adds up `parts`, in at least f32, into the result of the gradient `op`.
template <typename OpTy>
static Value finishPoolGradient(TensorBuilder &b, OpTy op, Value parts) {
  Value sums =
      createOverlapAdd(b, parts, op.getWindow(), getSpace(b, op.getSelf()));
  return b.moveChannelsFirst(b.convert(sums, op.getType().getElementType()));
}

static Value decomposeMaxPoolBackward(TensorBuilder &b, MaxPoolBackwardOp op) {
  Value gradient = b.convert(b.moveChannelsLast(op.getGradOutput()),
                             getComputeType(op.getType().getElementType()));
  Value isChosen =
      EqOp::create(b, createTapIndices(b, op.getSelf(), op.getWindow()),
                   addTapDims(b, b.moveChannelsLast(op.getIndices())));
  return finishPoolGradient(b, op,
                            WhereOp::create(b, isChosen,
                                            addTapDims(b, gradient),
                                            b.constantLike(gradient, 0)));
}

/// What `op` divides each of `sums`, whose channels come last, by.
template <typename OpTy>
static Value countAveragedTaps(TensorBuilder &b, OpTy op, Value sums) {
  WindowAttr window = op.getWindow();
  auto integer = [&](int64_t number) {
    return b.constant(number, b.getI64Type());
  };
  bool countsPadding = op.getCountIncludePad() ||
                       llvm::count(window.getPadding(), 0) == window.getRank();
  if (op.getDivisor() || (countsPadding && !window.getCeil()))
    return integer(op.getDivisor().value_or(window.countTaps()));

  MixedShape windows = b.getShape(sums);
  Value count = integer(1);
  for (auto [dim, size] : llvm::enumerate(getSpace(b, op.getSelf()))) {
    int64_t padding = window.getPadding()[dim],
            margin = countsPadding ? padding : 0;
    Value start =
        FmaOp::create(b, b.iota(windows[1 + dim], 1 + dim, std::ssize(windows)),
                      integer(window.getStride()[dim]), integer(-padding));
    Value end = MinimumOp::create(
        b, AddOp::create(b, start, integer(window.getSize()[dim])),
        AddOp::create(b, b.sizeAsTensor(size), integer(margin)));
    start = MaximumOp::create(b, start, integer(-margin));
    count = MulOp::create(b, count, SubOp::create(b, end, start));
  }
  return count;
}

template <typename OpTy>
static Value divideByTaps(TensorBuilder &b, OpTy op, Value sums) {
  Type element = getElementTypeOrSelf(sums);
  Value count = b.convert(countAveragedTaps(b, op, sums), element);
  if (isa<FloatType>(element))
    return DivOp::create(b, sums, count);
  return TruncDivideOp::create(b, sums, count);
}

static Value decomposeAvgPool(TensorBuilder &b, AvgPoolOp op) {
  Type element = op.getType().getElementType();
  Value sums = createStencil(
      b, ScatterMode::Sum, b.moveChannelsLast(skipExactCasts(op.getSelf())),
      /*weights=*/nullptr, op.getWindow(),
      isa<FloatType>(element) ? getComputeType(element) : b.getI64Type());
  return b.moveChannelsFirst(b.convert(divideByTaps(b, op, sums), element));
}

static Value decomposeAvgPoolBackward(TensorBuilder &b, AvgPoolBackwardOp op) {
  Value shares =
      divideByTaps(b, op,
                   b.convert(b.moveChannelsLast(op.getGradOutput()),
                             getComputeType(op.getType().getElementType())));
  MixedShape shape = b.getShape(shares);
  OpFoldResult channels = shape.pop_back_val();
  shape = b.append(shape, op.getWindow().getSize());
  shape.push_back(channels);
  return finishPoolGradient(b, op, b.expand(addTapDims(b, shares), shape));
}

void opmath::populatePoolingDecompositions(RewritePatternSet &patterns) {
  addDecomposition<MaxPoolOp, decomposeMaxPool>(patterns);
  addDecomposition<MaxPoolIndicesOp, decomposeMaxPoolIndices>(patterns);
  addDecomposition<MaxPoolBackwardOp, decomposeMaxPoolBackward>(patterns);
  addDecomposition<AvgPoolOp, decomposeAvgPool>(patterns);
  addDecomposition<AvgPoolBackwardOp, decomposeAvgPoolBackward>(patterns);
}
