//===- Columns.cpp - The schedule whose lanes are columns -----------------===//
//
// A block of accumulators, some rows by a few vectors, stays in registers for
// one run of K. The block is then scaled and added to the tile, which also
// keeps the rounding error of a long sum low.
//
// With few rows, each block decodes the weight in registers. Otherwise a
// panel of the weight is decoded into the first-level cache, and serves each
// block in turn while the next panel is fetched.
//
//===----------------------------------------------------------------------===//

#include "ColumnReader.h"
#include "Runs.h"

#include "opmath/Conversion/Elements.h"
#include "opmath/Plan/Layout.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

/// A sum of this many differences of bytes fits 16 bits.
constexpr int64_t kMaxShortRun = 64;

namespace {
/// The terms that turn a vector of a run's raw sums into the true sums. Each
/// may be null.
struct Corrections {
  Expr scale, offset;
  /// The weight's zero point, and the run's sum of `weight - zero`.
  Expr zero, weightSum;
};

class ColumnSchedule : Runs {
public:
  explicit ColumnSchedule(Product &product);
  void emit();

private:
  /// Gives the operand for `row` rows after the unit at `offset`.
  using Operands = function_ref<Expr(Expr offset, int64_t row, int64_t vector)>;

  void sumTile(const Tile &tile);
  Expr countBlocks(const Tile &tile) const;
  void sumActivations(const Tile &tile, Expr rows, Expr kBegin, Expr kCount);
  void sumInRegisters(const Tile &tile, Expr row, Expr kBegin, Expr kCount,
                      Expr n);
  void sumByPanel(const Tile &tile, Expr kBegin, Expr kCount, Expr n);
  void decodePanel(Expr kBegin, Expr kCount, Expr n);
  void storeCorrections(Expr kBegin, Expr kCount, Expr n);
  SmallVector<Corrections> loadCorrections(Expr run) const;
  Expr locateInPanel(Expr k, Expr column) const;
  Expr loadPanel(Expr kBegin, Expr k, Expr n, int64_t vector) const;

  void forEachRun(Expr kCount, function_ref<void(Expr, Expr, Expr)> body);
  Exprs sumRun(Expr row, int64_t rows, bool sumsWeights, Expr start,
               Expr length, Operands operands,
               function_ref<void(Expr, int64_t)> prefetch = nullptr);
  Corrections getCorrections(const Parameters &parameters, Expr weightSum,
                             Expr length) const;
  Buffer getBlockOfTile(const Tile &tile, Expr row, Expr n, Expr run) const;
  void addToTile(const Tile &tile, Expr row, Expr n, Expr run,
                 ArrayRef<Expr> sums, ArrayRef<Corrections> corrections);
  void addScaledToTile(const Buffer &block, Expr row, Expr run,
                       ArrayRef<Expr> sums, ArrayRef<Corrections> corrections);

  Product &product;
  Kernel &kernel;
  const Weight &weight;
  const MultiplyStep &step;
  ColumnReader reader;
  const int64_t tileRows, blockRows, blockColumns, blockVectors;
  const bool leavesZero, needsDecoding;
  /// Whether a tile's sums are those of a single run.
  const bool hasOneRun;

  /// If both zero-point corrections of a run fit 16 bits, a step on 16-bit
  /// pairs that applies them in one instruction.
  std::optional<MultiplyStep> correctingStep;
  Buffer panel;
  /// For operands with zero points: the negated sums by row and run, and the
  /// zero points by row.
  Buffer activationSums, activationZeros;
  /// For activations that are quantized in blocks: the scales by row and run.
  /// `activationSums` includes these scales.
  Buffer activationScales;
  /// The panel's corrections, by run and column. Null where there are none.
  Buffer scales, offsets, zeros, weightSums;
};
} // namespace

