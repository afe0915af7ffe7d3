//===- Product.cpp - The kernel of a matrix product -----------------------===//
//
// A block computes one tile of the result. A schedule brings the operands to
// its warps, a multiplier sums their products, and the sums meet in shared
// memory for the epilogue.
//
//===----------------------------------------------------------------------===//

#include "../Common/Numerics.h"
#include "Multiplier.h"
#include "Schedules.h"
#include "Stage.h"
#include "ThreadNest.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Plan/Layout.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

/// Up to here a product waits for its weight.
constexpr int64_t kMaxCoreStreamRows = 16, kMaxLaneStreamRows = 8;
/// With dynamic rows there are two schedules, in blocks of the same size.
constexpr int64_t kManyRows = 512, kDynamicWarps = 4;
/// The chunks that a streaming warp has in flight.
constexpr int64_t kChunksInFlight = 4;
/// Stages of up to this size leave room for a second block.
constexpr int64_t kStageBytes = int64_t{72} * 1024;

namespace {
/// How the warps of a block divide its tile, and its sum.
struct Tiling {
  int64_t getRows() const { return rowWarps * multiplier->rows; }
  int64_t getColumns() const { return columnWarps * multiplier->columns; }
  int64_t countWarps() const { return rowWarps * columnWarps * parts; }

  std::unique_ptr<Multiplier> multiplier;
  bool isStreamed = false;
  int64_t rowWarps = 1, columnWarps = 1, parts = 1;
  /// For a staged one: the terms of a step, and the steps that are staged at
  /// once.
  int64_t depth = 0, slots = 0;
};

class Product {
public:
  Product(Kernel &kernel, plan::ProductOp op, linalg::GenericOp epilogue)
      : kernel(kernel), op(op), epilogue(epilogue),
        type(op.getType().getElementType()), sizes(getSizes(op)),
        left(kernel,
             Weight(op.getLhs(), op.getLhsScale(), op.getLhsZeroPoint())),
        right(kernel, op) {}

  plan::Schedules chooseSchedules() const;
  /// Null if `schedule` fits.
  const char *findMisfit(const plan::Schedule &schedule) const;
  void emit();

private:
  std::unique_ptr<Multiplier> createMultiplier(const plan::Schedule &schedule,
                                               int64_t rows) const;
  /// Its multiplier is null if there is none for `schedule`.
  Tiling getTiling(const plan::Schedule &schedule) const;
  int64_t countSlotBytes(const Tiling &tiling, int64_t depth) const {
    return depth *
           (tiling.getRows() * left.getCodeBits() +
            tiling.getColumns() * right.getCodeBits()) /
           8;
  }
  Tiling chooseTiling(plan::Schedule &schedule, int64_t rows) const;
  plan::Schedule chooseSchedule(int64_t rows) const;
  /// The batch, the tiles along N, and those along M. So blocks that share a
  /// part of the weight run together.
  Sizes countTiles(const Tiling &tiling, const Size &rows) const;

  void emitTile(const Tiling &tiling);
  Exprs addChunks(const Multiplier &multiplier, ArrayRef<Expr> sums,
                  int64_t count,
                  function_ref<Exprs(ArrayRef<Expr>, int64_t)> addChunk) const;
  Exprs stream(const Tiling &tiling, Expr part);
  Exprs stage(const Tiling &tiling, ArrayRef<Expr> warp);
  void finishTile(const Tiling &tiling, const Buffer &sums);
  Expr finishSum(Expr sum, Expr m, Expr n);

  Kernel &kernel;
  plan::ProductOp op;
  linalg::GenericOp epilogue;
  Type type;
  Sizes sizes;
  Matrix left, right;
  /// The block's matrices, and the corner of its tile.
  Exprs batch;
  Expr firstM, firstN;
};
} // namespace

static bool roundsResult(linalg::GenericOp epilogue) {
  return epilogue && llvm::all_of(epilogue.getResultTypes(), [](Type result) {
           return getElementTypeOrSelf(result).getIntOrFloatBitWidth() == 16;
         });
}

