//===- ProductOperands.h - A product's operands, as warps see them --------===//

#ifndef OPMATH_LIB_TARGET_NVVM_PRODUCTOPERANDS_H
#define OPMATH_LIB_TARGET_NVVM_PRODUCTOPERANDS_H

#include "Multiplier.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "opmath/Plan/Schedule.h"

namespace mlir::opmath::nvvm {

/// The chunks that a streaming warp has in flight.
constexpr int64_t kChunksInFlight = 4;
/// Rows of sums in shared memory are this much longer, which spreads them over
/// the banks.
constexpr int64_t kSpareColumns = 4;

/// How a group of warps multiplies two operands.
struct GroupMethod {
  /// Whether the weight is decoded in registers, and gets its scales there.
  bool decodes = false, scalesWeights = false;
  /// Whether the scales of groups multiply sums instead.
  bool scalesSums = false;
  /// Tensor cores truncate their sums. If this is not 0, each sum of so many
  /// terms is added to the total in f32.
  int64_t promotionTerms = 0;
};

/// What both the choice of a schedule and its emission work with.
struct ProductOperands {
  /// `epilogue` may be null.
  ProductOperands(Kernel &kernel, plan::ProductOp op,
                  linalg::GenericOp epilogue);

  /// Null if warps cannot multiply as the kind and the unit of `schedule` say.
  /// It is made for the rows of a block, which it may round up.
  std::unique_ptr<Multiplier>
  createMultiplier(const plan::Schedule &schedule) const;
  /// None if wgmma cannot keep the contract for these operands, or the copy
  /// engine cannot read them.
  std::optional<GroupMethod> findGroupMethod() const;
  /// The batch, the tiles along N, and those along M. So blocks that share a
  /// part of the weight run together.
  Sizes countTiles(const plan::Schedule &schedule, const Size &rows) const;

  /// Moves both operands to one matrix of the batch.
  void setBatch(ArrayRef<Expr> coordinates);
  /// Has the block prefetch the start of its tile's columns, and then wait for
  /// the previous kernel.
  void prefetchAndWait(const plan::Schedule &schedule,
                       ArrayRef<Expr> coordinates, Expr firstN);

  Kernel &kernel;
  plan::ProductOp op;
  linalg::GenericOp epilogue;
  Sizes sizes;
  Matrix left, right;
  Exprs batch;
};

/// How many warps of a block share each sum, lie along M, and lie along N.
Sizes arrangeWarps(const plan::Schedule &schedule);
inline int64_t countWarps(const plan::Schedule &schedule) {
  return multiplyAll(arrangeWarps(schedule)).get();
}

/// The rows of its sums that a group of warps hands to the epilogue at a time.
int64_t countSlabRows(const plan::Schedule &schedule);
void emitSpecializedProduct(ProductOperands &operands,
                            const plan::Schedule &schedule);

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_PRODUCTOPERANDS_H
