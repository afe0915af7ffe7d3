//===- ThreadNest.cpp - Spread a linalg.generic over threads --------------===//

#include "ThreadNest.h"

#include "../Common/Payload.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Target/NVVM/Passes.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

using linalg::GenericOp;

constexpr int64_t kBlockThreads = 256, kMaxTeam = 512;
/// About as many threads as hide the latency of memory.
constexpr int64_t kManyThreads = 1 << 16;

Team Team::distribute(Kernel &kernel, const Size &count, int64_t size,
                      bool isAdjacent) {
  int64_t teams = std::max<int64_t>(kBlockThreads / size, 1);
  kernel.setGrid(count.ceilDiv(teams), teams * size);
  Exprs place = delinearize(
      kernel.getThread(), isAdjacent ? Sizes{teams, size} : Sizes{size, teams});
  Expr number = place[isAdjacent ? 0 : 1];
  Expr item = kernel.getBlock() * teams + number;
  return {size,
          isAdjacent,
          item,
          number,
          place[isAdjacent ? 1 : 0],
          item < kernel.index(count)};
}

void ThreadNest::setWidth(int64_t maxWidth, bool mayHaveTail) {
  width = 1;
  if (const Loop *loop = getVectorLoop(); loop && !loop->begin) {
    SmallVector<Buffer, 0> dense;
    int64_t leastBytes = 4, mostBytes = 1;
    for (auto [access, stride] : llvm::enumerate(loop->strides)) {
      if (stride == 0)
        continue;
      // A strided access rules out vectors: gathering in each thread would keep
      // the warp's accesses from coalescing.
      maxWidth = stride == 1 ? maxWidth : 1;
      dense.push_back(getMemory(access));
      leastBytes = std::min(leastBytes, getElementBytes(dense.back().element));
      mostBytes = std::max(mostBytes, getElementBytes(dense.back().element));
    }
    maxWidth = std::min({maxWidth, kVectorAlignment / leastBytes,
                         2 * kVectorAlignment / mostBytes});
    bool hasTail =
        mayHaveTail && loop->size.estimate() >= kWarpLanes * maxWidth;
    width = fitWidth(maxWidth, hasTail ? 0 : loop->size, dense);
  }
  if (width == 1)
    vectorDim = std::nullopt;
}

void ThreadNest::arrange() {
  arrangeLoops();
  for (const Loop &loop : loops)
    if (loop.begin)
      coordinates[loop.dim] = loop.begin;
  // Each lane has its own copy of the body, and of the functions that it calls.
  setWidth(Payload::estimateCost(op) > 128 ? 4 : 16, reductions.empty());
}

Sizes ThreadNest::countSteps(bool isReduction) const {
  Sizes counts;
  for (const Loop &loop : loops)
    if (loop.isReduction == isReduction && !loop.begin)
      counts.push_back(loop.dim == vectorDim ? loop.size.ceilDiv(width)
                                             : loop.size);
  return counts;
}

void ThreadNest::moveTo(Expr step, bool isReduction) {
  Exprs steps = delinearize(step, countSteps(isReduction));
  const Expr *next = steps.begin();
  for (const Loop &loop : loops)
    if (loop.isReduction == isReduction && !loop.begin)
      coordinates[loop.dim] = *next++ * (loop.dim == vectorDim ? width : 1);
}

void ThreadNest::emitPointwise(Expr step) {
  moveTo(step, /*isReduction=*/false);
  const Loop *loop = getVectorLoop();
  if (!loop || loop->size.isMultipleOf(width)) {
    emitStep(getLanes(), {});
    return;
  }
  Expr first = coordinates[loop->dim], size = kernel.index(loop->size);
  Expr isWhole = first + width <= size;
  emitIf(isWhole, [&] { emitStep(getLanes(), {}); });
  emitIf(~isWhole, [&] {
    ThreadNest tail = *this;
    tail.vectorDim = std::nullopt;
    emitLoop(first, size, 1, [&](Expr position) {
      tail.coordinates[loop->dim] = position;
      tail.emitStep(Lanes::scalar(), {});
    });
  });
}

