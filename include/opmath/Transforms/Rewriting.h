//===- Rewriting.h - What our passes that rewrite share -------------------===//

#ifndef OPMATH_TRANSFORMS_REWRITING_H
#define OPMATH_TRANSFORMS_REWRITING_H

#include "mlir/IR/Builders.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::opmath {

/// Upstream's greedy driver, except that it computes no tensor from constants:
/// upstream's folders know no fold policy, and would widen a weight.
LogicalResult applyPatterns(Operation *root, RewritePatternSet patterns,
                            GreedyRewriteConfig config = {});

/// Checks that each of `names`, the value of the pass option `option`, is the
/// name of an op. Reports at `root` if not.
LogicalResult verifyOpNames(Operation *root, StringRef option,
                            ArrayRef<std::string> names);

/// Gives `op` the attribute `opmath.keep` if its name is one of `names`.
void keepIfNamed(Operation *op, ArrayRef<std::string> names);

/// Swaps the last two dimensions of `matrices`.
Value transposeMatrices(ImplicitLocOpBuilder &b, Value matrices);

} // namespace mlir::opmath

#endif // OPMATH_TRANSFORMS_REWRITING_H
