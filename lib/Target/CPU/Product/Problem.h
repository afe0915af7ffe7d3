//===- Problem.h - A product, as the choice of a schedule sees it ---------===//

#ifndef OPMATH_LIB_TARGET_CPU_PRODUCT_PROBLEM_H
#define OPMATH_LIB_TARGET_CPU_PRODUCT_PROBLEM_H

#include "Decoder.h"
#include "MultiplyStep.h"

namespace mlir::opmath::cpu {

/// Whether `op` would multiply 8-bit integers by those of `weight`.
bool multipliesBytes(plan::ProductOp op, const Weight &weight);
/// The step of a product whose lanes are columns. A packed weight's depth is
/// that of this step.
MultiplyStep chooseColumnStep(plan::ProductOp op, const Weight &weight,
                              const Processor &cpu);

/// C = A @ B, where A is M by K and B is K by N, on a given processor.
struct Problem {
  Problem(plan::ProductOp op, const Processor &cpu);

  MultiplyStep chooseStep(const plan::Schedule &schedule) const;
  /// None if AMX cannot keep the numerics contract for these operands.
  std::optional<MultiplyStep> findMatrixStep() const;

  /// Whether a vector of adjacent columns can be loaded, with no transposing.
  bool hasDenseColumns() const { return weight.format || denseAxis == Axis::N; }
  /// Whether the packed weight is itself what a panel would hold.
  bool needsNoDecoding(const MultiplyStep &step) const;
  /// The rows of the weight that are decoded together.
  int64_t getUnitRows(const MultiplyStep &step) const {
    return std::max(weight.format ? weight.format->getUnitRows() : 1,
                    step.depth);
  }
  /// Whether the sums are corrected by those of the activations: for a zero
  /// point that the operands still include, or an offset that they lack.
  bool leavesZero(const MultiplyStep &step, bool isScaled) const;

  Size countBatches() const {
    return multiplyAll(ArrayRef(sizes).drop_back(2));
  }

  plan::ProductOp op;
  const Processor &cpu;
  const Weight weight;
  const Axis denseAxis;
  const Type lhsType, sumType;
  const bool isBlockScaled;
  /// Those of C.
  const Sizes sizes;
  const Size sizeM, sizeK, sizeN;
  /// Whether M is known now. The data decides it if rows pick their matrix.
  const bool hasStaticRows;
};

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_PROBLEM_H
