//===- Sort.h - The kernel that sorts long rows ---------------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_SORT_H
#define OPMATH_LIB_TARGET_CPU_SORT_H

#include "Kernel.h"
#include "opmath/Plan/Plan.h"

namespace mlir::opmath::cpu {

void emitSort(Kernel &kernel, plan::SortRowsOp op);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_SORT_H
