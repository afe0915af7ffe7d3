//===- PairDecoder.h - Turn codes into pairs of 16-bit floats -------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_PAIRDECODER_H
#define OPMATH_LIB_TARGET_NVVM_PAIRDECODER_H

#include "Matrix.h"

namespace mlir::opmath::nvvm {

/// Whether 16-bit floats of `type` hold every code minus its zero point.
bool holdsExactly(Type type, const Weight &weight);

/// Decodes codes two at a time, mostly by bit operations. A *pair* is an i32
/// that holds two floats of `type`, as tensor cores take them. Each value is
/// rounded at most once.
class PairDecoder {
public:
  PairDecoder(Kernel &kernel, const Matrix &matrix, Type type)
      : b(kernel.b), chip(kernel.chip), matrix(matrix), weight(matrix.weight),
        type(type) {}

  /// Decodes the first two bit fields of the unit that starts with `word`.
  Expr decodeFields(Expr word, const Parameters &parameters) const;
  /// Decodes the two low bytes of `word`. `type` must hold them exactly.
  Expr decodeBytes(Expr word, const Parameters &parameters) const {
    return apply(fromBytes(word, /*isUpper=*/false), parameters);
  }
  /// Decodes the run that `units` hold.
  Exprs decode(Expr units, const RunParameters &run) const;

private:
  /// Whether it is fastest to make exact pairs first, and to apply `parameters`
  /// to those. Otherwise each code is decoded in f32.
  bool makesPairsFirst(const Parameters &parameters) const;
  /// Whether 16-bit arithmetic applies `parameters` with a single rounding.
  bool appliesNarrowly(const Parameters &parameters) const {
    return !parameters.offset &&
           (!parameters.scale || weight.scaleType == type);
  }
  /// From the low four bits of each half of `word`.
  Expr fromNibbles(Expr word) const;
  /// From the two bytes of the lower or the upper half of `word`.
  Expr fromBytes(Expr word, bool isUpper) const;
  Expr apply(Expr pair, const Parameters &parameters) const;
  /// Rounds a vector of f32 to pairs.
  Exprs narrow(Expr values) const;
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
  const Matrix &matrix;
  const Weight &weight;
  Type type;
};

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_PAIRDECODER_H
