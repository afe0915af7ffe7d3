//===- Product.cpp - The kernel of a matrix product -----------------------===//
//
// A block, or a cluster, computes one tile of the result. A schedule brings the
// operands to the warps, and a Multiplier sums their products. The sums then
// pass through shared memory to the epilogue.
//
//===----------------------------------------------------------------------===//

#include "Schedules.h"
#include "Stage.h"
#include "TileWriter.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

namespace {
class Product : ProductOperands {
public:
  Product(const ProductOperands &operands, const plan::Schedule &schedule)
      : ProductOperands(operands), schedule(schedule) {}

  void emit();

private:
  Exprs addChunks(const Multiplier &multiplier, ArrayRef<Expr> sums,
                  int64_t count,
                  function_ref<Exprs(ArrayRef<Expr>, int64_t)> addChunk) const;
  Exprs streamRuns(const Multiplier &multiplier, ArrayRef<Expr> initial,
                   Expr first, int64_t stride, Expr turns, int64_t count);
  Exprs stream(const Multiplier &multiplier, Expr part);
  Exprs stage(const Multiplier &multiplier, ArrayRef<Expr> warp);

  plan::Schedule schedule;
  /// The corner of the block's tile.
  Expr firstM, firstN;
};
} // namespace

Exprs Product::addChunks(
    const Multiplier &multiplier, ArrayRef<Expr> sums, int64_t count,
    function_ref<Exprs(ArrayRef<Expr>, int64_t)> addChunk) const {
  Exprs results =
      multiplier.sumsInSteps ? multiplier.createSums() : Exprs(sums);
  for (int64_t chunk : llvm::seq(count))
    results = addChunk(results, chunk);
  if (multiplier.sumsInSteps)
    for (auto [result, sum] : llvm::zip(results, sums))
      result = sum + result;
  return results;
}

/// Sums `turns` runs of `count` chunks, which start `stride` apart from `first`
/// on.
Exprs Product::streamRuns(const Multiplier &multiplier, ArrayRef<Expr> initial,
                          Expr first, int64_t stride, Expr turns,
                          int64_t count) {
  int64_t chunk = multiplier.chunk;
  auto getLoader = [&](const Matrix &matrix, Expr firstRow, Expr k) {
    return [&, firstRow, k](Expr row, Expr offset, int64_t codes) {
      Expr at = matrix.sizeK % chunk == 0
                    ? k + offset
                    : (k + offset).atMost(matrix.sizeK - codes);
      return matrix.load(firstRow + row, at, codes);
    };
  };
  auto addRun = [&](Expr turn, ArrayRef<Expr> sums) {
    Exprs starts;
    SmallVector<Exprs> weights;
    for (int64_t number : llvm::seq(count)) {
      Expr k = starts.emplace_back(first + turn * stride + number * chunk);
      weights.push_back(multiplier.loadWeights(
          {right, firstN, getLoader(right, firstN, k)}, k));
    }
    kernel.issueLoads();
    return addChunks(multiplier, sums, count,
                     [&](ArrayRef<Expr> before, int64_t number) {
                       Expr k = starts[number];
                       return multiplier.multiply(
                           before, {left, firstM, getLoader(left, firstM, k)},
                           {right, firstN, nullptr}, weights[number], k);
                     });
  };
  return emitLoop(kernel.index(0), turns, 1, initial, addRun);
}

/// For few rows: each warp reads its chunks from global memory into registers.
Exprs Product::stream(const Multiplier &multiplier, Expr part) {
  int64_t chunk = multiplier.chunk,
          parts = schedule.splits * schedule.countBlocks();
  part = part + kernel.getClusterRank() * schedule.splits;
  // With many rows, the activations of `kChunksInFlight` chunks would fill the
  // registers.
  int64_t count =
      multiplier.rows * multiplier.chunk * left.getCodeBits() > 16384
          ? kChunksInFlight / 2
          : kChunksInFlight;
  // Prefer shorter runs to a remainder, which is read one chunk at a time.
  while (count > 1 && right.sizeK % (parts * count * chunk) != 0 &&
         right.sizeK % (parts * count / 2 * chunk) == 0)
    count /= 2;
  auto [turns, rest] = std::lldiv(right.sizeK, parts * count * chunk);
  Exprs sums =
      streamRuns(multiplier, multiplier.createSums(), part * (count * chunk),
                 parts * count * chunk, kernel.index(turns), count);
  if (rest == 0)
    return sums;
  int64_t chunks = llvm::divideCeil(static_cast<int64_t>(rest), chunk);
  return streamRuns(multiplier, sums, part * chunk + (right.sizeK - rest),
                    parts * chunk,
                    (kernel.index(chunks + parts - 1) - part) / parts, 1);
}

