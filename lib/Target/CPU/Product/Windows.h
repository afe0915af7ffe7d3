//===- Windows.h - A convolution's windows, as a matrix -------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_PRODUCT_WINDOWS_H
#define OPMATH_LIB_TARGET_CPU_PRODUCT_WINDOWS_H

#include "../Kernel.h"
#include "opmath/Plan/Plan.h"

namespace mlir::opmath::cpu {

/// Reads the image of a product that has a `window`. Row `r` is the `r`th
/// window of the whole batch, and has the channels of each tap in turn. A
/// *segment* is a range of a row's columns that lie side by side in the image:
/// one tap, or all taps along the last dimension.
class WindowRows {
public:
  /// Gets a vector of a row's elements, the row, and the vector's first column.
  using Writer = function_ref<void(Expr elements, Expr row, Expr column)>;
  struct Range {
    Expr begin, end;
  };

  /// `fill` is the stored element that stands for zero. `width` is the widest
  /// vector that `copy` will be asked for.
  WindowRows(Kernel &kernel, plan::ProductOp op, Expr fill, int64_t width);

  /// The stored element at (row, column).
  Expr load(Expr row, Expr column) const;

  /// Writes `columns`, which start at a multiple of `width`, of `rows`. Each
  /// row's vectors come in rising order. The last vector of a segment may have
  /// lanes that hold anything, and which the next vector covers again.
  void copy(Range rows, Range columns, int64_t width, Writer write) const;
  /// As `copy`, but every element is `fill`.
  void pad(Range rows, Range columns, int64_t width, Writer write) const;

private:
  /// The windows that differ only in their position along the last dimension.
  struct Line {
    /// Where the image has a segment's taps along the other dimensions.
    Expr start, isInside;
    /// The position of the first window's segment along the last dimension.
    Expr left;
  };
  Line locateLine(Expr line, Expr segment) const;
  /// `columns` lie in one segment, which starts at the column `base`.
  void copySegment(const Line &line, Expr number, Expr row, Expr base,
                   Range columns, int64_t width, Writer write) const;
  int64_t getSegmentLength() const { return segmentTaps * channels; }

  Kernel &kernel;
  WindowAttr window;
  Buffer image;
  Expr fill;
  /// The batch, and along each spatial dimension the image's size, or the
  /// number of windows.
  Sizes pixels, windows;
  int64_t channels, segmentTaps = 1;
};

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_WINDOWS_H
