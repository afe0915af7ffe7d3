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

/// `Tensor.to`.
Expr convertElement(Expr value, Type from, Type to);

/// What `mode` makes of two elements of `type`.
Expr combineElements(ScatterMode mode, Type type, Expr accumulator, Expr value);

/// Whether `op` is a pointwise primitive or a cast, and its result's element
/// for its operands' `elements`.
bool hasPointwiseFormula(Operation *op);
Expr emitPointwise(Operation *op, ArrayRef<Expr> elements);

/// The element of `op` for a code, its scale and perhaps its zero point.
Expr dequantizeElement(DequantizeOp op, ArrayRef<Expr> elements);

/// `(code - zeroPoint) * scale` in `type`, as the fused ops take it. `elements`
/// are those of `tensors`: the codes, then perhaps a scale and a zero point.
Expr decodeWeight(ArrayRef<Expr> elements, ValueRange tensors, bool wraps,
                  Type type);

/// `index`, an i64, if it is in [0, size). Otherwise the call fails.
Expr guardIndex(Expr index, OpFoldResult size);

} // namespace mlir::opmath

#endif // OPMATH_CONVERSION_ELEMENTS_H
