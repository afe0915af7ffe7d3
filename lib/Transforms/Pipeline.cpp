//===- Pipeline.cpp - From ATen ops to widened primitives -----------------===//

#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "opmath/Transforms/Passes.h"

using namespace mlir;

void opmath::buildNumericsPipeline(OpPassManager &manager,
                                   StringRef precision) {
  WidenPassOptions widening;
  widening.precision = precision;
  buildNumericsPipeline(manager, widening, {}, {.remarks = false});
}

void opmath::buildNumericsPipeline(OpPassManager &manager,
                                   const WidenPassOptions &widening,
                                   const DecomposePassOptions &decomposing,
                                   const FuseDequantizePassOptions &fusing) {
  manager.addPass(createKeepStoredOrderPass());
  manager.addPass(createRaiseDequantizePass());
  manager.addPass(createPropagateLayoutsPass({decomposing.keep}));
  manager.addPass(createWidenPass(widening));
  manager.addPass(createDecomposePass(decomposing));
  // After decomposing, every product is an opmath.matmul.
  manager.addPass(createSinkDequantizePass());
  manager.addPass(createFuseDequantizePass(fusing));
  // After fusing, so that `fused` does not make a product read wide operands.
  manager.addPass(createSimplifyCastsPass());
  manager.addPass(createCSEPass());
  manager.addPass(createVerifyContractPass());
}
