//===- EmitKernels.cpp - Tile and vectorize each kernel -------------------===//

#include "Bags.h"
#include "LoopNest.h"
#include "Product/Packing.h"
#include "Product/Product.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Plan/Kernels.h"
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

/// Runs `ops` in turn on one row at a time. The first is a reduction, whose
/// parallel loops are the rows. What only the kernel reads stays in a row of
/// scratch.
static void emitRows(Kernel &kernel, ArrayRef<GenericOp> ops) {
  GenericOp first = ops.front();
  SmallVector<int64_t> rows = first.getStaticLoopRanges();
  rows.truncate(first.getNumParallelLoops());

  int64_t cost = 0, count = ShapedType::getNumElements(rows);
  for (GenericOp op : ops) {
    cost += LoopNest::estimateCost(op, kernel.cpu);
    for (Value result : op.getResults()) {
      if (result.use_empty() || kernel.findBuffer(result))
        continue;
      RankedTensorType type = getTensorType(result);
      Buffer row = kernel.allocateScratch(
          type.getElementType(), type.getShape().drop_front(rows.size()));
      row.strides.insert(row.strides.begin(), rows.size(), 0);
      kernel.setBuffer(result, row);
    }
  }

  kernel.setTasks(count, cost / count);
  emitLoop(kernel.getFirstTask(), kernel.getEndTask(), 1, [&](Expr task) {
    Exprs row = delinearize(task, rows);
    for (GenericOp op : ops) {
      LoopNest nest(kernel, op);
      for (auto [dim, position] : llvm::enumerate(row))
        nest.fix(dim, position);
      // The first pass only waits for memory, so the second fetches ahead for
      // it.
      if (op == ops[1] &&
          op.getStaticLoopRanges() == first.getStaticLoopRanges())
        prefetchNextRow(kernel, nest, first, row);
      nest.emit();
    }
  });
}

/// A task is a strip of columns, so that the rows are combined in order.
static void emitScatter(Kernel &kernel, ScatterOp op) {
  int64_t rows = op.getType().getDimSize(0),
          columns = op.getType().getDimSize(1);
  int64_t updates = op.getSource().getType().getDimSize(0);
  if (rows * columns == 0)
    return kernel.setTasks(0, 0);
  int64_t lanes = kernel.cpu.getVectorBytes() / 4, strip = 4 * lanes;
  kernel.setTasks(llvm::divideCeil(columns, strip), 8 * (rows + updates));

  Buffer result = *kernel.findBuffer(op);
  auto read = [&](Value tensor, ArrayRef<Expr> at, Lanes part, unsigned along) {
    std::optional<Buffer> buffer = kernel.findBuffer(tensor);
    return broadcast(
        buffer
            ? buffer->load(buffer->locate(at), part, buffer->strides[along])
            : Expr::constant(kernel.b,
                             getSignlessType(getElementTypeOrSelf(tensor)), 0),
        part);
  };
  auto forColumns = [&](function_ref<void(Expr, Lanes)> body) {
    if (columns == 1)
      return body(kernel.index(0), Lanes::scalar());
    emitVectorLoop(kernel.getFirstTask() * strip,
                   (kernel.getEndTask() * strip).atMost(columns), columns,
                   lanes, body);
  };
  auto copy = [&](ArrayRef<Expr> at, Lanes part, unsigned along) {
    result.store(read(op.getSelf(), at, part, along), result.locate(at), part);
  };

  Expr zero = kernel.index(0);
  if (columns == 1)
    emitVectorLoop(zero, zero + rows, rows, lanes,
                   [&](Expr row, Lanes part) { copy({row, zero}, part, 0); });
  else
    emitLoop(zero, zero + rows, 1, [&](Expr row) {
      forColumns(
          [&](Expr column, Lanes part) { copy({row, column}, part, 1); });
    });

  emitLoop(zero, zero + updates, 1, [&](Expr update) {
    Expr target = read(op.getIndex(), update, Lanes::scalar(), 0);
    Expr isValid = target.compare(arith::CmpIPredicate::ult, rows);
    kernel.reportIf(~isValid, op);
    Expr row = isValid.select(target, 0).to<arith::IndexCastOp>(zero.getType());
    forColumns([&](Expr column, Lanes part) {
      Expr combined =
          combineElements(op.getMode(), op.getType().getElementType(),
                          read(op, {row, column}, part, 1),
                          read(op.getSource(), {update, column}, part, 1));
      result.store(combined, result.locate({row, column}), part);
    });
  });
}

static LogicalResult emitKernel(func::FuncOp function, const Processor &cpu) {
  Block &body = function.front();
  auto generics = llvm::to_vector(body.getOps<GenericOp>());
  for (GenericOp op : generics)
    if (failed(LoopNest::verify(op)))
      return failure();

  Kernel kernel(function, cpu);
  auto core =
      llvm::find_if(body, [](Operation &op) { return plan::isKernelOp(&op); });
  if (core != body.end()) {
    TypeSwitch<Operation *>(&*core)
        .Case([&](plan::ProductOp op) {
          emitProduct(kernel, op,
                      generics.empty() ? nullptr : generics.front());
        })
        .Case([&](plan::PackOp op) { emitPack(kernel, op); })
        .Case([&](EmbeddingBagOp op) { emitBags(kernel, op); })
        .Case([&](ScatterOp op) { emitScatter(kernel, op); });
  } else if (generics.size() == 1) {
    LoopNest(kernel, generics.front()).emitAsTasks();
  } else if (!generics.empty()) {
    emitRows(kernel, generics);
  } else {
    return function.emitOpError("is a kernel with nothing to compute");
  }
  kernel.finish();
  return success();
}

namespace {
struct EmitKernels : cpu::impl::EmitKernelsPassBase<EmitKernels> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!function->hasAttr(plan::kKernelAttrName) || function.isExternal() ||
        function->hasAttr(plan::kTasksAttrName))
      return;
    FailureOr<Processor> processor = Processor::get(cpu, function.getLoc());
    if (failed(processor) || failed(emitKernel(function, *processor)))
      signalPassFailure();
  }
};
} // namespace
