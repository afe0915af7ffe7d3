//===- PrepareProducts.cpp - Give each product what its kernel reads ------===//

#include "../Common/Products.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "opmath/Plan/Weights/Generator.h"
#include "opmath/Target/NVVM/Passes.h"

namespace mlir::opmath::nvvm {
#define GEN_PASS_DEF_NVVMPREPAREPRODUCTSPASS
#include "opmath/Target/NVVM/Passes.h.inc"
} // namespace mlir::opmath::nvvm

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

/// Kernels read whole elements as fast where they lie.
static bool choosePacking(plan::ProductOp op, plan::Format &format, int64_t) {
  format.lanes = 1;
  format.depth = 2;
  // Tensor cores for integers take fields of four bits only.
  if (format.hasFields() &&
      (op.getLhsScale() || op.getType().getElementType().isInteger()))
    format.widenCodes(format.bits <= 4 ? 4 : 8);
  return format.bits <= 8 && format.fitUnits() &&
         format.getRows() % plan::kNibbleRows == 0 &&
         (format.hasFields() || !isReadInPlace(op));
}

/// Has the kernel of a convolution compute where each tap lies in its image, so
/// that no window is stored.
static void generateWindows(plan::ProductOp op) {
  WindowsOp windows = findWindows(op);
  if (!windows)
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  plan::Generator generator(b, getSizes(op.getLhs()));
  generator.isStored = [&](Value tensor) {
    return tensor == windows.getImage();
  };
  plan::GenerateOp rows =
      generator.finish(generator.trace(op.getLhs(), generator.coordinates),
                       getElementTypeOrSelf(op.getLhs()));
  rows->setAttr(op.getWindowAttrName(), windows.getWindow());
  op.getLhsMutable().set(rows);
}

namespace {
struct PrepareProducts
    : nvvm::impl::NVVMPrepareProductsPassBase<PrepareProducts> {
  void runOnOperation() override {
    if (failed(prepareProducts(getOperation(), choosePacking,
                               {.float8Activations = true})))
      return signalPassFailure();
    getOperation()->walk(generateWindows);
  }
};
} // namespace
