//===- ConstantAnalysis.h - Which constant values to store ----------------===//

#ifndef OPMATH_LIB_FOLDING_CONSTANTANALYSIS_H
#define OPMATH_LIB_FOLDING_CONSTANTANALYSIS_H

#include "opmath/Folding/Folder.h"
#include "opmath/Interfaces/Interfaces.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::opmath {

/// Lists the ops of `block` in pre-order, including the ops inside control
/// flow.
SmallVector<Operation *> listOpsInOrder(Block &block);

/// Finds the values of a block that depend on constants alone, and chooses the
/// last ones in each chain that may be stored. Each op's fold policy guides the
/// choice.
class ConstantAnalysis {
public:
  /// `knownValues` count as constants, beside the literals.
  ConstantAnalysis(Block &block, ValueRange knownValues,
                   const Evaluator &evaluator,
                   const FoldConstantsPassOptions &options);

  ArrayRef<Value> getValuesToStore() const { return toStore.getArrayRef(); }
  /// The ops with constant operands that are not folded, each with the reason
  /// that a remark gives.
  ArrayRef<std::pair<Operation *, std::string>> getKeptOps() const {
    return kept;
  }

private:
  struct Constant {
    /// The literals and known values that the constant is computed from.
    llvm::SmallSetVector<Value, 4> sources;
    /// Set if the constant derives from a protected op: the most bytes that it
    /// may take when stored.
    std::optional<int64_t> protectedBytes;
  };

  std::string findObstacle(Operation *op, FoldPolicy policy) const;
  void visit(Operation *op);
  void demand(Value value);
  bool isTooLarge(Value value, const Constant &constant);

  const Evaluator &evaluator;
  const FoldConstantsPassOptions &options;
  DenseMap<Value, Constant> constants;
  DenseSet<Value> demanded;
  SetVector<Value> toStore;
  SmallVector<std::pair<Operation *, std::string>> kept;
};

} // namespace mlir::opmath

#endif // OPMATH_LIB_FOLDING_CONSTANTANALYSIS_H