ColumnSchedule::ColumnSchedule(Product &product)
    : Runs(product, product.schedule), product(product), kernel(product.kernel),
      weight(product.decoder.weight), step(product.step), reader(product),
      tileRows(product.schedule.tileM), blockRows(product.schedule.blockM),
      blockColumns(product.schedule.blockN),
      blockVectors(blockColumns / step.lanes),
      leavesZero(product.leavesZero(step, scalesWeights)),
      needsDecoding(!product.needsNoDecoding(step)),
      hasOneRun(paddedK.isStatic() && paddedK.get() <= runLength) {
  if (step.takesBytes() && !product.isBlockScaled &&
      runLength <= kMaxShortRun && kernel.cpu.has("avx2"))
    correctingStep = MultiplyStep::ofWords(kernel.b.getContext(), kernel.cpu);
}

/// Two i32 as the halves of one. `high` may be null.
static Expr joinWords(Expr low, Expr high) {
  return high ? (low & 0xffff) | (high << 16) : low & 0xffff;
}

/// `body` gets each run's number, its start and its length.
void ColumnSchedule::forEachRun(Expr kCount,
                                function_ref<void(Expr, Expr, Expr)> body) {
  Expr runs = runLength == kStep
                  ? kCount.like(1)
                  : (kCount + (runLength - 1)).apply<arith::DivUIOp>(runLength);
  emitLoop(kernel.index(0), runs, 1, [&](Expr run) {
    Expr start = run * runLength;
    body(run, start,
         paddedK.isMultipleOf(runLength) ? kCount.like(runLength)
                                         : (kCount - start).atMost(runLength));
  });
}

/// The sums of `rows` rows by the block's vectors, row by row. With
/// `sumsWeights`, a row of ones comes last.
Exprs ColumnSchedule::sumRun(Expr row, int64_t rows, bool sumsWeights,
                             Expr start, Expr length, Operands operands,
                             function_ref<void(Expr, int64_t)> prefetch) {
  int64_t allRows = rows + (sumsWeights ? 1 : 0);
  auto accumulate = [&](Expr first, int64_t count, ArrayRef<Expr> before) {
    if (prefetch)
      prefetch(first, count);
    Exprs sums(before);
    for (int64_t done = 0; done < count; done += step.depth) {
      Exprs weights;
      for (int64_t vector : llvm::seq(blockVectors))
        weights.push_back(operands(first, done, vector));
      for (int64_t index : llvm::seq(allRows)) {
        Expr lhs = index == rows ? weights.front().like(1)
                                 : product.activations.loadForAllLanes(
                                       row + index, start + first + done);
        for (int64_t vector : llvm::seq(blockVectors)) {
          Expr &sum = sums[index * blockVectors + vector];
          sum = step.multiply(lhs, weights[vector], sum);
        }
      }
    }
    return sums;
  };

  bool hasRest = !paddedK.isMultipleOf(unrolled);
  Expr whole = hasRest ? length & -unrolled : length;
  Exprs sums(allRows * blockVectors, step.createZero(kernel.b));
  sums = emitLoop(kernel.index(0), whole, unrolled, sums,
                  [&](Expr first, ArrayRef<Expr> before) {
                    return accumulate(first, unrolled, before);
                  });
  if (hasRest)
    sums = emitLoop(whole, length, step.depth, sums,
                    [&](Expr first, ArrayRef<Expr> before) {
                      return accumulate(first, step.depth, before);
                    });
  return sums;
}

Corrections ColumnSchedule::getCorrections(const Parameters &parameters,
                                           Expr weightSum, Expr length) const {
  Corrections corrections;
  if (weight.scaleType && !scalesWeights)
    corrections.scale =
        broadcast(product.decoder.getScale(parameters, product.sumType),
                  Lanes::full(step.lanes));
  if (leavesZero) {
    corrections.zero = reader.getZero(parameters);
    corrections.offset = parameters.offset;
  }
  if (weightSum)
    corrections.weightSum = step.finish(weightSum);
  if (weightSum && corrections.zero)
    corrections.weightSum =
        corrections.weightSum -
        corrections.zero * spread(length.to<arith::IndexCastOp>(step.sumType),
                                  corrections.zero);
  if (product.isBlockScaled && corrections.zero)
    corrections.zero = corrections.zero.to<arith::SIToFPOp>(product.sumType);
  if (correctingStep && corrections.zero)
    corrections.zero =
        joinWords(corrections.zero, std::exchange(corrections.weightSum, {}));
  return corrections;
}

