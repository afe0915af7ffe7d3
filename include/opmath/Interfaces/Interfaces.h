//===- Interfaces.h - The opmath and fold-policy interfaces ---------------===//

#ifndef OPMATH_INTERFACES_INTERFACES_H
#define OPMATH_INTERFACES_INTERFACES_H

#include "mlir/IR/DialectInterface.h"
#include "mlir/IR/OpDefinition.h"
#include "opmath/Interfaces/Promotion.h"

namespace mlir::opmath {

/// What the constant folder may do with an op whose operands are constant.
enum class FoldPolicy : uint8_t {
  /// Evaluate the op, and store its result.
  Store,
  /// Evaluate the op on the way to another result, but do not store its own
  /// result, which is as cheap to recompute as to load.
  Recompute,
  /// The op expands compact data, as a dequantize does. A value computed from
  /// it is stored only if it takes no more bytes than the op's operands.
  Protect,
  /// Never evaluate the op early.
  Keep,
};

/// Lets another dialect give `--opmath-decompose` the patterns for its own
/// composite ops.
class DecompositionInterface
    : public DialectInterface::Base<DecompositionInterface> {
public:
  explicit DecompositionInterface(Dialect *dialect) : Base(dialect) {}

  /// The patterns see operands of the compute type, so they need no casts.
  virtual void populateDecompositions(RewritePatternSet &patterns) const = 0;
};

} // namespace mlir::opmath

#include "opmath/Interfaces/Interfaces.h.inc"

#endif // OPMATH_INTERFACES_INTERFACES_H
