//===- Product.cpp - The kernel of a matrix product -----------------------===//

#include "Product.h"

#include "../../Common/Numerics.h"
#include "../LoopNest.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Plan/Layout.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;
using plan::kMaxBlockVectors;

Product::Product(Kernel &kernel, plan::ProductOp op, linalg::GenericOp epilogue,
                 const plan::Schedule &schedule, const PickedRows *picked)
    : Problem(op, kernel.cpu), kernel(kernel), schedule(schedule),
      picked(picked), decoder(kernel, weight), step(chooseStep(schedule)),
      activations(kernel, op, step, picked), epilogue(epilogue) {
  if (weight.format)
    packed.emplace(*weight.format, kernel.getBuffer(op.getRhs()));
}

/// Tells the runtime how the tasks divide the weight, so that a waiting thread
/// can prefetch its part.
void Product::declareStreams() {
  if (picked || countBatches() != 1 || !sizeK.isStatic() || !sizeN.isStatic())
    return;
  if (packed)
    kernel.setStreams(weight.codes, kMaxBlockVectors,
                      packed->format.getBytes() / kMaxBlockVectors);
  else if (denseAxis == Axis::K)
    kernel.setStreams(weight.codes, 1, getTensorBytes(weight.codes.getType()));
}

void Product::emitTiles(int64_t taskColumns, int64_t taskCost,
                        function_ref<void(const Tile &)> sum) {
  // The schedules of one op must agree on what a task is.
  plan::Schedules schedules = plan::getSchedules(op);
  if (schedules.size() > 1) {
    int64_t shared = kMaxBlockVectors * cpu.getVectorBytes() / 4;
    taskCost = taskCost * shared / taskColumns;
    taskColumns = shared;
  }
  int64_t taskRows = schedules.back().tileM, columns = schedule.tileN;
  Size tasks = sizeN.ceilDiv(taskColumns);
  if (tasks.isStatic())
    columns = std::min(columns, tasks.get() * taskColumns);
  // Padding each row by a cache line spreads the rows over the cache's sets.
  Buffer sums = kernel.allocateScratch(sumType, {schedule.tileM, columns + 16});
  declareStreams();

  auto emitTasks = [&](Expr mBegin, Expr mEnd, Expr first, Expr end) {
    Expr nEnd = (end * taskColumns).atMost(kernel.index(sizeN));
    auto emitRows = [&](Expr m, Expr bound) {
      emitBand({m, bound, first * taskColumns, nEnd, sums}, taskColumns,
               columns, sum);
    };
    if (!picked && schedule.tileM >= taskRows)
      return emitRows(mBegin, mEnd);
    emitLoop(mBegin, mEnd, schedule.tileM,
             [&](Expr m) { emitRows(m, (m + schedule.tileM).atMost(mEnd)); });
  };
  Expr first = kernel.getFirstTask(), end = kernel.getEndTask();

  // Only a few matrices may be picked, so a task is a range of columns across
  // all of them.
  if (picked) {
    kernel.setTasks(tasks, taskCost * countBatches().estimate());
    batchNumber = picked->matrix;
    decoder.setBatch(batchNumber);
    return emitTasks(kernel.index(0), picked->count, first, end);
  }

  std::array<Size, 2> bands = {countBatches(), sizeM.ceilDiv(taskRows)};
  kernel.setTasks(bands[0] * bands[1] * tasks, taskCost);
  Expr count = kernel.index(tasks);
  emitLoop(first / count, (end + (count - 1)) / count, 1, [&](Expr band) {
    Exprs position = delinearize(band, bands);
    batchNumber = position[0];
    batch = delinearize(batchNumber, ArrayRef(sizes).drop_back(2));
    decoder.setBatch(batch);
    activations.setBatch(batch);
    Expr m = position[1] * taskRows;
    emitTasks(m, (m + taskRows).atMost(kernel.index(sizeM)),
              (first - band * count).atLeast(0), end - band * count);
  });
}

