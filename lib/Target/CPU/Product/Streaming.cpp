//===- Streaming.cpp - The schedule for few rows --------------------------===//
//
// Each result is a dot product along K, where both operands are dense. A block
// of rows by columns runs at once, so that each decoded weight serves several
// rows, and several streams of memory are in flight. A block's columns lie far
// apart, so that each stream continues from one block to the next.
//
//===----------------------------------------------------------------------===//

#include "Product.h"
#include "Schedules.h"

#include "opmath/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

constexpr int64_t kTaskColumns = 16;
constexpr int64_t kPrefetchLines = 32;
constexpr int64_t kMaxUnrolling = 8;

namespace {
class StreamingSchedule {
public:
  explicit StreamingSchedule(Product &product);
  void emit();

private:
  Exprs accumulate(Expr row, ArrayRef<Expr> columns, Expr kBegin, Lanes terms,
                   ArrayRef<Expr> before);
  Expr multiply(Expr lhs, Expr weights, const Parameters &parameters, Expr sum);
  Expr decode(Expr k, Expr n, Lanes lanes, const Parameters &parameters);
  void sumBlock(const Tile &tile, Expr row, ArrayRef<Expr> columns);

  Product &product;
  Kernel &kernel;
  const Decoder &decoder;
  const MultiplyStep &step;
  bool hasGroups;
  /// The block of sums, and how many registers each sum is spread over.
  int64_t blockRows, blockColumns, chains;
  /// How many weights are decoded at once, and how many one iteration of the
  /// loop takes.
  int64_t width, stride;
};
} // namespace

StreamingSchedule::StreamingSchedule(Product &product)
    : product(product), kernel(product.kernel), decoder(product.decoder),
      step(product.step), hasGroups(decoder.weight.hasGroups()),
      blockRows(product.schedule.blockM),
      blockColumns(product.schedule.blockN) {
  chains =
      2 * blockRows * blockColumns <= countStreamingSums(product, step) ? 2 : 1;

  // Floats of 8 bits are decoded in a type of half the width, which would fill
  // half a register.
  width = step.getSpan() * (decoder.weight.codeType.isFloat(8) ? 2 : 1);
  if (hasGroups && decoder.weight.getGroupSize() % width != 0)
    width = step.getSpan();
  stride = std::clamp(decoder.getCodesPerLine(),
                      std::max(width, chains * step.getSpan()),
                      kMaxUnrolling * step.getSpan());
}

Expr StreamingSchedule::decode(Expr k, Expr n, Lanes lanes,
                               const Parameters &parameters) {
  Expr weights = decoder.subtract(decoder.loadCodes(k, n, lanes),
                                  parameters.zeroPoint, step.rhsType);
  if (hasGroups && weights.isFloat())
    weights =
        weights * spread(decoder.getScale(parameters, step.rhsType), weights);
  // An infinite scale or zero point would show in the empty lanes.
  return lanes.isPartial() ? lanes.getMask(kernel.b).select(weights, 0)
                           : weights;
}

Expr StreamingSchedule::multiply(Expr lhs, Expr weights,
                                 const Parameters &parameters, Expr sum) {
  if (!hasGroups || weights.isFloat())
    return step.multiply(lhs, weights, sum);
  Expr dots = step.multiply(lhs, weights, step.createZero(kernel.b))
                  .to<arith::SIToFPOp>(product.sumType);
  return dots.fma(spread(decoder.getScale(parameters, product.sumType), dots),
                  sum);
}

/// Adds the active `terms` to the sums, which are indexed by chain, row and
/// column. The number of terms may be dynamic only if they fit one register.
Exprs StreamingSchedule::accumulate(Expr row, ArrayRef<Expr> columns,
                                    Expr kBegin, Lanes terms,
                                    ArrayRef<Expr> before) {
  int64_t span = step.getSpan();
  int64_t shared =
      hasGroups ? std::gcd(decoder.weight.getGroupSize(), stride) : stride;
  Exprs sums(before);
  SmallVector<Parameters> parameters(blockColumns);
  for (int64_t offset = 0; offset < terms.active; offset += width) {
    Expr k = kBegin + offset;
    Lanes lanes{width, std::min(width, terms.active - offset), terms.count};
    for (auto [column, n] : llvm::enumerate(columns)) {
      if (shared < width || offset % shared == 0)
        parameters[column] = decoder.loadParameters(k, n, lanes);
      Expr weights = decode(k, n, lanes, parameters[column]);
      for (int64_t part = 0; part < lanes.active; part += span) {
        int64_t chain = (offset + part) / span % chains;
        for (int64_t index : llvm::seq(blockRows)) {
          Expr &sum = sums[(chain * blockRows + index) * blockColumns + column];
          sum = multiply(product.activations.load(row + index, k + part,
                                                  {span, span, terms.count}),
                         slice(weights, part, span), parameters[column], sum);
        }
      }
    }
  }
  return sums;
}