Buffer ColumnSchedule::getBlockOfTile(const Tile &tile, Expr row, Expr n,
                                      Expr run) const {
  Buffer block = tile.sums;
  block.offset = tile.sums.locate({row, n - tile.nBegin});
  // LLVM would carry the tile's sums from run to run, even if it must spill.
  if (runLength < kStep &&
      (2 * blockRows + 1) * blockVectors >= kernel.cpu.getVectorRegisters())
    block.offset = pinToIteration(block.offset, run);
  return block;
}

// With the scales sa and sw, and S = sa sum(a):
// sum(sa a (sw (w - zw) + offset)) = sw (sa sum(a w) - zw S) + offset S
void ColumnSchedule::addScaledToTile(const Buffer &block, Expr row, Expr run,
                                     ArrayRef<Expr> sums,
                                     ArrayRef<Corrections> corrections) {
  Lanes full = Lanes::full(step.lanes);
  // The stores come last, because LLVM would not move a load of a weight past a
  // store, and would spill.
  SmallVector<std::pair<Expr, Expr>> updates;
  for (int64_t index : llvm::seq(blockRows)) {
    auto loadOfRow = [&](const Buffer &buffer) {
      return broadcast(
          buffer.load(buffer.locate({row + index, run}), Lanes::scalar()),
          full);
    };
    for (auto [vector, correction] : llvm::enumerate(corrections)) {
      Expr sum = step.finish(sums[index * blockVectors + vector])
                     .to<arith::SIToFPOp>(product.sumType);
      Expr scale = loadOfRow(activationScales);
      sum = correction.zero
                ? sum.fma(scale, correction.zero * loadOfRow(activationSums))
                : sum * scale;
      Expr at = block.locate({row.like(index), row.like(vector * step.lanes)});
      Expr old = block.load(at, full);
      sum = correction.scale ? sum.fma(correction.scale, old) : sum + old;
      if (correction.offset)
        sum = (-correction.offset).fma(loadOfRow(activationSums), sum);
      updates.emplace_back(sum, at);
    }
  }
  for (auto [sum, at] : updates)
    block.store(sum, at, full);
}

// sum((a - za) (w - zw)) = sum(a w) - zw sum(a) - za sum(w - zw)
void ColumnSchedule::addToTile(const Tile &tile, Expr row, Expr n, Expr run,
                               ArrayRef<Expr> sums,
                               ArrayRef<Corrections> corrections) {
  Buffer block = getBlockOfTile(tile, row, n, run);
  if (product.isBlockScaled)
    return addScaledToTile(block, row, run, sums, corrections);
  Lanes full = Lanes::full(step.lanes);
  for (int64_t index : llvm::seq(blockRows)) {
    for (auto [vector, correction] : llvm::enumerate(corrections)) {
      Expr sum = step.finish(sums[index * blockVectors + vector]);
      Expr negated;
      if (correction.zero || correction.offset)
        negated = broadcast(
            activationSums.load(activationSums.locate({row + index, run}),
                                Lanes::scalar()),
            full);
      if (correction.zero) {
        sum = correctingStep
                  ? correctingStep->multiply(
                        reinterpret(negated, correctingStep->lhsType),
                        reinterpret(correction.zero, correctingStep->rhsType),
                        sum)
                  : correction.zero.fma(negated, sum);
      }
      if (correction.weightSum)
        sum = sum -
              correction.weightSum *
                  broadcast(activationZeros.load(row + index, Lanes::scalar()),
                            full);
      if (sum.getElementType() != product.sumType)
        sum = sum.to<arith::SIToFPOp>(product.sumType);

      Expr at = block.locate({row.like(index), row.like(vector * step.lanes)});
      Expr old = hasOneRun ? Expr() : block.load(at, full);
      if (correction.scale)
        sum = sum.fma(correction.scale, old ? old : sum.like(0));
      else if (old)
        sum = sum + old;
      if (correction.offset)
        sum = (-correction.offset).fma(negated, sum);
      block.store(sum, at, full);
    }
  }
}

