//===- Windows.cpp - The window attribute and the ops on windows ----------===//

#include "Windows.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "opmath/Dialect/Composites.h"
#include "opmath/Dialect/Ops.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::opmath;
using opmath::detail::DerivedSize;
using opmath::detail::Shape;

#define GET_ATTRDEF_CLASSES
#include "opmath/Dialect/Attributes.cpp.inc"

void OpmathDialect::registerAttributes() {
  // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape)
  addAttributes<WindowAttr>();
}

//===----------------------------------------------------------------------===//
// WindowAttr
//===----------------------------------------------------------------------===//

LogicalResult WindowAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 ArrayRef<int64_t> size,
                                 ArrayRef<int64_t> stride,
                                 ArrayRef<int64_t> padding,
                                 ArrayRef<int64_t> dilation, bool) {
  constexpr int64_t kMaxNumber = 1 << 30;
  if (size.empty() || size.size() > 3 ||
      !llvm::all_equal(
          {size.size(), stride.size(), padding.size(), dilation.size()}))
    return emitError() << "a window needs one, two or three numbers in each of "
                          "its lists, and equally many in all";
  for (auto [name, numbers, minimum] :
       {std::tuple("size", size, 1), std::tuple("stride", stride, 1),
        std::tuple("padding", padding, 0), std::tuple("dilation", dilation, 1)})
    for (int64_t number : numbers)
      if (number < minimum || number > kMaxNumber)
        return emitError() << "a window's " << name << " must be from "
                           << minimum << " to 2^30, not " << number;
  int64_t taps = 1;
  for (int64_t count : size) {
    taps *= count;
    if (taps > kMaxNumber)
      return emitError() << "a window may have at most 2^30 taps";
  }
  return success();
}

int64_t WindowAttr::countTaps() const { return computeProduct(getSize()); }

int64_t WindowAttr::getSurplus(int64_t dim) const {
  int64_t before = getPadding()[dim], span = getSpan(dim);
  int64_t after =
      getCeil() ? std::min(before + getStride()[dim], span) - 1 : before;
  return before + after - span + 1;
}

bool WindowAttr::isIdentity() const {
  return countTaps() == 1 && llvm::count(getStride(), 1) == getRank() &&
         llvm::count(getPadding(), 0) == getRank();
}

FailureOr<Shape> opmath::detail::countWindows(std::optional<Location> loc,
                                              Value image, WindowAttr window,
                                              int64_t first) {
  Shape shape(getTensorType(image).getShape());
  if (std::ssize(shape) != window.getRank() + 2)
    return emitOptionalError(loc, "a window of ", window.getRank(),
                             " dimensions needs an input of rank ",
                             window.getRank() + 2, ", not ", image.getType());
  for (int64_t dim : llvm::seq(window.getRank())) {
    int64_t &size = shape[first + dim];
    if (ShapedType::isDynamic(size))
      continue;
    std::optional<int64_t> starts =
        llvm::checkedAdd(size, window.getSurplus(dim));
    if (size == 0 || starts.value_or(0) <= 0)
      return emitOptionalError(loc, "no window of span ", window.getSpan(dim),
                               " fits dimension ", first + dim, " of ",
                               image.getType(), " with its padding");
    size = llvm::divideCeilSigned(*starts, window.getStride()[dim]);
  }
  return shape;
}

std::optional<DerivedSize> opmath::detail::deriveWindowedSize(Operation *op,
                                                              int64_t dim) {
  using Derived = std::optional<DerivedSize>;
  auto slide = [&](WindowAttr window, int64_t first) -> DerivedSize {
    int64_t axis = dim - first;
    Value image = op->getOperand(0);
    if (axis < 0 || axis >= window.getRank())
      return {image, std::min(dim, window.getRank() + 1)};
    return {.source = image,
            .dim = dim,
            .addend = window.getSurplus(axis),
            .divisor = window.getStride()[axis]};
  };
  return TypeSwitch<Operation *, Derived>(op)
      .Case<WindowsOp, StencilOp>(
          [&](auto sliding) { return slide(sliding.getWindow(), 1); })
      .Case<ConvolutionOp, MaxPoolOp, MaxPoolIndicesOp, AvgPoolOp>(
          [&](auto sliding) { return slide(sliding.getWindow(), 2); })
      .Case<MaxPoolBackwardOp, AvgPoolBackwardOp>(
          [&](auto backward) { return DerivedSize{backward.getSelf(), dim}; })
      .Case([&](ConvTransposeOp transposed) {
        WindowAttr window = transposed.getWindow();
        DerivedSize size{transposed.getInput(), dim};
        if (int64_t axis = dim - 2; axis >= 0) {
          size.factor = window.getStride()[axis];
          size.addend = transposed.getOutputPadding()[axis] + 1 - size.factor -
                        window.getSurplus(axis);
        }
        return size;
      })
      .Default(std::nullopt);
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

LogicalResult
WindowsOp::inferReturnTypes(MLIRContext *, std::optional<Location> loc,
                            ValueRange operands, DictionaryAttr attributes,
                            OpaqueProperties properties, RegionRange regions,
                            SmallVectorImpl<Type> &types) {
  Adaptor op(operands, attributes, properties, regions);
  RankedTensorType image = getTensorType(op.getImage());
  if (op.getFill().getType() != image.clone(ArrayRef<int64_t>()))
    return emitOptionalError(
        loc, "the fill must have rank 0, and the image's element type");
  FailureOr<Shape> shape =
      detail::countWindows(loc, op.getImage(), op.getWindow(), 1);
  if (failed(shape))
    return failure();
  ArrayRef<int64_t> taps = op.getWindow().getSize();
  shape->insert(shape->end() - 1, taps.begin(), taps.end());
  types.push_back(image.clone(*shape));
  return success();
}

LogicalResult StencilOp::verify() {
  FailureOr<Shape> shape =
      detail::countWindows(getLoc(), getImage(), getWindow(), 1);
  if (failed(shape))
    return failure();
  if (getType().getShape() != ArrayRef(*shape))
    return emitOpError("must give ") << getType().clone(*shape);
  if (getMode() == ScatterMode::Replace ||
      (getWeights() && getMode() != ScatterMode::Sum))
    return emitOpError("cannot replace, and takes weights only for a sum");
  Shape weights(getWindow().getSize());
  weights.push_back(shape->back());
  if (getWeights() && (getWeights().getType().getShape() != ArrayRef(weights) ||
                       ShapedType::isDynamic(weights.back())))
    return emitOpError("needs a weight for each tap and each channel, and a "
                       "static number of channels");
  return success();
}

LogicalResult OverlapAddOp::verify() {
  ArrayRef<int64_t> parts = getParts().getType().getShape(),
                    image = getType().getShape();
  int64_t rank = getWindow().getRank();
  if (std::ssize(parts) != 2 * rank + 2 || std::ssize(image) != rank + 2 ||
      parts.slice(1 + rank, rank) != getWindow().getSize() ||
      llvm::is_contained(parts.slice(1, rank), 0) ||
      parts.front() != image.front() || parts.back() != image.back())
    return emitOpError("needs parts of the shape [N, ...windows, ...taps, C] "
                       "with some windows, and a result of [N, ...space, C]");
  return detail::verifySizes(*this, getSizes());
}
