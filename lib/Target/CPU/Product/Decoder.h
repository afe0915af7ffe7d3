//===- Decoder.h - Read a weight in its stored format ---------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_PRODUCT_DECODER_H
#define OPMATH_LIB_TARGET_CPU_PRODUCT_DECODER_H

#include "../../Common/PackedWeight.h"
#include "../../Common/Products.h"
#include "../Kernel.h"

namespace mlir::opmath::cpu {

/// The two dimensions of a weight matrix: K is reduced, and N is kept.
enum class Axis : uint8_t { K, N };

/// The axis along which the elements of a kernel's `weight` are adjacent.
Axis findDenseAxis(const Weight &weight);

/// Reads a weight that is not packed, and converts the codes of any weight.
class Decoder {
public:
  /// With `readsRows`, the dense axis is N in any case.
  Decoder(Kernel &kernel, Weight source, bool readsRows = false);
  Decoder(const Decoder &) = delete;

  /// Selects the matrix that the other methods read.
  void setBatch(ArrayRef<Expr> coordinates) { batch.assign(coordinates); }
  /// The axis along which the weight's elements are adjacent.
  Axis getDenseAxis() const { return denseAxis; }
  /// How many codes fill a cache line.
  int64_t getCodesPerLine() const;

  /// The codes from (k, n) on along the dense axis. The position along that
  /// axis is a multiple of the vector's width.
  Expr loadCodes(Expr k, Expr n, Lanes lanes) const;
  /// Loads the scale and zero point of the codes that `loadCodes` returns.
  Parameters loadParameters(Expr k, Expr n, Lanes lanes) const {
    return loadParameters(k, n, lanes, denseAxis);
  }
  /// Loads the codes of `depth` rows by `lanes` columns from (k, n) on, column
  /// by column. The weight must be dense along N. Codes past the weight's edges
  /// are unspecified.
  Expr loadAcross(Expr k, Expr n, int64_t lanes, int64_t depth) const;
  /// The parameters of `lanes` columns, which may also pass the edge.
  Parameters loadParametersAcross(Expr k, Expr n, int64_t lanes) const;
  void prefetch(Expr k, Expr n, bool isFar = false) const;

  /// Computes `(codes - zeroPoint) / getFactor(type)` as elements of `type`.
  Expr subtract(Expr codes, Expr zeroPoint, Type type) const;
  /// A power of two that `subtract` leaves out to save time. The caller must
  /// multiply by it.
  double getFactor(Type type) const;
  Expr getScale(const Parameters &parameters, Type type) const;
  /// Fully decodes the weights from (k, n) on along the dense axis, with their
  /// scale and the factor applied.
  Expr decode(Expr k, Expr n, Lanes lanes, Type type) const;

  const Weight weight;

private:
  Exprs getCoordinates(Expr k, Expr n) const;
  Parameters loadParameters(Expr k, Expr n, Lanes lanes, Axis along) const;

  Kernel &kernel;
  ArrayRef<int64_t> shape, blocks;
  Axis denseAxis;
  Exprs batch;
};

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_DECODER_H
