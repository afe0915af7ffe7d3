//===- Windows.cpp - Lowering of the ops on sliding windows ---------------===//
//
// Each op becomes one generic whose loops are all parallel, with the loops over
// the taps in its body. So its pointwise readers fuse with it, and a target
// spreads the channels over a vector's lanes.
//
//===----------------------------------------------------------------------===//

#include "Lowering.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::opmath;

static SmallVector<Expr> createSizeValues(ImplicitLocOpBuilder &b,
                                          Value tensor) {
  return llvm::map_to_vector(createSizes(b, tensor), [&](OpFoldResult size) {
    return Expr(b, getValueOrCreateConstantIndexOp(b, b.getLoc(), size));
  });
}

/// The sizes of `image`, with the number of windows for each spatial one.
static SmallVector<OpFoldResult>
createWindowCounts(ImplicitLocOpBuilder &b, Value image, WindowAttr window) {
  SmallVector<OpFoldResult> sizes = createSizes(b, image);
  for (auto [dim, stride] :
       llvm::zip(llvm::seq(window.getRank()), window.getStride())) {
    OpFoldResult &size = sizes[1 + dim];
    std::optional<Size> known = findSize(size);
    if (known && known->isStatic() == isa<Attribute>(size))
      size = (*known + window.getSurplus(dim)).ceilDiv(stride).emitOrFold(b);
    else
      size = Value(
          (Expr(b, cast<Value>(size)) + (window.getSurplus(dim) + stride - 1))
              .apply<arith::DivUIOp>(stride));
  }
  return sizes;
}

/// Runs `body` for each tap of `window`, in nested loops over one value.
static Expr foldTaps(WindowAttr window, Expr initial,
                     function_ref<Expr(ArrayRef<Expr>, Expr)> body,
                     ArrayRef<Expr> outerTaps = {}) {
  if (std::ssize(outerTaps) == window.getRank())
    return body(outerTaps, initial);
  return createFold(window.getSize()[outerTaps.size()], initial,
                    [&](Expr tap, Expr value) {
                      SmallVector<Expr> taps(outerTaps);
                      taps.push_back(tap);
                      return foldTaps(window, value, body, taps);
                    });
}

namespace {
/// Reads an image, whose channels come last, through its windows.
class WindowReader {
public:
  WindowReader(ImplicitLocOpBuilder &b, Value image, WindowAttr window)
      : b(b), image(image), window(window), sizes(createSizeValues(b, image)) {}

  /// `at` starts with the batch and the window's number along each dimension,
  /// and ends with the channel. Also says whether the tap lies in the image.
  std::pair<Expr, Expr> read(ArrayRef<Expr> at, ArrayRef<Expr> taps) const {
    SmallVector<Expr> position = {at.front()};
    Expr isInside = createTrue(b);
    for (int64_t dim : llvm::seq(window.getRank())) {
      TapPosition tap =
          locateTap(window, dim, at[1 + dim], taps[dim], sizes[1 + dim]);
      position.push_back(tap.position);
      isInside = isInside & tap.isInside;
    }
    position.push_back(at.back());
    return {extractElement(b, image, position), isInside};
  }

private:
  ImplicitLocOpBuilder &b;
  Value image;
  WindowAttr window;
  SmallVector<Expr> sizes;
};
} // namespace

static Value lowerWindows(ImplicitLocOpBuilder &b, WindowsOp op,
                          WindowsOp::Adaptor adaptor) {
  WindowAttr window = op.getWindow();
  WindowReader reader(b, adaptor.getImage(), window);
  SmallVector<OpFoldResult> sizes =
      createWindowCounts(b, adaptor.getImage(), window);
  for (int64_t taps : window.getSize())
    sizes.insert(sizes.end() - 1, b.getIndexAttr(taps));
  return createByCoordinates(
      b, sizes, op.getType().getElementType(), [&](ArrayRef<Expr> at) {
        auto [element, isInside] =
            reader.read(at, at.drop_front(1 + window.getRank()));
        return isInside.select(element,
                               extractElement(b, adaptor.getFill(), {}));
      });
}

static Value lowerStencil(ImplicitLocOpBuilder &b, StencilOp op,
                          StencilOp::Adaptor adaptor) {
  Type type = op.getType().getElementType();
  WindowReader reader(b, adaptor.getImage(), op.getWindow());
  auto computeElement = [&](ArrayRef<Expr> at) {
    Expr identity = createIdentity(b, op.getMode(), type);
    auto addTap = [&](ArrayRef<Expr> taps, Expr total) {
      auto [element, isInside] = reader.read(at, taps);
      element = isInside.select(
          convertElement(element, getElementTypeOrSelf(op.getImage()), type),
          identity);
      if (!op.getWeights())
        return combineElements(op.getMode(), type, total, element);
      SmallVector<Expr> position(taps);
      position.push_back(at.back());
      Expr weight =
          convertElement(extractElement(b, adaptor.getWeights(), position),
                         getElementTypeOrSelf(op.getWeights()), type);
      return element.fma(weight, total);
    };
    return foldTaps(op.getWindow(), identity, addTap);
  };
  return createByCoordinates(
      b, createWindowCounts(b, adaptor.getImage(), op.getWindow()), type,
      computeElement);
}

/// Each element of the result looks for the window that each tap reaches it
/// from.
static Value lowerOverlapAdd(ImplicitLocOpBuilder &b, OverlapAddOp op,
                             OverlapAddOp::Adaptor adaptor) {
  WindowAttr window = op.getWindow();
  Type type = op.getType().getElementType();
  SmallVector<Expr> counts = createSizeValues(b, adaptor.getParts());
  auto computeElement = [&](ArrayRef<Expr> at) {
    Expr zero = createIdentity(b, ScatterMode::Sum, type);
    return foldTaps(window, zero, [&](ArrayRef<Expr> taps, Expr total) {
      SmallVector<Expr> position = {at.front()};
      Expr isReached = createTrue(b);
      for (auto [dim, stride] : llvm::enumerate(window.getStride())) {
        Expr start = at[1 + dim] + window.getPadding()[dim] -
                     taps[dim] * window.getDilation()[dim];
        Expr number = start.apply<arith::DivUIOp>(stride);
        Expr exists = (start >= 0) & (number < counts[1 + dim]) &
                      (number * stride).equals(start);
        position.push_back(exists.select(number, 0));
        isReached = isReached & exists;
      }
      llvm::append_range(position, taps);
      position.push_back(at.back());
      return combineElements(
          ScatterMode::Sum, type, total,
          isReached.select(extractElement(b, adaptor.getParts(), position),
                           zero));
    });
  };
  return createByCoordinates(
      b, getMixedValues(op.getType().getShape(), op.getSizes(), b), type,
      computeElement);
}

void opmath::populateWindowLowerings(Lowerings &lowerings) {
  lowerings.add<WindowsOp>(lowerWindows);
  lowerings.add<StencilOp>(lowerStencil);
  lowerings.add<OverlapAddOp>(lowerOverlapAdd);
}
