//===- Elements.h - Eager's semantics, element by element -----------------===//
//
// Values are signless here. The `Type` arguments are the dialect's element
// types, which tell uint8 from int8.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_CONVERSION_ELEMENTS_H
#define OPMATH_CONVERSION_ELEMENTS_H

#include "opmath/Dialect/Ops.h"
#include "opmath/Support/Expr.h"

namespace mlir::opmath {

/// `type` with `ui8` replaced by `i8`.
Type getSignlessType(Type type);

/// Converts `value` from the element type `from` to `to`, as `Tensor.to` does.
Expr convertElement(Expr value, Type from, Type to);

/// The element of `type` that changes no other when `mode` combines them.
Expr createIdentity(ImplicitLocOpBuilder &b, ScatterMode mode, Type type);

/// The type in which a scan accumulates `element`s.
Type getScanType(Type element);

/// Combines two elements of `type` as a scatter with `mode` does.
Expr combineElements(ScatterMode mode, Type type, Expr accumulator, Expr value);

/// Whether `op` is a pointwise primitive or a cast. For such an op,
/// `emitPointwise` computes one element of the result from the operands'
/// `elements`.
bool hasPointwiseFormula(Operation *op);
Expr emitPointwise(Operation *op, ArrayRef<Expr> elements);

/// Computes one element of `op`. `elements` holds a code, its scale, and its
/// zero point if there is one.
Expr dequantizeElement(DequantizeOp op, ArrayRef<Expr> elements);

/// Computes `(code - zeroPoint) * scale` in `type`, as the fused ops define it.
/// `elements` has one element of each of `tensors`: the codes, then an optional
/// scale and zero point. With `wraps`, the subtraction is done in the type of
/// the codes, and may overflow.
Expr decodeWeight(ArrayRef<Expr> elements, ValueRange tensors, bool wraps,
                  Type type);

Expr createTrue(ImplicitLocOpBuilder &b);

struct TapPosition {
  /// For a tap in the padding, the position is 0, so that it can always be
  /// read.
  Expr position;
  Expr isInside;
};

/// Where tap `tap` of window `number` lies along the spatial dimension `dim`,
/// which has `size` elements.
TapPosition locateTap(WindowAttr window, int64_t dim, Expr number, Expr tap,
                      Expr size);

/// Returns `index`, an i64, with a run-time check that it is in [0, size).
Expr guardIndex(Expr index, OpFoldResult size);

} // namespace mlir::opmath

#endif // OPMATH_CONVERSION_ELEMENTS_H