void ColumnSchedule::sumInRegisters(const Tile &tile, Expr row, Expr kBegin,
                                    Expr kCount, Expr n) {
  forEachRun(kCount, [&](Expr run, Expr start, Expr length) {
    Expr k = kBegin + start;
    SmallVector<Parameters> parameters;
    for (int64_t vector : llvm::seq(blockVectors))
      parameters.push_back(reader.loadParameters(k, n + vector * step.lanes));
    Exprs sums = sumRun(
        row, blockRows, needsWeightSums, start, length,
        [&](Expr offset, int64_t skipped, int64_t vector) {
          return reader.read(k, offset, skipped, n + vector * step.lanes,
                             parameters[vector], scalesWeights);
        },
        [&](Expr offset, int64_t rows) {
          reader.prefetchAhead(k, offset, n, rows, blockColumns, kStep);
        });

    SmallVector<Corrections> corrections;
    for (int64_t vector : llvm::seq(blockVectors))
      corrections.push_back(getCorrections(
          parameters[vector],
          needsWeightSums ? sums[blockRows * blockVectors + vector] : Expr(),
          length));
    addToTile(tile, row, n, run, sums, corrections);
  });
}

// The panel has a row of vectors for each step along K.
Expr ColumnSchedule::locateInPanel(Expr k, Expr column) const {
  return k * blockColumns + column * step.depth;
}

Expr ColumnSchedule::loadPanel(Expr kBegin, Expr k, Expr n,
                               int64_t vector) const {
  if (!needsDecoding)
    return reader.read(kBegin, k, 0, n + vector * step.lanes, {},
                       /*isScaled=*/false);
  return panel.load(locateInPanel(k, kernel.index(vector * step.lanes)),
                    Lanes::full(step.getSpan()));
}

void ColumnSchedule::decodePanel(Expr kBegin, Expr kCount, Expr n) {
  Expr zero = kernel.index(0);
  auto store = [&](ArrayRef<Expr> operands, Expr k, Expr column) {
    for (auto [index, operand] : llvm::enumerate(operands))
      panel.store(operand, locateInPanel(k + index * step.depth, column),
                  Lanes::full(step.getSpan()));
  };

  if (!product.hasDenseColumns())
    return emitLoop(zero, zero + blockColumns, step.lanes, [&](Expr column) {
      emitVectorLoop(
          kBegin, (kBegin + kCount).atMost(kernel.index(product.sizeK)),
          product.sizeK, step.getSpan(), [&](Expr k, Lanes part) {
            store(reader.readSquare(k, n + column, part, scalesWeights),
                  k - kBegin, column);
          });
    });

  auto readUnit = [&](Expr k, Expr offset, Expr column,
                      const Parameters &parameters) {
    Exprs operands;
    for (int64_t row = 0; row < product.getUnitRows(step); row += step.depth)
      operands.push_back(
          reader.read(k, offset, row, column, parameters, scalesWeights));
    return operands;
  };
  int64_t shared =
      weight.hasGroups() ? std::gcd(weight.getGroupSize(), kStep) : kStep;
  emitLoop(zero, shared == kStep ? zero + 1 : kCount, shared, [&](Expr start) {
    Expr k = kBegin + start;
    SmallVector<Parameters> parameters;
    for (int64_t vector : llvm::seq(blockVectors))
      parameters.push_back(reader.loadParameters(k, n + vector * step.lanes));
    emitLoop(zero, weight.hasGroups() ? zero + shared : kCount,
             product.getUnitRows(step), [&](Expr offset) {
               for (auto [vector, own] : llvm::enumerate(parameters))
                 store(readUnit(k, offset, n + vector * step.lanes, own),
                       start + offset, zero + vector * step.lanes);
             });
  });
}

