//===- Product.cpp - The kernel of a matrix product -----------------------===//

#include "Product.h"

#include "../LoopNest.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Plan/Layout.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;
using plan::kMaxBlockVectors;

/// With dynamic rows, there is a schedule for a few of them, and one for many.
constexpr int64_t kFewRows = 4, kMaxFewRows = 16, kManyRows = 96;
constexpr int64_t kAnyRows = std::numeric_limits<int32_t>::max();

/// With more terms, a sum of products of 8-bit differences might leave an i32.
constexpr int64_t kMaxIntegerTerms = 1 << 14;
/// A sum that has become NaN stops within this many terms.
constexpr int64_t kTermsBetweenTests = 32;

bool cpu::multipliesBytes(plan::ProductOp op, const Weight &weight) {
  return op.getLhsScale() || (op.getType().getElementType().isInteger(32) &&
                              getElementTypeOrSelf(op.getLhs()).isInteger(8) &&
                              weight.codeType.isInteger(8));
}

/// Whether the operands that `weight` gives can be bf16.
static bool givesHalves(const Weight &weight, bool mayRound) {
  if (weight.hasFields())
    return weight.format->bits == 4 && (mayRound || !weight.hasTable());
  Type code = weight.codeType;
  if (weight.hasOffset())
    return false;
  return weight.zeroPointType
             ? code.isInteger(8) && weight.zeroPointType == code
             : code.isBF16() || code.getIntOrFloatBitWidth() == 8;
}

/// The step for pairs of bf16, if both operands can be such pairs.
static std::optional<MultiplyStep>
findHalves(plan::ProductOp op, const Weight &weight, const Processor &cpu) {
  // Each group is summed on its own, so it must not be short.
  constexpr int64_t kMinGroup = 16;
  if (!givesHalves(weight, op.getMayRound()) ||
      !getElementTypeOrSelf(op.getLhs()).isBF16() ||
      !op.getType().getElementType().isF32() ||
      weight.getGroupSize() % (weight.hasGroups() ? kMinGroup : 2) != 0)
    return std::nullopt;
  return MultiplyStep::ofHalves(op.getContext(), cpu);
}

/// Whether a product has so few rows that it is best to read a weight that is
/// dense along K in just that order.
static bool prefersStreaming(plan::ProductOp op, int64_t rows,
                             const Processor &cpu) {
  // Beyond these, transposing a panel costs less than it saves.
  Weight weight = Weight::of(op);
  int64_t maxRows = multipliesBytes(op, weight) ? 8 : 12;
  if (cpu.getVectorRegisters() == 32 && !weight.hasGroups())
    maxRows += maxRows / 2;
  return rows <= maxRows || op.getType().getShape().back() < 4;
}

MultiplyStep cpu::chooseColumnStep(plan::ProductOp op, const Weight &weight,
                                   const Processor &cpu) {
  if (!multipliesBytes(op, weight))
    return findHalves(op, weight, cpu)
        .value_or(MultiplyStep::ofElements(op.getType().getElementType(), cpu));
  // Shifting either side costs a sum of the other. With many rows, or with a
  // zero point for them, the weight's sums are the cheaper ones.
  Size rows = getSizes(op).end()[-2];
  bool shiftsLeft = op.getLhsZeroPoint() ||
                    getElementTypeOrSelf(op.getLhs()).isUnsignedInteger() ||
                    rows.estimate() >= 64;
  bool isSigned = !weight.hasNibbles() && weight.codeType.isSignlessInteger();
  return MultiplyStep::ofBytes(op.getContext(), cpu, weight.hasNibbles(),
                               isSigned && shiftsLeft)
      .value_or(MultiplyStep::ofWords(op.getContext(), cpu));
}

