//===- Bags.cpp - The kernel of an embedding bag --------------------------===//
//
// A task is one bag. The bag's sums stay in registers while its rows are
// decoded. Later rows are prefetched, since the hardware cannot predict them.
//
//===----------------------------------------------------------------------===//

#include "Bags.h"

#include "Product/Decoder.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

/// About as many cache lines as a core can wait for at once.
constexpr int64_t kLinesAhead = 48;
enum BagCheck : uint8_t { OffsetsCheck, IndexCheck };

namespace {
class Bags {
public:
  Bags(Kernel &kernel, EmbeddingBagOp op)
      : kernel(kernel), op(op), type(op.getType().getElementType()),
        decoder(kernel, Weight::of(op), /*readsRows=*/true),
        indexCount(getSizes(op.getIndices())[0]),
        columnCount(op.getType().getDimSize(1)),
        width(2 * kernel.cpu.getLanes(type)) {}

  void emit();

private:
  Expr load(Value vector, Expr position) const;
  void prefetchRow(Expr position);
  Expr combine(Expr sum, Expr row, Expr column, Lanes lanes, Expr position,
               Expr count);
  void reduceColumns(Expr bag, Expr begin, Expr end, Expr first, int64_t count);

  Kernel &kernel;
  EmbeddingBagOp op;
  Type type;
  Decoder decoder;
  Size indexCount;
  int64_t columnCount;
  /// The vector width is two registers, so that narrow codes are decoded a full
  /// register at a time.
  int64_t width;
};
} // namespace

Expr Bags::load(Value vector, Expr position) const {
  Buffer buffer = kernel.getBuffer(vector);
  return buffer.load(buffer.locate(position), Lanes::scalar());
}

static Expr toIndex(Expr value) {
  return value.to<arith::IndexCastOp>(value.getBuilder().getIndexType());
}

void Bags::prefetchRow(Expr position) {
  int64_t perLine = decoder.getCodesPerLine();
  int64_t lines =
      std::min(llvm::divideCeilSigned(columnCount, perLine), kLinesAhead / 2);
  Expr ahead =
      (position + kLinesAhead / lines).atMost(kernel.index(indexCount - 1));
  Expr row = toIndex(load(op.getIndices(), ahead));
  for (int64_t line : llvm::seq(lines))
    decoder.prefetch(row, row.like(line * perLine));
  if (columnCount % perLine != 0)
    decoder.prefetch(row, row.like(columnCount - 1));
}

/// Adds one row of the table to `sum`, which has `count` rows so far.
Expr Bags::combine(Expr sum, Expr row, Expr column, Lanes lanes, Expr position,
                   Expr count) {
  // As in eager, a NaN is the maximum only if it comes first.
  if (op.getMode() == BagMode::Max) {
    Expr value = decoder.decode(row, column, lanes, type);
    return count.equals(0).select(value, sum.atLeast(value));
  }
  Parameters parameters = decoder.loadParameters(row, column, lanes);
  Expr value = decoder.subtract(decoder.loadCodes(row, column, lanes),
                                parameters.zeroPoint, type);
  Expr factor = Expr::constant(kernel.b, type, decoder.getFactor(type));
  if (Value weights = op.getWeights())
    factor = factor * convertElement(load(weights, position),
                                     getElementTypeOrSelf(weights), type);
  if (parameters.scale) {
    Expr scale = decoder.getScale(parameters, type);
    factor = scale * spread(factor, scale);
  }
  return value.fma(spread(factor, value), sum);
}

/// Reduces the indices [begin, end) for `count` columns from `first` on.
void Bags::reduceColumns(Expr bag, Expr begin, Expr end, Expr first,
                         int64_t count) {
  int64_t vectors = llvm::divideCeil(count, width);
  auto getLanes = [&](int64_t vector) {
    return Lanes{width, std::min(width, count - vector * width)};
  };
  // The sums, then the number of rows in them.
  Exprs state(vectors,
              Expr::constant(kernel.b, VectorType::get(width, type), 0));
  state.push_back(kernel.index(0));
  state =
      emitLoop(begin, end, 1, state, [&](Expr position, ArrayRef<Expr> old) {
        prefetchRow(position);
        Expr index = load(op.getIndices(), position);
        Expr isUsed = index.compare(arith::CmpIPredicate::ult,
                                    op.getTable().getType().getDimSize(0));
        kernel.reportIf(~isUsed, op, IndexCheck);
        if (op.getPadding())
          isUsed = isUsed & index.differs(*op.getPadding());
        // A loop of zero or one iteration stands in for an `if` with several
        // results.
        Expr turns = isUsed.select(kernel.index(1), 0);
        return emitLoop(
            kernel.index(0), turns, 1, old, [&](Expr, ArrayRef<Expr> sums) {
              Exprs updated;
              for (int64_t vector : llvm::seq(vectors))
                updated.push_back(combine(
                    sums[vector], toIndex(index), first + vector * width,
                    getLanes(vector), position, sums.back()));
              updated.push_back(sums.back() + 1);
              return updated;
            });
      });

  Buffer result = kernel.getBuffer(op);
  for (int64_t vector : llvm::seq(vectors)) {
    Expr value = state[vector];
    if (op.getMode() == BagMode::Mean)
      value = value / spread(state.back()
                                 .atLeast(1)
                                 .to<arith::IndexCastOp>(kernel.b.getI64Type())
                                 .to<arith::SIToFPOp>(type),
                             value);
    result.store(value, result.locate({bag, first + vector * width}),
                 getLanes(vector));
  }
}

void Bags::emit() {
  Size bags = getSizes(op)[0];
  if (bags * columnCount == 0)
    return kernel.setTasks(0, 0);
  kernel.setTasks(bags, (indexCount.estimate() / bags.estimate() + 1) *
                            (columnCount + 64));

  int64_t strip = kernel.cpu.getVectorRegisters() / 4 * width;
  int64_t rest = columnCount % strip;
  emitLoop(kernel.getFirstTask(), kernel.getEndTask(), 1, [&](Expr bag) {
    Expr begin = toIndex(load(op.getOffsets(), bag));
    Expr end = toIndex(load(op.getOffsets(), bag + 1));
    Expr isValid = (begin >= 0) & (begin <= end) &
                   (end <= kernel.index(indexCount)) &
                   (bag.differs(0) | begin.equals(0));
    kernel.reportIf(~isValid, op, OffsetsCheck);
    end = isValid.select(end, begin);
    Expr whole = kernel.index(columnCount - rest);
    emitLoop(kernel.index(0), whole, strip,
             [&](Expr first) { reduceColumns(bag, begin, end, first, strip); });
    if (rest != 0)
      reduceColumns(bag, begin, end, whole, rest);
  });
}

void cpu::emitBags(Kernel &kernel, EmbeddingBagOp op) {
  Bags(kernel, op).emit();
}
