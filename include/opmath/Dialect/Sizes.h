//===- Sizes.h - What a tensor's dynamic sizes are ------------------------===//

#ifndef OPMATH_DIALECT_SIZES_H
#define OPMATH_DIALECT_SIZES_H

#include "mlir/IR/PatternMatch.h"
#include "opmath/Support/Size.h"

namespace mlir::opmath {

/// The value of an index, if it follows from the function's symbols.
std::optional<Size> findSize(OpFoldResult index);
/// The same for a dimension of a tensor, and for all of them.
std::optional<Size> findSize(Value tensor, int64_t dim);
std::optional<Sizes> findSizes(Value tensor);
/// For passes that have checked that they are known.
Sizes getSizes(Value tensor);

/// The size of a dimension. It refers to `tensor` only if it is not known
/// otherwise, since another user would keep a tensor from being fused.
OpFoldResult createSize(ImplicitLocOpBuilder &b, Value tensor, int64_t dim);
SmallVector<OpFoldResult> createSizes(ImplicitLocOpBuilder &b, Value tensor);

/// Records the sizes of the results of `op`, which could not be found
/// otherwise.
void setResultSizes(Operation *op, ArrayRef<Sizes> sizes);

/// Where an op in `root` says `?` for a size that follows from its operands'
/// types, gives it that size, and casts its result back. Lowerings rely on it.
void refineResultShapes(Operation *root);
/// The same for one op. Fails if there is nothing to refine.
LogicalResult refineResultShape(RewriterBase &rewriter, Operation *op);

} // namespace mlir::opmath

#endif // OPMATH_DIALECT_SIZES_H
