//===- Schedules.h - Choose and check the schedules of a product ----------===//

#ifndef OPMATH_LIB_TARGET_CPU_PRODUCT_SCHEDULES_H
#define OPMATH_LIB_TARGET_CPU_PRODUCT_SCHEDULES_H

#include "Problem.h"

namespace mlir::opmath::cpu {

plan::Schedules chooseSchedules(const Problem &problem);

/// Reports why `schedule` cannot run the product, if it cannot.
LogicalResult verifySchedule(const Problem &problem,
                             const plan::Schedule &schedule);

/// The registers that a streaming schedule has for its sums.
int64_t countStreamingSums(const Problem &problem, const MultiplyStep &step);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_SCHEDULES_H
