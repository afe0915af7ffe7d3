//===- Runs.h - How the column schedules cut K ----------------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_PRODUCT_RUNS_H
#define OPMATH_LIB_TARGET_CPU_PRODUCT_RUNS_H

#include "Problem.h"

namespace mlir::opmath::cpu {

/// What follows from a schedule whose lanes are columns. K is cut into steps,
/// and each step into runs, which are summed in registers.
struct Runs {
  /// If the schedule's `kStep` is 0, it chooses one.
  Runs(const Problem &problem, const plan::Schedule &schedule);

  bool usesPanel;
  /// Whether scales are applied to the weights, and not to the sums of runs.
  bool scalesWeights;
  /// Whether a block has a further row of ones, for the activations' zero
  /// point.
  bool needsWeightSums;
  Size paddedK;
  int64_t kStep, runLength;
  /// The terms of one turn of a run's loop.
  int64_t unrolled;
};

/// As the member of Runs.
bool needsWeightSums(const Problem &problem, const MultiplyStep &step);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_RUNS_H
