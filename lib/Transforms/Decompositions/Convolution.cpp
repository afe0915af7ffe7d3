//===- Convolution.cpp - Convolution as products and stencils -------------===//
//
// Every decomposition works on images with their channels last, and permutes
// its operands and its result. --opmath-propagate-layouts lets the permutations
// between two such ops cancel.
//
//===----------------------------------------------------------------------===//

#include "../Views.h"
#include "Decompositions.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "opmath/Dialect/Queries.h"

using namespace mlir;
using namespace mlir::opmath;

/// `operand` with its channels last, and in the type in which it is stored.
/// Views of that stay narrow, and so a product can read them.
static Value getStoredChannelsLast(TensorBuilder &b, Value operand) {
  return b.moveChannelsLast(skipExactCasts(operand));
}

static int64_t countChannels(Value channelsLast) {
  return getTensorType(channelsLast).getShape().back();
}

/// The sizes of `image` but for its channels, which come last.
static MixedShape getPixels(TensorBuilder &b, Value image) {
  MixedShape sizes = b.getShape(image);
  sizes.pop_back();
  return sizes;
}

/// A matrix for each group. A single group has no batch dimension.
static Value toMatrices(TensorBuilder &b, Value tensor, int64_t groups,
                        OpFoldResult rows, int64_t columns) {
  MixedShape shape = b.append(rows, columns);
  if (groups != 1)
    shape.insert(shape.begin(), b.getIndexAttr(groups));
  return b.reshape(tensor, shape);
}

/// From [N, ...space, groups * C] to [groups * N, ...space, C].
static Value moveGroupsToBatch(TensorBuilder &b, Value image, int64_t groups) {
  if (groups == 1)
    return image;
  MixedShape pixels = getPixels(b, image);
  int64_t channels = countChannels(image) / groups, rank = std::ssize(pixels);
  auto order = llvm::to_vector(llvm::seq(rank + 2));
  std::rotate(order.begin(), order.end() - 2, order.end() - 1);
  image =
      b.permute(b.reshape(image, b.append(pixels, {groups, channels})), order);
  pixels[0] = b.multiply(b.append(pixels[0], groups));
  return b.reshape(image, b.append(pixels, channels));
}

/// For each group, a matrix with a row for each pixel of `image`.
static Value toPixelMatrices(TensorBuilder &b, Value image, int64_t groups) {
  return toMatrices(b, moveGroupsToBatch(b, image, groups), groups,
                    b.multiply(getPixels(b, image)),
                    countChannels(image) / groups);
}

namespace {
struct WindowMatrices {
  /// For each group, a matrix with a row for each window.
  Value matrices;
  /// The batch, and the number of windows along each dimension.
  MixedShape pixels;
};
} // namespace

static WindowMatrices toWindowMatrices(TensorBuilder &b, Value image,
                                       WindowAttr window, int64_t groups) {
  if (window.isIdentity())
    return {toPixelMatrices(b, image, groups), getPixels(b, image)};
  Value windows = WindowsOp::create(b, moveGroupsToBatch(b, image, groups),
                                    b.constantLike(image, 0), window);
  MixedShape pixels = b.getShape(windows);
  pixels.truncate(1 + window.getRank());
  pixels[0] = b.getShape(image)[0];
  return {toMatrices(b, windows, groups, b.multiply(pixels),
                     window.countTaps() * countChannels(windows)),
          pixels};
}

static Value multiplyAs(TensorBuilder &b, Type element, Value lhs, Value rhs) {
  return MatmulOp::create(b, b.convert(lhs, element), b.convert(rhs, element));
}

/// Adds the bias of `op` to `sums`, and gives them the layout and the type of
/// its result.
template <typename OpTy>
static Value finishConvolution(TensorBuilder &b, OpTy op, Value sums) {
  if (getSplatValue(op.getBias()) != 0)
    sums = AddOp::create(b, sums,
                         b.convert(op.getBias(), getElementTypeOrSelf(sums)));
  return b.moveChannelsFirst(b.convert(sums, op.getType().getElementType()));
}

/// With one input channel in each group, a product would have nothing to reuse.
static bool isDepthwise(Value image, int64_t groups) {
  return groups != 1 && countChannels(image) == groups;
}

/// `image` with each of its channels repeated, so that it has `channels`.
static Value repeatChannels(TensorBuilder &b, Value image, int64_t channels) {
  int64_t own = countChannels(image);
  if (own == channels)
    return image;
  MixedShape pixels = getPixels(b, image);
  image = b.expand(b.reshape(image, b.append(pixels, {own, 1})),
                   b.append(pixels, {own, channels / own}));
  return b.reshape(image, b.append(pixels, channels));
}

