//===- Schedule.h - How a kernel arranges its loops -----------------------===//

#ifndef OPMATH_PLAN_SCHEDULE_H
#define OPMATH_PLAN_SCHEDULE_H

#include "opmath/Plan/Plan.h"

namespace mlir::opmath::plan {

/// The fields of a ScheduleAttr, which can be changed one by one.
struct Schedule {
  ScheduleAttr getAttr(MLIRContext *context) const;
  /// The number of GPU thread blocks that work on one tile.
  int64_t countBlocks() const { return std::max<int64_t>(cluster, 1); }

  ScheduleKind kind = ScheduleKind::Staged;
  bool usesMatrixUnit = false;
  int64_t maxRows = 0, tileM = 0, tileN = 0, blockM = 0, blockN = 0, kStep = 0,
          stages = 0, splits = 0, cluster = 0;
};

using Schedules = SmallVector<Schedule, 2>;

/// Returns the `opmath_plan.schedules` of `op`, or an empty list.
Schedules getSchedules(Operation *op);
void setSchedules(Operation *op, ArrayRef<Schedule> schedules);

/// Starts an error that says that `schedule` cannot run `op`. The caller
/// appends the reason.
InFlightDiagnostic emitMisfit(Operation *op, const Schedule &schedule);

} // namespace mlir::opmath::plan

#endif // OPMATH_PLAN_SCHEDULE_H
