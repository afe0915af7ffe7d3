//===- Windows.h - The sizes of ops on sliding windows --------------------===//

#ifndef OPMATH_LIB_DIALECT_WINDOWS_H
#define OPMATH_LIB_DIALECT_WINDOWS_H

#include "opmath/Dialect/OpSupport.h"

namespace mlir::opmath::detail {

/// The shape of `image` with the number of windows for each spatial size. The
/// spatial dimensions start at `first`, which is 1 if the channels come last,
/// and 2 if they come first.
FailureOr<Shape> countWindows(std::optional<Location> loc, Value image,
                              WindowAttr window, int64_t first);

/// A size of `ceil((factor * n + addend) / divisor)`, where `n` is that of
/// dimension `dim` of `source`.
struct DerivedSize {
  Value source;
  int64_t dim, factor = 1, addend = 0, divisor = 1;
};

/// How dimension `dim` of the result of `op` follows from its input. None if
/// `op` does not slide a window over its input.
std::optional<DerivedSize> deriveWindowedSize(Operation *op, int64_t dim);

} // namespace mlir::opmath::detail

#endif // OPMATH_LIB_DIALECT_WINDOWS_H
