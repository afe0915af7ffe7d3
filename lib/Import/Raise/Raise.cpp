//===- Raise.cpp - Find a dequantize in upstream's dialects ---------------===//
//
// No list of spellings would be complete. So each op on the way from narrow
// data to a product is translated by itself, and --opmath-raise-dequantize then
// sees what it would see of a PyTorch program.
//
//===----------------------------------------------------------------------===//

#include "Raiser.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Pass/PassManager.h"
#include "opmath/Dialect/Composites.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Import/Passes.h"
#include "opmath/Transforms/Passes.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_RAISEPASS
#include "opmath/Import/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

/// Whether `op`, which has one result, makes wider numbers from a narrow
/// tensor.
static bool beginsDecoding(Operation *op) {
  Type result = op->getResult(0).getType();
  return llvm::any_of(op->getOperandTypes(), isNarrowTensor) &&
         !isNarrowTensor(result) && !getElementTypeOrSelf(result).isInteger(1);
}

/// Whether `op` is a product or a reduction, whose result is no longer a
/// weight.
static bool endsDecoding(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return structured ? !structured.isAllParallelLoops()
                    : isa<AddmmOp, AttentionOp, EmbeddingBagOp, FusedMatmulOp,
                          MatmulOp, tosa::MatMulOp>(op);
}

namespace {
struct Raise : opmath::impl::RaisePassBase<Raise> {
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation()->walk([&](Operation *op) {
      if (op->getNumResults() == 1 && op != getOperation() &&
          isa<RankedTensorType>(op->getResult(0).getType()))
        ops.push_back(op);
    });

    DenseSet<Value> decoded;
    bool hasRaised = false;
    for (Operation *op : ops) {
      if (!beginsDecoding(op) &&
          llvm::none_of(op->getOperands(), [&](Value operand) {
            return decoded.contains(operand);
          }))
        continue;
      bool isOurs = isa_and_nonnull<OpmathDialect>(op->getDialect());
      Value result = isOurs ? op->getResult(0) : Raiser(op).run();
      hasRaised |= result && !isOurs;
      if (result && !endsDecoding(op))
        decoded.insert(result);
    }
    if (!hasRaised)
      return markAllAnalysesPreserved();

    // That pass also erases the ops that were replaced.
    OpPassManager recognition(getOperation()->getName());
    recognition.addPass(createRaiseDequantizePass());
    if (failed(runPipeline(recognition, getOperation())))
      signalPassFailure();
  }
};
} // namespace
