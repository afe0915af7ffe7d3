//===- Evaluator.h - Evaluate constants by compiling them -----------------===//
//
// So each op's meaning is written once, and folding cannot change a result.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_LIB_FOLDING_EVALUATOR_H
#define OPMATH_LIB_FOLDING_EVALUATOR_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::opmath {

/// Whether the CPU back end can compile `op`.
bool canEvaluate(Operation *op);

/// The passes that `evaluate` runs.
OpPassManager buildEvaluationPipeline();

/// Runs the one function of `module`, which has no arguments. Gives no values
/// if a run-time check fails, which is then for the real call to report.
FailureOr<SmallVector<ElementsAttr>> evaluate(ModuleOp module);

} // namespace mlir::opmath

#endif // OPMATH_LIB_FOLDING_EVALUATOR_H