Sizes Product::countTiles(const Tiling &tiling, const Size &rows) const {
  Sizes counts = sizes;
  counts.end()[-2] = right.rows.ceilDiv(tiling.getColumns());
  counts.back() = rows.ceilDiv(tiling.getRows());
  return counts;
}

std::unique_ptr<Multiplier>
Product::createMultiplier(const plan::Schedule &schedule, int64_t rows) const {
  Problem problem{kernel,
                  op,
                  left,
                  right,
                  rows,
                  schedule.kind == plan::ScheduleKind::Stream,
                  roundsResult(epilogue)};
  if (problem.isStreamed && (!right.isDense() || right.depth == 0))
    return nullptr;
  return schedule.usesMatrixUnit ? createCoreMultiplier(problem)
                                 : createLaneMultiplier(problem);
}

/// Also sets the kind and the unit of `schedule`.
Tiling Product::chooseTiling(plan::Schedule &schedule, int64_t rows) const {
  schedule.usesMatrixUnit = true;
  schedule.usesMatrixUnit = createMultiplier(schedule, rows) != nullptr;
  Tiling tiling{createMultiplier(schedule, rows)};

  schedule.kind = plan::ScheduleKind::Stream;
  if (auto streaming = createMultiplier(schedule, rows);
      streaming && rows <= (schedule.usesMatrixUnit ? kMaxCoreStreamRows
                                                    : kMaxLaneStreamRows)) {
    int64_t chunks = llvm::divideCeil(right.depth, streaming->chunk);
    int64_t parts =
        std::clamp<int64_t>(ceilToPowerOfTwo(chunks / kChunksInFlight), 1, 8);
    return {std::move(streaming), /*isStreamed=*/true, 1, 1,
            left.rows.isStatic() ? parts : kDynamicWarps};
  }
  schedule.kind = plan::ScheduleKind::Staged;

  // Large tiles read less, but there must be enough of them.
  tiling.rowWarps =
      left.rows.isStatic() && rows > tiling.multiplier->rows ? 2 : 1;
  tiling.columnWarps = 4;
  auto areFew = [&] {
    return multiplyAll(countTiles(tiling, rows)).estimate() < kFullGrid;
  };
  auto isTooLarge = [&] {
    return 2 * countSlotBytes(tiling, tiling.multiplier->depth) > kStageBytes;
  };
  while (
      tiling.columnWarps > 1 &&
      (areFew() || isTooLarge() || tiling.getColumns() >= 2 * right.rows.get()))
    tiling.columnWarps /= 2;
  if (areFew())
    tiling.rowWarps = 1;
  tiling.parts = std::max<int64_t>(kMaxParts / tiling.countWarps(), 1);
  tiling.depth = std::max(tiling.multiplier->depth,
                          tiling.parts * tiling.multiplier->chunk);
  int64_t steps = llvm::divideCeil(right.depth, tiling.depth);
  tiling.slots = std::clamp<int64_t>(
      std::min(kStageBytes / countSlotBytes(tiling, tiling.depth), steps + 1),
      2, 4);
  return tiling;
}

plan::Schedule Product::chooseSchedule(int64_t rows) const {
  plan::Schedule schedule;
  Tiling tiling = chooseTiling(schedule, rows);
  schedule.tileM = tiling.getRows();
  schedule.tileN = tiling.getColumns();
  schedule.blockM = tiling.multiplier->rows;
  schedule.blockN = tiling.multiplier->columns;
  schedule.kStep = tiling.depth;
  schedule.stages = tiling.slots;
  schedule.splits = tiling.parts;
  return schedule;
}

plan::Schedules Product::chooseSchedules() const {
  if (left.rows.isStatic())
    return {chooseSchedule(left.rows.get())};
  plan::Schedule few = chooseSchedule(kMaxCoreStreamRows);
  if (few.kind != plan::ScheduleKind::Stream)
    few = chooseSchedule(kMaxLaneStreamRows);
  few.maxRows = few.tileM;
  return {few, chooseSchedule(kManyRows)};
}

