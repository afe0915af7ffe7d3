//===- SplitSchedules.cpp - Give each schedule a kernel of its own --------===//

#include "../Common/KernelParts.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Plan/Schedule.h"
#include "opmath/Target/NVVM/Passes.h"

namespace mlir::opmath::nvvm {
#define GEN_PASS_DEF_NVVMSPLITSCHEDULESPASS
#include "opmath/Target/NVVM/Passes.h.inc"
} // namespace mlir::opmath::nvvm

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

static Operation *findScheduled(func::FuncOp kernel) {
  auto found = llvm::find_if(kernel.front(), [](Operation &op) {
    return op.hasAttr(plan::kSchedulesAttrName);
  });
  return found == kernel.front().end() ? nullptr : &*found;
}

/// Returns a copy of `kernel` for each schedule that a call can take.
static SmallVector<func::FuncOp> split(func::FuncOp kernel, Operation *core,
                                       SymbolTable &symbols) {
  Size rows = getSizes(core->getResult(0)).end()[-2];
  SmallVector<func::FuncOp> copies;
  int64_t minRows = 0;
  for (plan::Schedule schedule : plan::getSchedules(core)) {
    int64_t maxRows = std::exchange(schedule.maxRows, 0);
    bool isLast = maxRows == 0 || (rows.isStatic() && rows.get() <= maxRows);
    if (!isLast && (rows.isStatic() || maxRows < minRows))
      continue;
    func::FuncOp copy = copies.emplace_back(kernel.clone());
    symbols.insert(copy, kernel->getIterator());
    plan::setSchedules(findScheduled(copy), schedule);
    if (!rows.isStatic())
      copy->setAttr(plan::kConditionAttrName,
                    getSizesAttr(kernel.getContext(),
                                 {minRows, rows, isLast ? rows : maxRows}));
    if (isLast)
      break;
    minRows = maxRows + 1;
  }
  return copies;
}

namespace {
struct SplitSchedules : nvvm::impl::NVVMSplitSchedulesPassBase<SplitSchedules> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    DenseMap<StringAttr, SmallVector<func::FuncOp>> copies;
    for (auto kernel : llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      Operation *core =
          isKernelOnTensors(kernel) ? findScheduled(kernel) : nullptr;
      if (!core || plan::getSchedules(core).size() < 2)
        continue;
      copies[kernel.getNameAttr()] = split(kernel, core, symbols);
      symbols.erase(kernel);
    }
    getOperation().walk([&](plan::LaunchOp launch) {
      auto found = copies.find(launch.getKernelAttr().getAttr());
      if (found == copies.end())
        return;
      for (func::FuncOp copy : found->second)
        cast<plan::LaunchOp>(OpBuilder(launch).clone(*launch))
            .setKernel(copy.getName());
      launch.erase();
    });
  }
};
} // namespace
