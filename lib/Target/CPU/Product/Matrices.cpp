//===- Matrices.cpp - The schedule that multiplies on AMX -----------------===//
//
// The weight is decoded a panel at a time: 32 columns by a step of K. While the
// tile unit multiplies one panel by all rows, the vector units decode the next
// panel into a second buffer, one part after each tile instruction.
//
//===----------------------------------------------------------------------===//

#include "../AMX.h"
#include "ColumnReader.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

namespace {
class MatrixSchedule {
public:
  explicit MatrixSchedule(Product &product);
  void emit();

private:
  /// The corner of a panel in the weight, and the panel's offset in the double
  /// buffer.
  struct Panel {
    Expr k, n, position;
  };

  Expr countTerms(Expr k) const { return (k.like(sizeK) - k).atMost(kStep); }
  void decodePart(const Panel &panel, Expr part);
  void multiplyPanel(MatrixUnit &unit, const Tile &tile, const Panel &panel,
                     Expr blocks, function_ref<void(Expr)> afterStep);
  void scaleSums(const Tile &tile);
  void sumTile(MatrixUnit &unit, const Tile &tile);

  Product &product;
  Kernel &kernel;
  const MultiplyStep &step;
  ColumnReader reader;
  const int64_t sizeK, kStep;
  /// The terms that one instruction sums, and the vectors across a panel.
  const int64_t stepTerms, strips;
  /// AMX cannot scale its accumulators, so scales that vary along K are applied
  /// to the weights.
  const bool scalesWeights;
  Buffer panels;
};
} // namespace

MatrixSchedule::MatrixSchedule(Product &product)
    : product(product), kernel(product.kernel), step(product.step),
      reader(product), sizeK(product.sizeK.get()),
      kStep(std::min(product.schedule.kStep, sizeK)),
      stepTerms(kTileRows * step.depth), strips(kMatrixBlock / step.lanes),
      scalesWeights(product.weight.hasGroups() || product.weight.hasOffset()),
      panels(kernel.allocateScratch(step.rhsType, {2 * kStep * kMatrixBlock})) {
}

/// Decodes one part of a panel: one vector of columns, for the terms of one
/// instruction.
void MatrixSchedule::decodePart(const Panel &panel, Expr part) {
  Expr start = part.apply<arith::DivUIOp>(strips) * stepTerms,
       column = part.apply<arith::RemUIOp>(strips) * step.lanes;
  Expr k = panel.k + start, n = panel.n + column;
  auto store = [&](Expr operand, int64_t row) {
    panels.store(operand,
                 panel.position + (start + row) * kMatrixBlock +
                     column * step.depth,
                 Lanes::full(step.getSpan()));
  };
  if (!product.hasDenseColumns()) {
    for (int64_t first = 0; first < stepTerms; first += step.getSpan())
      for (auto [index, operand] : llvm::enumerate(reader.readSquare(
               k + first, n, Lanes::full(step.getSpan()), scalesWeights)))
        store(operand, first + index * step.depth);
    return;
  }
  if (product.packed)
    reader.prefetchAhead(k, k.like(0), n, stepTerms, step.lanes, kStep);
  int64_t shared = std::gcd(product.weight.getGroupSize(), stepTerms);
  for (int64_t first = 0; first < stepTerms; first += shared) {
    Parameters parameters = reader.loadParameters(k + first, n);
    for (int64_t row = 0; row < shared; row += step.depth)
      store(
          reader.read(k + first, k.like(0), row, n, parameters, scalesWeights),
          first + row);
  }
}

