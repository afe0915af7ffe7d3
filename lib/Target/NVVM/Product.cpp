//===- Product.cpp - The kernel of a matrix product -----------------------===//
//
// A block, or a cluster, computes one tile of the result. A schedule brings the
// operands to the warps, and a Multiplier sums their products. The sums then
// pass through shared memory to the epilogue.
//
//===----------------------------------------------------------------------===//

#include "Schedules.h"
#include "Stage.h"
#include "TensorCores.h"
#include "TileWriter.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

namespace {
/// Sums one product over the block's tile.
class Product {
public:
  Product(const ProductOperands &operands, const plan::Schedule &schedule,
          Expr firstM, Expr firstN)
      : kernel(operands.kernel), left(operands.left), right(operands.right),
        multiplier(operands.createMultiplier(schedule)), schedule(schedule),
        firstM(firstM), firstN(firstN), isPaired(operands.kernelProducts > 1) {}

  /// Returns this lane's sums. A stream may have a `prologue`, which is emitted
  /// before the activations are read.
  Exprs sum(ArrayRef<Expr> warp, const Prologue *prologue);

private:
  Exprs addChunks(ArrayRef<Expr> sums, int64_t count,
                  function_ref<Exprs(ArrayRef<Expr>, int64_t)> addChunk) const;
  Exprs addRun(ArrayRef<Expr> sums, Expr first, int64_t count,
               const Prologue *prologue = nullptr);
  int64_t chooseRunLength() const;
  Exprs stream(Expr part, const Prologue *prologue);
  Exprs stage(ArrayRef<Expr> warp);

  Kernel &kernel;
  const Matrix &left, &right;
  std::unique_ptr<Multiplier> multiplier;
  plan::Schedule schedule;
  /// The corner of the block's tile.
  Expr firstM, firstN;
  bool isPaired;
};
} // namespace

Exprs Product::addChunks(
    ArrayRef<Expr> sums, int64_t count,
    function_ref<Exprs(ArrayRef<Expr>, int64_t)> addChunk) const {
  Exprs results =
      multiplier->sumsInSteps ? multiplier->createSums() : Exprs(sums);
  for (int64_t chunk : llvm::seq(count))
    results = addChunk(results, chunk);
  if (multiplier->sumsInSteps)
    for (auto [result, sum] : llvm::zip(results, sums))
      result = sum + result;
  return results;
}

/// Adds a run of `count` chunks from `first` on. A `prologue` runs while their
/// weights are on the way.
Exprs Product::addRun(ArrayRef<Expr> sums, Expr first, int64_t count,
                      const Prologue *prologue) {
  int64_t chunk = multiplier->chunk;
  auto getLoader = [&](const Matrix &matrix, Expr firstRow, Expr k) {
    return [&, firstRow, k](Expr row, Expr offset, int64_t codes) {
      Expr at = matrix.sizeK % chunk == 0
                    ? k + offset
                    : (k + offset).atMost(matrix.sizeK - codes);
      return matrix.load(firstRow + row, at, codes);
    };
  };
  SmallVector<Fragments, 0> weights;
  for (int64_t number : llvm::seq(count)) {
    Expr k = first + number * chunk;
    weights.push_back(multiplier->loadWeights(
        {right, firstN, getLoader(right, firstN, k)}, k));
  }
  kernel.issueLoads();
  if (prologue)
    prologue->emit();
  return addChunks(sums, count, [&](ArrayRef<Expr> before, int64_t number) {
    Expr k = first + number * chunk;
    return multiplier->multiply(
        before, {left, firstM, getLoader(left, firstM, k)}, weights[number], k);
  });
}

/// The chunks that a streaming warp reads at once.
int64_t Product::chooseRunLength() const {
  int64_t terms = schedule.splits * schedule.countBlocks() * multiplier->chunk;
  // Fewer chunks leave registers for many rows of activations, or for costly
  // decoding. Codes of under four bits wait for that decoding, not for memory.
  bool isShort =
      multiplier->rows * multiplier->chunk * left.getCodeBits() > 16384 ||
      (right.hasCostlyFields() && (isPaired || right.getCodeBits() < 4));
  int64_t count = isShort ? kChunksInFlight / 2 : kChunksInFlight;
  // Prefer shorter runs to a remainder, which is read one chunk at a time.
  while (count > 1 && right.sizeK % (count * terms) != 0 &&
         right.sizeK % (count / 2 * terms) == 0)
    count /= 2;
  return count;
}

/// For few rows: each warp reads its chunks from global memory into registers.
Exprs Product::stream(Expr part, const Prologue *prologue) {
  int64_t chunk = multiplier->chunk, count = chooseRunLength(),
          parts = schedule.splits * schedule.countBlocks();
  part = part + kernel.getClusterRank() * schedule.splits;
  auto addRuns = [&](ArrayRef<Expr> sums, Expr first, Expr turns,
                     int64_t length) {
    return emitLoop(
        kernel.index(0), turns, 1, sums, [&](Expr turn, ArrayRef<Expr> before) {
          return addRun(before, first + turn * (parts * length * chunk),
                        length);
        });
  };
  auto [turns, rest] = std::lldiv(right.sizeK, parts * count * chunk);
  Exprs sums = multiplier->createSums();
  Expr first = part * (count * chunk);
  // A pair with offsets has no registers to hold weights during its prologue.
  if (prologue && turns > 0 && !(isPaired && right.weight.hasOffset())) {
    sums = addRun(sums, first, count, prologue);
    first = first + parts * count * chunk;
    --turns;
  } else if (prologue) {
    prologue->emit();
  }
  sums = addRuns(sums, first, kernel.index(turns), count);
  if (rest == 0)
    return sums;
  int64_t chunks = llvm::divideCeil(static_cast<int64_t>(rest), chunk);
  return addRuns(sums, part * chunk + (right.sizeK - rest),
                 (kernel.index(chunks + parts - 1) - part) / parts, 1);
}

