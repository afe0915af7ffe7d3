//===- ChooseSchedules.cpp - Write each kernel's schedules into the IR ----===//

#include "Attention.h"
#include "ProductOperands.h"
#include "Schedules.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "opmath/Target/NVVM/Passes.h"

namespace mlir::opmath::nvvm {
#define GEN_PASS_DEF_NVVMCHOOSESCHEDULESPASS
#include "opmath/Target/NVVM/Passes.h.inc"
} // namespace mlir::opmath::nvvm

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

static bool isPreparedForGpu(Operation *core) {
  auto product = dyn_cast<plan::ProductOp>(core);
  if (isa<plan::SortRowsOp>(core))
    return false;
  if (product && (product.isBlockScaled() || product.getWindow() ||
                  (!product.getFormat() &&
                   ShapedType::isDynamicShape(
                       product.getRhs().getType().getShape().take_back(2)))))
    return false;
  auto pack = dyn_cast<plan::PackOp>(core);
  plan::FormatAttr format = product ? product.getFormat()
                            : pack  ? pack.getFormat()
                                    : nullptr;
  return !format || (format.getLanes() == 1 && format.getDepth() == 2);
}

static const char *findClusterMisfit(const plan::Schedule &schedule,
                                     Chip chip) {
  if (schedule.cluster == 0)
    return nullptr;
  if (!chip.hasClusters())
    return "a cluster needs sm_90";
  if (schedule.cluster == 1 || schedule.cluster > kMaxCluster)
    return "a cluster has 2 to 8 blocks";
  return nullptr;
}

/// `view` is the ProductKernel or the Attention of `core`.
template <typename View>
static LogicalResult chooseAndCheck(Operation *core, const View &view,
                                    Chip chip) {
  if (!core->hasAttr(plan::kSchedulesAttrName))
    plan::setSchedules(core, chooseSchedules(view));
  for (const plan::Schedule &schedule : plan::getSchedules(core)) {
    const char *reason = findClusterMisfit(schedule, chip);
    if (!reason)
      reason = findMisfit(view, schedule);
    if (reason)
      return plan::emitMisfit(core, schedule) << reason;
  }
  return success();
}

LogicalResult nvvm::completeSchedules(func::FuncOp function, Chip chip) {
  FailureOr<KernelParts> original = KernelParts::of(function);
  if (failed(original) || !original->core)
    return original;
  Operation *core = original->core;
  if (!isPreparedForGpu(core))
    return core->emitOpError("was prepared for another target");
  if (!isa<plan::ProductOp, AttentionOp>(core) ||
      llvm::is_contained(getTensorType(core->getResult(0)).getShape(), 0))
    return success();

  // Which schedules fit depends on views of the operands' memory. Building
  // those views emits IR, so it is done in a copy of the kernel.
  OwningOpRef<func::FuncOp> copy = function.clone();
  KernelParts parts = *KernelParts::of(*copy);
  Kernel kernel(*copy, chip);
  if (auto attention = dyn_cast<AttentionOp>(parts.core))
    return chooseAndCheck(core, Attention(kernel, attention), chip);
  return chooseAndCheck(core, ProductKernel(kernel, parts), chip);
}

namespace {
struct ChooseSchedules
    : nvvm::impl::NVVMChooseSchedulesPassBase<ChooseSchedules> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!isKernelOnTensors(function))
      return;
    FailureOr<Chip> known = Chip::get(chip, function.getLoc());
    if (failed(known) || failed(completeSchedules(function, *known)))
      signalPassFailure();
  }
};
} // namespace
