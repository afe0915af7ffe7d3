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

/// Analyzes the scalars in the body of an `opmath_plan.generate`. Results are
/// cached, so ops may be added to the body meanwhile, but not erased.
class BodyAnalysis {
public:
  explicit BodyAnalysis(GenerateOp op) : op(op) {}

  /// The values that an integer or an index can have.
  ConstantIntRanges getRange(Value value);

  /// Returns the *run* of `value` along `dim`: the value changes only where the
  /// coordinate is a multiple of that number. Zero means that it never changes.
  int64_t getRun(Value value, int64_t dim);
  /// Like `getRun`, but treats `ignored` as a constant.
  int64_t getRunWithout(Value value, int64_t dim, Value ignored);

private:
  ConstantIntRanges inferRange(Value value);

  GenerateOp op;
  DenseMap<Value, ConstantIntRanges> ranges;
  DenseMap<std::tuple<Value, int64_t, Value>, int64_t> runs;
};

/// Folds the body, removes the checks that cannot fail, and rewrites `c ? f(a)
/// : f(b)` as `f(c ? a : b)`.
void simplifyBody(GenerateOp op);

/// Chooses which of the last two dimensions to vectorize: the one along which
/// the body's loads are closer to contiguous.
int64_t chooseVectorDim(GenerateOp op);

} // namespace mlir::opmath::plan

#endif // OPMATH_PLAN_WEIGHTS_BODY_H
