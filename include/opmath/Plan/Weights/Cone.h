//===- Cone.h - The expression behind a tensor ----------------------------===//

#ifndef OPMATH_PLAN_WEIGHTS_CONE_H
#define OPMATH_PLAN_WEIGHTS_CONE_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::opmath::plan {

/// Smaller matrices are cheaper to gather than to pick in a product's kernel.
constexpr int64_t kMinPickedElements = 4096;

/// Whether `op` only rearranges or renames the elements of its first operand.
bool isView(Operation *op);
/// The tensor that `value` is a view of, or else `value`.
Value skipViews(Value value);

/// Whether a Generator can compute one element of `op` from a few elements of
/// its operands.
bool canTrace(Operation *op);

/// Whether `value` is an argument that is frozen, or whose location is a name.
bool isWeightArgument(Value value);

/// The backward slice of some root tensors: the traceable ops that compute
/// them, and the *leaves* that those ops start from.
struct Cone {
  /// Returns nullopt if the slice has too many ops to recompute for each
  /// element.
  static std::optional<Cone> of(ValueRange roots);

  /// The bytes of the leaves that the roots read.
  double countReadBytes() const;

  /// For each leaf, the share of its elements that the roots read.
  llvm::MapVector<Value, double> leaves;
  SmallVector<Operation *> ops;
};

} // namespace mlir::opmath::plan

#endif // OPMATH_PLAN_WEIGHTS_CONE_H
