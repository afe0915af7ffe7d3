//===- Packing.h - Choose a format for a frozen weight --------------------===//

#ifndef OPMATH_PLAN_WEIGHTS_PACKING_H
#define OPMATH_PLAN_WEIGHTS_PACKING_H

#include "opmath/Plan/Format.h"

namespace mlir::opmath::plan {

/// The bytes of the frozen arguments and the literals that `tensors` are
/// computed from. None if they depend on anything else, or on literals alone.
std::optional<int64_t> countFrozenBytes(ValueRange tensors);

/// Completes a format for a target: its `lanes`, its `depth`, and perhaps more
/// `bits`. It gets the bytes of the stored weight too, and returns whether the
/// weight is worth packing so.
using ChooseLayout = function_ref<bool(Format &, int64_t storedBytes)>;

/// If the weight of `op` is frozen and a format can describe it, has `op` read
/// a packed copy. Packing is constant work, which the folder then does once.
/// `codeRange` is what the program declares of the codes, and may be empty.
void packWeight(ProductOp op, ArrayRef<int64_t> codeRange,
                ChooseLayout chooseLayout);

/// If each single row of `op` is multiplied by a matrix that an index picks,
/// has `op` take all the matrices, and the picks.
void extractPicks(ProductOp op);

} // namespace mlir::opmath::plan

#endif // OPMATH_PLAN_WEIGHTS_PACKING_H