static Value decomposeConvolution(TensorBuilder &b, ConvolutionOp op) {
  WindowAttr window = op.getWindow();
  Type element = op.getType().getElementType();
  auto groups = static_cast<int64_t>(op.getGroups());
  Value image = getStoredChannelsLast(b, op.getInput()),
        weight = getStoredChannelsLast(b, op.getWeight());
  int64_t outputs = getTensorType(weight).getDimSize(0);

  if (isDepthwise(image, groups)) {
    SmallVector<int64_t> shape(window.getSize());
    shape.push_back(outputs);
    weight = b.transpose(b.reshape(weight, {outputs, window.countTaps()}));
    return finishConvolution(b, op,
                             createStencil(b, ScatterMode::Sum,
                                           repeatChannels(b, image, outputs),
                                           b.reshape(weight, shape), window,
                                           getComputeType(element)));
  }

  auto [matrices, pixels] = toWindowMatrices(b, image, window, groups);
  weight = toMatrices(b, weight, groups, b.getIndexAttr(outputs / groups),
                      countChannels(matrices));
  Value sums = multiplyAs(b, element, matrices, b.transpose(weight));
  if (groups != 1)
    sums = b.permute(sums, {1, 0, 2});
  return finishConvolution(b, op, b.reshape(sums, b.append(pixels, outputs)));
}

/// Multiplies each pixel by all taps, and adds the products where they fall.
/// Zeros between the pixels would turn an infinite weight into NaN.
static Value decomposeConvTranspose(TensorBuilder &b, ConvTransposeOp op) {
  WindowAttr window = op.getWindow();
  Type element = getComputeType(op.getType().getElementType());
  auto groups = static_cast<int64_t>(op.getGroups());
  Value image = getStoredChannelsLast(b, op.getInput()),
        weight = getStoredChannelsLast(b, op.getWeight());
  MixedShape pixels = getPixels(b, image);
  OpFoldResult rows = b.multiply(pixels);
  int64_t taps = window.countTaps(), groupOutputs = countChannels(weight);

  Value parts;
  if (isDepthwise(image, groups)) {
    weight = b.reshape(weight, {groups, taps, groupOutputs});
    parts = MulOp::create(
        b, b.convert(b.reshape(image, b.append(rows, {1, groups, 1})), element),
        b.convert(b.permute(weight, {1, 0, 2}), element));
  } else {
    weight = toMatrices(b, weight, groups,
                        b.getIndexAttr(countChannels(image) / groups),
                        taps * groupOutputs);
    parts = multiplyAs(b, element, toPixelMatrices(b, image, groups), weight);
    if (groups != 1)
      parts =
          b.permute(b.reshape(parts, b.append({b.getIndexAttr(groups), rows},
                                              {taps, groupOutputs})),
                    {1, 2, 0, 3});
  }
  parts = b.reshape(parts, b.append(b.append(pixels, window.getSize()),
                                    groups * groupOutputs));

  MixedShape space;
  for (auto [dim, stride, extra] :
       llvm::zip(llvm::seq(window.getRank()), window.getStride(),
                 op.getOutputPadding())) {
    Expr count(b,
               getValueOrCreateConstantIndexOp(b, b.getLoc(), pixels[1 + dim]));
    space.push_back(getAsOpFoldResult(
        Value((count - 1) * stride + (extra + 1 - window.getSurplus(dim)))));
  }
  return finishConvolution(b, op, createOverlapAdd(b, parts, window, space));
}

static Value decomposeWeightGradient(TensorBuilder &b,
                                     ConvolutionBackwardWeightOp op) {
  WindowAttr window = op.getWindow();
  Type element = op.getType().getElementType();
  auto groups = static_cast<int64_t>(op.getGroups());
  Value gradient = getStoredChannelsLast(b, op.getGradOutput()),
        image = getStoredChannelsLast(b, op.getInput());
  int64_t outputs = countChannels(gradient);

  Value sums;
  if (isDepthwise(image, groups)) {
    Value windows = WindowsOp::create(b, repeatChannels(b, image, outputs),
                                      b.constantLike(image, 0), window);
    Type wide =
        isa<FloatType>(element) ? getComputeType(element) : b.getI64Type();
    sums =
        SumOp::create(b,
                      MulOp::create(b, b.convert(windows, wide),
                                    b.convert(addTapDims(b, gradient), wide)),
                      llvm::to_vector(llvm::seq(window.getRank() + 1)));
    sums = b.transpose(
        b.reshape(b.convert(sums, element), {window.countTaps(), outputs}));
  } else {
    sums = multiplyAs(b, element,
                      b.transpose(toPixelMatrices(b, gradient, groups)),
                      toWindowMatrices(b, image, window, groups).matrices);
  }
  SmallVector<int64_t> shape = {outputs};
  llvm::append_range(shape, window.getSize());
  shape.push_back(countChannels(image) / groups);
  return b.moveChannelsFirst(b.reshape(sums, shape));
}

void opmath::populateConvolutionDecompositions(RewritePatternSet &patterns) {
  addDecomposition<ConvolutionOp, decomposeConvolution>(patterns);
  addDecomposition<ConvTransposeOp, decomposeConvTranspose>(patterns);
  addDecomposition<ConvolutionBackwardWeightOp, decomposeWeightGradient>(
      patterns);
}
