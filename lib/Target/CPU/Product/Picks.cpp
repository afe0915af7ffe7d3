//===- Picks.cpp - Gather the rows that pick one matrix -------------------===//

#include "Picks.h"

#include "../../Common/Weight.h"
#include "opmath/Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

/// Scratch memory is static, so a longer batch is taken in parts.
constexpr int64_t kMaxPickedRows = 16384;

Expr PickedRows::findBatch(Expr row) const {
  return places.load(row, Lanes::scalar())
      .to<arith::IndexCastOp>(row.getType());
}

void cpu::forEachPickedMatrix(Kernel &kernel, plan::ProductOp op,
                              function_ref<void(const PickedRows &)> body) {
  Size total = getSizes(op).front();
  int64_t capacity =
      total.isStatic() ? std::min(total.get(), kMaxPickedRows) : kMaxPickedRows;
  Buffer picks = kernel.getBuffer(op.getPicks());
  Buffer places = kernel.allocateScratch(kernel.b.getI64Type(), {capacity});
  Expr zero = kernel.index(0), end = kernel.index(total);

  auto collect = [&](Expr matrix, Expr first) {
    return emitLoop(
        first, (first + capacity).atMost(end), 1, zero,
        [&](Expr place, ArrayRef<Expr> count) -> Exprs {
          // Each position is written without a branch, and is kept only if the
          // count then advances.
          places.store(place.to<arith::IndexCastOp>(places.element), count[0],
                       Lanes::scalar());
          Expr pick = picks.load(picks.locate(place), Lanes::scalar())
                          .to<arith::IndexCastOp>(place.getType());
          return {pick.equals(matrix).select(count[0] + 1, count[0])};
        });
  };
  emitLoop(zero, zero + Weight::of(op).shape.front(), 1, [&](Expr matrix) {
    emitLoop(zero, end, capacity, [&](Expr first) {
      body({matrix, collect(matrix, first).front(), places});
    });
  });
}
