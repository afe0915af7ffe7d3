//===- Decompositions.h - Decompositions that are written in C++ ----------===//

#ifndef OPMATH_LIB_TRANSFORMS_DECOMPOSITIONS_DECOMPOSITIONS_H
#define OPMATH_LIB_TRANSFORMS_DECOMPOSITIONS_DECOMPOSITIONS_H

#include "../TensorBuilder.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/PatternMatch.h"
#include "opmath/Dialect/Composites.h"

namespace mlir::opmath {

void populateAttentionDecompositions(RewritePatternSet &patterns);
void populateConvolutionDecompositions(RewritePatternSet &patterns);
void populatePoolingDecompositions(RewritePatternSet &patterns);
void populateSortingDecompositions(RewritePatternSet &patterns);

/// Adds a pattern that replaces each `OpTy` by the value, or the values, that
/// `decompose` builds.
template <typename OpTy, auto decompose>
void addDecomposition(RewritePatternSet &patterns) {
  patterns.add(+[](OpTy op, PatternRewriter &rewriter) {
    TensorBuilder b(op.getLoc(), rewriter);
    auto results = decompose(b, op);
    // The op's types may have sizes that its operands leave dynamic.
    for (auto [old, result] : llvm::zip(op->getResults(), ValueRange(results)))
      rewriter.replaceAllUsesWith(
          old, b.createOrFold<tensor::CastOp>(old.getType(), result));
    rewriter.eraseOp(op);
    return success();
  });
}

/// The stencil of `image` in `element`s. `weights` may be null.
Value createStencil(TensorBuilder &b, ScatterMode mode, Value image,
                    Value weights, WindowAttr window, Type element);

/// Adds up `parts` into an image whose spatial sizes are `space`.
Value createOverlapAdd(TensorBuilder &b, Value parts, WindowAttr window,
                       ArrayRef<OpFoldResult> space);

/// From [N, ...windows, C] to [N, ...windows, ...1, C], which broadcasts
/// against the taps of the windows.
Value addTapDims(TensorBuilder &b, Value image);

} // namespace mlir::opmath

#endif // OPMATH_LIB_TRANSFORMS_DECOMPOSITIONS_DECOMPOSITIONS_H
