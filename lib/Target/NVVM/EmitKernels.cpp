//===- EmitKernels.cpp - Spread each kernel over blocks and threads -------===//

#include "../Common/KernelParts.h"
#include "Schedules.h"
#include "ThreadNest.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "opmath/Target/NVVM/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::opmath::nvvm {
#define GEN_PASS_DEF_NVVMEMITKERNELSPASS
#include "opmath/Target/NVVM/Passes.h.inc"
} // namespace mlir::opmath::nvvm

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

static LogicalResult emitKernel(func::FuncOp function, Chip chip) {
  FailureOr<KernelParts> parts = KernelParts::of(function);
  if (failed(parts) || failed(completeSchedules(function, chip)))
    return failure();
  const auto &[core, generics] = *parts;

  Kernel kernel(function, chip);
  // Products and attention have work to do before they wait.
  if (!isa_and_nonnull<plan::ProductOp, AttentionOp>(core))
    kernel.awaitPrevious();
  if (core)
    TypeSwitch<Operation *>(core)
        .Case([&](plan::ProductOp) { emitProducts(kernel, *parts); })
        .Case([&](AttentionOp op) { emitAttention(kernel, op); })
        .Case([&](plan::PackOp op) { emitPack(kernel, op); })
        .Case([&](EmbeddingBagOp op) { emitBags(kernel, op); })
        .Case([&](ScanOp op) { emitScan(kernel, op); })
        .Case([&](ScatterOp op) { emitScatter(kernel, op); });
  else if (generics.size() == 1)
    ThreadNest(kernel, generics.front()).emitAsGrid();
  else
    emitRows(kernel, generics);
  return kernel.finish();
}

namespace {
struct EmitKernels : nvvm::impl::NVVMEmitKernelsPassBase<EmitKernels> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!isKernelOnTensors(function))
      return;
    FailureOr<Chip> known = Chip::get(chip, function.getLoc());
    if (failed(known) || failed(emitKernel(function, *known)))
      signalPassFailure();
  }
};
} // namespace