void ColumnSchedule::storeCorrections(Expr kBegin, Expr kCount, Expr n) {
  forEachRun(kCount, [&](Expr run, Expr start, Expr length) {
    Exprs sums(blockVectors);
    if (needsWeightSums)
      sums = sumRun({}, 0, true, start, length,
                    [&](Expr offset, int64_t skipped, int64_t vector) {
                      return loadPanel(kBegin, start + offset + skipped, n,
                                       vector);
                    });
    for (auto [vector, sum] : llvm::enumerate(sums)) {
      Corrections values = getCorrections(
          reader.loadParameters(kBegin + start, n + vector * step.lanes), sum,
          length);
      for (auto [value, buffer] :
           {std::pair(values.scale, &scales),
            std::pair(values.offset, &offsets), std::pair(values.zero, &zeros),
            std::pair(values.weightSum, &weightSums)}) {
        if (!value)
          continue;
        if (!buffer->memref)
          *buffer = kernel.allocateScratch(value.getElementType(),
                                           {kStep / runLength, blockColumns});
        buffer->store(value,
                      buffer->locate({run, run.like(vector * step.lanes)}),
                      Lanes::full(step.lanes));
      }
    }
  });
}

SmallVector<Corrections> ColumnSchedule::loadCorrections(Expr run) const {
  SmallVector<Corrections> corrections;
  for (int64_t vector : llvm::seq(blockVectors)) {
    auto load = [&](const Buffer &buffer) {
      return buffer.memref
                 ? buffer.load(
                       buffer.locate({run, run.like(vector * step.lanes)}),
                       Lanes::full(step.lanes))
                 : Expr();
    };
    corrections.push_back(
        {load(scales), load(offsets), load(zeros), load(weightSums)});
  }
  return corrections;
}

void ColumnSchedule::sumByPanel(const Tile &tile, Expr kBegin, Expr kCount,
                                Expr n) {
  if (needsDecoding)
    decodePanel(kBegin, kCount, n);
  storeCorrections(kBegin, kCount, n);

  Expr isLast = n + blockColumns >= tile.nEnd;
  Expr wrapsAround = isLast & (kBegin + kStep < kernel.index(paddedK));
  Expr nextK = wrapsAround.select(kBegin + kStep, isLast.select(0, kBegin));
  Expr nextN = wrapsAround.select(tile.nBegin, n + blockColumns);
  Expr blocks = countBlocks(tile);
  Expr lines = (blocks + (reader.countLines(kStep, blockColumns) - 1)) / blocks;
  emitLoop(kernel.index(0), blocks, 1, [&](Expr block) {
    emitLoop(block * lines, (block + 1) * lines, 1, [&](Expr line) {
      reader.prefetch(nextK, nextN, kStep, blockColumns, line);
    });
    Expr row = block * blockRows;
    forEachRun(kCount, [&](Expr run, Expr start, Expr length) {
      Exprs sums = sumRun(row, blockRows, false, start, length,
                          [&](Expr offset, int64_t skipped, int64_t vector) {
                            return loadPanel(kBegin, start + offset + skipped,
                                             n, vector);
                          });
      addToTile(tile, row, n, run, sums, loadCorrections(run));
    });
  });
}

Expr ColumnSchedule::countBlocks(const Tile &tile) const {
  if (product.hasStaticRows && tileRows >= product.sizeM.get())
    return kernel.index(product.sizeM.ceilDiv(blockRows));
  return (tile.mEnd - tile.mBegin + (blockRows - 1))
      .apply<arith::DivUIOp>(blockRows);
}

