//===- Audit.h - Count the bytes that are made from weights ---------------===//

#ifndef OPMATH_LIB_PLAN_AUDIT_H
#define OPMATH_LIB_PLAN_AUDIT_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::opmath::plan {

/// How a function uses one of its weights, as seen after kernels are outlined.
struct WeightFate {
  /// The kernel that stores a wider copy, and why.
  struct Widening {
    Location loc;
    int64_t bytes;
    StringRef reason;
    /// The copy is made once in `prepare`, and not on each call.
    bool isOnce;
    /// `prepare` returns the copy, which only `expand-weights` allows.
    bool isRequested;
  };

  std::string name;
  RankedTensorType type;
  /// The call operands that read the weight, either directly or through a
  /// buffer that is computed from weights alone.
  SmallVector<OpOperand *> readers;
  std::optional<Widening> widening;
};

/// Returns what happens to each weight of `function`. An argument counts as a
/// weight if it is frozen, if its location is a name, or if it is widened for a
/// kernel that reads it as a weight.
SmallVector<WeightFate> auditWeights(func::FuncOp function,
                                     SymbolTable &symbols);

/// If `operand` belongs to a call of a kernel, returns the uses of the matching
/// argument inside that kernel.
SmallVector<OpOperand *> findInnerUses(OpOperand &operand,
                                       SymbolTable &symbols);

/// The entry points of `module`: the functions that are neither kernels nor the
/// `prepare` of another function.
SmallVector<func::FuncOp> findEntries(ModuleOp module);

/// `text` with its control characters escaped, so that it stays on one line.
std::string escapeText(StringRef text);

/// Describes the widening of `weight` in one sentence, without the source line.
std::string describeWidening(const WeightFate &weight);

} // namespace mlir::opmath::plan

#endif // OPMATH_LIB_PLAN_AUDIT_H
