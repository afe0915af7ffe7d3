//===- HostEvaluator.h - Evaluate constants by compiling them -------------===//
//
// The folder compiles constant ops with the CPU back end, and runs the code.
// Each op's semantics is thus written once, and folding cannot change a result.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_LIB_FOLDING_HOSTEVALUATOR_H
#define OPMATH_LIB_FOLDING_HOSTEVALUATOR_H

#include "mlir/Pass/PassManager.h"
#include "opmath/Folding/Folder.h"

namespace mlir::opmath {

/// Compiles for this processor, and runs the code.
class HostEvaluator : public Evaluator {
public:
  /// The passes that `evaluate` runs.
  static OpPassManager buildPipeline();

  bool canEvaluate(Operation *op) const override;
  FailureOr<SmallVector<ElementsAttr>> evaluate(ModuleOp module) const override;
};

} // namespace mlir::opmath

#endif // OPMATH_LIB_FOLDING_HOSTEVALUATOR_H
