//===- Bags.h - The kernel of an embedding bag ----------------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_BAGS_H
#define OPMATH_LIB_TARGET_CPU_BAGS_H

#include "Kernel.h"
#include "opmath/Dialect/Ops.h"

namespace mlir::opmath::cpu {

void emitBags(Kernel &kernel, EmbeddingBagOp op);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_BAGS_H
