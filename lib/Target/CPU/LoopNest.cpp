//===- LoopNest.cpp - Tile and vectorize a linalg.generic -----------------===//

#include "LoopNest.h"

#include "../Common/Payload.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Plan.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;
using linalg::GenericOp;

/// The elements of the vector loop that make one task.
constexpr int64_t kTaskElements = 4096;
int64_t LoopNest::estimateCost(GenericOp op, const Processor &cpu) {
  return Payload::estimateCost(op) *
         llvm::divideCeil(multiplyAll(getLoopSizes(op)).estimate(),
                          cpu.getVectorBytes() / 4);
}

void LoopNest::restrict(unsigned dim, Expr begin, Expr end) {
  loops[dim].begin = begin;
  loops[dim].end = end;
}

void LoopNest::vectorizeAlong(std::optional<unsigned> dim, int64_t alignment) {
  vectorDim = dim;
  maxWidth = alignment;
}

int64_t LoopNest::chooseWidth() const {
  const Loop *loop = getVectorLoop();
  if (!loop)
    return 0;
  // Several registers in flight hide the latency of a long chain. Gathers gain
  // nothing from that, and long bodies would run out of registers.
  GenericOp generic = op;
  int64_t cost = Payload::estimateCost(generic);
  int64_t registers = cost <= 64 ? 4 : 2;
  if (cost > 16)
    registers *= kernel.cpu.getVectorRegisters() / 16;
  if (cost > 160 ||
      llvm::any_of(loop->strides,
                   [](const Size &stride) { return stride.estimate() > 1; }) ||
      !generic.getBody()->getOps<tensor::ExtractOp>().empty())
    registers = 1;
  // A dynamic loop ends in a masked step of the full width.
  if (!loop->size.isStatic())
    registers = std::min<int64_t>(registers, 4);
  auto needed = static_cast<int64_t>(llvm::PowerOf2Ceil(loop->size.estimate()));
  return std::min({registers * kernel.cpu.getVectorBytes() / 4,
                   std::max<int64_t>(needed, 4), maxWidth});
}

void LoopNest::emit() {
  arrangeLoops();
  width = chooseWidth();
  emitParallel(0, Lanes::scalar());
}

void LoopNest::emitAsTasks() {
  arrangeLoops();
  width = chooseWidth();
  int64_t chunk = reductions.empty() ? kTaskElements : width;
  Sizes counts;
  for (Loop &loop : loops)
    if (!loop.isReduction)
      counts.push_back(loop.dim == vectorDim ? loop.size.ceilDiv(chunk)
                                             : loop.size);
  Size tasks = multiplyAll(counts);
  kernel.setTasks(tasks, estimateCost(op, kernel.cpu) /
                             std::max<int64_t>(tasks.estimate(), 1));
  if (tasks == 0)
    return;

  emitLoop(kernel.getFirstTask(), kernel.getEndTask(), 1, [&](Expr task) {
    for (auto [loop, position] : llvm::zip(loops, delinearize(task, counts))) {
      if (loop.dim != vectorDim) {
        loop.begin = position;
      } else if (loop.size.ceilDiv(chunk) != 1) {
        loop.begin = position * chunk;
        loop.end = (loop.begin + chunk).atMost(kernel.index(loop.size));
      }
    }
    emitParallel(0, Lanes::scalar());
  });
}

void LoopNest::emitPrefetches(Lanes lanes) {
  for (const Buffer &buffer : prefetched)
    for (int64_t lane = 0; lane < lanes.active;
         lane += plan::kAlignment / getElementBytes(buffer.element))
      buffer.prefetch(buffer.offset + coordinates[*vectorDim] + lane);
}

void LoopNest::emitParallel(unsigned depth, Lanes lanes) {
  if (depth == loops.size()) {
    emitPrefetches(lanes);
    emitStep(lanes, {});
    return;
  }
  const Loop &loop = loops[depth];
  if (loop.isReduction)
    return storeReductions(lanes, emitReduction(depth, lanes));

  auto descend = [&](Expr position, Lanes inner) {
    coordinates[loop.dim] = position;
    emitParallel(depth + 1, inner);
  };
  if (loop.begin && !loop.end)
    return descend(loop.begin, lanes);
  Expr begin = loop.begin ? loop.begin : kernel.index(0);
  Expr end = loop.end ? loop.end : kernel.index(loop.size);
  if (loop.dim == vectorDim)
    emitVectorLoop(begin, end, loop.size, width, descend);
  else
    emitLoop(begin, end, 1, [&](Expr position) { descend(position, lanes); });
}

Exprs LoopNest::emitReduction(unsigned depth, Lanes lanes) {
  const Loop &loop = loops[depth];
  Expr zero = kernel.index(0), size = kernel.index(loop.size);

  auto countSteps = [&](int64_t step) {
    return loop.size.isStatic() ? loop.size.get() / step : -1;
  };
  if (loop.dim != vectorDim) {
    const Loop *vectorLoop = getVectorLoop();
    Lanes shape = vectorLoop ? Lanes::full(width) : Lanes::scalar();
    return emitCascade(zero, size, countSteps(1), 1, shape,
                       [&](Expr position, ArrayRef<Expr> partials) {
                         coordinates[loop.dim] = position;
                         return depth + 1 == loops.size()
                                    ? emitStep(lanes, partials)
                                    : combine(partials,
                                              emitReduction(depth + 1, lanes));
                       });
  }

  lanes = Lanes::full(width);
  Expr whole = size & -width;
  Exprs partials = emitCascade(zero, whole, countSteps(width), width, lanes,
                               [&](Expr position, ArrayRef<Expr> partials) {
                                 coordinates[loop.dim] = position;
                                 emitPrefetches(lanes);
                                 return emitStep(lanes, partials);
                               });
  if (loop.size.isMultipleOf(width))
    return partials;
  coordinates[loop.dim] = whole;
  if (loop.size.isStatic())
    lanes.active = loop.size.get() % width;
  else
    lanes.count = size - whole;
  Exprs last = emitStep(lanes, partials);
  for (auto [updated, kept] : llvm::zip(last, partials))
    updated = lanes.getMask(kernel.b).select(updated, kept);
  return last;
}
