//===- ProductOperands.h - A product's operands, as warps see them --------===//

#ifndef OPMATH_LIB_TARGET_NVVM_PRODUCTOPERANDS_H
#define OPMATH_LIB_TARGET_NVVM_PRODUCTOPERANDS_H

#include "Multiplier.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "opmath/Plan/Schedule.h"

namespace mlir::opmath::nvvm {

/// The chunks that a streaming warp has in flight.
constexpr int64_t kChunksInFlight = 4;
/// Rows of sums in shared memory are padded by this many columns, to avoid bank
/// conflicts.
constexpr int64_t kSpareColumns = 4;

/// How a warpgroup multiplies two operands with wgmma.
struct WgmmaMethod {
  /// Whether the weight is decoded in registers, and whether its scales are
  /// applied there.
  bool decodes = false, scalesWeights = false;
  /// Whether the scales of quantization groups are applied to the sums instead.
  bool scalesSums = false;
  /// Tensor cores truncate their sums. If this is not 0, each sum of so many
  /// terms is added to the total in f32.
  int64_t promotionTerms = 0;
};

/// The view of a product that both choosing and emitting a schedule use.
struct ProductOperands {
  /// `epilogue` may be null.
  ProductOperands(Kernel &kernel, plan::ProductOp op,
                  linalg::GenericOp epilogue);

  /// Creates the multiplier for `schedule`, or returns null if none fits its
  /// kind and matrix unit. The multiplier may round the rows of a block up.
  std::unique_ptr<Multiplier>
  createMultiplier(const plan::Schedule &schedule) const;
  /// Returns nullopt if wgmma cannot keep the numerics contract for these
  /// operands, or TMA cannot copy them.
  std::optional<WgmmaMethod> findWgmmaMethod() const;
  /// The shape of the grid: the batch, the tiles along N, and the tiles along
  /// M. M varies fastest, so that blocks that share a part of the weight run
  /// together.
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

/// The grid of a block's warps: how many split K, how many lie along M, and how
/// many along N.
Sizes arrangeWarps(const plan::Schedule &schedule);
inline int64_t countWarps(const plan::Schedule &schedule) {
  return multiplyAll(arrangeWarps(schedule)).get();
}

/// The rows of sums that a warpgroup hands to the epilogue at a time.
int64_t countSlabRows(const plan::Schedule &schedule);
void emitSpecializedProduct(ProductOperands &operands,
                            const plan::Schedule &schedule);

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_PRODUCTOPERANDS_H
