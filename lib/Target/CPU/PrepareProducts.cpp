//===- PrepareProducts.cpp - Give each product what its kernel reads ------===//

#include "Product/Problem.h"
#include "RoundActivations.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Target/CPU/Passes.h"

namespace mlir::opmath::cpu {
#define GEN_PASS_DEF_PREPAREPRODUCTSPASS
#include "opmath/Target/CPU/Passes.h.inc"
} // namespace mlir::opmath::cpu

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;
using plan::ProductOp;

/// Up to here a product waits for memory, whatever the layout of its weight.
constexpr int64_t kMaxRowsInPlace = 5;

/// A copy of a weight that kernels can read as it is may grow by this part,
/// since it repeats the scales that columns share.
constexpr int64_t kGrowthDivisor = 8;

static bool choosePacking(ProductOp op, plan::Format &format,
                          int64_t storedBytes, const Processor &cpu) {
  format.lanes = cpu.getVectorBytes() / 4;
  // Steps on integers take fields only as bytes.
  if (format.hasFields() && multipliesBytes(op, Weight(format)))
    format.depth = 4;
  else if (format.hasFields() && op.getType().getElementType().isInteger())
    format.widenCodes(8);
  if (!format.fitUnits())
    return false;
  format.depth = chooseColumnStep(op, Weight(format), cpu).depth;
  if (!isReadInPlace(op))
    return true;

  // A copy must repay its memory.
  int64_t bytes = format.getBytes();
  Size rows = getSizes(op).end()[-2];
  bool isStreamed = rows.isStatic() && rows.get() <= kMaxRowsInPlace &&
                    op.getRhs().getDefiningOp<PermuteOp>();
  return isStreamed && !format.hasFields()
             ? 4 * bytes <= 3 * storedBytes
             : bytes <= storedBytes + storedBytes / kGrowthDivisor;
}

/// Has the kernel of a convolution read its image, so that no window is stored.
static void absorbWindows(ProductOp op) {
  WindowsOp windows = findWindows(op);
  Value scale = op.getLhsScale(), zeroPoint = op.getLhsZeroPoint();
  if (!windows || (scale && getTensorType(scale).getRank() != 0) ||
      (zeroPoint ? windows.getFill() != zeroPoint
                 : getSplatValue(windows.getFill()) != 0))
    return;
  op.getLhsMutable().set(windows.getImage());
  op.setWindowAttr(windows.getWindow());
}

namespace {
struct PrepareProducts : cpu::impl::PrepareProductsPassBase<PrepareProducts> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Processor> processor =
        Processor::get(cpu, getOperation()->getLoc());
    if (failed(processor))
      return signalPassFailure();
    auto choose = [&](ProductOp op, plan::Format &format, int64_t storedBytes) {
      return choosePacking(op, format, storedBytes, *processor);
    };
    if (failed(
            prepareProducts(getOperation(), choose, {.dynamicWeights = true})))
      return signalPassFailure();
    getOperation()->walk([](ProductOp op) {
      if (op.getFormat() &&
          mayRoundActivations(op, plan::Format::of(op.getFormat())))
        roundActivations(op);
      absorbWindows(op);
    });
  }
};
} // namespace