void ColumnSchedule::sumActivations(const Tile &tile, Expr rows, Expr kBegin,
                                    Expr kCount) {
  Expr zero = kernel.index(0);
  Expr none =
      Expr::constant(kernel.b, VectorType::get(unrolled, step.sumType), 0);
  emitLoop(zero, rows, 1, [&](Expr row) {
    if (needsWeightSums)
      activationZeros.store(product.activations.loadByteZero(tile.mBegin + row),
                            row, Lanes::scalar());
    bool needsSums = leavesZero && (reader.hasZero() || weight.hasOffset());
    if (!needsSums && !product.isBlockScaled)
      return;
    forEachRun(kCount, [&](Expr run, Expr start, Expr length) {
      Expr scale;
      if (product.isBlockScaled) {
        scale = product.activations.loadScale(tile.mBegin + row, kBegin + start,
                                              product.sumType);
        activationScales.store(scale, activationScales.locate({row, run}),
                               Lanes::scalar());
      }
      if (!needsSums)
        return;
      Exprs sum = emitLoop(
          zero, length, unrolled, none.like(0),
          [&](Expr k, ArrayRef<Expr> before) -> Exprs {
            return {before[0] -
                    convertElement(product.activations.load(
                                       row, start + k, Lanes::full(unrolled)),
                                   step.lhsType, step.sumType)};
          });
      Expr total = reduceLanes(sum[0], std::plus());
      if (scale)
        total = total.to<arith::SIToFPOp>(product.sumType) * scale;
      if (correctingStep)
        total = joinWords(
            total, needsWeightSums
                       ? -product.activations.loadByteZero(tile.mBegin + row)
                       : Expr());
      activationSums.store(total, activationSums.locate({row, run}),
                           Lanes::scalar());
    });
  });
}

void ColumnSchedule::sumTile(const Tile &tile) {
  Expr zero = kernel.index(0), rows = countBlocks(tile) * blockRows;
  reader.startTile();
  if (!hasOneRun)
    emitLoop(zero, rows, 1, [&](Expr row) {
      emitLoop(zero, tile.nEnd - tile.nBegin, blockColumns, [&](Expr column) {
        tile.sums.store(Expr::constant(kernel.b, product.sumType, 0),
                        tile.sums.locate({row, column}),
                        Lanes::full(blockColumns));
      });
    });

  emitLoop(zero, kernel.index(paddedK), kStep, [&](Expr kBegin) {
    Expr kCount = paddedK.isMultipleOf(kStep)
                      ? zero + kStep
                      : (kernel.index(paddedK) - kBegin).atMost(kStep);
    product.activations.stage(tile.mBegin, rows, kBegin);
    if (leavesZero || product.isBlockScaled)
      sumActivations(tile, rows, kBegin, kCount);
    emitLoop(tile.nBegin, tile.nEnd, blockColumns, [&](Expr n) {
      // `n` is already a multiple of the block's width. The mask tells LLVM so.
      n = n & -blockColumns;
      if (usesPanel)
        sumByPanel(tile, kBegin, kCount, n);
      else
        emitLoop(zero, rows, blockRows, [&](Expr row) {
          sumInRegisters(tile, row, kBegin, kCount, n);
        });
    });
  });
}

void ColumnSchedule::emit() {
  product.activations.allocate(tileRows, kStep, paddedK, blockRows);
  if (usesPanel && needsDecoding)
    panel = kernel.allocateScratch(step.rhsType, {kStep * blockColumns});
  std::array<int64_t, 2> byRun = {tileRows, kStep / runLength};
  if (leavesZero) {
    activationSums = kernel.allocateScratch(
        product.isBlockScaled ? product.sumType : step.sumType, byRun);
    activationZeros = kernel.allocateScratch(step.sumType, {tileRows});
  }
  if (product.isBlockScaled)
    activationScales = kernel.allocateScratch(product.sumType, byRun);
  int64_t cost = (product.estimateTileRows() + 2) * blockVectors *
                 (paddedK.estimate() / step.depth + 16);
  product.emitTiles(blockColumns, cost,
                    [&](const Tile &tile) { sumTile(tile); });
}

void cpu::emitColumnSchedule(Product &product) {
  ColumnSchedule(product).emit();
}
