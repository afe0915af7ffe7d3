//===- Buffer.h - A tensor in memory --------------------------------------===//

#ifndef OPMATH_LIB_TARGET_COMMON_BUFFER_H
#define OPMATH_LIB_TARGET_COMMON_BUFFER_H

#include "Vectors.h"

namespace mlir::opmath {

/// How memory holds `element`s: bools as bytes, and narrow floats as integers.
Type getStorageType(Type element);

/// A tensor in a flat memref. Positions and strides count elements.
struct Buffer {
  /// The position of the element at `coordinates`, which may be vectors.
  Expr locate(ArrayRef<Expr> coordinates) const;

  /// Reads `lanes` elements that are `stride` apart. A stride of zero gives a
  /// scalar. Inactive lanes are zero, and touch no memory.
  Expr load(Expr position, Lanes lanes, const Size &stride = 1) const;
  Expr gather(Expr positions, Lanes lanes) const;
  void store(Expr value, Expr position, Lanes lanes,
             const Size &stride = 1) const;
  /// Prefetches the cache line of `position`, which may be out of bounds. With
  /// `isFar`, the line goes only to the second-level cache, which can have more
  /// misses in flight.
  void prefetch(Expr position, bool isFar = false) const;

  /// Returns a view of the same memory for aligned vector accesses along the
  /// dense `dim`. Each vector must start at a multiple of its width.
  Buffer along(unsigned dim) const;

  /// `count` elements of `type` in a buffer of bytes, from `firstByte` on.
  Buffer viewAs(Type type, int64_t firstByte, int64_t count) const;

  Value memref;
  Type element;
  Expr offset;
  Sizes strides;
  /// The alignment in bytes of the first element, and of each vector. Zero if
  /// it is not known.
  int64_t alignment = 0, vectorAlignment = 0;
};

} // namespace mlir::opmath

#endif // OPMATH_LIB_TARGET_COMMON_BUFFER_H
