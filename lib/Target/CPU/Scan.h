//===- Scan.h - The kernel of a scan --------------------------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_SCAN_H
#define OPMATH_LIB_TARGET_CPU_SCAN_H

#include "Kernel.h"
#include "opmath/Dialect/Ops.h"

namespace mlir::opmath::cpu {

void emitScan(Kernel &kernel, ScanOp op);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_SCAN_H
