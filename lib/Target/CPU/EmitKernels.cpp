//===- EmitKernels.cpp - Tile and vectorize each kernel -------------------===//

#include "../Common/KernelParts.h"
#include "Attention/Attention.h"
#include "Bags.h"
#include "ChooseSchedules.h"
#include "LoopNest.h"
#include "Product/Packing.h"
#include "Product/Product.h"
#include "Scan.h"
#include "Scatter.h"
#include "Sort.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Plan.h"
#include "opmath/Target/CPU/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::opmath::cpu {
#define GEN_PASS_DEF_EMITKERNELSPASS
#include "opmath/Target/CPU/Passes.h.inc"
} // namespace mlir::opmath::cpu

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;
using linalg::GenericOp;

/// Has `nest` prefetch what `reader` reads for the row after `row`.
static void prefetchNextRow(Kernel &kernel, LoopNest &nest, GenericOp reader,
                            Exprs row) {
  if (row.empty() || reader.getNumReductionLoops() != 1)
    return;
  row.back() = row.back() + 1;
  row.push_back(kernel.index(0));
  for (OpOperand *input : reader.getDpsInputOperands()) {
    std::optional<Buffer> buffer = kernel.findBuffer(input->get());
    if (!buffer || !reader.getMatchingIndexingMap(input).isIdentity() ||
        buffer->strides.back() != 1)
      continue;
    buffer->offset = buffer->locate(row);
    nest.prefetch(*buffer);
  }
}

/// Has all rows of a temporary result share the memory of the first row that
/// this call runs, which then stays in cache.
static void shareTemporaryRows(Kernel &kernel, func::FuncOp function,
                               ArrayRef<Size> rows) {
  for (OpOperand &result : function.front().back().getOpOperands()) {
    if (!function.getResultAttr(result.getOperandNumber(),
                                plan::kTemporaryAttrName))
      continue;
    Buffer buffer = *kernel.findBuffer(result.get());
    Exprs first = delinearize(kernel.getFirstTask(), rows);
    first.resize(buffer.strides.size(), kernel.index(0));
    buffer.offset = buffer.locate(first);
    std::fill_n(buffer.strides.begin(), rows.size(), 0);
    kernel.setBuffer(result.get(), buffer);
  }
}

/// Runs `ops` in turn on one row at a time. The first is a reduction, whose
/// parallel loops are the rows. What only the kernel reads stays in a row of
/// scratch.
static void emitRows(Kernel &kernel, ArrayRef<GenericOp> ops) {
  GenericOp first = ops.front();
  Sizes rows = getLoopSizes(first);
  rows.truncate(first.getNumParallelLoops());
  shareTemporaryRows(kernel, first->getParentOfType<func::FuncOp>(), rows);

  int64_t cost = 0;
  Size count = multiplyAll(rows);
  for (GenericOp op : ops) {
    cost += LoopNest::estimateCost(op, kernel.cpu);
    for (Value result : op.getResults()) {
      if (result.use_empty() || kernel.findBuffer(result))
        continue;
      RankedTensorType type = getTensorType(result);
      Buffer row = kernel.allocateScratch(
          type.getElementType(), type.getShape().drop_front(rows.size()));
      Sizes strides(rows.size(), 0);
      strides.append(row.strides);
      row.strides = strides;
      kernel.setBuffer(result, row);
    }
  }

  kernel.setTasks(count, cost / count.estimate());
  emitLoop(kernel.getFirstTask(), kernel.getEndTask(), 1, [&](Expr task) {
    Exprs row = delinearize(task, rows);
    for (GenericOp op : ops) {
      LoopNest nest(kernel, op);
      for (auto [dim, position] : llvm::enumerate(row))
        nest.fix(dim, position);
      // The first pass only waits for memory, so the second fetches ahead for
      // it.
      if (op == ops[1] && getLoopSizes(op) == getLoopSizes(first))
        prefetchNextRow(kernel, nest, first, row);
      nest.emit();
    }
  });
}

static LogicalResult emitKernel(func::FuncOp function, const Processor &cpu) {
  FailureOr<KernelParts> parts = KernelParts::of(function);
  if (failed(parts))
    return failure();
  const auto &[core, generics] = *parts;

  if (core && failed(completeSchedules(core, cpu)))
    return failure();

  Kernel kernel(function, cpu);
  if (core) {
    TypeSwitch<Operation *>(core)
        .Case([&](plan::ProductOp op) {
          emitProduct(kernel, op, parts->getEpilogue());
        })
        .Case([&](AttentionOp op) { emitAttention(kernel, op); })
        .Case([&](plan::PackOp op) { emitPack(kernel, op); })
        .Case([&](EmbeddingBagOp op) { emitBags(kernel, op); })
        .Case([&](plan::SortRowsOp op) { emitSort(kernel, op); })
        .Case([&](ScanOp op) { emitScan(kernel, op); })
        .Case([&](ScatterOp op) { emitScatter(kernel, op); });
  } else if (generics.size() == 1) {
    LoopNest(kernel, generics.front()).emitAsTasks();
  } else {
    emitRows(kernel, generics);
  }
  kernel.finish();
  return success();
}

namespace {
struct EmitKernels : cpu::impl::EmitKernelsPassBase<EmitKernels> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!isKernelOnTensors(function))
      return;
    FailureOr<Processor> processor = Processor::get(cpu, function.getLoc());
    if (failed(processor) || failed(emitKernel(function, *processor)))
      signalPassFailure();
  }
};
} // namespace
