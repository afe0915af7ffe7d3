//===- Values.h - Which values a scalar can have --------------------------===//

#ifndef OPMATH_LIB_PLAN_WEIGHTS_VALUES_H
#define OPMATH_LIB_PLAN_WEIGHTS_VALUES_H

#include "opmath/Plan/Weights/Body.h"

namespace mlir::opmath::plan {

/// The least and the greatest value of an integer.
struct Interval {
  static Interval of(BodyAnalysis &analysis, Value integer, bool isSigned);

  bool isWithin(int64_t low, int64_t high) const {
    return least >= low && greatest <= high;
  }
  /// The bits that count from the least value to the greatest.
  int64_t countBits() const;
  /// The first of i8, ui8, i16 and i32 that holds it, or null.
  Type findType(MLIRContext *context) const;

  int64_t least, greatest;
};

/// A narrow type that is sure to hold the f32 `value`, or else f32. Of the two
/// 8-bit integers it takes `preferred`, if both would do.
Type findExactType(BodyAnalysis &analysis, Value value,
                   Type preferred = nullptr);

} // namespace mlir::opmath::plan

#endif // OPMATH_LIB_PLAN_WEIGHTS_VALUES_H
