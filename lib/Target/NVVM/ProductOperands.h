//===- ProductOperands.h - A product's operands, as warps see them --------===//

#ifndef OPMATH_LIB_TARGET_NVVM_PRODUCTOPERANDS_H
#define OPMATH_LIB_TARGET_NVVM_PRODUCTOPERANDS_H

#include "Multiplier.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "opmath/Plan/Schedule.h"

namespace mlir::opmath::nvvm {

/// The chunks that a streaming warp has in flight.
constexpr int64_t kChunksInFlight = 4;

/// What both the choice of a schedule and its emission work with.
struct ProductOperands {
  /// `epilogue` may be null.
  ProductOperands(Kernel &kernel, plan::ProductOp op,
                  linalg::GenericOp epilogue);

  /// Null if warps cannot multiply as the kind and the unit of `schedule` say.
  /// It is made for the rows of a block, which it may round up.
  std::unique_ptr<Multiplier>
  createMultiplier(const plan::Schedule &schedule) const;
  /// The batch, the tiles along N, and those along M. So blocks that share a
  /// part of the weight run together.
  Sizes countTiles(const plan::Schedule &schedule, const Size &rows) const;

  Kernel &kernel;
  plan::ProductOp op;
  linalg::GenericOp epilogue;
  Sizes sizes;
  Matrix left, right;
};

/// How many warps of a block share each sum, lie along M, and lie along N.
Sizes arrangeWarps(const plan::Schedule &schedule);
inline int64_t countWarps(const plan::Schedule &schedule) {
  return multiplyAll(arrangeWarps(schedule)).get();
}

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_PRODUCTOPERANDS_H
