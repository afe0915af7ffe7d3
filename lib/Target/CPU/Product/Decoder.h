//===- Decoder.h - Read a weight in its stored format ---------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_PRODUCT_DECODER_H
#define OPMATH_LIB_TARGET_CPU_PRODUCT_DECODER_H

#include "../Kernel.h"
#include "opmath/Dialect/Ops.h"

namespace mlir::opmath::cpu {

/// The two dimensions of a weight matrix: the one that is summed, and the one
/// that is kept.
enum class Axis : uint8_t { K, N };

/// Reads the right operand of a product, as values of the sum's type.
class Decoder {
public:
  Decoder(Kernel &kernel, FusedMatmulOp op);

  /// Selects the matrix that the other methods read.
  void setBatch(ArrayRef<Expr> coordinates) { batch.assign(coordinates); }
  /// The axis along which the weight's elements are adjacent.
  Axis getDenseAxis() const { return denseAxis; }
  int64_t getElementBytes() const;

  /// The weights from (k, n) on along the dense axis. The position along that
  /// axis is a multiple of the vector's width.
  Expr decode(Expr k, Expr n, Lanes lanes) const;
  /// The same, but for a factor that is constant along K, which `finishSum`
  /// applies.
  Expr decodeUnscaled(Expr k, Expr n, Lanes lanes) const;
  /// Turns a sum of unscaled products of column `n` into the sum of the true
  /// ones. `sumExactly` is called for a scale that does not distribute over a
  /// sum.
  Expr finishSum(Expr sum, Expr n, function_ref<Expr()> sumExactly) const;

  void prefetch(Expr k, Expr n) const { codes.prefetch(locate(k, n)); }

private:
  Expr locate(Expr k, Expr n) const;
  Expr loadParameter(const Buffer &parameter, Expr k, Expr n,
                     Lanes lanes) const;
  Expr decodeDifference(Expr k, Expr n, Lanes lanes) const;
  bool isScaleDeferred() const {
    return scale && blocks.end()[-2] == shape.end()[-2];
  }
  bool usesHalfExponent() const;

  Type sumType;
  Buffer codes;
  std::optional<Buffer> scale, zeroPoint;
  SmallVector<int64_t> shape, blocks;
  Axis denseAxis;
  Exprs batch;
};

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_DECODER_H