/// Each thread loads a square in vectors along one loop, transposes it in
/// registers, and runs the body along the other loop. A warp has 4 by 8
/// squares, so that both its reads and its writes fill whole sectors.
void ThreadNest::emitTransposing(const Loop &across) {
  constexpr int64_t kSquares = 16;
  const Loop &along = *getVectorLoop();
  SmallVector<std::pair<unsigned, Buffer>, 0> turned;
  width = Payload::estimateCost(op) > 32 ? 4 : 8;
  for (auto [access, stride] : llvm::enumerate(along.strides)) {
    if (stride == 0)
      continue;
    Buffer buffer = getMemory(access);
    if (isAcross(access))
      turned.emplace_back(access,
                          buffer = buffer.along(&across - loops.begin()));
    width = std::min(width, kVectorAlignment / getElementBytes(buffer.element));
    width = fitWidth(fitWidth(width, along.size, buffer), across.size, {});
  }

  auto isTiled = [&](const Loop &loop) {
    return &loop == &along || &loop == &across;
  };
  Sizes counts = llvm::map_to_vector<4>(loops, [&](const Loop &loop) {
    return isTiled(loop) ? loop.size.ceilDiv(kSquares * width) : loop.size;
  });
  kernel.setGrid(multiplyAll(counts), kSquares * kSquares);
  for (auto [loop, step] :
       llvm::zip(loops, delinearize(kernel.getBlock(), counts)))
    coordinates[loop.dim] = step;
  Exprs place = delinearize(kernel.getThread(), {2, kSquares, kSquares / 2});
  Expr row = (coordinates[across.dim] * kSquares + place[1]) * width;
  Expr column = (coordinates[along.dim] * kSquares + place[0] * (kSquares / 2) +
                 place[2]) *
                width;

  emitIf((row < kernel.index(across.size)) &
             (column < kernel.index(along.size)),
         [&] {
           SmallVector<Exprs> squares(turned.size());
           coordinates[across.dim] = row;
           for (auto [input, square] : llvm::zip(turned, squares)) {
             for (int64_t i : llvm::seq(width)) {
               coordinates[along.dim] = column + i;
               square.push_back(
                   input.second.load(locate(input.first), getLanes()));
             }
             transpose(square);
           }
           coordinates[along.dim] = column;
           for (int64_t i : llvm::seq(width)) {
             coordinates[across.dim] = row + i;
             for (auto [input, square] : llvm::zip(turned, squares))
               given[op->getOperand(input.first)] = square[i];
             emitStep(getLanes(), {});
           }
         });
}

/// Reduces `partial` over the team. Only the first member is sure to get the
/// result.
Expr ThreadNest::combineTeam(const Team &team, Expr partial,
                             Operation *combiner) {
  auto apply = [&](Expr lhs, Expr rhs) {
    return Payload::emitElementwise(combiner, {lhs, rhs});
  };
  if (team.size == 1)
    return partial;
  int64_t threads = kernel.countThreads();
  if (!team.isAdjacent) {
    Buffer all =
        kernel.allocateShared(partial.getElementType(), {threads, width})
            .along(1);
    Expr own = kernel.getThread() * width;
    all.store(partial, own, getLanes());
    // A tree: the upper half of the members is added to the lower half.
    for (int64_t half = team.size / 2; half > 0; half /= 2) {
      kernel.barrier();
      partial = emitIfElse(
          team.member < half,
          [&] {
            Expr sum = apply(
                partial, all.load(own + half * (threads / team.size) * width,
                                  getLanes()));
            all.store(sum, own, getLanes());
            return sum;
          },
          [&] { return partial; });
    }
    return partial;
  }

  if (vectorDim)
    partial = reduceLanes(partial, apply);
  partial =
      kernel.combineLanes(partial, std::min(team.size, kWarpLanes), apply);
  int64_t warps = team.size / kWarpLanes;
  if (warps <= 1)
    return partial;
  Buffer ofWarps =
      kernel.allocateShared(partial.getType(), {threads / kWarpLanes});
  emitIf(kernel.getLane().equals(0),
         [&] { ofWarps.store(partial, kernel.getWarp(), Lanes::scalar()); });
  kernel.barrier();
  Expr other = team.number * warps + (team.member & (warps - 1));
  return kernel.combineLanes(ofWarps.load(other, Lanes::scalar()), warps,
                             apply);
}

