//===- Convolution.cpp - The shapes of convolution and pooling ------------===//

#include "Windows.h"
#include "mlir/IR/TypeUtilities.h"
#include "opmath/Dialect/Composites.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::opmath;
using opmath::detail::Shape;

//===----------------------------------------------------------------------===//
// Convolution
//===----------------------------------------------------------------------===//

/// Checks that the channels of `tensor`, dimension `dim`, divide into `groups`.
static LogicalResult verifyGroups(std::optional<Location> loc, Value tensor,
                                  int64_t dim, int64_t groups) {
  int64_t channels = getTensorType(tensor).getDimSize(dim);
  if (groups < 1 || ShapedType::isDynamic(channels) || channels % groups != 0)
    return emitOptionalError(loc, "dimension ", dim, " of ", tensor.getType(),
                             " must be static, and divide into ", groups,
                             " groups");
  return success();
}

/// Checks that both `operands` have the rank that `window` needs.
static LogicalResult verifyConvolved(std::optional<Location> loc,
                                     ValueRange operands, WindowAttr window) {
  if (window.getCeil())
    return emitOptionalError(loc, "only a pool's window can have 'ceil'");
  for (Value operand : operands)
    if (getTensorType(operand).getRank() != window.getRank() + 2)
      return emitOptionalError(loc, "a window of ", window.getRank(),
                               " dimensions needs operands of rank ",
                               window.getRank() + 2, ", not ",
                               operand.getType());
  return success();
}

/// Checks an input, a weight and a bias, and returns the output's channels.
static FailureOr<int64_t> countOutputChannels(std::optional<Location> loc,
                                              ValueRange operands,
                                              WindowAttr window, int64_t groups,
                                              bool isTransposed) {
  Value input = operands[0], weight = operands[1];
  if (failed(verifyConvolved(loc, {input, weight}, window)) ||
      failed(verifyGroups(loc, input, 1, groups)) ||
      failed(verifyGroups(loc, weight, 0, groups)))
    return failure();
  ArrayRef<int64_t> shape = getTensorType(weight).getShape();
  if (shape.drop_front(2) != window.getSize() || shape[0] == 0 ||
      ShapedType::isDynamic(shape[1]))
    return emitOptionalError(loc, "the weight ", weight.getType(),
                             " must be static, have a channel for each group, "
                             "and end in the window's size");
  int64_t channels = getTensorType(input).getDimSize(1);
  if (isTransposed ? channels != shape[0] : channels / groups != shape[1])
    return emitOptionalError(loc, "the weight ", weight.getType(), " in ",
                             groups, " groups does not take the ", channels,
                             " channels of the input");

  std::optional<int64_t> outputs =
      isTransposed ? llvm::checkedMul(shape[1], groups) : shape[0];
  if (!outputs)
    return emitOptionalError(loc, "the result is too large");
  auto bias = dyn_cast<RankedTensorType>(operands[2].getType());
  if (bias && bias.getRank() != 0 && bias.getShape() != ArrayRef(*outputs))
    return emitOptionalError(loc, "the bias must be one number, or have ",
                             *outputs, " elements");
  return *outputs;
}

FailureOr<Shape>
opmath::detail::inferConvolutionShape(std::optional<Location> loc,
                                      ValueRange operands, WindowAttr window,
                                      int64_t groups) {
  FailureOr<int64_t> outputs = countOutputChannels(
      loc, operands, window, groups, /*isTransposed=*/false);
  if (failed(outputs))
    return failure();
  FailureOr<Shape> shape = countWindows(loc, operands[0], window, 2);
  if (succeeded(shape))
    (*shape)[1] = *outputs;
  return shape;
}