/// For many rows: the block brings both operands into shared memory, several
/// steps ahead. The weight stays narrow there.
Exprs Product::stage(const Multiplier &multiplier, ArrayRef<Expr> warp) {
  int64_t chunk = multiplier.chunk, kStep = schedule.kStep,
          slots = schedule.stages;
  int64_t steps = llvm::divideCeil(right.sizeK, kStep);
  if (steps == 0)
    return multiplier.createSums();
  Stage leftStage(kernel, left, schedule.tileM, kStep, chunk, slots);
  Stage rightStage(kernel, right, schedule.tileN, kStep, chunk, slots);
  Expr ownM = warp[1] * multiplier.rows, ownN = warp[2] * multiplier.columns;

  auto fill = [&](Expr slot, Expr step) {
    leftStage.fill(slot, firstM, kernel.getOwnStep(step) * kStep);
    rightStage.fill(slot, firstN, kernel.getOwnStep(step) * kStep);
  };
  auto consume = [&](Expr slot, Expr step, ArrayRef<Expr> sums) {
    return addChunks(
        multiplier, sums, kStep / chunk / schedule.splits,
        [&](ArrayRef<Expr> before, int64_t number) {
          Expr k = (warp[0] + number * schedule.splits) * chunk;
          auto getLoader = [&](const Stage &stage, Expr firstRow) {
            return [&, firstRow](Expr row, Expr offset, int64_t codes) {
              return stage.load(slot, firstRow + row, k + offset, codes);
            };
          };
          auto loadRight = getLoader(rightStage, ownN);
          Window window{right, firstN + ownN, loadRight};
          Expr firstK = kernel.getOwnStep(step) * kStep + k;
          return multiplier.multiply(
              before, {left, firstM + ownM, getLoader(leftStage, ownM)}, window,
              multiplier.loadWeights(window, firstK), firstK);
        });
  };
  Exprs sums = emitPipeline(kernel, kernel.countOwnSteps(steps), slots,
                            multiplier.createSums(), fill, consume);
  kernel.barrier();
  kernel.releaseShared();
  return sums;
}

void Product::emit() {
  Sizes counts = countTiles(schedule, left.rows);
  kernel.setGrid(multiplyAll(counts), countWarps(schedule) * kWarpLanes,
                 schedule.countBlocks());
  Exprs tile = delinearize(kernel.getTask(), counts);
  firstM = tile.pop_back_val() * schedule.tileM;
  firstN = tile.pop_back_val() * schedule.tileN;
  prefetchAndWait(schedule, tile, firstN);
  setBatch(tile);

  std::unique_ptr<Multiplier> owner = createMultiplier(schedule);
  const Multiplier &multiplier = *owner;
  Exprs warp = delinearize(kernel.getWarp(), arrangeWarps(schedule));
  Exprs sums = schedule.kind == plan::ScheduleKind::Stream
                   ? stream(multiplier, warp[0])
                   : stage(multiplier, warp);

  Buffer shared = kernel
                      .allocateShared(sums.front().getElementType(),
                                      {schedule.splits, schedule.tileM,
                                       schedule.tileN + kSpareColumns})
                      .along(2);
  multiplier.forEachSum(sums, [&](Expr row, Expr column, Expr sum) {
    shared.store(sum,
                 shared.locate({warp[0], warp[1] * multiplier.rows + row,
                                warp[2] * multiplier.columns + column}),
                 Lanes::scalar());
  });
  kernel.clusterBarrier();
  TileWriter(*this, schedule, multiplier.losesInfinities)
      .write(shared, {schedule.splits, schedule.tileM, schedule.tileN}, firstM,
             firstN, kernel.getThread(), kernel.countThreads());
  // A block must not end while others read its sums.
  if (schedule.cluster)
    kernel.releaseCluster();
}

void nvvm::emitProduct(Kernel &kernel, plan::ProductOp op,
                       linalg::GenericOp epilogue) {
  if (llvm::is_contained(op.getType().getShape(), 0))
    return;
  ProductOperands operands(kernel, op, epilogue);
  plan::Schedule schedule = plan::getSchedules(op).back();
  if (schedule.kind == plan::ScheduleKind::Specialized)
    emitSpecializedProduct(operands, schedule);
  else
    Product(operands, schedule).emit();
}