void ThreadNest::emitReduction(const Team &team) {
  Size count = multiplyAll(countSteps(/*isReduction=*/true));
  // An initial value that all results share is loaded first, so that no thread
  // waits for it after the team has met.
  for (auto [result, combiner] : reductions) {
    OpOperand *initial = op.getDpsInitOperand(result);
    const std::optional<Buffer> &buffer = accesses[initial->getOperandNumber()];
    if (buffer && !isShared(*buffer) &&
        llvm::all_of(buffer->strides,
                     [](const Size &stride) { return stride == 0; }))
      given[initial->get()] = buffer->load(buffer->offset, Lanes::scalar());
  }
  Exprs partials = createIdentities(getLanes());
  if (count != 0)
    partials = emitCascade(
        team.member, team.isActive.select(kernel.index(count), 0),
        count.isStatic() ? count.ceilDiv(team.size).get() : -1, team.size,
        getLanes(), [&](Expr step, ArrayRef<Expr> before) {
          moveTo(step, /*isReduction=*/true);
          return emitStep(getLanes(), before);
        });
  for (auto [partial, reduction] : llvm::zip(partials, reductions))
    partial = combineTeam(team, partial, reduction.second);
  bool isOfRows = vectorDim && getVectorLoop()->isReduction;
  emitIf(team.isActive & team.member.equals(0), [&] {
    storeReductions(isOfRows ? Lanes::scalar() : getLanes(), partials);
  });
}

int64_t ThreadNest::chooseRowTeam() {
  ThreadNest arranged = *this;
  arranged.arrange();
  int64_t steps =
      multiplyAll(arranged.countSteps(/*isReduction=*/true)).estimate();
  int64_t rows =
      multiplyAll(arranged.countSteps(/*isReduction=*/false)).estimate();
  // A team larger than a warp needs barriers, which pay only if each thread has
  // several steps.
  int64_t size = ceilToPowerOfTwo(rows < kFullGrid ? steps : steps / 4);
  return std::clamp(size, std::min(ceilToPowerOfTwo(steps), kWarpLanes),
                    kMaxTeam);
}

void ThreadNest::emitAsGrid() {
  if (reductions.empty()) {
    ThreadNest arranged = *this;
    arranged.arrangeLoops();
    if (const Loop *across = arranged.findTransposedLoop())
      return arranged.emitTransposing(*across);
  }
  bool isOfRows = vectorDim && loops[*vectorDim].isReduction;
  int64_t size = isOfRows ? chooseRowTeam() : 1;
  arrange();
  Size count = multiplyAll(countSteps(/*isReduction=*/false));
  if (count == 0)
    return;
  if (!isOfRows && !reductions.empty()) {
    // Eight adjacent results fill the sectors that a warp reads.
    int64_t most = kBlockThreads /
                   std::min<int64_t>(ceilToPowerOfTwo(count.estimate()), 8);
    int64_t steps = multiplyAll(countSteps(/*isReduction=*/true)).estimate();
    while (size < most && size * count.estimate() < kManyThreads &&
           8 * size <= steps)
      size *= 2;
  }
  Team team = Team::distribute(kernel, count, size, isOfRows);
  if (reductions.empty())
    return emitIf(team.isActive, [&] { emitPointwise(team.item); });
  moveTo(team.item, /*isReduction=*/false);
  emitReduction(team);
}

