//===- ConstantAnalysis.h - Which constant values to store ----------------===//

#ifndef OPMATH_LIB_FOLDING_CONSTANTANALYSIS_H
#define OPMATH_LIB_FOLDING_CONSTANTANALYSIS_H

#include "opmath/Folding/Folder.h"
#include "opmath/Interfaces/Interfaces.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::opmath {

/// The ops of `block`. Each that is control flow is followed by those within
/// it.
SmallVector<Operation *> listOpsInOrder(Block &block);

/// Finds the values of a block that depend on constants alone, and of those,
/// the last ones that may be stored. It knows no op by name: it asks for the
/// fold policy.
class ConstantAnalysis {
public:
  /// `knownValues` count as constants, beside the literals.
  ConstantAnalysis(Block &block, ValueRange knownValues,
                   const Evaluator &evaluator,
                   const FoldConstantsPassOptions &options);

  ArrayRef<Value> getValuesToStore() const { return toStore.getArrayRef(); }
  /// The ops on constants that stay for a reason worth telling, with the
  /// reason.
  ArrayRef<std::pair<Operation *, std::string>> getKeptOps() const {
    return kept;
  }

private:
  struct Constant {
    /// The literals and known values that it comes from.
    llvm::SmallSetVector<Value, 4> sources;
    /// Set if it comes from a protected op: the most that may be stored.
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
