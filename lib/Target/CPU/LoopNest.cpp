//===- LoopNest.cpp - Tile and vectorize a linalg.generic -----------------===//

#include "LoopNest.h"

#include "../Common/Payload.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "opmath/Conversion/Elements.h"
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
  int64_t lanes = kernel.cpu.getVectorBytes() / 4;
  // A body with loops pays for every register of a step, even an empty one.
  if (!generic.getBody()->getOps<scf::ForOp>().empty())
    while (registers > 1 && !loop->size.isMultipleOf(registers * lanes))
      registers /= 2;
  return std::min({registers * lanes, std::max<int64_t>(needed, 4), maxWidth});
}

void LoopNest::emit() {
  arrangeLoops();
  width = chooseWidth();
  emitParallel(0, Lanes::scalar());
}

void LoopNest::emitAsTasks() {
  arrangeLoops();
  if (const Loop *across = reductions.empty() ? findTransposedLoop() : nullptr)
    return emitTransposing(*across);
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

/// Covers the vector loop and `across` in square tiles. A task is a few tiles
/// along the vector loop.
void LoopNest::emitTransposing(const Loop &across) {
  constexpr int64_t kTaskTiles = 16;
  width = kernel.cpu.getVectorBytes() / 4;
  const Loop &along = *getVectorLoop();
  auto getTaskLength = [&](const Loop &loop) {
    return &loop == &along ? kTaskTiles * width : &loop == &across ? width : 1;
  };
  Sizes counts = llvm::map_to_vector<4>(loops, [&](const Loop &loop) {
    return loop.size.ceilDiv(getTaskLength(loop));
  });
  Size tasks = multiplyAll(counts);
  kernel.setTasks(tasks, 2 * estimateCost(op, kernel.cpu) /
                             std::max<int64_t>(tasks.estimate(), 1));
  if (tasks == 0)
    return;

  emitLoop(kernel.getFirstTask(), kernel.getEndTask(), 1, [&](Expr task) {
    for (auto [loop, position] : llvm::zip(loops, delinearize(task, counts)))
      coordinates[loop.dim] = position * getTaskLength(loop);
    Exprs corner = coordinates;
    auto forTiles = [&](const Loop &loop, function_ref<void(Lanes)> body) {
      Expr begin = corner[loop.dim];
      emitVectorLoop(
          begin, (begin + getTaskLength(loop)).atMost(kernel.index(loop.size)),
          loop.size, width, [&](Expr position, Lanes lanes) {
            coordinates[loop.dim] = position;
            body(lanes);
          });
    };
    forTiles(across, [&](Lanes rows) {
      forTiles(along,
               [&](Lanes lanes) { emitTransposedTile(across, rows, lanes); });
    });
  });
}

/// Loads the inputs that would be gathered along `across` instead, and turns
/// them in registers.
void LoopNest::emitTransposedTile(const Loop &across, Lanes rows, Lanes lanes) {
  const Loop &along = *getVectorLoop();
  Exprs corner = coordinates;
  Lanes full = Lanes::full(width);
  SmallVector<std::pair<Value, Buffer>, 2> tiles;
  for (unsigned access : llvm::seq<unsigned>(op.getNumDpsInputs())) {
    if (!isAcross(access))
      continue;
    Exprs vectors;
    for (int64_t lane : llvm::seq(width)) {
      Expr position = corner[along.dim] + lane;
      coordinates[along.dim] =
          lanes.isPartial() ? position.atMost(kernel.index(along.size - 1))
                            : position;
      vectors.push_back(accesses[access]->load(locate(access), rows).bits());
    }
    transpose(vectors);
    Buffer tile =
        kernel.allocateScratch(accesses[access]->element, {width, width});
    for (auto [row, vector] : llvm::enumerate(vectors))
      tile.store(vector.bitcast(getSignlessType(tile.element)),
                 tile.locate({kernel.index(row), kernel.index(0)}), full);
    tiles.emplace_back(op->getOperand(access), tile);
  }

  coordinates = corner;
  emitLoop(kernel.index(0), rows.count ? rows.count : kernel.index(rows.active),
           1, [&](Expr row) {
             coordinates[across.dim] = corner[across.dim] + row;
             for (const auto &[operand, tile] : tiles)
               given[operand] =
                   tile.load(tile.locate({row, kernel.index(0)}), full);
             emitStep(lanes, {});
           });
  coordinates = corner;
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
