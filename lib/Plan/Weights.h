//===- Weights.h - Follow each weight to its kernels ----------------------===//

#ifndef OPMATH_LIB_PLAN_WEIGHTS_H
#define OPMATH_LIB_PLAN_WEIGHTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <set>

namespace mlir::opmath::plan {

/// What a function whose kernels are outlined does with one of its weights.
struct WeightFate {
  /// The kernel that stores a wider copy, and why.
  struct Widening {
    Location loc;
    int64_t bytes;
    StringRef reason;
    /// It happens once, in `prepare`, as `expand-weights` asks.
    bool isRequested;
  };

  std::string name;
  RankedTensorType type;
  /// Each says how a kernel reads it.
  SetVector<std::string, SmallVector<std::string>, std::set<std::string>> uses;
  std::optional<Widening> widening;
};

/// A weight is an argument that is frozen, or whose location is a name, or that
/// is an 8-bit matrix on the right of a product.
SmallVector<WeightFate> traceWeights(func::FuncOp function,
                                     SymbolTable &symbols);

/// The functions of `module` that are no kernel and prepare no other.
SmallVector<func::FuncOp> findEntries(ModuleOp module);

/// `text` with its control characters escaped, so that it stays on one line.
std::string escapeText(StringRef text);

/// One sentence, without the source line.
std::string describeWidening(const WeightFate &weight);

} // namespace mlir::opmath::plan

#endif // OPMATH_LIB_PLAN_WEIGHTS_H
