//===- GroupOrder.h - Sort the rows of a weight by their group ------------===//

#ifndef OPMATH_LIB_PLAN_WEIGHTS_GROUPORDER_H
#define OPMATH_LIB_PLAN_WEIGHTS_GROUPORDER_H

#include "opmath/Plan/Weights/Body.h"

namespace mlir::opmath::plan {

/// An index in the body of `weight` that is looked up for each row, as GPTQ's
/// `g_idx` is, and that could cut the rows into equal groups. Null if none.
Value findGroupIndex(GenerateOp weight);

/// Vectors of i32 with one element for each row, in the order of their groups.
struct GroupOrder {
  /// Builds the ops that sort the rows of `weight` by `groupIndex`.
  static GroupOrder create(ImplicitLocOpBuilder &b, GenerateOp weight,
                           Value groupIndex);

  /// `matrices`, with their columns in this order.
  Value reorderColumns(ImplicitLocOpBuilder &b, Value matrices) const;

  /// For each sorted row: its original position, and its group.
  Value rows, groups;
};

} // namespace mlir::opmath::plan

#endif // OPMATH_LIB_PLAN_WEIGHTS_GROUPORDER_H
