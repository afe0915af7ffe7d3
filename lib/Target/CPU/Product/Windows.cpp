//===- Windows.cpp - A convolution's windows, as rows of a matrix ---------===//

#include "Windows.h"

#include "opmath/Conversion/Elements.h"
#include "opmath/Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

WindowRows::WindowRows(Kernel &kernel, plan::ProductOp op, Expr fill)
    : kernel(kernel), window(op.getWindowAttr()),
      image(kernel.getBuffer(op.getLhs())), fill(fill),
      pixels(getSizes(op.getLhs())), channels(pixels.pop_back_val().get()) {
  windows = pixels;
  for (int64_t dim : llvm::seq(window.getRank()))
    windows[1 + dim] = (pixels[1 + dim] + window.getSurplus(dim))
                           .ceilDiv(window.getStride()[dim]);
}

void WindowRows::mergeTaps() {
  if (window.getDilation().back() == 1 && image.strides.end()[-2] == channels)
    mergedTaps = window.getSize().back();
}

WindowRows::Segment WindowRows::locateSegment(Expr row, Expr segment) const {
  Exprs numbers = delinearize(row, windows),
        taps = delinearize(segment * mergedTaps, toSizes(window.getSize()));
  Exprs position = {numbers.front()};
  Expr isInside = createTrue(kernel.b), zero = kernel.index(0);
  Expr first = zero, end = zero + mergedTaps;
  for (int64_t dim : llvm::seq(window.getRank())) {
    Expr size = kernel.index(pixels[1 + dim]);
    if (dim + 1 < window.getRank() || mergedTaps == 1) {
      TapPosition tap = locateTap(window, dim, numbers[1 + dim], taps[dim], size);
      position.push_back(tap.position);
      isInside = isInside & tap.isInside;
      continue;
    }
    Expr left = numbers.back() * window.getStride().back() -
                window.getPadding().back();
    position.push_back(left);
    first = (zero - left).atLeast(0);
    end = (size - left).atMost(mergedTaps);
  }
  position.push_back(zero);
  return {image.locate(position), first * channels,
          isInside.select(end * channels, 0)};
}

Expr WindowRows::load(Expr row, Expr column) const {
  int64_t length = getSegmentLength();
  Segment segment = locateSegment(row, column.apply<arith::DivUIOp>(length));
  Expr offset = column.apply<arith::RemUIOp>(length);
  return emitIfElse(
      (offset >= segment.first) & (offset < segment.end),
      [&] { return image.load(segment.start + offset, Lanes::scalar()); },
      [&] { return fill; });
}

void WindowRows::copy(Expr row, Expr segment, Expr begin, Expr end,
                      int64_t width, bool isAligned, Writer write) const {
  Segment source = locateSegment(row, segment);
  Expr base = segment * getSegmentLength();
  Expr insideBegin = mergedTaps == 1
                         ? begin
                         : (base + source.first).atLeast(begin).atMost(end);
  Expr insideEnd = (base + source.end).atLeast(insideBegin).atMost(end);
  if (mergedTaps != 1)
    pad(begin, insideBegin, width, write);
  emitLoop(insideBegin, insideEnd, width, [&](Expr column) {
    Lanes lanes = Lanes::full(width);
    if (!isAligned)
      lanes.count = (insideEnd - column).atMost(width);
    write(image.load(source.start + (column - base), lanes), column);
  });
  pad(insideEnd, end, width, write);
}

void WindowRows::pad(Expr begin, Expr end, int64_t width, Writer write) const {
  emitLoop(begin, end, width, [&](Expr column) {
    write(broadcast(fill, Lanes::full(width)), column);
  });
}