/// Computes `band` in tiles of up to `columns`.
void Product::emitBand(const Tile &band, int64_t taskColumns, int64_t columns,
                       function_ref<void(const Tile &)> sum) {
  bool needsFinishing =
      sizeK != 0 && sumType.isFloat() &&
      (weight.scaleType || op.getLhsScale() || weight.hasFields());
  Expr isIrregular = hasIrregularGroups();
  emitLoop(band.nBegin, band.nEnd, columns, [&](Expr n) {
    Tile tile{band.mBegin, band.mEnd, n, (n + columns).atMost(band.nEnd),
              band.sums};
    sum(tile);
    if (needsFinishing)
      emitLoop(tile.mBegin, tile.mEnd, 1,
               [&](Expr m) { finishRow(tile, m, isIrregular); });
    if (!picked)
      return emitEpilogue(tile, taskColumns);
    emitLoop(tile.mBegin, tile.mEnd, 1, [&](Expr m) {
      batch = {picked->findBatch(m)};
      Tile row{m.like(0), m.like(1), tile.nBegin, tile.nEnd, tile.sums};
      row.sums.offset = tile.sums.locate({m - tile.mBegin, m.like(0)});
      emitEpilogue(row, taskColumns);
    });
  });
}

/// Whether some row belongs to another group than its position implies. That
/// happens when the groups differ in size.
Expr Product::hasIrregularGroups() {
  Expr none = Expr::constant(kernel.b, kernel.b.getI1Type(), 0);
  if (!op.getGroups())
    return none;
  // The rows are sorted by group, so it is enough to test the first and the
  // last row of each.
  int64_t size = weight.getGroupSize();
  return emitLoop(kernel.index(0), kernel.index(sizeK.get() / size), 1, none,
                  [&](Expr group, ArrayRef<Expr> found) -> Exprs {
                    auto strays = [&](int64_t row) {
                      return loadGroup(group * size + row).differs(group);
                    };
                    return {found[0] | strays(0) | strays(size - 1)};
                  })
      .front();
}

Expr Product::loadGroup(Expr k) {
  return kernel.read(op.getGroups(), k, 0, Lanes::scalar())
      .to<arith::IndexCastOp>(k.getType());
}

/// The weights in row `k`: a strip of a packed weight, or else a single one.
Expr Product::decodeRow(Expr k, Expr n) {
  if (!packed)
    return decoder.decode(k, n, Lanes::scalar(), sumType);
  Expr row = k & (packed->format.getUnitRows() - 1);
  Expr model = op.getGroups() ? loadGroup(k) * packed->format.group : k;
  return packed->decode(
      packed->loadUnit(packed->locateUnit({batchNumber, k - row, n})), row,
      batchNumber, packed->loadParameters({batchNumber, model, n}));
}

Expr Product::sumOneByOne(Expr m, Expr n, Lanes lanes) {
  return sumInOrder(Expr::constant(kernel.b, lanes.getType(sumType), 0),
                    sizeK.get(), 1, [&](Expr k, Expr sum) {
                      return broadcast(activations.decode(m, k, sumType), lanes)
                          .fma(decodeRow(k, n), sum);
                    });
}

/// Applies the remaining scales to row `m`. A sum that is not finite is
/// recomputed in order, and so is every sum if the groups are irregular.
void Product::finishRow(const Tile &tile, Expr m, Expr isIrregular) {
  Expr scale =
      isBlockScaled ? Expr() : activations.loadScale(m, m.like(0), sumType);
  double factor = decoder.getFactor(step.rhsType);
  auto locate = [&](Expr n) {
    return tile.sums.locate({m - tile.mBegin, n - tile.nBegin});
  };

  Lanes lanes = Lanes::full(kernel.cpu.getLanes(sumType));
  // The lanes past the last column may hold anything, and cost time at worst.
  Exprs found = emitLoop(
      tile.nBegin, tile.nEnd, lanes.width,
      Expr::constant(kernel.b, lanes.getType(sumType), 0),
      [&](Expr n, ArrayRef<Expr> before) -> Exprs {
        Expr sum = tile.sums.load(locate(n), lanes);
        if (factor != 1)
          sum = sum * factor;
        if (scale)
          sum = sum * spread(scale, sum);
        if (factor != 1 || scale)
          tile.sums.store(sum, locate(n), lanes);
        return {(before[0].bits() | (sum - sum).bits()).bitcast(sumType)};
      });
  emitIf(anyLane(found[0].isNaN()) | isIrregular, [&] {
    Lanes columns = packed ? lanes : Lanes::scalar();
    emitLoop(tile.nBegin, tile.nEnd, packed ? lanes.width : 1, [&](Expr n) {
      Expr sum = tile.sums.load(locate(n), columns);
      Expr isWrong = ~(sum.abs() < INFINITY) | spread(isIrregular, sum);
      emitIf(anyLane(isWrong), [&] {
        tile.sums.store(isWrong.select(sumOneByOne(m, n, columns), sum),
                        locate(n), columns);
      });
    });
  });
}

