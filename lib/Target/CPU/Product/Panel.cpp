//===- Panel.cpp - The schedule for many rows -----------------------------===//
//
// A panel of the weight, some hundred rows of K by a few vectors of N, is
// decoded into the first-level cache. Then each block of A's rows is multiplied
// by it, with the sums in registers. A is read in place, one broadcast at a
// time.
//
//===----------------------------------------------------------------------===//

#include "Product.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

constexpr int64_t kPanelBytes = 32768;
constexpr int64_t kMaxPanelColumns = 64;
/// The most rows that share one decoding of a panel. It bounds the tile of
/// sums.
constexpr int64_t kMaxTileRows = 256;

namespace {
class PanelSchedule {
public:
  explicit PanelSchedule(Product &product);
  void emit();

private:
  void emitTile(Expr mBegin, Expr mEnd, Expr nBegin);
  void decodePanel(Expr kBegin, Expr kEnd, Expr nBegin);
  void multiplyBlock(Expr m, Expr tileRow, Expr column, Expr kBegin, Expr kEnd);

  Product &product;
  Kernel &kernel;
  int64_t lanes;
  /// The block of sums that is held in registers.
  int64_t blockRows = 1, blockVectors;
  int64_t panelDepth, panelColumns, tileRows;
  Buffer panel, tile;
};
} // namespace

PanelSchedule::PanelSchedule(Product &product)
    : product(product), kernel(product.kernel), lanes(product.step.lanes) {
  auto needed = static_cast<int64_t>(llvm::PowerOf2Ceil(product.sizeN));
  panelColumns = std::clamp(needed, lanes, kMaxPanelColumns);
  blockVectors = std::min(panelColumns / lanes, product.step.sumRegisters / 6);

  // Rows past the last are computed in vain. Each block also loads the panel,
  // which costs about a third of a row.
  auto cost = [&](int64_t rows) {
    return llvm::divideCeil(product.sizeM, rows) *
           (3 * std::max(rows, 10 / blockVectors) + 1);
  };
  int64_t maxRows =
      std::min<int64_t>(product.step.sumRegisters / blockVectors, 10);
  for (int64_t rows : llvm::seq_inclusive<int64_t>(2, maxRows))
    if (rows <= product.sizeM && cost(rows) <= cost(blockRows))
      blockRows = rows;

  Type type = product.step.sumType;
  panelDepth = std::min<int64_t>(
      kPanelBytes * 8 / (kMaxPanelColumns * type.getIntOrFloatBitWidth()),
      llvm::alignTo(product.sizeK, lanes));
  int64_t tiles = llvm::divideCeil(product.sizeM, kMaxTileRows);
  tileRows = llvm::alignTo(llvm::divideCeil(product.sizeM, tiles), blockRows);
  panel = kernel.allocateScratch(type, {panelDepth, panelColumns});
  tile = kernel.allocateScratch(type, {tileRows, panelColumns});
}

void PanelSchedule::decodePanel(Expr kBegin, Expr kEnd, Expr nBegin) {
  const Decoder &decoder = product.decoder;
  Expr nEnd = (nBegin + panelColumns).atMost(product.sizeN);
  auto store = [&](Expr weights, Expr k, Expr n) {
    panel.store(weights, panel.locate({k - kBegin, n - nBegin}),
                Lanes::full(lanes));
  };
  if (decoder.getDenseAxis() == Axis::N) {
    emitLoop(kBegin, kEnd, 1, [&](Expr k) {
      emitVectorLoop(
          nBegin, nEnd, product.sizeN, lanes,
          [&](Expr n, Lanes part) { store(decoder.decode(k, n, part), k, n); });
    });
    return;
  }
  emitLoop(nBegin, nEnd, lanes, [&](Expr n) {
    emitVectorLoop(kBegin, kEnd, product.sizeK, lanes, [&](Expr k, Lanes part) {
      Exprs square;
      for (int64_t lane : llvm::seq(lanes))
        square.push_back(
            decoder.decode(k, (n + lane).atMost(product.sizeN - 1), part));
      transpose(square);
      for (int64_t row : llvm::seq(part.active))
        store(square[row], k + row, n);
    });
  });
}

