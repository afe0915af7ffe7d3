//===- Sort.cpp - The kernel that sorts long rows -------------------------===//
//
// A task is one row. If only a few of its positions are wanted, as for top-k,
// each key is compared with the worst so far, and rarely inserted. Otherwise
// the row gets a radix sort, from the lowest digit up. Both are stable.
//
//===----------------------------------------------------------------------===//

#include "Sort.h"

#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

/// Insertion suits a result of up to this many positions, if it is at most this
/// part of its row.
constexpr int64_t kMaxInserted = 256, kInsertedShare = 4;
constexpr int64_t kDigitBits = 8, kDigits = 1 << kDigitBits;

namespace {
class RowSorter {
public:
  RowSorter(Kernel &kernel, plan::SortRowsOp op, ArrayRef<Expr> row)
      : kernel(kernel), op(op), row(row),
        keyType(getElementTypeOrSelf(op.getKeys())),
        length(op.getKeys().getType().getShape().back()),
        wanted(op.getType().getShape().back()),
        width(kernel.cpu.getLanes(keyType)) {}

  /// Each returns a buffer of i32, whose first elements are the row's result.
  Buffer selectByInsertion();
  Buffer sortByDigits();

  void storeResult(const Buffer &positions);

private:
  Exprs locate(Expr column) const {
    Exprs position = row;
    position.push_back(column);
    return position;
  }
  Expr readKeys(Expr column, Lanes lanes) const {
    return kernel.read(op->getOperand(0), locate(column), row.size(), lanes);
  }
  Expr toPosition(Expr index) const {
    return index.to<arith::IndexCastOp>(kernel.b.getI32Type());
  }
  void insert(const Buffer &keys, const Buffer &positions, Expr key,
              Expr column);

  Kernel &kernel;
  plan::SortRowsOp op;
  Exprs row;
  Type keyType;
  int64_t length, wanted, width;
};
} // namespace

/// Moves the greater keys up by one slot, a vector at a time from the top.
/// Before `column` reaches a slot, the slot is empty.
void RowSorter::insert(const Buffer &keys, const Buffer &positions, Expr key,
                       Expr column) {
  Lanes lanes = Lanes::full(width);
  int64_t vectors = llvm::divideCeilSigned(wanted, width);
  emitLoop(kernel.index(0), kernel.index(vectors), 1, [&](Expr turn) {
    Expr first = (turn.like(vectors - 1) - turn) * width;
    auto isGreater = [&](Expr slot) {
      return (broadcast(key, lanes) < keys.load(keys.locate(slot), lanes)) |
             (toPosition(lanes.getSteps(kernel.b)) >=
              broadcast(toPosition(column - slot), lanes));
    };
    Expr takesLower = isGreater(first - 1), changes = isGreater(first);
    for (auto [buffer, value] :
         {std::pair(&keys, key), std::pair(&positions, toPosition(column))}) {
      Expr at = buffer->locate(first);
      buffer->store(takesLower.select(buffer->load(at - 1, lanes),
                                      changes.select(broadcast(value, lanes),
                                                     buffer->load(at, lanes))),
                    at, lanes);
    }
  });
}

Buffer RowSorter::selectByInsertion() {
  // The slot before the first has the least key, so that nothing passes it.
  auto allocateSlots = [&](Type element) {
    Buffer slots = kernel.allocateScratch(element, {wanted + 2 * width});
    slots.offset = slots.offset + width;
    return slots;
  };
  Buffer keys = allocateSlots(keyType),
         positions = allocateSlots(kernel.b.getI32Type());
  Expr zero = kernel.index(0);
  keys.store(Expr::constant(kernel.b, keyType,
                            llvm::minIntN(keyType.getIntOrFloatBitWidth())),
             keys.locate(zero - 1), Lanes::scalar());

  auto isWanted = [&](Expr candidates, Expr column) {
    Expr worst = keys.load(keys.locate(zero + (wanted - 1)), Lanes::scalar());
    return anyLane(candidates < spread(worst, candidates)) | (column < wanted);
  };
  emitVectorLoop(zero, zero + length, length, width,
                 [&](Expr first, Lanes part) {
                   emitIf(isWanted(readKeys(first, part), first), [&] {
                     emitLoop(first, first + part.active, 1, [&](Expr column) {
                       Expr key = readKeys(column, Lanes::scalar());
                       emitIf(isWanted(key, column),
                              [&] { insert(keys, positions, key, column); });
                     });
                   });
                 });
  return positions;
}

