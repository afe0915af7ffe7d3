//===- Streaming.cpp - The schedule for few rows --------------------------===//
//
// Each result is a dot product along K, where both operands are dense. A block
// of rows by columns runs at once, so that each decoded weight serves several
// rows and several streams of memory are in flight.
//
//===----------------------------------------------------------------------===//

#include "Product.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

/// The columns of one task.
constexpr int64_t kTileColumns = 16;
/// Two registers a step let narrow weights be decoded a full register at a
/// time.
constexpr int64_t kStepRegisters = 2;

static Expr sumOneByOne(Product &product, Expr m, Expr n) {
  Expr zero = Expr::constant(product.kernel.b, product.step.sumType, 0);
  return emitLoop(
             n.like(0), n.like(product.sizeK), 1, zero,
             [&](Expr k, ArrayRef<Expr> sum) -> Exprs {
               Expr weight = product.decoder.decode(k, n, Lanes::scalar());
               return {
                   product.loadLhs(m, k, Lanes::scalar()).fma(weight, sum[0])};
             })
      .front();
}

/// The sums of a block of C, row by row.
static Exprs sumBlock(Product &product, Expr m, int64_t rows,
                      ArrayRef<Expr> columns) {
  const MultiplyStep &step = product.step;
  int64_t width = kStepRegisters * step.lanes;
  auto accumulate = [&](Expr k, Lanes lanes, ArrayRef<Expr> before) {
    Exprs sums(before);
    for (auto [column, n] : llvm::enumerate(columns)) {
      Expr weights = product.decoder.decodeUnscaled(k, n, lanes);
      // A zero point or an infinite scale would show in the empty lanes.
      if (lanes.isPartial())
        weights = lanes.getMask(product.kernel.b).select(weights, 0);
      for (int64_t row : llvm::seq(rows)) {
        Expr &sum = sums[row * columns.size() + column];
        sum = step.multiply(product.loadLhs(m + row, k, lanes), weights, sum);
      }
    }
    return sums;
  };

  int64_t rest = product.sizeK % width;
  Expr whole = m.like(product.sizeK - rest);
  Expr zero =
      Expr::constant(product.kernel.b, VectorType::get(width, step.sumType), 0);
  Exprs sums =
      emitLoop(m.like(0), whole, width, Exprs(rows * columns.size(), zero),
               [&](Expr k, ArrayRef<Expr> before) {
                 return accumulate(k, Lanes::full(width), before);
               });
  if (rest != 0)
    sums = accumulate(whole, {width, rest}, sums);
  for (Expr &sum : sums)
    sum = reduceLanes(sum, std::plus());
  return sums;
}

void cpu::emitStreamingSchedule(Product &product) {
  Kernel &kernel = product.kernel;
  int64_t maxSums = product.step.sumRegisters / kStepRegisters;
  int64_t maxRows = maxSums / 2;
  int64_t rows =
      llvm::divideCeil(product.sizeM, llvm::divideCeil(product.sizeM, maxRows));
  int64_t columns = std::min<int64_t>(maxSums / rows >= 4 ? 4 : 2,
                                      llvm::PowerOf2Ceil(product.sizeN));
  int64_t tileColumns = std::max(kTileColumns, product.step.lanes);

  // Rows vary fastest, so that later blocks find the weights in cache.
  std::array<int64_t, 3> counts = {
      product.getBatchCount(),
      llvm::divideCeilSigned(product.sizeN, tileColumns),
      llvm::divideCeilSigned(product.sizeM, rows)};
  kernel.setTasks(ShapedType::getNumElements(counts),
                  std::min(tileColumns, product.sizeN) * (rows + 2) *
                      (product.sizeK / product.step.lanes + 4));
  Buffer tile =
      kernel.allocateScratch(product.step.sumType, {rows, tileColumns});

  emitLoop(kernel.getFirstTask(), kernel.getEndTask(), 1, [&](Expr task) {
    Exprs position = delinearize(task, counts);
    product.setBatch(position[0]);
    Expr nBegin = position[1] * tileColumns, mBegin = position[2] * rows;
    Expr nEnd = (nBegin + tileColumns).atMost(product.sizeN);
    Expr mEnd = (mBegin + rows).atMost(product.sizeM);

    emitLoop(nBegin, nEnd, columns, [&](Expr first) {
      Exprs block;
      for (int64_t column : llvm::seq(columns))
        block.push_back((first + column).atMost(product.sizeN - 1));
      for (auto [index, sum] :
           llvm::enumerate(sumBlock(product, mBegin, rows, block))) {
        Expr at = tile.locate({kernel.index(index / columns), first - nBegin});
        tile.store(sum, at + index % columns, Lanes::scalar());
      }
    });
    if (product.sizeK != 0)
      emitLoop(mBegin, mEnd, 1, [&](Expr m) {
        emitLoop(nBegin, nEnd, 1, [&](Expr n) {
          Expr at = tile.locate({m - mBegin, n - nBegin});
          Expr sum =
              product.decoder.finishSum(tile.load(at, Lanes::scalar()), n, [&] {
                return sumOneByOne(product, m, n);
              });
          tile.store(sum, at, Lanes::scalar());
        });
      });
    product.finishTile(tile, mBegin, mEnd, nBegin);
  });
}
