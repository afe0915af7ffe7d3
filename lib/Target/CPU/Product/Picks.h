//===- Picks.h - Gather the rows that pick one matrix ---------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_PRODUCT_PICKS_H
#define OPMATH_LIB_TARGET_CPU_PRODUCT_PICKS_H

#include "../Kernel.h"
#include "opmath/Plan/Plan.h"

namespace mlir::opmath::cpu {

/// The single-row items of a product's batch that select the same matrix, as
/// the tokens routed to one expert do. They are multiplied together, so that
/// the matrix is read once.
struct PickedRows {
  /// The batch position of the `row`th picked row.
  Expr findBatch(Expr row) const;

  Expr matrix, count;
  Buffer places;
};

/// Runs `body` for each matrix of `op`, with the rows that pick it. There may
/// be no such rows.
void forEachPickedMatrix(Kernel &kernel, plan::ProductOp op,
                         function_ref<void(const PickedRows &)> body);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_PRODUCT_PICKS_H