Buffer RowSorter::sortByDigits() {
  Type i32 = kernel.b.getI32Type();
  Lanes one = Lanes::scalar();
  int64_t bits = keyType.getIntOrFloatBitWidth();
  // Each pass reads one half of these, and writes the other.
  Buffer keys = kernel.allocateScratch(keyType, {2, length}),
         positions = kernel.allocateScratch(i32, {2, length}),
         starts = kernel.allocateScratch(i32, {kDigits});
  Expr zero = kernel.index(0), end = kernel.index(length);
  emitVectorLoop(zero, end, length, width, [&](Expr column, Lanes part) {
    // With its sign flipped, a key's digits can be compared as unsigned.
    keys.store(readKeys(column, part) ^ llvm::minIntN(bits),
               keys.locate({zero, column}), part);
    positions.store(
        toPosition(broadcast(column, part) + part.getSteps(kernel.b)),
        positions.locate({zero, column}), part);
  });

  emitLoop(zero, zero + bits / kDigitBits, 1, [&](Expr pass) {
    Expr from = pass & 1, to = from ^ 1;
    Expr shift = (pass * kDigitBits).to<arith::IndexCastOp>(keyType);
    // Returns the count of the digit of `key`, and raises it by one.
    auto countDigit = [&](Expr key) {
      Expr at = starts.locate((key.shiftRightUnsigned(shift) & (kDigits - 1))
                                  .to<arith::IndexCastOp>(zero.getType()));
      Expr count = starts.load(at, one);
      starts.store(count + 1, at, one);
      return count.to<arith::IndexCastOp>(zero.getType());
    };
    emitLoop(zero, zero + kDigits, width, [&](Expr digit) {
      starts.store(toPosition(zero), starts.locate(digit), Lanes::full(width));
    });
    emitLoop(zero, end, 1, [&](Expr column) {
      countDigit(keys.load(keys.locate({from, column}), one));
    });
    emitLoop(zero, zero + kDigits, 1, toPosition(zero),
             [&](Expr digit, ArrayRef<Expr> before) -> Exprs {
               Expr count = starts.load(starts.locate(digit), one);
               starts.store(before[0], starts.locate(digit), one);
               return {before[0] + count};
             });
    emitLoop(zero, end, 1, [&](Expr column) {
      Expr key = keys.load(keys.locate({from, column}), one);
      Expr place = countDigit(key);
      keys.store(key, keys.locate({to, place}), one);
      positions.store(positions.load(positions.locate({from, column}), one),
                      positions.locate({to, place}), one);
    });
  });
  // The number of passes is even, so the last one wrote the first half.
  positions.strides = {1};
  return positions;
}

void RowSorter::storeResult(const Buffer &positions) {
  Buffer result = *kernel.findBuffer(op);
  emitVectorLoop(
      kernel.index(0), kernel.index(wanted), wanted, width,
      [&](Expr column, Lanes part) {
        result.store(positions.load(positions.locate(column), part).resize(64),
                     result.locate(locate(column)), part,
                     result.strides.back());
      });
}

void cpu::emitSort(Kernel &kernel, plan::SortRowsOp op) {
  Sizes rows = getSizes(op);
  int64_t wanted = rows.pop_back_val().get(),
          length = op.getKeys().getType().getShape().back();
  bool inserts = wanted <= std::min(kMaxInserted, length / kInsertedShare);
  kernel.setTasks(multiplyAll(rows),
                  inserts ? length / 4 + 100 * wanted : 40 * length);
  emitLoop(kernel.getFirstTask(), kernel.getEndTask(), 1, [&](Expr task) {
    RowSorter sorter(kernel, op, delinearize(task, rows));
    sorter.storeResult(inserts ? sorter.selectByInsertion()
                               : sorter.sortByDigits());
  });
}
