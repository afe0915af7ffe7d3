//===- Packing.h - Choose a format for a frozen weight --------------------===//

#ifndef OPMATH_PLAN_WEIGHTS_PACKING_H
#define OPMATH_PLAN_WEIGHTS_PACKING_H

#include "opmath/Plan/Format.h"

namespace mlir::opmath::plan {

/// Counts the bytes of the frozen arguments and literals that `tensors` are
/// computed from. Returns nullopt if the tensors depend on anything else, or on
/// no frozen argument.
std::optional<int64_t> countFrozenBytes(ValueRange tensors);

/// A target's callback, which completes a format: it sets `lanes` and `depth`,
/// and may raise `bits`. `storedBytes` is the size of the unpacked weight.
/// Returns whether packing in that format is worthwhile.
using ChooseLayout = function_ref<bool(Format &, int64_t storedBytes)>;

/// If the weight of `op` is frozen and a format can describe it, has `op` read
/// a packed copy. Packing is constant work, which the folder then does once.
/// `codeRange` is what the program declares of the codes, and may be empty.
void packWeight(ProductOp op, ArrayRef<int64_t> codeRange,
                ChooseLayout chooseLayout);

/// Recognizes a product in which each row is multiplied by a matrix that an
/// index selects, as in a mixture of experts. Rewrites `op` to take all the
/// matrices, and the indices as its `picks`.
void extractPicks(ProductOp op);

} // namespace mlir::opmath::plan

#endif // OPMATH_PLAN_WEIGHTS_PACKING_H
