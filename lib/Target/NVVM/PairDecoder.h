//===- PairDecoder.h - Turn codes into pairs of 16-bit floats -------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_PAIRDECODER_H
#define OPMATH_LIB_TARGET_NVVM_PAIRDECODER_H

#include "Matrix.h"

namespace mlir::opmath::nvvm {

/// Whether 16-bit floats of `type` hold every code minus its zero point.
bool holdsExactly(Type type, const Weight &weight);

/// Decodes bytes and nibbles two at a time, mostly by bit operations. A *pair*
/// is an i32 that holds two floats of `type`, as tensor cores take them.
class PairDecoder {
public:
  /// `type` must hold the codes of `weight` exactly.
  PairDecoder(Kernel &kernel, const Weight &weight, Type type)
      : b(kernel.b), chip(kernel.chip), weight(weight), type(type) {}

  /// From the low four bits of each half of `word`.
  Expr fromNibbles(Expr word) const;
  /// From the two bytes of the lower or the upper half of `word`.
  Expr fromBytes(Expr word, bool isUpper) const;
  /// Subtracts the zero point and multiplies by the scale, if there are any.
  Expr apply(Expr pair, const Parameters &parameters) const;
  /// Converts a vector of units to pairs, and applies `parameters`, which all
  /// the units share.
  Exprs decode(Expr units, const Parameters &parameters) const;

private:
  /// Returns a pair that holds `scalar` twice.
  Expr repeat(Expr scalar) const;
  Expr constant(double number) const {
    return repeat(Expr::constant(b, type, number));
  }
  template <typename OpTy>
  Expr compute(Expr lhs, Expr rhs) const;
  /// The number whose ulp is 1. Putting an integer into its low mantissa bits
  /// adds that integer to it.
  double getMagic() const { return type.isF16() ? 1024 : 128; }
  /// Both convert the low byte of each half of `word`. The high bytes must be
  /// zero.
  Expr fromIntegers(Expr word) const;
  Expr fromFloats(Expr word) const;
  Expr convertE4M3(Expr word, bool isUpper) const;

  ImplicitLocOpBuilder &b;
  Chip chip;
  const Weight &weight;
  Type type;
};

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_PAIRDECODER_H
