//===- VerifyContract.cpp - Reject IR that breaks the contract ------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Transforms/Passes.h"
#include "opmath/Transforms/Widened.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_VERIFYCONTRACTPASS
#include "opmath/Transforms/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

static LogicalResult verifyContract(Operation *op) {
  if (isKept(op))
    return success();
  if (op->hasTrait<Composite>())
    return op->emitOpError("is a composite: run --opmath-decompose first");
  if (auto compute = dyn_cast<OpmathOpInterface>(op))
    return verifyWidened(compute);

  // Even `contract` is harmful: upstream removes extf(truncf x) under it.
  auto fastMath = dyn_cast<arith::ArithFastMathInterface>(op);
  arith::FastMathFlagsAttr flags =
      fastMath ? fastMath.getFastMathFlagsAttr() : nullptr;
  if (flags && flags.getValue() != arith::FastMathFlags::none)
    return op->emitOpError("has fast-math flags, which may change its result");
  return success();
}

namespace {
struct VerifyContract : opmath::impl::VerifyContractPassBase<VerifyContract> {
  void runOnOperation() override {
    getOperation()->walk([&](Operation *op) {
      if (failed(verifyContract(op)))
        signalPassFailure();
    });
    markAllAnalysesPreserved();
  }
};
} // namespace