void StreamingSchedule::sumBlock(const Tile &tile, Expr row,
                                 ArrayRef<Expr> columns) {
  int64_t size = blockRows * blockColumns, span = step.getSpan();
  Expr end = kernel.index(product.sizeK), whole = end - end % stride;
  Type type = hasGroups ? product.sumType : step.sumType;
  Expr zero = Expr::constant(kernel.b, VectorType::get(step.lanes, type), 0);
  Exprs sums = emitLoop(
      kernel.index(0), whole, stride, Exprs(chains * size, zero),
      [&](Expr k, ArrayRef<Expr> before) {
        for (Expr column : columns)
          decoder.prefetch(k + kPrefetchLines * decoder.getCodesPerLine(),
                           column, /*isFar=*/true);
        return accumulate(row, columns, k, Lanes::full(stride), before);
      });
  if (product.sizeK.isStatic())
    sums = accumulate(row, columns, whole,
                      {stride, product.sizeK.get() % stride}, sums);
  else
    sums = emitLoop(whole, end, span, sums, [&](Expr k, ArrayRef<Expr> before) {
      return accumulate(row, columns, k, {span, span, (end - k).atMost(span)},
                        before);
    });

  for (int64_t index : llvm::seq(size)) {
    Expr sum = chains == 2 ? sums[index] + sums[size + index] : sums[index];
    sum = convertElement(reduceLanes(sum, std::plus()), type, product.sumType);
    int64_t column = index % blockColumns;
    if (decoder.weight.scale && !hasGroups)
      sum = sum * decoder.getScale(decoder.loadParameters(kernel.index(0),
                                                          columns[column],
                                                          Lanes::scalar()),
                                   product.sumType);
    tile.sums.store(sum,
                    tile.sums.locate({row + index / blockColumns,
                                      columns[column] - tile.nBegin}),
                    Lanes::scalar());
  }
}

void StreamingSchedule::emit() {
  int64_t rows = product.schedule.tileM;
  // Scratch memory is static, so rows of a dynamic length are read in place.
  if (product.sizeK.isStatic()) {
    int64_t paddedK = llvm::alignTo(product.sizeK.get(), step.getSpan());
    product.activations.allocate(rows, paddedK, paddedK, blockRows);
  }
  int64_t cost = std::min(kTaskColumns, product.sizeN.estimate()) * (rows + 2) *
                 (product.sizeK.estimate() / step.lanes + 4);
  product.emitTiles(kTaskColumns, cost, [&](const Tile &tile) {
    Expr zero = kernel.index(0);
    Expr count = product.hasStaticRows && rows < product.sizeM.get() + blockRows
                     ? zero + rows
                     : (tile.mEnd - tile.mBegin + (blockRows - 1)) / blockRows *
                           blockRows;
    product.activations.stage(tile.mBegin, count, zero);
    Expr gap = (tile.nEnd - tile.nBegin + (blockColumns - 1)) / blockColumns;
    // Rows vary fastest, so that later blocks find the weights in cache.
    emitLoop(tile.nBegin, tile.nBegin + gap, 1, [&](Expr n) {
      Exprs columns;
      for (int64_t column : llvm::seq(blockColumns))
        columns.push_back((n + gap * column).atMost(tile.nEnd - 1));
      emitLoop(zero, count, blockRows,
               [&](Expr row) { sumBlock(tile, row, columns); });
    });
  });
}

void cpu::emitStreamingSchedule(Product &product) {
  StreamingSchedule(product).emit();
}
