//===- Product.cpp - The kernel of a matrix product -----------------------===//
//
// A block computes one tile of the result. A schedule brings the operands to
// its warps, a multiplier sums their products, and the sums meet in shared
// memory for the epilogue.
//
//===----------------------------------------------------------------------===//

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
/// A sum that has become NaN stops within this many terms.
constexpr int64_t kTermsBetweenTests = 32;

namespace {
/// How the warps of a block divide its tile, and its sum.
struct Tiling {
  int64_t getRows() const { return rowWarps * multiplier->rows; }
  int64_t getColumns() const { return columnWarps * multiplier->columns; }
  int64_t countWarps() const { return rowWarps * columnWarps * parts; }

  std::unique_ptr<Multiplier> multiplier;
  bool isStreamed = false;
  int64_t rowWarps = 1, columnWarps = 1, parts = 1;
};

class Product {
public:
  Product(Kernel &kernel, plan::ProductOp op, linalg::GenericOp epilogue)
      : kernel(kernel), op(op), epilogue(epilogue),
        type(op.getType().getElementType()), sizes(getSizes(op)),
        left(kernel,
             Weight(op.getLhs(), op.getLhsScale(), op.getLhsZeroPoint())),
        right(kernel, op) {}

  void emit();

private:
  int64_t countSlotBytes(const Tiling &tiling, int64_t depth) const {
    return depth *
           (tiling.getRows() * left.getCodeBits() +
            tiling.getColumns() * right.getCodeBits()) /
           8;
  }
  Tiling chooseTiling(int64_t rows) const;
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

Tiling Product::chooseTiling(int64_t rows) const {
  Problem problem{kernel,
                  op,
                  left,
                  right,
                  rows,
                  /*isStreamed=*/false,
                  roundsResult(epilogue)};
  Tiling tiling{createCoreMultiplier(problem)};
  bool usesCores = tiling.multiplier != nullptr;
  if (!usesCores)
    tiling.multiplier = createLaneMultiplier(problem);

  problem.isStreamed = true;
  if (right.isDense() && right.depth != 0 &&
      rows <= (usesCores ? kMaxCoreStreamRows : kMaxLaneStreamRows)) {
    if (auto streaming = usesCores ? createCoreMultiplier(problem)
                                   : createLaneMultiplier(problem)) {
      int64_t chunks = llvm::divideCeil(right.depth, streaming->chunk);
      int64_t parts =
          std::clamp<int64_t>(ceilToPowerOfTwo(chunks / kChunksInFlight), 1, 8);
      return {std::move(streaming), /*isStreamed=*/true, 1, 1,
              left.rows.isStatic() ? parts : kDynamicWarps};
    }
  }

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
  return tiling;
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
  int64_t chunk = multiplier.chunk,
          depth = std::max(multiplier.depth, tiling.parts * chunk);
  int64_t steps = llvm::divideCeil(right.depth, depth);
  if (steps == 0)
    return multiplier.createSums();
  int64_t slotBytes = countSlotBytes(tiling, depth);
  int64_t slots =
      std::clamp<int64_t>(std::min(kStageBytes / slotBytes, steps + 1), 2, 4);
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
  auto addTerms = [&](Expr k, ArrayRef<Expr> total) -> Exprs {
    Expr weights = right.read(n, k, granule, type), result = total[0];
    for (int64_t lane : llvm::seq(granule))
      result = getLaneOf(left.read(m, k + lane, 1, type), 0)
                   .fma(getLaneOf(weights, lane), result);
    return {result};
  };
  auto sumOneByOne = [&] {
    return emitLoop(n.like(0), n.like(right.depth), kTermsBetweenTests,
                    sum.like(0),
                    [&](Expr k, ArrayRef<Expr> total) {
                      Expr end = (k + kTermsBetweenTests).atMost(right.depth);
                      return emitLoop(k, total[0].isNaN().select(k, end),
                                      granule, total, addTerms);
                    })
        .front();
  };
  return emitIfElse(sum.abs() < INFINITY, [&] { return sum; }, sumOneByOne);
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
  if (left.rows.isStatic()) {
    Tiling tiling = chooseTiling(left.rows.get());
    kernel.setGrid(multiplyAll(countTiles(tiling, left.rows)),
                   tiling.countWarps() * kWarpLanes);
    return emitTile(tiling);
  }
  Tiling few = chooseTiling(kMaxCoreStreamRows), many = chooseTiling(kManyRows);
  if (!few.isStreamed)
    few = chooseTiling(kMaxLaneStreamRows);
  // There are blocks enough for either schedule. The spare ones end at once.
  kernel.setGrid(multiplyAll(countTiles(few, 1)) +
                     multiplyAll(countTiles(many, left.rows)),
                 kDynamicWarps * kWarpLanes);
  Expr isFew = kernel.index(left.rows) <= few.getRows();
  for (auto [tiling, isChosen] :
       {std::pair(&few, isFew), std::pair(&many, ~isFew)}) {
    Size blocks = multiplyAll(countTiles(*tiling, left.rows));
    emitIf(isChosen & (kernel.getBlock() < kernel.index(blocks)),
           [&] { emitTile(*tiling); });
  }
}

void nvvm::emitProduct(Kernel &kernel, plan::ProductOp op,
                       linalg::GenericOp epilogue) {
  if (!llvm::is_contained(op.getType().getShape(), 0))
    Product(kernel, op, epilogue).emit();
}