/// For many rows: the block brings both operands into shared memory, several
/// steps ahead. The weight stays narrow there.
Exprs Product::stage(ArrayRef<Expr> warp) {
  int64_t chunk = multiplier->chunk, span = multiplier->span,
          kStep = schedule.kStep, slots = schedule.stages;
  int64_t steps = llvm::divideCeil(right.sizeK, kStep);
  if (steps == 0)
    return multiplier->createSums();
  int64_t mark = kernel.markShared();
  Stage leftStage(kernel, left, schedule.tileM, kStep, chunk, span, slots);
  Stage rightStage(kernel, right, schedule.tileN, kStep, chunk, span, slots);
  Expr ownM = warp[1] * multiplier->rows, ownN = warp[2] * multiplier->columns;

  auto fill = [&](Expr slot, Expr step) {
    leftStage.fill(slot, firstM, kernel.getOwnStep(step) * kStep);
    rightStage.fill(slot, firstN, kernel.getOwnStep(step) * kStep);
  };
  auto consume = [&](Expr slot, Expr step, ArrayRef<Expr> sums) {
    return addChunks(
        sums, kStep / chunk / schedule.splits,
        [&](ArrayRef<Expr> before, int64_t number) {
          Expr k = (warp[0] + number * schedule.splits) * chunk;
          auto getLoader = [&](const Stage &stage, Expr firstRow) {
            return [&, firstRow](Expr row, Expr offset, int64_t codes) {
              return stage.load(slot, firstRow + row, k + offset, codes);
            };
          };
          Expr firstK = kernel.getOwnStep(step) * kStep + k;
          Fragments weights = multiplier->loadWeights(
              {right, firstN + ownN, getLoader(rightStage, ownN)}, firstK);
          return multiplier->multiply(
              before, {left, firstM + ownM, getLoader(leftStage, ownM)},
              weights, firstK);
        });
  };
  Exprs sums = emitPipeline(kernel, kernel.countOwnSteps(steps), slots,
                            multiplier->createSums(), fill, consume);
  kernel.barrier();
  kernel.releaseShared(mark);
  return sums;
}

Exprs Product::sum(ArrayRef<Expr> warp, const Prologue *prologue) {
  return schedule.kind == plan::ScheduleKind::Stream ? stream(warp[0], prologue)
                                                     : stage(warp);
}

static void emitTile(ProductKernel &whole, const plan::Schedule &schedule) {
  ProductOperands &first = whole.products.front();
  Kernel &kernel = first.kernel;
  Sizes counts = first.countTiles(schedule, first.left.rows);
  kernel.setGrid(multiplyAll(counts), countWarps(schedule) * kWarpLanes,
                 schedule.countBlocks());
  Exprs batch = delinearize(kernel.getTask(), counts);
  Expr firstM = batch.pop_back_val() * schedule.tileM;
  Expr firstN = batch.pop_back_val() * schedule.tileN;
  whole.prologue.prefetch();
  first.prefetch(schedule, batch, firstN);
  kernel.awaitPrevious();
  for (ProductOperands &operands : whole.products)
    operands.setBatch(batch);

  // The products have the same types, so one's multiplier describes them all.
  std::unique_ptr<Multiplier> multiplier = first.createMultiplier(schedule);
  // Some blocks load while others decode, so limit a thread to 128 registers. A
  // larger tile, or wider activations, would spill.
  if (schedule.kind == plan::ScheduleKind::Stream && schedule.usesMatrixUnit &&
      schedule.tileM * schedule.tileN == kMmaN * kMmaM &&
      first.left.getCodeBits() <= 16)
    kernel.keepResident(2 * kMaxWarps / std::max<int64_t>(schedule.splits, 4));
  TileWriter writer(whole.products, schedule, multiplier->losesInfinities);
  Exprs warp = delinearize(kernel.getWarp(), arrangeWarps(schedule));
  const Prologue *prologue =
      whole.prologue.isEmpty() ? nullptr : &whole.prologue;
  SmallVector<Exprs> sums;
  for (const ProductOperands &operands : whole.products)
    sums.push_back(Product(operands, schedule, firstM, firstN)
                       .sum(warp, std::exchange(prologue, nullptr)));

  Buffer shared =
      kernel
          .allocateShared(sums.front().front().getElementType(),
                          {std::ssize(sums) * schedule.splits, schedule.tileM,
                           schedule.tileN + kSpareColumns})
          .along(2);
  for (auto [number, own] : llvm::enumerate(sums)) {
    Expr part = warp[0] + number * schedule.splits;
    multiplier->forEachSum(own, [&](Expr row, Expr column, Expr sum) {
      shared.store(sum,
                   shared.locate({part, warp[1] * multiplier->rows + row,
                                  warp[2] * multiplier->columns + column}),
                   Lanes::scalar());
    });
  }
  kernel.clusterBarrier();
  writer.write(shared, {schedule.splits, schedule.tileM, schedule.tileN},
               firstM, firstN, kernel.getThread(), kernel.countThreads());
  // A block must not end while others read its sums.
  if (schedule.cluster)
    kernel.releaseCluster();
}

void nvvm::emitProducts(Kernel &kernel, const KernelParts &parts) {
  if (llvm::is_contained(getTensorType(parts.core->getResult(0)).getShape(), 0))
    return;
  ProductKernel whole(kernel, parts);
  plan::Schedule schedule = plan::getSchedules(parts.core).back();
  if (schedule.kind == plan::ScheduleKind::Specialized)
    emitSpecializedProducts(whole.products, schedule);
  else
    emitTile(whole, schedule);
}
