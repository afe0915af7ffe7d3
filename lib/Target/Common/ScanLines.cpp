//===- ScanLines.cpp - The sequential part of a scan ----------------------===//

#include "ScanLines.h"

#include "opmath/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::opmath;

ScanLines::ScanLines(KernelBuilder &kernel, ScanOp op, ArrayRef<Expr> start,
                     Lanes lanes)
    : kernel(kernel), operand(op.getSelf()), result(op), mode(op.getMode()),
      dim(op.getDim()), element(op.getType().getElementType()),
      totalType(getScanType(element)), start(start), lanes(lanes) {}

Expr ScanLines::createIdentity() const {
  return broadcast(opmath::createIdentity(kernel.b, mode, totalType), lanes);
}

Expr ScanLines::combine(Expr lhs, Expr rhs) const {
  return combineElements(mode, totalType, lhs, rhs);
}

Expr ScanLines::accumulate(Expr begin, Expr end, Expr total,
                           bool stores) const {
  Buffer output = *kernel.findBuffer(result);
  auto step = [&](Expr index, ArrayRef<Expr> before) -> Exprs {
    Exprs position = start;
    position[dim] = index;
    Expr value = kernel.read(operand, position, position.size() - 1, lanes);
    Expr after = combine(before[0], convertElement(value, element, totalType));
    if (stores)
      output.store(convertElement(after, totalType, element),
                   output.locate(position), lanes, output.strides.back());
    return {after};
  };
  return emitLoop(begin, end, 1, total, step).front();
}
