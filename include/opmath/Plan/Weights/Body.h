//===- Body.h - Facts about the body of a generate ------------------------===//

#ifndef OPMATH_PLAN_WEIGHTS_BODY_H
#define OPMATH_PLAN_WEIGHTS_BODY_H

#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "opmath/Plan/Plan.h"

namespace mlir::opmath::plan {

/// The most elements of a tensor that counts as a lookup table.
constexpr int64_t kMaxTableEntries = 256;

/// The operands of `op`, and the values that its regions use from outside.
SetVector<Value> getInputs(Operation *op);

/// Answers questions about the scalars in a body. The body may grow meanwhile,
/// but its ops must not be erased.
class BodyAnalysis {
public:
  explicit BodyAnalysis(GenerateOp op) : op(op) {}

  /// The values that an integer or an index can have.
  ConstantIntRanges getRange(Value value);

  /// Along `dim`, `value` changes only at multiples of the result. Zero if it
  /// never changes.
  int64_t getRun(Value value, int64_t dim);
  /// The same, but as if `ignored` never changed.
  int64_t getRunWithout(Value value, int64_t dim, Value ignored);

private:
  ConstantIntRanges inferRange(Value value);

  GenerateOp op;
  DenseMap<Value, ConstantIntRanges> ranges;
  DenseMap<std::tuple<Value, int64_t, Value>, int64_t> runs;
};

/// Folds the body, removes the checks that cannot fail, and has the branches of
/// a selection share what they do alike.
void simplifyBody(GenerateOp op);

/// Of the last two dimensions, the one along which the body reads the least
/// scattered memory.
int64_t chooseVectorDim(GenerateOp op);

} // namespace mlir::opmath::plan

#endif // OPMATH_PLAN_WEIGHTS_BODY_H
