//===- Float8.cpp - 8-bit floats in integer arithmetic --------------------===//

#include "Float8.h"

#include <cmath>

using namespace mlir;
using namespace mlir::opmath;

constexpr int kMantissaBits = 23, kExponentBias = 127;
constexpr int64_t kExponentMask = 0x7f800000;

namespace {
/// What the encoders need to know of an 8-bit float.
struct Float8 {
  explicit Float8(FloatType type)
      : mantissaBits(type.getFPMantissaWidth() - 1),
        minExponent(APFloat::semanticsMinExponent(type.getFloatSemantics())),
        max(APFloat::getLargest(type.getFloatSemantics()).convertToDouble()),
        hasInfinity(APFloat::semanticsHasInf(type.getFloatSemantics())) {}

  int mantissaBits, minExponent;
  double max;
  bool hasInfinity;
};
} // namespace

Expr opmath::decodeE4M3AsHalf(Expr narrow) {
  // Bit 14 is a copy of the sign, and must become 1 only for NaN, whose bits 7
  // to 13 are all ones. Adding 1 << 7 carries into bit 14 in exactly that case.
  Expr bits = narrow.bits().resize(16) << 7;
  return (bits ^ ((bits + 0x80) & 0x4000))
      .bitcast(narrow.getBuilder().getF16Type());
}

Expr opmath::widenFloat8(Expr narrow) {
  ImplicitLocOpBuilder &b = narrow.getBuilder();
  if (isa<Float8E4M3FNType>(narrow.getElementType()))
    return decodeE4M3AsHalf(narrow).to<arith::ExtFOp>(b.getF32Type()) *
           kE4M3OverHalf;
  return (narrow.bits().resizeUnsigned(16) << 8)
      .bitcast(b.getF16Type())
      .to<arith::ExtFOp>(b.getF32Type());
}

/// Rounds the magnitude of `wide` to the precision of `format`. A value that
/// overflows the format stays above its maximum.
static Expr roundMagnitude(Expr wide, Float8 format) {
  // Adding a power of two whose ulp is the format's makes the addition do the
  // rounding.
  Expr magnitude = wide.abs().atMost(2 * format.max);
  Expr power = (magnitude.atLeast(std::ldexp(1.0, format.minExponent)).bits() &
                kExponentMask)
                   .bitcast(wide.getElementType());
  double shift = std::ldexp(1.0, kMantissaBits - format.mantissaBits);
  return power.fma(-shift, power.fma(shift, magnitude));
}

Expr opmath::roundToFloat8(Expr wide, FloatType type) {
  Float8 format(type);
  Expr magnitude = roundMagnitude(wide, format);
  return (magnitude > format.max)
      .select(format.hasInfinity ? INFINITY : NAN, magnitude)
      .copySign(wide);
}

Expr opmath::narrowToFloat8(Expr wide, FloatType type) {
  Float8 format(type);
  int dropped = kMantissaBits - format.mantissaBits;
  Expr magnitude = roundMagnitude(wide, format);
  Expr normal =
      magnitude.bits().shiftRightUnsigned(dropped) -
      ((kExponentBias + format.minExponent - 1) << format.mantissaBits);
  // A subnormal's code counts multiples of the smallest subnormal. This sum
  // leaves that count in its low bits.
  Expr subnormal =
      (magnitude + std::ldexp(1.0, format.minExponent + dropped)).bits() & 0x7f;
  Expr code =
      (magnitude < std::ldexp(1.0, format.minExponent))
          .select(subnormal, normal.atMost(format.hasInfinity ? 0x7c : 0x7f));
  code = wide.isNaN().select(0x7f, code);
  return (code | (wide.bits().shiftRightUnsigned(24) & 0x80))
      .resize(8)
      .bitcast(type);
}
