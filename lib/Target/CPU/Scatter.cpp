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
  auto read = [&](Value tensor, ArrayRef<Expr> at, Lanes part, unsigned along) {
    std::optional<Buffer> buffer = kernel.findBuffer(tensor);
    return broadcast(
        buffer
            ? buffer->load(buffer->locate(at), part, buffer->strides[along])
            : Expr::constant(kernel.b,
                             getSignlessType(getElementTypeOrSelf(tensor)), 0),
        part);
  };
  auto forColumns = [&](function_ref<void(Expr, Lanes)> body) {
    if (columns == 1)
      return body(kernel.index(0), Lanes::scalar());
    emitVectorLoop(kernel.getFirstTask() * strip,
                   (kernel.getEndTask() * strip).atMost(columns), columns,
                   lanes, body);
  };
  auto copy = [&](ArrayRef<Expr> at, Lanes part, unsigned along) {
    result.store(read(op.getSelf(), at, part, along), result.locate(at), part);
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
    Expr target = read(op.getIndex(), update, Lanes::scalar(), 0);
    Expr isValid = target.compare(
        arith::CmpIPredicate::ult,
        kernel.index(rows).to<arith::IndexCastOp>(target.getType()));
    kernel.reportIf(~isValid, op);
    Expr row = target.to<arith::IndexCastOp>(zero.getType());
    emitIf(isValid, [&] {
      forColumns([&](Expr column, Lanes part) {
        Expr combined =
            combineElements(op.getMode(), op.getType().getElementType(),
                            read(op, {row, column}, part, 1),
                            read(op.getSource(), {update, column}, part, 1));
        result.store(combined, result.locate({row, column}), part);
      });
    });
  });
}