/// Streaming waits for memory, so it does without bytes and their corrections.
static MultiplyStep chooseStreamingStep(plan::ProductOp op, int64_t rows,
                                        const Processor &cpu) {
  Type type = op.getType().getElementType();
  MultiplyStep words = MultiplyStep::ofWords(op.getContext(), cpu);
  Weight weight = Weight::of(op);
  // Making halves of integers costs what they save on one row.
  if (std::optional<MultiplyStep> halves = findHalves(op, weight, cpu);
      halves && !weight.hasGroups() &&
      (rows > 1 || isa<FloatType>(weight.codeType)))
    return *halves;
  bool fits =
      weight.hasGroups()
          ? weight.getGroupSize() % words.getSpan() == 0
          : isa<IntegerType>(type) || weight.getGroupSize() <= kMaxIntegerTerms;
  return multipliesBytes(op, weight) && fits
             ? words
             : MultiplyStep::ofElements(type, cpu);
}

Product::Product(Kernel &kernel, plan::ProductOp op, linalg::GenericOp epilogue,
                 int64_t sizeM, int64_t maxRows, const PickedRows *picked)
    : kernel(kernel), op(op), picked(picked), decoder(kernel, Weight::of(op)),
      isStreaming(decoder.getDenseAxis() == Axis::K &&
                  prefersStreaming(op, sizeM, kernel.cpu)),
      step(isStreaming ? chooseStreamingStep(op, sizeM, kernel.cpu)
                       : chooseColumnStep(op, decoder.weight, kernel.cpu)),
      activations(kernel, op, step, picked),
      sumType(op.getType().getElementType()), sizes(getSizes(op)), sizeM(sizeM),
      maxRows(maxRows), sizeK(op.getLhs().getType().getShape().back()),
      sizeN(op.getType().getShape().back()), epilogue(epilogue) {
  if (decoder.weight.format)
    packed.emplace(*decoder.weight.format, kernel.getBuffer(op.getRhs()));
}

void Product::emitTiles(Tiling tiling, function_ref<void(const Tile &)> sum) {
  // The schedules of a dynamic product must agree on what a task is.
  if (!hasStaticRows()) {
    int64_t factor = kMaxBlockVectors * std::max<int64_t>(step.lanes, 4) /
                     tiling.taskColumns;
    tiling.taskColumns *= factor;
    tiling.taskCost *= factor;
  }
  int64_t tasks = llvm::divideCeil(sizeN, tiling.taskColumns);
  int64_t columns = std::min(tiling.columns, tasks * tiling.taskColumns);
  // The spare line spreads the rows over the cache's sets.
  Buffer sums = kernel.allocateScratch(sumType, {tiling.rows, columns + 16});
  Expr first = kernel.getFirstTask(), end = kernel.getEndTask();

  // Few matrices may be picked, so a task is some columns of all of them.
  if (picked) {
    kernel.setTasks(tasks, tiling.taskCost * countBatches().estimate());
    batchNumber = picked->matrix;
    decoder.setBatch(batchNumber);
    return emitLoop(kernel.index(0), picked->count, tiling.rows, [&](Expr m) {
      emitBand(tiling,
               {m, (m + tiling.rows).atMost(picked->count),
                first * tiling.taskColumns,
                (end * tiling.taskColumns).atMost(sizeN), sums},
               columns, sum);
    });
  }

  Size rows = sizes.end()[-2];
  std::array<Size, 2> bands = {countBatches(), rows.ceilDiv(tiling.rows)};
  kernel.setTasks(bands[0] * bands[1] * tasks, tiling.taskCost);
  emitLoop(first / tasks, (end + (tasks - 1)) / tasks, 1, [&](Expr band) {
    Exprs position = delinearize(band, bands);
    batchNumber = position[0];
    batch = delinearize(batchNumber, ArrayRef(sizes).drop_back(2));
    decoder.setBatch(batch);
    activations.setBatch(batch);
    Expr m = position[1] * tiling.rows;
    emitBand(tiling,
             {m, (m + tiling.rows).atMost(kernel.index(rows)),
              (first - band * tasks).atLeast(0) * tiling.taskColumns,
              ((end - band * tasks) * tiling.taskColumns).atMost(sizeN), sums},
             columns, sum);
  });
}

