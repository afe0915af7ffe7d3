//===- Folder.h - The constant folder, with any evaluator -----------------===//

#ifndef OPMATH_FOLDING_FOLDER_H
#define OPMATH_FOLDING_FOLDER_H

#include "mlir/IR/BuiltinAttributeInterfaces.h"
#include "mlir/IR/BuiltinOps.h"
#include "opmath/Folding/Passes.h"

namespace mlir::opmath {

/// Computes the values of constant ops. The folder itself only decides which
/// ops to evaluate.
class Evaluator {
public:
  virtual ~Evaluator() = default;

  /// Whether `evaluate` can handle `op`. The tensors of `op` have static
  /// shapes.
  virtual bool canEvaluate(Operation *op) const = 0;

  /// Returns the results of the only function of `module`, which has no
  /// arguments. The evaluator may change the module. An empty list leaves the
  /// work in the program, which is the right answer if a run-time check fails.
  /// On failure, the evaluator must have reported an error.
  virtual FailureOr<SmallVector<ElementsAttr>>
  evaluate(ModuleOp module) const = 0;
};

/// What `--opmath-fold-constants` does, but with `evaluator` in place of our
/// CPU target. The opmath dialect must be loaded.
LogicalResult foldConstants(ModuleOp module, const Evaluator &evaluator,
                            const FoldConstantsPassOptions &options = {});

} // namespace mlir::opmath

#endif // OPMATH_FOLDING_FOLDER_H
