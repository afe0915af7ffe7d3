//===- Audit.h - Count the bytes that are made from weights ---------------===//

#ifndef OPMATH_LIB_PLAN_AUDIT_H
#define OPMATH_LIB_PLAN_AUDIT_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::opmath::plan {

/// What a function whose kernels are outlined does with one of its weights.
struct WeightFate {
  /// The kernel that stores a wider copy, and why.
  struct Widening {
    Location loc;
    int64_t bytes;
    StringRef reason;
    /// It happens in `prepare`, and not on each call.
    bool isOnce;
    /// `prepare` keeps the copy, as only `expand-weights` lets it.
    bool isRequested;
  };

  std::string name;
  RankedTensorType type;
  /// The operands of calls that read it, or a buffer made from weights alone
  /// that it is among.
  SmallVector<OpOperand *> readers;
  std::optional<Widening> widening;
};

/// A weight is an argument that is frozen, or whose location is a name, or that
/// is widened for a kernel that reads it as a weight.
SmallVector<WeightFate> auditWeights(func::FuncOp function,
                                     SymbolTable &symbols);

/// The uses within the called kernel of what a call gets as `operand`.
SmallVector<OpOperand *> findInnerUses(OpOperand &operand,
                                       SymbolTable &symbols);

/// The functions of `module` that are no kernel and prepare no other.
SmallVector<func::FuncOp> findEntries(ModuleOp module);

/// `text` with its control characters escaped, so that it stays on one line.
std::string escapeText(StringRef text);

/// One sentence, without the source line.
std::string describeWidening(const WeightFate &weight);

} // namespace mlir::opmath::plan

#endif // OPMATH_LIB_PLAN_AUDIT_H
