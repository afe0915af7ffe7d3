//===- Expr.h - Arithmetic IR written as C++ expressions ------------------===//
//
// Formulas that emit arith and math ops read better as `x * x + 1` than as
// nested builder calls. An Expr is a scalar or a vector, of floats, integers or
// indices. Integers are signed unless a method's name says otherwise.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_SUPPORT_EXPR_H
#define OPMATH_SUPPORT_EXPR_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

#include <concepts>

namespace mlir::opmath {

class Expr {
public:
  /// The other operand of a binary op: a value, or a number that takes the type
  /// of the first operand.
  class Operand {
  public:
    Operand(Expr expr) : value(expr.value) {}
    Operand(Value value) : value(value) {}
    Operand(std::floating_point auto number) : real(number), isReal(true) {}
    Operand(std::integral auto number) : integer(number) {}

  private:
    friend class Expr;
    Value value;
    double real = 0;
    int64_t integer = 0;
    bool isReal = false;
  };

  Expr() = default;
  Expr(ImplicitLocOpBuilder &builder, Value value)
      : builder(&builder), value(value) {}

  static Expr constant(ImplicitLocOpBuilder &builder, Type type,
                       Operand number);
  static Expr index(ImplicitLocOpBuilder &builder, int64_t number) {
    return constant(builder, builder.getIndexType(), number);
  }

  operator Value() const { return value; }
  explicit operator bool() const { return static_cast<bool>(value); }
  ImplicitLocOpBuilder &getBuilder() const { return *builder; }
  Type getType() const { return value.getType(); }
  Type getElementType() const { return getElementTypeOrSelf(value); }
  unsigned getWidth() const { return getElementType().getIntOrFloatBitWidth(); }
  bool isFloat() const { return isa<FloatType>(getElementType()); }
  /// The number of elements: 1 for a scalar.
  int64_t getLanes() const;

  /// Returns `operand` as an Expr. A number becomes a constant of this value's
  /// type.
  Expr like(Operand operand) const {
    return constant(*builder, getType(), operand);
  }

  /// Creates `OpTy` on this value and `others`.
  template <typename OpTy, typename... Operands>
  Expr apply(Operands... others) const {
    return {*builder, builder->createOrFold<OpTy>(
                          value, static_cast<Value>(like(others))...)};
  }

  /// Creates the cast `OpTy` to the same shape of `element`s.
  template <typename OpTy>
  Expr to(Type element) const {
    if (element == getElementType())
      return *this;
    auto vector = dyn_cast<VectorType>(getType());
    Type type = vector ? vector.clone(element) : element;
    return {*builder,
            builder->createOrFold<OpTy>(TypeRange(type), ValueRange(value))};
  }
  /// Reinterprets the elements as integers of the same width.
  Expr bits() const {
    return to<arith::BitcastOp>(builder->getIntegerType(getWidth()));
  }
  Expr bitcast(Type element) const { return to<arith::BitcastOp>(element); }
  /// Sign-extends or truncates.
  Expr resize(unsigned width) const;
  /// Zero-extends or truncates.
  Expr resizeUnsigned(unsigned width) const;

  Expr operator-() const;
  Expr operator~() const { return *this ^ -1; }
  Expr operator+(Operand rhs) const;
  Expr operator-(Operand rhs) const;
  Expr operator*(Operand rhs) const;
  Expr operator/(Operand rhs) const;
  Expr operator%(Operand rhs) const;
  Expr operator&(Operand rhs) const { return apply<arith::AndIOp>(rhs); }
  Expr operator|(Operand rhs) const { return apply<arith::OrIOp>(rhs); }
  Expr operator^(Operand rhs) const { return apply<arith::XOrIOp>(rhs); }
  Expr operator<<(Operand rhs) const { return apply<arith::ShLIOp>(rhs); }
  Expr operator>>(Operand rhs) const { return apply<arith::ShRSIOp>(rhs); }
  Expr shiftRightUnsigned(Operand rhs) const {
    return apply<arith::ShRUIOp>(rhs);
  }

  // As in C, only != holds for NaN.
  Expr operator<(Operand rhs) const;
  Expr operator<=(Operand rhs) const;
  Expr operator>(Operand rhs) const;
  Expr operator>=(Operand rhs) const;
  Expr equals(Operand rhs) const;
  Expr differs(Operand rhs) const;
  Expr compare(arith::CmpIPredicate predicate, Operand rhs) const;
  Expr isNaN() const;

  /// Uses this value as a condition: `*this ? yes : no`. At least one of `yes`
  /// and `no` must be a value, which gives the result its type.
  Expr select(Operand yes, Operand no) const;
  /// Clamps from one side. NaN stays NaN. Each is one instruction on x86.
  Expr atLeast(Operand bound) const;
  Expr atMost(Operand bound) const;
  Expr abs() const;
  Expr copySign(Operand sign) const;
  /// Computes `*this * factor + addend`, rounded once.
  Expr fma(Operand factor, Operand addend) const;

private:
  Expr compare(arith::CmpFPredicate real, arith::CmpIPredicate integer,
               Operand rhs) const;

  ImplicitLocOpBuilder *builder = nullptr;
  Value value;
};

} // namespace mlir::opmath

#endif // OPMATH_SUPPORT_EXPR_H
