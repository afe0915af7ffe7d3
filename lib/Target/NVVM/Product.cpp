//===- Product.cpp - The kernel of a matrix product -----------------------===//
//
// A block computes one tile of the result. A schedule brings the operands to
// its warps, a multiplier sums their products, and the sums meet in shared
// memory for the epilogue.
//
//===----------------------------------------------------------------------===//

#include "../Common/Numerics.h"
#include "ProductOperands.h"
#include "Schedules.h"
#include "Stage.h"
#include "ThreadNest.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Plan/Layout.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

namespace {
class Product : ProductOperands {
public:
  Product(Kernel &kernel, plan::ProductOp op, linalg::GenericOp epilogue)
      : ProductOperands(kernel, op, epilogue),
        type(op.getType().getElementType()) {}

  void emit();

private:
  void emitTile(const plan::Schedule &schedule);
  Exprs addChunks(const Multiplier &multiplier, ArrayRef<Expr> sums,
                  int64_t count,
                  function_ref<Exprs(ArrayRef<Expr>, int64_t)> addChunk) const;
  Exprs stream(const plan::Schedule &schedule, const Multiplier &multiplier,
               Expr part);
  Exprs stage(const plan::Schedule &schedule, const Multiplier &multiplier,
              ArrayRef<Expr> warp);
  void finishTile(const plan::Schedule &schedule, const Buffer &sums);
  Expr finishSum(Expr sum, Expr m, Expr n);