void Product::emitEpilogue(const Tile &tile, int64_t alignment) {
  // Offset the buffer so that it is indexed like the whole result, though it
  // holds only the tile.
  Buffer sums = tile.sums;
  sums.offset =
      sums.offset - tile.mBegin * sums.strides.front().get() - tile.nBegin;

  if (!epilogue) {
    Buffer result = kernel.getBuffer(op);
    emitLoop(tile.mBegin, tile.mEnd, 1, [&](Expr m) {
      emitVectorLoop(tile.nBegin, tile.nEnd, sizeN, step.lanes,
                     [&](Expr n, Lanes lanes) {
                       Exprs coordinates = batch;
                       coordinates.append({m, n});
                       result.store(sums.load(sums.locate({m, n}), lanes),
                                    result.locate(coordinates), lanes);
                     });
    });
    return;
  }

  Epilogue reader(op, epilogue);
  sums.strides.assign(getTensorType(reader.operand).getRank(), 0);
  for (Epilogue::Dimension dim : reader.dims)
    if (dim.ofProduct >= batch.size())
      sums.strides[dim.ofOperand] =
          tile.sums.strides[dim.ofProduct - batch.size()];
  kernel.setBuffer(reader.operand, sums);

  LoopNest nest(kernel, epilogue);
  nest.vectorizeAlong(std::nullopt, alignment);
  for (auto [along, position, loop] : reader.dims) {
    if (along < batch.size()) {
      nest.fix(loop, batch[along]);
    } else if (along == batch.size()) {
      nest.restrict(loop, tile.mBegin, tile.mEnd);
    } else {
      nest.restrict(loop, tile.nBegin, tile.nEnd);
      nest.vectorizeAlong(loop, alignment);
    }
  }
  nest.emit();
}

/// A product with no terms.
static void emitZeros(Product &product) {
  int64_t columns = product.cpu.getVectorBytes();
  product.emitTiles(columns, columns, [&](const Tile &tile) {
    Expr zero = product.kernel.index(0);
    emitLoop(zero, tile.mEnd - tile.mBegin, 1, [&](Expr row) {
      emitLoop(zero, tile.nEnd - tile.nBegin, columns, [&](Expr column) {
        tile.sums.store(Expr::constant(product.kernel.b, product.sumType, 0),
                        tile.sums.locate({row, column}), Lanes::full(columns));
      });
    });
  });
}

static void emitSchedule(Product &&product) {
  if (product.sizeK == 0)
    emitZeros(product);
  else if (product.schedule.usesMatrixUnit)
    emitMatrixSchedule(product);
  else if (product.schedule.kind == plan::ScheduleKind::Stream)
    emitStreamingSchedule(product);
  else
    emitColumnSchedule(product);
}

void cpu::emitProduct(Kernel &kernel, plan::ProductOp op,
                      linalg::GenericOp epilogue) {
  if (llvm::is_contained(op.getType().getShape(), 0))
    return kernel.setTasks(0, 0);
  auto emitRows = [&](Expr rows, const PickedRows *picked) {
    kernel.emitFirstFit(
        plan::getSchedules(op), rows, [&](const plan::Schedule &schedule) {
          emitSchedule({kernel, op, epilogue, schedule, picked});
        });
  };
  if (!op.getPicks())
    return emitRows(kernel.index(getSizes(op).end()[-2]), nullptr);
  forEachPickedMatrix(kernel, op, [&](const PickedRows &picked) {
    emitRows(picked.count, &picked);
  });
}
