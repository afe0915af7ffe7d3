//===- Schedules.h - The kernels that have an op at their core ------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_SCHEDULES_H
#define OPMATH_LIB_TARGET_NVVM_SCHEDULES_H

#include "../Common/KernelParts.h"
#include "Kernel.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Plan/Schedule.h"

namespace mlir::opmath::nvvm {

class Attention;
struct ProductKernel;

/// Chooses schedules for the core of `kernel` if it takes some and has none.
/// Then reports a schedule or a format that does not fit it.
LogicalResult completeSchedules(func::FuncOp kernel, Chip chip);

plan::Schedules chooseSchedules(const ProductKernel &whole);
plan::Schedules chooseSchedules(const Attention &attention);
/// Why `schedule` cannot run the kernel, or null if it can.
const char *findMisfit(const ProductKernel &whole,
                       const plan::Schedule &schedule);
const char *findMisfit(const Attention &attention,
                       const plan::Schedule &schedule);

void emitProducts(Kernel &kernel, const KernelParts &parts);
void emitAttention(Kernel &kernel, AttentionOp op);
void emitPack(Kernel &kernel, plan::PackOp op);
void emitBags(Kernel &kernel, EmbeddingBagOp op);
void emitScan(Kernel &kernel, ScanOp op);
void emitScatter(Kernel &kernel, ScatterOp op);

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_SCHEDULES_H
