//===- Windows.cpp - A convolution's windows, as a matrix -----------------===//

#include "Windows.h"

#include "opmath/Conversion/Elements.h"
#include "opmath/Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

static Expr divideUnsigned(Expr dividend, Expr::Operand divisor) {
  return dividend.apply<arith::DivUIOp>(divisor);
}

WindowRows::WindowRows(Kernel &kernel, plan::ProductOp op, Expr fill,
                       int64_t width)
    : kernel(kernel), window(op.getWindowAttr()),
      image(kernel.getBuffer(op.getLhs())), fill(fill),
      pixels(getSizes(op.getLhs())), channels(pixels.pop_back_val().get()) {
  windows = pixels;
  for (int64_t dim : llvm::seq(window.getRank()))
    windows[1 + dim] = (pixels[1 + dim] + window.getSurplus(dim))
                           .ceilDiv(window.getStride()[dim]);
  // Longer segments pay if a tap's channels would leave lanes empty.
  if (channels % width != 0 && window.getDilation().back() == 1 &&
      image.strides.end()[-2] == channels)
    segmentTaps = window.getSize().back();
}

WindowRows::Line WindowRows::locateLine(Expr line, Expr segment) const {
  Exprs position = delinearize(line, ArrayRef(windows).drop_back()),
        taps = delinearize(segment * segmentTaps, toSizes(window.getSize()));
  Expr isInside = createTrue(kernel.b);
  for (int64_t dim : llvm::seq(window.getRank() - 1)) {
    TapPosition tap = locateTap(window, dim, position[1 + dim], taps[dim],
                                kernel.index(pixels[1 + dim]));
    position[1 + dim] = tap.position;
    isInside = isInside & tap.isInside;
  }
  position.append(2, kernel.index(0));
  return {image.locate(position), isInside,
          taps.back() * window.getDilation().back() -
              window.getPadding().back()};
}

Expr WindowRows::load(Expr row, Expr column) const {
  Exprs place = delinearize(row, {0, windows.back()}),
        part = delinearize(column, {0, segmentTaps, channels});
  Line line = locateLine(place[0], part[0]);
  Expr x = line.left + place[1] * window.getStride().back() + part[1];
  Expr at = line.start + x * kernel.index(image.strides.end()[-2]) + part[2];
  return emitIfElse(
      line.isInside &
          x.compare(arith::CmpIPredicate::ult, kernel.index(pixels.back())),
      [&] { return image.load(at, Lanes::scalar()); }, [&] { return fill; });
}

void WindowRows::copySegment(const Line &line, Expr number, Expr row, Expr base,
                             Range columns, int64_t width, Writer write) const {
  Expr left = line.left + number * window.getStride().back();
  Expr room = kernel.index(pixels.back()) - left;
  Expr origin =
      line.start + left * kernel.index(image.strides.end()[-2]) - base;
  auto read = [&](Expr begin, Expr end) {
    emitLoop(begin, end, width, [&](Expr column) {
      Lanes lanes = Lanes::full(width);
      if (channels % width != 0)
        lanes.count = (end - column).atMost(width);
      write(image.load(origin + column, lanes), row, column);
    });
  };
  auto padRow = [&](Expr begin, Expr end) {
    emitLoop(begin, end, width, [&](Expr column) {
      write(broadcast(fill, Lanes::full(width)), row, column);
    });
  };

  Expr isWhole = line.isInside & (left >= 0) & (room >= segmentTaps);
  emitIf(isWhole, [&] { read(columns.begin, columns.end); });
  emitIf(~isWhole, [&] {
    if (segmentTaps == 1)
      return padRow(columns.begin, columns.end);
    Expr begin =
        (base - left * channels).atLeast(columns.begin).atMost(columns.end);
    Expr end = line.isInside.select(
        (base + room * channels).atLeast(begin).atMost(columns.end), begin);
    padRow(columns.begin, begin);
    read(begin, end);
    padRow(end, columns.end);
  });
}

/// The innermost loop runs over the windows of a line, which share nearly all
/// of their arithmetic on positions.
void WindowRows::copy(Range rows, Range columns, int64_t width,
                      Writer write) const {
  int64_t length = getSegmentLength();
  Expr lineLength = kernel.index(windows.back());
  auto copyLine = [&](Expr lineNumber, Expr segment) {
    Expr base = segment * length, firstRow = lineNumber * lineLength;
    Range part = {base.atLeast(columns.begin),
                  (base + length).atMost(columns.end)};
    Line line = locateLine(lineNumber, segment);
    emitLoop(firstRow.atLeast(rows.begin),
             (firstRow + lineLength).atMost(rows.end), 1, [&](Expr row) {
               copySegment(line, row - firstRow, row, base, part, width, write);
             });
  };
  emitLoop(divideUnsigned(rows.begin, lineLength),
           divideUnsigned(rows.end + lineLength - 1, lineLength), 1,
           [&](Expr line) {
             emitLoop(divideUnsigned(columns.begin, length),
                      divideUnsigned(columns.end + (length - 1), length), 1,
                      [&](Expr segment) { copyLine(line, segment); });
           });
}

void WindowRows::pad(Range rows, Range columns, int64_t width,
                     Writer write) const {
  emitLoop(rows.begin, rows.end, 1, [&](Expr row) {
    emitLoop(columns.begin, columns.end, width, [&](Expr column) {
      write(broadcast(fill, Lanes::full(width)), row, column);
    });
  });
}