void ThreadNest::emitByTeam(const Team &team) {
  arrange();
  Size count = multiplyAll(countSteps(/*isReduction=*/false));
  if (!reductions.empty() && count == 1 &&
      (!vectorDim || getVectorLoop()->isReduction))
    return emitReduction(team);
  if (count == 0)
    return;
  emitLoop(team.member, team.isActive.select(kernel.index(count), 0), team.size,
           [&](Expr step) {
             if (reductions.empty())
               return emitPointwise(step);
             moveTo(step, /*isReduction=*/false);
             Team alone;
             alone.member = step.like(0);
             alone.isActive = team.isActive;
             emitReduction(alone);
           });
}

void ThreadNest::emitByBlock() {
  int64_t threads = kernel.countThreads();
  Expr thread = kernel.getThread();
  int64_t size =
      vectorDim && loops[*vectorDim].isReduction ? chooseRowTeam() : 1;
  arrange();
  Size count = multiplyAll(countSteps(/*isReduction=*/false));
  if (reductions.empty())
    return emitLoop(kernel.index(0), kernel.index(count), threads,
                    [&](Expr first) {
                      emitIf(first + thread < kernel.index(count),
                             [&] { emitPointwise(first + thread); });
                    });
  // Only teams of one take several turns, so no team reuses its shared memory.
  size = std::clamp<int64_t>(threads / ceilToPowerOfTwo(count.get()), 1, size);
  Exprs place = delinearize(thread, {threads / size, size});
  emitLoop(kernel.index(0), kernel.index(count), threads / size,
           [&](Expr first) {
             Expr item = first + place[0];
             moveTo(item, /*isReduction=*/false);
             emitReduction({size, /*isAdjacent=*/true, item, place[0], place[1],
                            item < kernel.index(count)});
           });
}

int64_t ThreadNest::vectorizeAlong(std::optional<unsigned> dim,
                                   int64_t maxWidth) {
  vectorDim = dim;
  setWidth(maxWidth, /*mayHaveTail=*/false);
  return width;
}

void ThreadNest::emitWith(ArrayRef<Value> operands, ArrayRef<Expr> values) {
  for (auto [operand, value] : llvm::zip_equal(operands, values))
    given[operand] = vectorDim ? value : getLaneOf(value, 0);
  emitStep(getLanes(), {});
}

void nvvm::emitRows(Kernel &kernel, ArrayRef<GenericOp> ops) {
  GenericOp first = ops.front();
  Sizes rows = getLoopSizes(first);
  rows.truncate(first.getNumParallelLoops());
  if (multiplyAll(rows) == 0)
    return;

  // Intermediates that only this kernel reads stay in shared memory.
  SmallVector<std::pair<Value, int64_t>> kept;
  int64_t rowBytes = 0;
  for (GenericOp op : ops) {
    for (Value result : op.getResults()) {
      if (result.use_empty() || kernel.findBuffer(result))
        continue;
      int64_t bytes = getElementBytes(getElementTypeOrSelf(result));
      int64_t count = ShapedType::getNumElements(
          getTensorType(result).getShape().drop_front(rows.size()));
      kept.emplace_back(result, llvm::alignTo(count, kVectorAlignment / bytes));
      rowBytes += kept.back().second * bytes;
    }
  }
  int64_t size = ThreadNest(kernel, first).chooseRowTeam();
  while (size < kBlockThreads && kBlockThreads / size * rowBytes > kMaxRowBytes)
    size *= 2;
  Team team =
      Team::distribute(kernel, multiplyAll(rows), size, /*isAdjacent=*/true);
  for (auto [result, pitch] : kept) {
    RankedTensorType type = getTensorType(result);
    Buffer buffer = kernel.allocateShared(
        type.getElementType(), {kernel.countThreads() / size, pitch});
    buffer.offset = team.number * pitch;
    buffer.strides.assign(rows.size(), 0);
    buffer.strides.append(
        getDenseStrides(toSizes(type.getShape().drop_front(rows.size()))));
    kernel.setBuffer(result, buffer);
  }

  Exprs row = delinearize(team.item, rows);
  for (GenericOp op : ops) {
    if (op != first)
      kernel.barrier();
    ThreadNest nest(kernel, op);
    for (auto [dim, position] : llvm::enumerate(row))
      nest.fix(dim, position);
    nest.emitByTeam(team);
  }
}
