//===- Folder.h - The constant folder, with any evaluator -----------------===//

#ifndef OPMATH_FOLDING_FOLDER_H
#define OPMATH_FOLDING_FOLDER_H

#include "mlir/IR/BuiltinAttributeInterfaces.h"
#include "mlir/IR/BuiltinOps.h"
#include "opmath/Folding/Passes.h"

namespace mlir::opmath {

/// Computes constants. The folder only decides which.
class Evaluator {
public:
  virtual ~Evaluator() = default;

  /// Whether a function that is given to `evaluate` may have `op`, whose
  /// tensors are static.
  virtual bool canEvaluate(Operation *op) const = 0;

  /// The results of the one function of `module`, which has no arguments. It
  /// may change the module. No values leave the work in the program, as is
  /// right if a run-time check fails. After a failure it must have reported an
  /// error.
  virtual FailureOr<SmallVector<ElementsAttr>>
  evaluate(ModuleOp module) const = 0;
};

/// What `--opmath-fold-constants` does, but with `evaluator` in place of our
/// CPU target. The opmath dialect must be loaded.
LogicalResult foldConstants(ModuleOp module, const Evaluator &evaluator,
                            const FoldConstantsPassOptions &options = {});

} // namespace mlir::opmath

#endif // OPMATH_FOLDING_FOLDER_H
