//===- Packing.h - The kernel that packs a weight -------------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_PRODUCT_PACKING_H
#define OPMATH_LIB_TARGET_CPU_PRODUCT_PACKING_H

#include "../Kernel.h"
#include "opmath/Plan/Plan.h"

namespace mlir::opmath::cpu {

void emitPack(Kernel &kernel, plan::PackOp op);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_PACKING_H