FailureOr<Shape> opmath::detail::inferConvTransposeShape(
    std::optional<Location> loc, ValueRange operands, WindowAttr window,
    int64_t groups, ArrayRef<int64_t> outputPadding) {
  FailureOr<int64_t> outputs =
      countOutputChannels(loc, operands, window, groups, /*isTransposed=*/true);
  if (failed(outputs))
    return failure();
  if (std::ssize(outputPadding) != window.getRank())
    return emitOptionalError(loc, "expected ", window.getRank(),
                             " numbers in 'output_padding'");
  Shape shape(getTensorType(operands[0]).getShape());
  shape[1] = *outputs;
  for (auto [dim, extra, stride] : llvm::zip(
           llvm::seq(window.getRank()), outputPadding, window.getStride())) {
    if (extra < 0 || extra >= std::max(stride, window.getDilation()[dim]))
      return emitOptionalError(loc,
                               "'output_padding' must not be negative, and "
                               "be less than the stride or the dilation");
    int64_t &size = shape[2 + dim];
    if (ShapedType::isDynamic(size))
      continue;
    std::optional<int64_t> result = llvm::checkedMulAdd(
        size - 1, stride, extra + 1 - window.getSurplus(dim));
    if (size == 0 || result.value_or(0) <= 0)
      return emitOptionalError(loc, "dimension ", 2 + dim,
                               " of the result would be empty, or too large");
    size = *result;
  }
  return shape;
}

/// Checks that `gradient` has the shape `result`.
static LogicalResult verifyGradient(std::optional<Location> loc, Value gradient,
                                    ArrayRef<int64_t> result) {
  RankedTensorType type = getTensorType(gradient);
  if (type.getShape() != result)
    return emitOptionalError(loc, "expected ", type.clone(result),
                             ", as the forward op gives, not ", type);
  return success();
}

FailureOr<Shape>
opmath::detail::inferWeightGradientShape(std::optional<Location> loc,
                                         ValueRange operands, WindowAttr window,
                                         int64_t groups) {
  Value gradient = operands[0], input = operands[1];
  if (failed(verifyConvolved(loc, operands, window)) ||
      failed(verifyGroups(loc, gradient, 1, groups)) ||
      failed(verifyGroups(loc, input, 1, groups)))
    return failure();
  FailureOr<Shape> forward = countWindows(loc, input, window, 2);
  if (failed(forward))
    return failure();
  int64_t outputs = getTensorType(gradient).getDimSize(1);
  Shape shape = {outputs, std::exchange((*forward)[1], outputs) / groups};
  if (failed(verifyGradient(loc, gradient, *forward)))
    return failure();
  llvm::append_range(shape, window.getSize());
  return shape;
}

//===----------------------------------------------------------------------===//
// Pooling
//===----------------------------------------------------------------------===//

FailureOr<Shape> opmath::detail::inferPooledShape(std::optional<Location> loc,
                                                  Value image,
                                                  WindowAttr window) {
  for (auto [padding, size] : llvm::zip(window.getPadding(), window.getSize()))
    if (padding > size / 2)
      return emitOptionalError(loc, "the padding ", padding,
                               " is more than half of the window's size ",
                               size);
  return countWindows(loc, image, window, 2);
}

FailureOr<Shape> opmath::detail::inferUnpooledShape(std::optional<Location> loc,
                                                    ValueRange operands,
                                                    WindowAttr window) {
  FailureOr<Shape> pooled = inferPooledShape(loc, operands[1], window);
  if (failed(pooled))
    return failure();
  for (auto [position, operand] : llvm::enumerate(operands))
    if (position != 1 && failed(verifyGradient(loc, operand, *pooled)))
      return failure();
  return Shape(getTensorType(operands[1]).getShape());
}

template <typename OpTy>
static LogicalResult verifyAveraging(OpTy op) {
  WindowAttr window = op.getWindow();
  if (llvm::count(window.getDilation(), 1) != window.getRank())
    return op.emitOpError("takes no dilation");
  if (op.getDivisor() == 0)
    return op.emitOpError("cannot divide by zero");
  return success();
}

LogicalResult AvgPoolOp::verify() { return verifyAveraging(*this); }
LogicalResult AvgPoolBackwardOp::verify() { return verifyAveraging(*this); }
