//===- Picks.h - Gather the rows that pick one matrix ---------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_PRODUCT_PICKS_H
#define OPMATH_LIB_TARGET_CPU_PRODUCT_PICKS_H

#include "../Kernel.h"
#include "opmath/Plan/Plan.h"

namespace mlir::opmath::cpu {

/// Single rows of a product's batch that pick the same matrix. They are
/// multiplied together, so that the matrix is read once.
struct PickedRows {
  /// The place in the batch of the `row`th of them.
  Expr findBatch(Expr row) const;

  Expr matrix, count;
  Buffer places;
};

/// Runs `body` for the rows that pick each matrix of `op`, which may be none.
void forEachPickedMatrix(Kernel &kernel, plan::ProductOp op,
                         function_ref<void(const PickedRows &)> body);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_PICKS_H
