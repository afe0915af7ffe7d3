//===- Layout.h - Where a tensor's elements lie in memory -----------------===//

#ifndef OPMATH_PLAN_LAYOUT_H
#define OPMATH_PLAN_LAYOUT_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Dialect/Sizes.h"

namespace mlir::opmath {

/// The bytes of one element in memory: a bool takes a whole one.
int64_t getElementBytes(Type element);
/// The number of elements in a tensor, and the bytes that it takes when dense.
/// Both are estimates if the shape is dynamic.
int64_t countElements(Type tensor);
int64_t getTensorBytes(Type tensor);

/// A strided view of `owner`, a dense tensor that owns its memory. The offset
/// and the strides count elements.
struct Layout {
  /// Looks through `opmath_plan.view` and `tensor.bitcast`.
  static Layout of(Value tensor);

  /// Whether a view of `shape` covers all of the owner, in the same order.
  bool isWhole(ArrayRef<Size> shape) const;

  Value owner;
  Size offset;
  Sizes strides;
};

/// Whether `op` only copies its one input, perhaps transposed or broadcast.
bool isCopy(linalg::GenericOp op);

/// Whether each result of `map` is a single loop dimension or zero.
bool isStridedMap(AffineMap map);

/// How far one step of each loop moves in a tensor with `strides`, which is
/// indexed by the strided map `map`.
Sizes getLoopStrides(AffineMap map, ArrayRef<Size> strides);

Sizes getLoopSizes(linalg::GenericOp op);

/// Chooses the loop of `op` to vectorize, preferring one along which the
/// operands are contiguous. Returns nullopt if `op` has no loops.
std::optional<unsigned>
getContiguousLoop(linalg::GenericOp op,
                  function_ref<Sizes(OpOperand &)> getStrides);

} // namespace mlir::opmath

#endif // OPMATH_PLAN_LAYOUT_H
