//===- Pipeline.cpp - From ATen ops to widened primitives -----------------===//

#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "opmath/Transforms/Passes.h"

using namespace mlir;

void opmath::buildNumericsPipeline(OpPassManager &manager,
                                   StringRef precision) {
  manager.addPass(createKeepStoredOrderPass());
  manager.addPass(createRaiseDequantizePass());
  manager.addPass(createWidenPass({precision.str()}));
  manager.addPass(createDecomposePass());
  // After decomposing, every product is an opmath.matmul.
  manager.addPass(createSinkDequantizePass());
  manager.addPass(createFuseDequantizePass());
  // After fusing, so that `fused` does not make a product read wide operands.
  manager.addPass(createSimplifyCastsPass());
  manager.addPass(createCSEPass());
  manager.addPass(createVerifyContractPass());
}
