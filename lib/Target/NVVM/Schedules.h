//===- Schedules.h - The kernels that have an op at their core ------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_SCHEDULES_H
#define OPMATH_LIB_TARGET_NVVM_SCHEDULES_H

#include "Kernel.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Plan/Schedule.h"

namespace mlir::opmath::nvvm {

/// Chooses schedules for the core of `kernel` if it takes some and has none.
/// Then reports a schedule or a format that does not fit it.
LogicalResult completeSchedules(func::FuncOp kernel, Chip chip);

plan::Schedules chooseSchedules(Kernel &kernel, plan::ProductOp op,
                                linalg::GenericOp epilogue);
plan::Schedules chooseSchedules(Kernel &kernel, AttentionOp op);
/// Why `schedule` cannot run `op`, or null if it can.
const char *findMisfit(Kernel &kernel, plan::ProductOp op,
                       linalg::GenericOp epilogue,
                       const plan::Schedule &schedule);
const char *findMisfit(Kernel &kernel, AttentionOp op,
                       const plan::Schedule &schedule);

/// `epilogue` may be null, here and above.
void emitProduct(Kernel &kernel, plan::ProductOp op,
                 linalg::GenericOp epilogue);
void emitAttention(Kernel &kernel, AttentionOp op);
void emitPack(Kernel &kernel, plan::PackOp op);
void emitBags(Kernel &kernel, EmbeddingBagOp op);
void emitScan(Kernel &kernel, ScanOp op);
void emitScatter(Kernel &kernel, ScatterOp op);

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_SCHEDULES_H
