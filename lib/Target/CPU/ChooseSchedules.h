//===- ChooseSchedules.h - Write each kernel's schedules into the IR ------===//

#ifndef OPMATH_LIB_TARGET_CPU_CHOOSESCHEDULES_H
#define OPMATH_LIB_TARGET_CPU_CHOOSESCHEDULES_H

#include "Processor.h"

namespace mlir::opmath::cpu {

/// Chooses schedules for `core`, a kernel's main op, if the op takes schedules
/// and has none. Then reports any schedule or format that does not fit the op
/// or the processor.
LogicalResult completeSchedules(Operation *core, const Processor &cpu);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_CHOOSESCHEDULES_H