  Type type;
  /// The block's matrices, and the corner of its tile.
  Exprs batch;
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

/// For few rows: each warp reads its chunks from global memory into registers.
Exprs Product::stream(const plan::Schedule &schedule,
                      const Multiplier &multiplier, Expr part) {
  int64_t chunk = multiplier.chunk;
  auto emitChunks = [&](ArrayRef<Expr> initial, int64_t begin, int64_t end,
                        int64_t count) {
    if (begin == end)
      return Exprs(initial);
    return emitLoop(
        part * (count * chunk) + begin, kernel.index(end),
        schedule.splits * count * chunk, initial,
        [&](Expr first, ArrayRef<Expr> sums) {
          return addChunks(
              multiplier, sums, count,
              [&](ArrayRef<Expr> before, int64_t number) {
                Expr k = first + number * chunk;
                auto getLoader = [&](const Matrix &matrix, Expr firstRow) {
                  return [&, firstRow](Expr row, Expr offset, int64_t codes) {
                    Expr at = matrix.depth % chunk == 0
                                  ? k + offset
                                  : (k + offset).atMost(matrix.depth - codes);
                    return matrix.load(firstRow + row, at, codes);
                  };
                };
                return multiplier.multiply(
                    before, {left, firstM, getLoader(left, firstM)},
                    {right, firstN, getLoader(right, firstN)}, k);
              });
        });
  };
  // With many rows, the activations of that many would fill the registers.
  int64_t count =
      multiplier.rows * multiplier.chunk * left.getCodeBits() > 16384
          ? kChunksInFlight / 2
          : kChunksInFlight;
  int64_t whole = right.depth - right.depth % (schedule.splits * count * chunk);
  return emitChunks(emitChunks(multiplier.createSums(), 0, whole, count), whole,
                    right.depth, 1);
}

/// For many rows: the block brings both operands into shared memory, several
/// steps ahead. The weight stays narrow there.
Exprs Product::stage(const plan::Schedule &schedule,
                     const Multiplier &multiplier, ArrayRef<Expr> warp) {
  int64_t chunk = multiplier.chunk, depth = schedule.kStep,
          slots = schedule.stages;
  int64_t steps = llvm::divideCeil(right.depth, depth);
  if (steps == 0)
    return multiplier.createSums();
  Stage leftStage(kernel, left, schedule.tileM, depth, chunk, slots);
  Stage rightStage(kernel, right, schedule.tileN, depth, chunk, slots);
  Expr ownM = warp[1] * multiplier.rows, ownN = warp[2] * multiplier.columns;

  auto fill = [&](Expr slot, Expr step) {
    leftStage.fill(slot, firstM, step * depth);
    rightStage.fill(slot, firstN, step * depth);
  };
  auto consume = [&](Expr slot, Expr step, ArrayRef<Expr> sums) {
    return addChunks(
        multiplier, sums, depth / chunk / schedule.splits,
        [&](ArrayRef<Expr> before, int64_t number) {
          Expr k = (warp[0] + number * schedule.splits) * chunk;
          auto getLoader = [&](const Stage &stage, Expr firstRow) {
            return [&, firstRow](Expr row, Expr offset, int64_t codes) {
              return stage.load(slot, firstRow + row, k + offset, codes);
            };
          };
          return multiplier.multiply(
              before, {left, firstM + ownM, getLoader(leftStage, ownM)},
              {right, firstN + ownN, getLoader(rightStage, ownN)},
              step * depth + k);
        });
  };
  Exprs sums = emitPipeline(kernel, kernel.index(steps), slots,
                            multiplier.createSums(), fill, consume);
  kernel.barrier();
  kernel.releaseShared();
  return sums;
}

/// Applies the scales that are left. An infinity survives neither that nor
/// being split, so a sum that is not finite is taken again, as eager takes it.
Expr Product::finishSum(Expr sum, Expr m, Expr n) {
  sum = convertElement(sum, sum.getType(), type);
  if (!sum.isFloat() || right.depth == 0)
    return sum;
  for (auto [matrix, row] : {std::pair(&right, n), std::pair(&left, m)})
    if (matrix->weight.scaleType && !matrix->hasGroups())
      sum = sum * matrix->loadScale(row, kernel.index(0), 1, type);
  if (!right.weight.scaleType && !op.getLhsScale() &&
      left.getCodeBits() == right.getCodeBits())
    return sum;

  int64_t granule = right.getGranule();
  auto addTerms = [&](Expr k, Expr total) {
    Expr weights = right.read(n, k, granule, type);
    for (int64_t lane : llvm::seq(granule))
      total = getLaneOf(left.read(m, k + lane, 1, type), 0)
                  .fma(getLaneOf(weights, lane), total);
    return total;
  };
  return emitIfElse(
      sum.abs() < INFINITY, [&] { return sum; },
      [&] { return sumInOrder(sum.like(0), right.depth, granule, addTerms); });
}

/// Adjacent threads take adjacent columns of the tile through the epilogue.
void Product::finishTile(const plan::Schedule &schedule, const Buffer &sums) {
  unsigned dimN = sizes.size() - 1;
  int64_t width = std::min<int64_t>(4, schedule.tileN);
  std::optional<ThreadNest> nest;
  std::optional<Epilogue> reader;
  std::optional<Buffer> result;
  if (epilogue) {
    reader.emplace(op, epilogue);
    bool hasColumns =
        !reader->dims.empty() && reader->dims.back().ofProduct == dimN;
    width =
        nest.emplace(kernel, epilogue)
            .vectorizeAlong(hasColumns ? std::optional(reader->dims.back().loop)
                                       : std::nullopt,
                            width);
  } else {
    result = kernel.getBuffer(op).along(dimN);
    width = fitWidth(width, right.rows, *result);
  }

  Sizes counts = {schedule.tileM, schedule.tileN / width};
  Lanes lanes = Lanes::full(width);
  emitLoop(kernel.getThread(), kernel.index(multiplyAll(counts)),
           kernel.countThreads(), [&](Expr step) {
             Exprs place = delinearize(step, counts);
             Expr column = place[1] * width, m = firstM + place[0],
                  n = firstN + column;
             emitIf(
                 (m < kernel.index(left.rows)) & (n < kernel.index(right.rows)),
                 [&] {
                   Expr total;
                   for (int64_t part : llvm::seq(schedule.splits)) {
                     Expr sum = sums.load(
                         sums.locate({m.like(part), place[0], column}), lanes);
                     total = total ? total + sum : sum;
                   }
                   Expr values = makeVector(
                       llvm::map_to_vector(llvm::seq(width), [&](int64_t lane) {
                         return finishSum(getLaneOf(total, lane), m, n + lane);
                       }));
                   Exprs coordinates = batch;
                   coordinates.append({m, n});
                   if (result)
                     return result->store(
                         values, result->locate(coordinates), lanes,
                         width == 1 ? 1 : result->strides.back());
                   for (Epilogue::Dimension dim : reader->dims)
                     nest->moveAlong(dim.loop, coordinates[dim.ofProduct]);
                   nest->emitWith(reader->operand, values);
                 });
           });
}

void Product::emitTile(const plan::Schedule &schedule) {
  Exprs tile = delinearize(kernel.getBlock(), countTiles(schedule, left.rows));
  batch.assign(tile.begin(), tile.end() - 2);
  left.setBatch(batch);
  if (Value picks = op.getPicks())
    right.setBatch(kernel.read(picks, batch, 0, Lanes::scalar())
                       .to<arith::IndexCastOp>(kernel.b.getIndexType()));
  else
    right.setBatch(batch);
  firstN = tile.end()[-2] * schedule.tileN;
  firstM = tile.back() * schedule.tileM;

  std::unique_ptr<Multiplier> owner = createMultiplier(schedule);
  const Multiplier &multiplier = *owner;
  Exprs warp = delinearize(kernel.getWarp(), arrangeWarps(schedule));
  kernel.releaseShared();
  Exprs sums = schedule.kind == plan::ScheduleKind::Stream
                   ? stream(schedule, multiplier, warp[0])
                   : stage(schedule, multiplier, warp);

  // The spare columns spread the rows over the banks.
  Buffer shared =
      kernel
          .allocateShared(sums.front().getElementType(),
                          {schedule.splits, schedule.tileM, schedule.tileN + 4})
          .along(2);
  multiplier.forEachSum(sums, [&](Expr row, Expr column, Expr sum) {
    shared.store(sum,
                 shared.locate({warp[0], warp[1] * multiplier.rows + row,
                                warp[2] * multiplier.columns + column}),
                 Lanes::scalar());
  });
  kernel.barrier();
  finishTile(schedule, shared);
}

void Product::emit() {
  plan::Schedules schedules = plan::getSchedules(op);
  // There are blocks enough for any schedule. The spare ones end at once.
  Size grid = 0;
  for (const plan::Schedule &schedule : schedules)
    grid += multiplyAll(
        countTiles(schedule, schedule.maxRows ? schedule.maxRows : left.rows));
  kernel.setGrid(grid, countWarps(schedules.front()) * kWarpLanes);
  if (schedules.size() == 1)
    return emitTile(schedules.front());
  Expr rows = kernel.index(left.rows);
  Expr isLeft = Expr::constant(kernel.b, kernel.b.getI1Type(), 1);
  for (const plan::Schedule &schedule : schedules) {
    Expr fits = schedule.maxRows ? isLeft & (rows <= schedule.maxRows) : isLeft;
    Size blocks = multiplyAll(countTiles(schedule, left.rows));
    emitIf(fits & (kernel.getBlock() < kernel.index(blocks)),
           [&] { emitTile(schedule); });
    isLeft = isLeft & ~fits;
  }
}

void nvvm::emitProduct(Kernel &kernel, plan::ProductOp op,
                       linalg::GenericOp epilogue) {
  if (!llvm::is_contained(op.getType().getShape(), 0))
    Product(kernel, op, epilogue).emit();
}
