//===- ChooseSchedules.h - Write each kernel's schedules into the IR ------===//

#ifndef OPMATH_LIB_TARGET_CPU_CHOOSESCHEDULES_H
#define OPMATH_LIB_TARGET_CPU_CHOOSESCHEDULES_H

#include "Processor.h"

namespace mlir::opmath::cpu {

/// Chooses schedules for the `core` of a kernel if it takes some and has none.
/// Then reports a schedule or a format that does not fit it.
LogicalResult completeSchedules(Operation *core, const Processor &cpu);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_CHOOSESCHEDULES_H
