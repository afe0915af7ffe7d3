//===- Schedules.h - The kernels that have an op at their core ------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_SCHEDULES_H
#define OPMATH_LIB_TARGET_NVVM_SCHEDULES_H

#include "Kernel.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Plan/Plan.h"

namespace mlir::opmath::nvvm {

/// `epilogue` may be null.
void emitProduct(Kernel &kernel, plan::ProductOp op,
                 linalg::GenericOp epilogue);
void emitAttention(Kernel &kernel, AttentionOp op);
void emitPack(Kernel &kernel, plan::PackOp op);
void emitBags(Kernel &kernel, EmbeddingBagOp op);
void emitScatter(Kernel &kernel, ScatterOp op);

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_SCHEDULES_H
