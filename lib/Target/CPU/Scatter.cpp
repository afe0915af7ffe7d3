//===- Scatter.cpp - The kernel of a scatter ------------------------------===//

#include "Scatter.h"

#include "opmath/Conversion/Elements.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Plan/Plan.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

/// A task is a strip of columns, so that the rows are combined in order.
void cpu::emitScatter(Kernel &kernel, ScatterOp op) {
  Size rows = getSizes(op)[0], updates = getSizes(op.getSource())[0];
  int64_t columns = op.getType().getDimSize(1);
  Size copied = op->hasAttr(plan::kInPlaceAttrName) ? 0 : rows;
  if (rows * columns == 0)
    return kernel.setTasks(0, 0);
  int64_t lanes = kernel.cpu.getVectorBytes() / 4, strip = 4 * lanes;
  kernel.setTasks(llvm::divideCeil(columns, strip),
                  8 * (copied + updates).estimate());

  Buffer result = *kernel.findBuffer(op);
  auto forColumns = [&](function_ref<void(Expr, Lanes)> body) {
    if (columns == 1)
      return body(kernel.index(0), Lanes::scalar());
    emitVectorLoop(kernel.getFirstTask() * strip,
                   (kernel.getEndTask() * strip).atMost(columns), columns,
                   lanes, body);
  };
  auto copy = [&](ArrayRef<Expr> at, Lanes part, unsigned along) {
    result.store(kernel.read(op.getSelf(), at, along, part), result.locate(at),
                 part);
  };

  Expr zero = kernel.index(0);
  if (columns == 1)
    emitVectorLoop(zero, kernel.index(copied), copied, lanes,
                   [&](Expr row, Lanes part) { copy({row, zero}, part, 0); });
  else
    emitLoop(zero, kernel.index(copied), 1, [&](Expr row) {
      forColumns(
          [&](Expr column, Lanes part) { copy({row, column}, part, 1); });
    });

  emitLoop(zero, kernel.index(updates), 1, [&](Expr update) {
    Expr target = kernel.read(op.getIndex(), update, 0, Lanes::scalar());
    Expr isValid = target.compare(
        arith::CmpIPredicate::ult,
        kernel.index(rows).to<arith::IndexCastOp>(target.getType()));
    kernel.reportIf(~isValid, op);
    Expr row = target.to<arith::IndexCastOp>(zero.getType());
    emitIf(isValid, [&] {
      forColumns([&](Expr column, Lanes part) {
        Expr combined = combineElements(
            op.getMode(), op.getType().getElementType(),
            kernel.read(op, {row, column}, 1, part),
            kernel.read(op.getSource(), {update, column}, 1, part));
        result.store(combined, result.locate({row, column}), part);
      });
    });
  });
}
