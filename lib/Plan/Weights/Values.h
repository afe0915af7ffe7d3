//===- Values.h - Which values a scalar can have --------------------------===//

#ifndef OPMATH_LIB_PLAN_WEIGHTS_VALUES_H
#define OPMATH_LIB_PLAN_WEIGHTS_VALUES_H

#include "opmath/Plan/Weights/Body.h"

namespace mlir::opmath::plan {

/// An inclusive range of integers.
struct Interval {
  static Interval of(BodyAnalysis &analysis, Value integer, bool isSigned);

  bool isWithin(int64_t low, int64_t high) const {
    return min >= low && max <= high;
  }
  /// The bits needed to store a value as its distance from the minimum.
  int64_t countBits() const;
  /// The first of i8, ui8, i16 and i32 that holds the range, or null.
  Type findType(MLIRContext *context) const;

  int64_t min, max;
};

/// Returns a narrow type that is sure to hold the f32 `value`, or else f32. If
/// both i8 and ui8 would do, returns `preferred`.
Type findExactType(BodyAnalysis &analysis, Value value,
                   Type preferred = nullptr);

} // namespace mlir::opmath::plan

#endif // OPMATH_LIB_PLAN_WEIGHTS_VALUES_H
