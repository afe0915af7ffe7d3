//===- Windows.h - A convolution's windows, as rows of a matrix -----------===//

#ifndef OPMATH_LIB_TARGET_CPU_PRODUCT_WINDOWS_H
#define OPMATH_LIB_TARGET_CPU_PRODUCT_WINDOWS_H

#include "../Kernel.h"
#include "opmath/Plan/Plan.h"

namespace mlir::opmath::cpu {

/// Reads the image of a product that has a `window`. Row `r` is the `r`th window
/// of the whole batch, and has the channels of each tap in turn.
class WindowRows {
public:
  /// Gets a vector of a row's elements and its first column. The lanes past the
  /// end of a segment hold anything: the next call writes their columns again.
  using Writer = function_ref<void(Expr elements, Expr column)>;

  /// `fill` is the stored element that stands for zero.
  WindowRows(Kernel &kernel, plan::ProductOp op, Expr fill);

  /// The stored element at (row, column).
  Expr load(Expr row, Expr column) const;

  int64_t getChannels() const { return channels; }
  /// A segment is a run of columns that lie side by side in the image.
  int64_t getSegmentLength() const { return mergedTaps * channels; }
  /// Writes the columns [begin, end) of `row`, all of which lie in `segment`,
  /// in rising order. `isAligned` says that both bounds, and the channels, are
  /// multiples of `width`.
  void copy(Expr row, Expr segment, Expr begin, Expr end, int64_t width,
            bool isAligned, Writer write) const;
  /// Writes `fill` to the columns [begin, end).
  void pad(Expr begin, Expr end, int64_t width, Writer write) const;

  /// Makes the taps along the last dimension one segment, if the image allows.
  /// That pays if the channels do not fill whole vectors.
  void mergeTaps();

private:
  struct Segment {
    /// Where the segment would start in the image, padding included.
    Expr start;
    /// The segment's elements [first, end) lie in the image.
    Expr first, end;
  };
  Segment locateSegment(Expr row, Expr segment) const;

  Kernel &kernel;
  WindowAttr window;
  Buffer image;
  Expr fill;
  /// The batch and the spatial sizes of the image, and the batch and the number
  /// of windows along each dimension.
  Sizes pixels, windows;
  int64_t channels, mergedTaps = 1;
};

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_WINDOWS_H
