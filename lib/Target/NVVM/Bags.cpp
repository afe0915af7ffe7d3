//===- Bags.cpp - The kernel of an embedding bag --------------------------===//
//
// A thread sums one vector of a bag's columns, so a warp reads whole rows.
//
//===----------------------------------------------------------------------===//

#include "Matrix.h"
#include "Schedules.h"
#include "ThreadNest.h"
#include "opmath/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

enum BagCheck : uint8_t { OffsetsCheck, IndexCheck };

/// A thread loads this many rows before it uses the first.
constexpr int64_t kRowsInFlight = 4;

static Expr load(Kernel &kernel, Value vector, Expr position, Type type) {
  Buffer buffer = kernel.getBuffer(vector);
  return convertElement(buffer.load(buffer.locate(position), Lanes::scalar()),
                        buffer.element, type);
}

/// Returns the range of a bag's indices, which is empty if the offsets are
/// invalid.
static std::pair<Expr, Expr> findRange(Kernel &kernel, EmbeddingBagOp op,
                                       Expr bag) {
  Type i64 = kernel.b.getI64Type();
  Expr begin = load(kernel, op.getOffsets(), bag, i64),
       end = load(kernel, op.getOffsets(), bag + 1, i64);
  Expr count =
      kernel.index(getSizes(op.getIndices())[0]).to<arith::IndexCastOp>(i64);
  Expr isValid = (begin >= 0) & (begin <= end) & (end <= count) &
                 (bag.differs(0) | begin.equals(0));
  kernel.reportIf(~isValid, op, OffsetsCheck);
  auto keep = [&](Expr bound) {
    return isValid.select(bound, 0).to<arith::IndexCastOp>(bag.getType());
  };
  return {keep(begin), keep(end)};
}

/// Adds one row to `state`: the sums, the number of rows in them, and whether
/// an index was invalid. The code has no branch, so that several rows can be in
/// flight.
static Exprs addRow(Kernel &kernel, EmbeddingBagOp op, const Matrix &table,
                    ArrayRef<Expr> state, Expr position, Expr isInside,
                    Expr column) {
  Expr sum = state[0], count = state[1];
  Expr index = load(kernel, op.getIndices(), position, kernel.b.getI64Type());
  Expr isValid = index.compare(arith::CmpIPredicate::ult, table.rows.get());
  Expr isUsed = isValid & isInside;
  if (op.getPadding())
    isUsed = isUsed & index.differs(*op.getPadding());
  Expr updated = sum;
  if (table.rows != 0) {
    Expr row =
        isValid.select(index, 0).to<arith::IndexCastOp>(column.getType());
    Expr values = table.read(row, column, sum.getLanes(), sum.getElementType());
    // As in eager, a NaN is the maximum only if it comes first.
    if (op.getMode() == BagMode::Max)
      updated = count.equals(0).select(values, sum.atLeast(values));
    else if (Value weights = op.getWeights())
      updated = values.fma(
          spread(load(kernel, weights, position, sum.getElementType()), values),
          sum);
    else
      updated = sum + values;
  }
  return {isUsed.select(updated, sum), isUsed.select(count + 1, count),
          state[2] | ~isValid};
}

void nvvm::emitBags(Kernel &kernel, EmbeddingBagOp op) {
  Matrix table(kernel, Weight::of(op));
  Buffer result = kernel.getBuffer(op).along(1);
  int64_t width =
      table.isDense()
          ? fitWidth(std::min<int64_t>(128 / table.getCodeBits(), 8),
                     table.sizeK, table.units)
          : 1;
  Sizes counts = {getSizes(op)[0], table.sizeK / width};
  if (multiplyAll(counts) == 0)
    return;
  Team team =
      Team::distribute(kernel, multiplyAll(counts), 1, /*isAdjacent=*/true);
  emitIf(team.isActive, [&] {
    ImplicitLocOpBuilder &b = kernel.b;
    Exprs place = delinearize(team.item, counts);
    Expr column = place[1] * width;
    auto [begin, end] = findRange(kernel, op, place[0]);
    Lanes lanes = Lanes::full(width);
    Exprs state = {Expr::constant(b, lanes.getType(result.element), 0),
                   Expr::constant(b, b.getI64Type(), 0),
                   Expr::constant(b, b.getI1Type(), 0)};
    state = emitLoop(begin, end, kRowsInFlight, state,
                     [&](Expr first, ArrayRef<Expr> before) {
                       Exprs after(before);
                       for (int64_t number : llvm::seq(kRowsInFlight))
                         after = addRow(kernel, op, table, after,
                                        (first + number).atMost(end - 1),
                                        first + number < end, column);
                       return after;
                     });
    kernel.reportIf(state[2], op, IndexCheck);
    Expr value = state[0];
    if (op.getMode() == BagMode::Mean)
      value = value /
              spread(state[1].atLeast(1).to<arith::SIToFPOp>(result.element),
                     value);
    result.store(value, result.locate({place[0], column}), lanes,
                 result.strides[1]);
  });
}