void PanelSchedule::multiplyBlock(Expr m, Expr tileRow, Expr column,
                                  Expr kBegin, Expr kEnd) {
  Lanes full = Lanes::full(lanes);
  Expr zero = Expr::constant(kernel.b, full.getType(product.step.sumType), 0);
  Exprs sums = emitLoop(
      kBegin, kEnd, 1, Exprs(blockRows * blockVectors, zero),
      [&](Expr k, ArrayRef<Expr> before) {
        Exprs weights, after;
        for (int64_t vector : llvm::seq(blockVectors))
          weights.push_back(panel.load(
              panel.locate({k - kBegin, column + vector * lanes}), full));
        for (int64_t row : llvm::seq(blockRows)) {
          Expr lhs =
              broadcast(product.loadLhs(m + row, k, Lanes::scalar()), full);
          for (Expr rhs : weights)
            after.push_back(
                product.step.multiply(lhs, rhs, before[after.size()]));
        }
        return after;
      });

  // Summing each panel on its own also keeps the rounding error low.
  auto storeSums = [&](bool addsToTile) {
    for (auto [index, sum] : llvm::enumerate(sums)) {
      Expr at = tile.locate({tileRow + index / blockVectors,
                             column + index % blockVectors * lanes});
      tile.store(addsToTile ? tile.load(at, full) + sum : sum, at, full);
    }
  };
  emitIf(kBegin.equals(0), [&] { storeSums(false); });
  emitIf(kBegin.differs(0), [&] { storeSums(true); });
}

void PanelSchedule::emitTile(Expr mBegin, Expr mEnd, Expr nBegin) {
  Expr columns = (nBegin.like(product.sizeN) - nBegin).atMost(panelColumns);
  emitLoop(kernel.index(0), kernel.index(product.sizeK), panelDepth,
           [&](Expr kBegin) {
             Expr kEnd = (kBegin + panelDepth).atMost(product.sizeK);
             decodePanel(kBegin, kEnd, nBegin);
             emitLoop(mBegin, mEnd, blockRows, [&](Expr m) {
               int64_t blockColumns = blockVectors * lanes;
               emitLoop(kernel.index(0),
                        blockColumns == panelColumns ? kernel.index(1)
                                                     : columns,
                        blockColumns, [&](Expr column) {
                          multiplyBlock(m, m - mBegin, column, kBegin, kEnd);
                        });
             });
           });
  product.finishTile(tile, mBegin, mEnd, nBegin);
}

// A task is one block of rows by one panel's columns. A thread runs all of its
// tasks that share a panel together, so the work divides finely and little is
// decoded twice.
void PanelSchedule::emit() {
  int64_t blocks = llvm::divideCeil(product.sizeM, blockRows);
  std::array<int64_t, 2> strips = {
      product.getBatchCount(),
      llvm::divideCeilSigned(product.sizeN, panelColumns)};
  kernel.setTasks(strips[0] * strips[1] * blocks,
                  blockRows * panelColumns / lanes * (product.sizeK + 16));

  Expr first = kernel.getFirstTask(), end = kernel.getEndTask();
  emitLoop(first / blocks, (end + (blocks - 1)) / blocks, 1, [&](Expr strip) {
    Exprs position = delinearize(strip, strips);
    product.setBatch(position[0]);
    Expr mBegin = (first - strip * blocks).atLeast(0) * blockRows;
    Expr mEnd = ((end - strip * blocks) * blockRows).atMost(product.sizeM);
    emitLoop(mBegin, mEnd, tileRows, [&](Expr m) {
      emitTile(m, (m + tileRows).atMost(mEnd), position[1] * panelColumns);
    });
  });
}

void cpu::emitPanelSchedule(Product &product) { PanelSchedule(product).emit(); }
