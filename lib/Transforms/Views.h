//===- Views.h - Build views while moving other ops past them -------------===//

#ifndef OPMATH_LIB_TRANSFORMS_VIEWS_H
#define OPMATH_LIB_TRANSFORMS_VIEWS_H

#include "opmath/Dialect/Ops.h"

namespace mlir::opmath {

/// The same view as `view`, of `source`, which may have another element type.
Value cloneViewOn(OpBuilder &b, Operation *view, Value source);

/// `tensor` with leading dimensions of size 1, up to `rank`.
Value createWithRank(ImplicitLocOpBuilder &b, Value tensor, int64_t rank);

/// What `value` is before the casts that change no element's value.
Value skipExactCasts(Value value);

/// The dequantize that gives `value`, unless it is kept. Otherwise null.
DequantizeOp findMovableDequantize(Value value);

/// Whether `codes` is a view of what the program itself quantizes: no weight.
bool isQuantizedHere(Value codes);

/// Whether `value` is made from as many narrow elements of a weight.
bool isDecoded(Value value);

} // namespace mlir::opmath

#endif // OPMATH_LIB_TRANSFORMS_VIEWS_H