/// `afterStep` gets the number of each step, counted over all blocks.
void MatrixSchedule::multiplyPanel(MatrixUnit &unit, const Tile &tile,
                                   const Panel &panel, Expr blocks,
                                   function_ref<void(Expr)> afterStep) {
  const Buffer &rows = product.activations.getBlock();
  Expr zero = kernel.index(0), steps = countTerms(panel.k) / stepTerms;
  emitLoop(zero, blocks, 1, [&](Expr block) {
    Expr row = block * kMatrixBlock;
    MatrixView sums{tile.sums, tile.sums.locate({row, panel.n - tile.nBegin}),
                    tile.sums.strides.front().get()};
    emitIf(panel.k.equals(0), [&] { unit.zeroSums(); });
    emitIf(panel.k.differs(0), [&] { unit.loadSums(sums); });
    emitLoop(zero, steps, 1, [&](Expr number) {
      Expr k = number * stepTerms;
      unit.multiply({rows, rows.locate({row, k}), rows.strides.front().get()},
                    {panels, panel.position + k * kMatrixBlock,
                     kMatrixBlock * step.depth});
      afterStep(block * steps + number);
    });
    unit.storeSums(sums);
  });
}

/// Turns integer sums into floats, and applies a scale that all of K shares.
void MatrixSchedule::scaleSums(const Tile &tile) {
  bool hasScale = product.weight.scaleType && !scalesWeights;
  if (!hasScale && step.sumType == product.sumType)
    return;
  Lanes full = Lanes::full(step.lanes);
  Expr zero = kernel.index(0);
  emitLoop(tile.nBegin, tile.nEnd, step.lanes, [&](Expr n) {
    Expr scale = hasScale ? product.decoder.getScale(
                                reader.loadParameters(zero, n), product.sumType)
                          : Expr();
    emitLoop(zero, tile.mEnd - tile.mBegin, 1, [&](Expr row) {
      Expr at = tile.sums.locate({row, n - tile.nBegin});
      Expr sum = tile.sums.load(at, full);
      if (step.sumType != product.sumType)
        sum = sum.bits().to<arith::SIToFPOp>(product.sumType);
      tile.sums.store(scale ? sum * broadcast(scale, full) : sum, at, full);
    });
  });
}

void MatrixSchedule::sumTile(MatrixUnit &unit, const Tile &tile) {
  auto countBlocks = [](Expr size) {
    return (size + (kMatrixBlock - 1)) / kMatrixBlock;
  };
  Expr zero = kernel.index(0), blocks = countBlocks(tile.mEnd - tile.mBegin),
       across = countBlocks(tile.nEnd - tile.nBegin);
  Expr count = across * llvm::divideCeil(sizeK, kStep);
  auto findPanel = [&](Expr number) {
    return Panel{number / across * kStep,
                 tile.nBegin + number % across * kMatrixBlock,
                 (number & 1) * (kStep * kMatrixBlock)};
  };
  auto countParts = [&](const Panel &panel) {
    return countTerms(panel.k) / stepTerms * strips;
  };

  Panel first = findPanel(zero);
  emitLoop(zero, countParts(first), 1,
           [&](Expr part) { decodePart(first, part); });
  emitLoop(zero, count, 1, [&](Expr number) {
    Panel panel = findPanel(number), next = findPanel(number + 1);
    emitIf(panel.n.equals(tile.nBegin), [&] {
      product.activations.stage(tile.mBegin, blocks * kMatrixBlock, panel.k);
    });
    Expr parts = (number + 1 < count).select(countParts(next), 0);
    Expr steps = blocks * (countTerms(panel.k) / stepTerms),
         share = (parts + steps - 1) / steps;
    multiplyPanel(unit, tile, panel, blocks, [&](Expr done) {
      emitLoop(done * share, ((done + 1) * share).atMost(parts), 1,
               [&](Expr part) { decodePart(next, part); });
    });
  });
  scaleSums(tile);
}

void MatrixSchedule::emit() {
  product.activations.allocate(product.schedule.tileM, kStep, sizeK,
                               kMatrixBlock);
  MatrixUnit unit(kernel);
  int64_t cost = (product.estimateTileRows() / kTileRows + 4) * sizeK;
  product.emitTiles(kMatrixBlock, cost,
                    [&](const Tile &tile) { sumTile(unit, tile); });
  unit.release();
}

void cpu::emitMatrixSchedule(Product &product) {
  MatrixSchedule(product).emit();
}
