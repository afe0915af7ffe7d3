//===- Runs.h - How the column schedules cut K ----------------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_PRODUCT_RUNS_H
#define OPMATH_LIB_TARGET_CPU_PRODUCT_RUNS_H

#include "Problem.h"

namespace mlir::opmath::cpu {

/// The blocking of K for a schedule that vectorizes along N. K is cut into
/// steps of `kStep`, and each step into *runs* of `runLength`. A run is summed
/// in registers, and then added to the tile.
struct Runs {
  /// Chooses `kStep` if the schedule leaves it 0.
  Runs(const Problem &problem, const plan::Schedule &schedule);

  bool usesPanel;
  /// Whether scales are applied to the weights, and not to the sums of runs.
  bool scalesWeights;
  /// Whether a block has an extra row of ones. That row sums the weights, as
  /// the correction for the activations' zero point needs.
  bool needsWeightSums;
  Size paddedK;
  int64_t kStep, runLength;
  /// The terms that one iteration of a run's loop sums.
  int64_t unrolled;
};

/// Computes `Runs::needsWeightSums` without building a Runs.
bool needsWeightSums(const Problem &problem, const MultiplyStep &step);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_RUNS_H