/// Computes `band` in tiles of up to `columns`.
void Product::emitBand(const Tiling &tiling, const Tile &band, int64_t columns,
                       function_ref<void(const Tile &)> sum) {
  const Weight &weight = decoder.weight;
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
      return emitEpilogue(tile, tiling.taskColumns);
    emitLoop(tile.mBegin, tile.mEnd, 1, [&](Expr m) {
      batch = {picked->findBatch(m)};
      Tile row{m.like(0), m.like(1), tile.nBegin, tile.nEnd, tile.sums};
      row.sums.offset = tile.sums.locate({m - tile.mBegin, m.like(0)});
      emitEpilogue(row, tiling.taskColumns);
    });
  });
}

/// Whether some row does not take the parameters of the group that it lies in.
Expr Product::hasIrregularGroups() {
  Expr none = Expr::constant(kernel.b, kernel.b.getI1Type(), 0);
  if (!op.getGroups())
    return none;
  // The rows are sorted, so the first and the last of a group speak for all.
  int64_t size = decoder.weight.getGroupSize();
  return emitLoop(kernel.index(0), kernel.index(sizeK / size), 1, none,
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
  auto addTerm = [&](Expr k, ArrayRef<Expr> sum) -> Exprs {
    return {broadcast(activations.decode(m, k, sumType), lanes)
                .fma(decodeRow(k, n), sum[0])};
  };
  return emitLoop(n.like(0), n.like(sizeK), kTermsBetweenTests,
                  Expr::constant(kernel.b, lanes.getType(sumType), 0),
                  [&](Expr k, ArrayRef<Expr> sum) {
                    Expr end = (k + kTermsBetweenTests).atMost(sizeK);
                    return emitLoop(k, anyLane(~sum[0].isNaN()).select(end, k),
                                    1, sum, addTerm);
                  })
      .front();
}

/// Applies the factors that are left. An infinite scale does not distribute
/// over a sum, so a sum that is not finite is taken again, as eager takes it.
/// So is every sum if the groups are irregular.
void Product::finishRow(const Tile &tile, Expr m, Expr isIrregular) {
  Expr scale = activations.loadScale(m, sumType);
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
  // Indexed like all of C, though it holds only the tile.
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
  int64_t columns = kMaxBlockVectors * std::max<int64_t>(product.step.lanes, 4);
  product.emitTiles({1, columns, columns, columns}, [&](const Tile &tile) {
    tile.sums.store(Expr::constant(product.kernel.b, product.sumType, 0),
                    tile.sums.offset, Lanes::full(columns));
  });
}

static void emitSchedule(Product &&product) {
  if (product.sizeK == 0)
    emitZeros(product);
  else if (product.isStreaming)
    emitStreamingSchedule(product);
  else
    emitColumnSchedule(product);
}

/// The data decides how many rows each matrix gets, so there is a schedule for
/// one, for a few and for many.
static void emitPickedProduct(Kernel &kernel, plan::ProductOp op,
                              linalg::GenericOp epilogue) {
  Size total = getSizes(op).front();
  forEachPickedMatrix(kernel, op, [&](const PickedRows &picked) {
    int64_t least = 1;
    for (auto [rows, most] : {std::pair<int64_t, int64_t>(1, 1),
                              {kFewRows, kMaxFewRows},
                              {kManyRows, kAnyRows}}) {
      if (total.isStatic() && total.get() < least)
        break;
      emitIf((picked.count >= least) & (picked.count <= most), [&] {
        emitSchedule({kernel, op, epilogue, rows, most, &picked});
      });
      least = most + 1;
    }
  });
}

void cpu::emitProduct(Kernel &kernel, plan::ProductOp op,
                      linalg::GenericOp epilogue) {
  if (llvm::is_contained(op.getType().getShape(), 0))
    return kernel.setTasks(0, 0);
  if (op.getPicks())
    return emitPickedProduct(kernel, op, epilogue);
  Size rows = getSizes(op).end()[-2];
  if (rows.isStatic())
    return emitSchedule({kernel, op, epilogue, rows.get(), rows.get()});
  // Either has all of a few rows in one tile, so the tasks of the second serve
  // both.
  Expr isFew = kernel.index(rows) <= kMaxFewRows;
  emitIf(isFew,
         [&] { emitSchedule({kernel, op, epilogue, kFewRows, kMaxFewRows}); });
  emitIf(~isFew,
         [&] { emitSchedule({kernel, op, epilogue, kManyRows, kAnyRows}); });
}
