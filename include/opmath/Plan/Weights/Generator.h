//===- Generator.h - Builds an opmath_plan.generate -----------------------===//

#ifndef OPMATH_PLAN_WEIGHTS_GENERATOR_H
#define OPMATH_PLAN_WEIGHTS_GENERATOR_H

#include "mlir/IR/IRMapping.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Plan.h"
#include "opmath/Plan/Weights/Index.h"
#include "opmath/Support/Size.h"

#include <map>

namespace mlir::opmath::plan {

using Indices = SmallVector<Index, 4>;

/// Builds the body of an `opmath_plan.generate`, by tracing single elements
/// back through the ops that compute their tensors.
class Generator {
public:
  /// Creates the op where `outer` points.
  Generator(ImplicitLocOpBuilder &outer, ArrayRef<Size> sizes);

  /// The element of `tensor` at `position`, computed from the leaves of its
  /// Cone.
  Expr trace(Value tensor, ArrayRef<Index> position);
  /// The element of a scale or zero point that serves `position` of `data`.
  Expr traceParameter(Value parameter, Value data, ArrayRef<Index> position);
  /// The element of `tensor` at `position`, read from its memory.
  Expr load(Value tensor, ArrayRef<Index> position);
  /// Computes `value`, of the body of `source`, here too. `mapping` must have
  /// the coordinates that it needs, and may replace any other value.
  Expr copy(GenerateOp source, Value value, IRMapping &mapping);

  /// `value`, an integer that is known to be below `bound`.
  Index toIndex(Expr value, int64_t bound);
  Expr emit(const Index &index);
  /// The sum of `getTerm` for the indices below `count`, as a loop.
  Expr emitSum(int64_t count, Type type, function_ref<Expr(Index)> getTerm);

  /// Yields `element` as a `type`, and simplifies the body. The generator
  /// cannot be used afterwards.
  GenerateOp finish(Expr element, Type type);
  /// Whether tracing took too many ops. The op is then wrong, and must be
  /// erased.
  bool hasGivenUp() const;

  /// Inserts into the body.
  ImplicitLocOpBuilder b;
  Indices coordinates;
  /// If set, `trace` reads the tensors that it accepts from their memory.
  std::function<bool(Value)> isStored;

private:
  Value getArgument(Value tensor);
  std::pair<Index, Index> divide(const Index &index, uint64_t divisor);
  Indices reshape(ArrayRef<Index> position, ArrayRef<Size> from,
                  ArrayRef<Size> to);
  Indices reshapeGroup(ArrayRef<Index> position, ArrayRef<Size> from,
                       ArrayRef<Size> to);
  Indices viewPosition(Operation *view, ArrayRef<Index> position);
  Expr traceOp(Operation *op, ArrayRef<Index> position);
  Expr traceBroadcast(Value tensor, ArrayRef<Index> position);
  Expr traceCat(CatOp op, ArrayRef<Index> position);
  Expr traceGather(GatherOp op, ArrayRef<Index> position);
  Expr traceUnpack(UnpackOp op, ArrayRef<Index> position);
  Expr traceWindows(WindowsOp op, ArrayRef<Index> position);
  Expr traceSum(SumOp op, ArrayRef<Index> position);
  Expr traceProduct(FusedMatmulOp op, ArrayRef<Index> position);

  GenerateOp op;
  /// What has been emitted so far, and is visible from the insertion point.
  struct {
    std::map<std::pair<void *, Indices>, Value> elements;
    std::map<Index, Value> indices;
  } emitted;
  int64_t tracedElements = 0;
};

} // namespace mlir::opmath::plan

#endif // OPMATH_PLAN_WEIGHTS_GENERATOR_H
