//===- Size.h - A size that may depend on the call ------------------------===//
//
// A Size is a polynomial with integer coefficients. Its symbols are the `index`
// arguments of a function, in order. Unlike an affine expression, a polynomial
// has a canonical form, so strides that are products of sizes can be compared
// and divided.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_SUPPORT_SIZE_H
#define OPMATH_SUPPORT_SIZE_H

#include "opmath/Support/Expr.h"

#include <map>
#include <vector>

namespace mlir::opmath {

class Size {
public:
  Size(int64_t number = 0);
  static Size symbol(unsigned position);
  /// The value of `expr`, if it is a polynomial in its dimensions and symbols.
  static std::optional<Size> evaluate(AffineExpr expr, ArrayRef<Size> dims,
                                      ArrayRef<Size> symbols);

  bool isStatic() const {
    return terms.empty() || terms.rbegin()->first.empty();
  }
  /// The value of a static size.
  int64_t get() const;
  /// The value when each symbol has a typical size. Use it only for choices
  /// that affect speed.
  int64_t estimate() const;
  /// Whether the size is a multiple of `number` for all values of the symbols.
  bool isMultipleOf(int64_t number) const;
  /// The quotient, if that is a polynomial.
  std::optional<Size> divide(const Size &divisor) const;
  Size ceilDiv(int64_t divisor) const;

  friend Size operator+(Size lhs, const Size &rhs);
  friend Size operator*(const Size &lhs, const Size &rhs);
  friend Size operator-(const Size &lhs, const Size &rhs) {
    return lhs + rhs * -1;
  }
  Size &operator+=(const Size &other) { return *this = *this + other; }
  Size &operator*=(const Size &other) { return *this = *this * other; }
  /// Compares the polynomials. Two that differ may still have equal values on
  /// some calls, or even on all.
  friend bool operator==(const Size &lhs, const Size &rhs);

  AffineExpr toAffine(MLIRContext *context) const;
  /// Emits ops that compute the size from the arguments of the function that
  /// `b` is in.
  Expr emit(ImplicitLocOpBuilder &b) const;
  /// Like `emit`, but returns a static size as an attribute.
  OpFoldResult emitOrFold(ImplicitLocOpBuilder &b) const;

private:
  /// The symbol at position `number` if `dividend` is empty. Otherwise
  /// `ceildiv(dividend[0], number)`.
  struct Factor {
    int64_t number;
    std::vector<Size> dividend;
  };
  /// A product of factors, sorted by `Order`.
  using Monomial = std::vector<Factor>;
  /// A monomial order: multiplication preserves it, as long division requires.
  struct Order {
    bool operator()(const Factor &lhs, const Factor &rhs) const;
    bool operator()(const Monomial &lhs, const Monomial &rhs) const;
    bool operator()(const Size &lhs, const Size &rhs) const;
  };

  Size(Monomial monomial, int64_t coefficient);
  template <typename Number, typename Constant, typename Symbol,
            typename Divide>
  Number fold(Constant constant, Symbol symbol, Divide divide) const;

  std::map<Monomial, int64_t, Order> terms;
};

using Sizes = SmallVector<Size, 4>;

/// `shape` must be static.
inline Sizes toSizes(ArrayRef<int64_t> shape) {
  return {shape.begin(), shape.end()};
}
/// Converts to a tensor type's shape, in which a size that is not static is
/// `ShapedType::kDynamic`.
SmallVector<int64_t> toShape(ArrayRef<Size> sizes);
Size multiplyAll(ArrayRef<Size> sizes);
/// The strides of a row-major array with `sizes`.
Sizes getDenseStrides(ArrayRef<Size> sizes);

/// An array of i64 if all are static, and otherwise an affine map of symbols.
Attribute getSizesAttr(MLIRContext *context, ArrayRef<Size> sizes);
std::optional<Sizes> parseSizesAttr(Attribute attribute);

} // namespace mlir::opmath

#endif // OPMATH_SUPPORT_SIZE_H
