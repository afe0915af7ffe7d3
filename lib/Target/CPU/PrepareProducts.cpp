//===- PrepareProducts.cpp - Convert what product kernels do not ----------===//

#include "Product/Product.h"
#include "opmath/Target/CPU/Passes.h"

namespace mlir::opmath::cpu {
#define GEN_PASS_DEF_PREPAREPRODUCTSPASS
#include "opmath/Target/CPU/Passes.h.inc"
} // namespace mlir::opmath::cpu

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

static void prepare(FusedMatmulOp op, const Processor &cpu) {
  MultiplyStep step = MultiplyStep::choose(op, cpu);
  ImplicitLocOpBuilder b(op.getLoc(), op);
  op.getLhsMutable().set(b.createOrFold<CastOp>(op.getLhs(), step.lhsType));

  Type element = op.getType().getElementType();
  if (element == step.sumType)
    return;
  op.getResult().setType(op.getType().clone(step.sumType));
  b.setInsertionPointAfter(op);
  auto narrowed = CastOp::create(b, op, element);
  op.getResult().replaceAllUsesExcept(narrowed, narrowed);
}

namespace {
struct PrepareProducts : cpu::impl::PrepareProductsPassBase<PrepareProducts> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Processor> processor =
        Processor::get(cpu, getOperation()->getLoc());
    if (failed(processor))
      return signalPassFailure();
    getOperation()->walk([&](FusedMatmulOp op) { prepare(op, *processor); });
  }
};
} // namespace
