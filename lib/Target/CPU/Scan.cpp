//===- Scan.cpp - The kernel of a scan ------------------------------------===//

#include "Scan.h"

#include "../Common/ScanLines.h"
#include "opmath/Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::opmath;

/// A task is one line, or a vector of adjacent lines if the last dimension is
/// not the scanned one. So each line is accumulated in eager's order.
void cpu::emitScan(Kernel &kernel, ScanOp op) {
  Sizes counts = getSizes(op);
  if (llvm::is_contained(counts, 0))
    return kernel.setTasks(0, 0);
  Size length = std::exchange(counts[op.getDim()], 1), columns = counts.back();
  int64_t width = columns == 1 ? 1 : kernel.cpu.getVectorBytes() / 4;
  counts.back() = columns.ceilDiv(width);
  kernel.setTasks(multiplyAll(counts), 8 * length.estimate());

  emitLoop(kernel.getFirstTask(), kernel.getEndTask(), 1, [&](Expr task) {
    Exprs start = delinearize(task, counts);
    auto scan = [&](Expr column, Lanes lanes) {
      start.back() = column;
      ScanLines lines(kernel, op, start, lanes);
      lines.accumulate(kernel.index(0), kernel.index(length),
                       lines.createIdentity(), /*stores=*/true);
    };
    Expr first = start.back() * width;
    if (width == 1)
      scan(first, Lanes::scalar());
    else
      emitVectorLoop(first, (first + width).atMost(kernel.index(columns)),
                     columns, width, scan);
  });
}
