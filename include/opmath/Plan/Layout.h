//===- Layout.h - Where a tensor's elements lie in memory -----------------===//

#ifndef OPMATH_PLAN_LAYOUT_H
#define OPMATH_PLAN_LAYOUT_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Dialect/Sizes.h"

namespace mlir::opmath {

/// The bytes of one element in memory: a bool takes a whole one.
int64_t getElementBytes(Type element);
/// The elements of a tensor, and its bytes if it is dense. Estimates, if it is
/// dynamic.
int64_t countElements(Type tensor);
int64_t getTensorBytes(Type tensor);

/// A strided window on a dense tensor that owns its memory. All in elements.
struct Layout {
  /// Looks through `opmath_plan.view` and `tensor.bitcast`.
  static Layout of(Value tensor);

  /// Whether a window of `shape` is all of the owner, in the same order.
  bool isWhole(ArrayRef<Size> shape) const;

  Value owner;
  Size offset;
  Sizes strides;
};

/// Whether `op` only copies its one input, perhaps transposed or broadcast.
bool isCopy(linalg::GenericOp op);

/// Whether `map` only selects loops and zeros.
bool isStridedMap(AffineMap map);

/// How far one step of each loop moves in a tensor with `strides`, which is
/// indexed by the strided map `map`.
Sizes getLoopStrides(AffineMap map, ArrayRef<Size> strides);

Sizes getLoopSizes(linalg::GenericOp op);

/// The loop of `op` to spread over a vector's lanes: the one along which most
/// bytes are adjacent in memory. None if it has no loops.
std::optional<unsigned>
getContiguousLoop(linalg::GenericOp op,
                  function_ref<Sizes(OpOperand &)> getStrides);

} // namespace mlir::opmath

#endif // OPMATH_PLAN_LAYOUT_H
