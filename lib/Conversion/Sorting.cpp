//===- Sorting.cpp - Lowering of argsort ----------------------------------===//
//
// A merge sort in which every element of every step is computed on its own, so
// that all loops are parallel. Short blocks are sorted by counting. Pairs of
// sorted runs are then merged, and no run grows longer than the result's rows.
//
//===----------------------------------------------------------------------===//

#include "Lowering.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::opmath;

namespace {
/// Builds the runs of an argsort. A tensor of runs has the shape
/// [...rows, runs, length], and holds positions in a row. A position past the
/// row's end fills up a run, and has the greatest key.
class Sorter {
public:
  Sorter(ImplicitLocOpBuilder &b, ArgsortOp op)
      : b(b), keys(op.getKeys()), rows(createSizes(b, keys)),
        rowLength(getTensorType(keys).getShape().back()),
        wanted(op.getType().getShape().back()) {
    rows.pop_back();
  }

  Value sortBlocks();
  Value mergePairs(Value runs);

private:
  /// `body` gets the row, the run's number and the place within the run.
  Value createRuns(int64_t count, int64_t length, Type element,
                   function_ref<Expr(ArrayRef<Expr>, Expr, Expr)> body);
  Expr extract(Value tensor, ArrayRef<Expr> row, ArrayRef<Expr> rest);
  Expr readKey(ArrayRef<Expr> row, Expr position);

  ImplicitLocOpBuilder &b;
  Value keys;
  SmallVector<OpFoldResult> rows;
  int64_t rowLength, wanted;
};
} // namespace

Value Sorter::createRuns(int64_t count, int64_t length, Type element,
                         function_ref<Expr(ArrayRef<Expr>, Expr, Expr)> body) {
  SmallVector<OpFoldResult> sizes = rows;
  sizes.append({b.getIndexAttr(count), b.getIndexAttr(length)});
  return createByCoordinates(b, sizes, element, [&](ArrayRef<Expr> at) {
    return body(at.drop_back(2), at.end()[-2], at.back());
  });
}

Expr Sorter::extract(Value tensor, ArrayRef<Expr> row, ArrayRef<Expr> rest) {
  SmallVector<Expr> position(row);
  llvm::append_range(position, rest);
  return extractElement(b, tensor, position);
}

Expr Sorter::readKey(ArrayRef<Expr> row, Expr position) {
  if (rowLength <= ArgsortOp::kShortRow)
    return extract(keys, row, position);
  Expr key = extract(keys, row, position.atMost(rowLength - 1));
  return (position < rowLength).select(key, llvm::maxIntN(key.getWidth()));
}

/// The rank of a key within its block is the number of keys that come before
/// it.
Value Sorter::sortBlocks() {
  int64_t block = std::min(rowLength, ArgsortOp::kShortRow),
          count = llvm::divideCeilSigned(rowLength, block);
  Type i32 = b.getI32Type();
  auto narrow = [&](Expr index) { return index.to<arith::IndexCastOp>(i32); };
  Value ranks = createRuns(
      count, block, i32, [&](ArrayRef<Expr> row, Expr run, Expr place) {
        Expr own = readKey(row, run * block + place), ownPlace = narrow(place);
        return createFold(block, ownPlace.like(0), [&](Expr other, Expr rank) {
          Expr key = readKey(row, run * block + other);
          Expr comesFirst =
              (key < own) | (key.equals(own) & (narrow(other) < ownPlace));
          return rank + comesFirst.resizeUnsigned(32);
        });
      });
  return createRuns(
      count, std::min(block, wanted), b.getI64Type(),
      [&](ArrayRef<Expr> row, Expr run, Expr place) {
        Expr rank = narrow(place);
        Expr found = createFold(block, rank.like(0), [&](Expr other, Expr old) {
          return extract(ranks, row, {run, other})
              .equals(rank)
              .select(narrow(other), old);
        });
        return (run * block).to<arith::IndexCastOp>(b.getI64Type()) +
               found.resize(64);
      });
}

/// Each place of a merged run finds, by a binary search, how many of the
/// elements before it come from the left run.
Value Sorter::mergePairs(Value runs) {
  int64_t count = getTensorType(runs).getShape().end()[-2],
          length = getTensorType(runs).getShape().back();
  auto merge = [&](ArrayRef<Expr> row, Expr pair, Expr place) {
    auto readPosition = [&](Expr run, Expr at) {
      Expr position =
          extract(runs, row,
                  {run.atMost(count - 1), at.atLeast(0).atMost(length - 1)})
              .to<arith::IndexCastOp>(b.getIndexType());
      return ((run < count) & (at < length)).select(position, rowLength);
    };
    Expr left = pair * 2, right = left + 1;
    auto isLeftFirst = [&](Expr inLeft, Expr inRight) {
      return readKey(row, readPosition(left, inLeft)) <=
             readKey(row, readPosition(right, inRight));
    };

    int64_t bits = llvm::Log2_64(length) + 1;
    Expr most = place.atMost(length);
    Expr taken =
        createFold(bits, (place - length).atLeast(0), [&](Expr bit, Expr low) {
          Expr more = low + (bit.like(1) << (bit.like(bits - 1) - bit));
          return ((more <= most) & isLeftFirst(more - 1, place - more))
              .select(more, low);
        });
    return ((taken < length) & isLeftFirst(taken, place - taken))
        .select(readPosition(left, taken), readPosition(right, place - taken))
        .to<arith::IndexCastOp>(b.getI64Type());
  };
  return createRuns(llvm::divideCeilSigned(count, 2),
                    std::min(2 * length, wanted), b.getI64Type(), merge);
}

static Value lowerArgsort(ImplicitLocOpBuilder &b, ArgsortOp op,
                          ArgsortOp::Adaptor) {
  ArrayRef<int64_t> shape = op.getType().getShape();
  if (shape.back() == 0)
    return tensor::EmptyOp::create(
        b, op.getType(),
        decomposeMixedValues(createSizes(b, op.getKeys())).second);
  Sorter sorter(b, op);
  Value runs = sorter.sortBlocks();
  while (getTensorType(runs).getShape().end()[-2] != 1)
    runs = sorter.mergePairs(runs);
  return createReshape(b, runs, shape);
}

void opmath::populateSortingLowerings(Lowerings &lowerings) {
  lowerings.add<ArgsortOp>(lowerArgsort);
}
