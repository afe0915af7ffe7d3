//===- ChooseSchedules.cpp - Write each kernel's schedules into the IR ----===//

#include "ChooseSchedules.h"

#include "../Common/KernelParts.h"
#include "Attention/Attention.h"
#include "Product/Schedules.h"
#include "opmath/Target/CPU/Passes.h"

namespace mlir::opmath::cpu {
#define GEN_PASS_DEF_CHOOSESCHEDULESPASS
#include "opmath/Target/CPU/Passes.h.inc"
} // namespace mlir::opmath::cpu

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

/// Whether the format that `core` reads or writes, if any, suits `cpu`.
static bool fitsProcessor(Operation *core, const Processor &cpu) {
  if (auto pack = dyn_cast<plan::PackOp>(core))
    return !plan::Format::of(pack.getFormat()).isPlanar();
  auto product = dyn_cast<plan::ProductOp>(core);
  if (!product || !product.getFormat())
    return true;
  MultiplyStep step = chooseColumnStep(product, Weight::of(product), cpu);
  return product.getFormat().getLanes() == step.lanes &&
         product.getFormat().getDepth() == step.depth;
}

LogicalResult cpu::completeSchedules(Operation *core, const Processor &cpu) {
  if (!fitsProcessor(core, cpu))
    return core->emitOpError("has a format for another processor");
  auto product = dyn_cast<plan::ProductOp>(core);
  auto attention = dyn_cast<AttentionOp>(core);
  if (!product && !attention)
    return success();

  if (!core->hasAttr(plan::kSchedulesAttrName))
    plan::setSchedules(core, product ? chooseSchedules(Problem(product, cpu))
                                     : chooseSchedules(attention, cpu));
  plan::Schedules schedules = plan::getSchedules(core);
  for (const plan::Schedule &schedule : schedules)
    if (failed(product ? verifySchedule(Problem(product, cpu), schedule)
                       : verifySchedule(attention, schedule, cpu)))
      return failure();
  if (schedules.back().usesMatrixUnit)
    return plan::emitMisfit(core, schedules.back())
           << "Linux may refuse AMX, so a schedule on vectors must follow";
  return success();
}

namespace {
struct ChooseSchedules : cpu::impl::ChooseSchedulesPassBase<ChooseSchedules> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!isKernelOnTensors(function))
      return;
    FailureOr<Processor> processor = Processor::get(cpu, function.getLoc());
    FailureOr<KernelParts> parts = KernelParts::of(function);
    if (failed(processor) || failed(parts) ||
        (parts->core && failed(completeSchedules(parts->core, *processor))))
      signalPassFailure();
  }
};
} // namespace
