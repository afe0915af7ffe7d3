//===- Index.h - Coordinates as sums of digits ----------------------------===//
//
// A chain of reshapes joins and splits coordinates many times. An Index keeps a
// coordinate as a sum of mixed-radix digits, `source / divisor % extent`, in
// which those steps cancel. What remains shows which elements share a scale,
// and which are adjacent in memory.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_PLAN_WEIGHTS_INDEX_H
#define OPMATH_PLAN_WEIGHTS_INDEX_H

#include "opmath/Support/Expr.h"

namespace mlir::opmath::plan {

/// A constant plus multiples of digits, none of which is negative.
class Index {
public:
  Index(uint64_t number = 0) : constant(number) {}
  /// Wraps `source`, an `index` that is less than `bound`. The bound may be
  /// dynamic.
  static Index of(Value source, int64_t bound);

  uint64_t getMin() const { return constant; }
  uint64_t getMax() const;

  Index operator+(const Index &other) const;
  Index operator*(uint64_t factor) const;
  /// `number` must not exceed `getMin()`.
  Index operator-(uint64_t number) const;
  /// The quotient and the remainder. A part that the digits cannot describe is
  /// computed by `materialize`, and becomes a new source.
  std::pair<Index, Index>
  divide(uint64_t divisor,
         function_ref<Value(const Index &)> materialize) const;

  Expr emit(ImplicitLocOpBuilder &b) const;

  /// An arbitrary order, for maps.
  bool operator<(const Index &other) const {
    return std::tie(constant, terms) < std::tie(other.constant, other.terms);
  }

private:
  /// `coefficient * (source / divisor % extent)`.
  struct Term {
    bool operator<(const Term &other) const;
    /// The digit's remainder by `radix`, and its quotient.
    std::pair<Term, Term> split(uint64_t radix) const;

    Value source;
    uint64_t divisor, extent, coefficient;
    /// Whether `source / divisor` is always below `extent`, so that the
    /// remainder need not be taken.
    bool isLeading;
  };

  void add(Term term);

  uint64_t constant;
  SmallVector<Term, 2> terms;
};

} // namespace mlir::opmath::plan

#endif // OPMATH_PLAN_WEIGHTS_INDEX_H