Tiling Product::getTiling(const plan::Schedule &schedule) const {
  // A multiplier rounds few rows up, and takes more columns for more of them.
  Size rows = left.rows.isStatic() ? left.rows : schedule.blockM;
  return {createMultiplier(schedule, std::min(rows.get(), schedule.blockM)),
          schedule.kind == plan::ScheduleKind::Stream,
          schedule.tileM / schedule.blockM,
          schedule.tileN / schedule.blockN,
          schedule.splits,
          schedule.kStep,
          schedule.stages};
}

const char *Product::findMisfit(const plan::Schedule &schedule) const {
  constexpr int64_t kMaxWarps = 8, kMaxSlots = 8;
  if (schedule.kind == plan::ScheduleKind::Direct)
    return "a GPU streams or stages";
  if (schedule.blockM == 0 || schedule.blockN == 0 || schedule.splits == 0)
    return "it needs 'block_m', 'block_n' and 'splits'";
  Tiling tiling = getTiling(schedule);
  if (!tiling.multiplier ||
      (tiling.isStreamed && schedule.blockM > kMaxCoreStreamRows))
    return "these operands cannot be multiplied in that way";
  if (tiling.multiplier->rows != schedule.blockM ||
      tiling.multiplier->columns != schedule.blockN)
    return "a warp has no block of that shape for these operands";
  if (!llvm::isPowerOf2_64(tiling.countWarps()) ||
      tiling.countWarps() > kMaxWarps ||
      tiling.countWarps() !=
          getTiling(plan::getSchedules(op).front()).countWarps())
    return "its blocks and splits must make 1, 2, 4 or 8 warps, and as many as "
           "the op's other schedules";
  if (tiling.isStreamed)
    return tiling.countWarps() != tiling.parts || tiling.depth || tiling.slots
               ? "a stream has one block for a tile, and no 'k_step' or "
                 "'stages'"
               : nullptr;
  if (!llvm::isPowerOf2_64(tiling.depth) ||
      tiling.depth < std::max(tiling.multiplier->depth,
                              tiling.parts * tiling.multiplier->chunk))
    return "'k_step' must be a power of two that gives each split its terms";
  if (tiling.slots < 2 || tiling.slots > kMaxSlots ||
      tiling.depth > kMaxSharedBytes ||
      tiling.slots * countSlotBytes(tiling, tiling.depth) > kMaxSharedBytes)
    return "it needs 2 to 8 stages that fit in shared memory";
  return nullptr;
}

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
Exprs Product::stream(const Tiling &tiling, Expr part) {
  const Multiplier &multiplier = *tiling.multiplier;
  int64_t chunk = multiplier.chunk;
  auto emitChunks = [&](ArrayRef<Expr> initial, int64_t begin, int64_t end,
                        int64_t count) {
    if (begin == end)
      return Exprs(initial);
    return emitLoop(
        part * (count * chunk) + begin, kernel.index(end),
        tiling.parts * count * chunk, initial,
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
  int64_t whole = right.depth - right.depth % (tiling.parts * count * chunk);
  return emitChunks(emitChunks(multiplier.createSums(), 0, whole, count), whole,
                    right.depth, 1);
}

/// For many rows: the block brings both operands into shared memory, several
/// steps ahead. The weight stays narrow there.
Exprs Product::stage(const Tiling &tiling, ArrayRef<Expr> warp) {
  const Multiplier &multiplier = *tiling.multiplier;
  int64_t chunk = multiplier.chunk, depth = tiling.depth, slots = tiling.slots;
  int64_t steps = llvm::divideCeil(right.depth, depth);
  if (steps == 0)
    return multiplier.createSums();
  Stage leftStage(kernel, left, tiling.getRows(), depth, chunk, slots);
  Stage rightStage(kernel, right, tiling.getColumns(), depth, chunk, slots);
  Expr ownM = warp[1] * multiplier.rows, ownN = warp[2] * multiplier.columns;

  auto fill = [&](Expr slot, Expr step) {
    leftStage.fill(slot, firstM, step * depth);
    rightStage.fill(slot, firstN, step * depth);
  };
  auto consume = [&](Expr slot, Expr step, ArrayRef<Expr> sums) {
    return addChunks(
        multiplier, sums, depth / chunk / tiling.parts,
        [&](ArrayRef<Expr> before, int64_t number) {
          Expr k = (warp[0] + number * tiling.parts) * chunk;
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
void Product::finishTile(const Tiling &tiling, const Buffer &sums) {
  unsigned dimN = sizes.size() - 1;
  int64_t width = std::min<int64_t>(4, tiling.getColumns());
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

  Sizes counts = {tiling.getRows(), tiling.getColumns() / width};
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
                   for (int64_t part : llvm::seq(tiling.parts)) {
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

void Product::emitTile(const Tiling &tiling) {
  Exprs tile = delinearize(kernel.getBlock(), countTiles(tiling, left.rows));
  batch.assign(tile.begin(), tile.end() - 2);
  left.setBatch(batch);
  if (Value picks = op.getPicks())
    right.setBatch(kernel.read(picks, batch, 0, Lanes::scalar())
                       .to<arith::IndexCastOp>(kernel.b.getIndexType()));
  else
    right.setBatch(batch);
  firstN = tile.end()[-2] * tiling.getColumns();
  firstM = tile.back() * tiling.getRows();

  const Multiplier &multiplier = *tiling.multiplier;
  Exprs warp = delinearize(kernel.getWarp(),
                           {tiling.parts, tiling.rowWarps, tiling.columnWarps});
  kernel.releaseShared();
  Exprs sums =
      tiling.isStreamed ? stream(tiling, warp[0]) : stage(tiling, warp);

  // The spare columns spread the rows over the banks.
  Buffer shared = kernel
                      .allocateShared(sums.front().getElementType(),
                                      {tiling.parts, tiling.getRows(),
                                       tiling.getColumns() + 4})
                      .along(2);
  multiplier.forEachSum(sums, [&](Expr row, Expr column, Expr sum) {
    shared.store(sum,
                 shared.locate({warp[0], warp[1] * multiplier.rows + row,
                                warp[2] * multiplier.columns + column}),
                 Lanes::scalar());
  });
  kernel.barrier();
  finishTile(tiling, shared);
}

void Product::emit() {
  plan::Schedules schedules = plan::getSchedules(op);
  if (schedules.size() == 1) {
    Tiling tiling = getTiling(schedules.front());
    kernel.setGrid(multiplyAll(countTiles(tiling, left.rows)),
                   tiling.countWarps() * kWarpLanes);
    return emitTile(tiling);
  }
  // There are blocks enough for any schedule. The spare ones end at once.
  Size grid = 0;
  for (const plan::Schedule &schedule : schedules)
    grid += multiplyAll(countTiles(
        getTiling(schedule), schedule.maxRows ? schedule.maxRows : left.rows));
  kernel.setGrid(grid, getTiling(schedules.front()).countWarps() * kWarpLanes);
  Expr rows = kernel.index(left.rows), isLeft = rows >= 0;
  for (const plan::Schedule &schedule : schedules) {
    Tiling tiling = getTiling(schedule);
    Expr fits = schedule.maxRows ? isLeft & (rows <= schedule.maxRows) : isLeft;
    Size blocks = multiplyAll(countTiles(tiling, left.rows));
    emitIf(fits & (kernel.getBlock() < kernel.index(blocks)),
           [&] { emitTile(tiling); });
    isLeft = isLeft & ~fits;
  }
}

plan::Schedules nvvm::chooseSchedules(Kernel &kernel, plan::ProductOp op,
                                      linalg::GenericOp epilogue) {
  return Product(kernel, op, epilogue).chooseSchedules();
}

const char *nvvm::findMisfit(Kernel &kernel, plan::ProductOp op,
                             linalg::GenericOp epilogue,
                             const plan::Schedule &schedule) {
  return Product(kernel, op, epilogue).findMisfit(schedule);
}

void nvvm::emitProduct(Kernel &kernel, plan::ProductOp op,
                       linalg::GenericOp epilogue) {
  if (!llvm::is_contained(op.getType().getShape(), 0))
    Product(kernel, op, epilogue).emit();
}
