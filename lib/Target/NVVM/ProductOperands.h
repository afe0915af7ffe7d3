//===- ProductOperands.h - A product's operands, as warps see them --------===//

#ifndef OPMATH_LIB_TARGET_NVVM_PRODUCTOPERANDS_H
#define OPMATH_LIB_TARGET_NVVM_PRODUCTOPERANDS_H

#include "../Common/KernelParts.h"
#include "Multiplier.h"
#include "Prologue.h"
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
  /// Whether bit fields pass through f32 there, which takes more registers.
  bool decodesInF32 = false;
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
                  linalg::GenericOp epilogue, int64_t kernelProducts);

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

  /// Moves both operands to one matrix of the batch. The kernel must have
  /// waited for the previous one.
  void setBatch(ArrayRef<Expr> coordinates);
  /// Has the block prefetch the start of its tile's columns.
  void prefetch(const plan::Schedule &schedule, ArrayRef<Expr> coordinates,
                Expr firstN);

  Kernel &kernel;
  plan::ProductOp op;
  linalg::GenericOp epilogue;
  /// How many products the kernel has, with this one.
  int64_t kernelProducts;
  Sizes sizes;
  Matrix left, right;
  Exprs batch;
};

/// A kernel whose core is a product. It may have a second product of the same
/// types, as a gate has. The two then share their schedule and their epilogue.
struct ProductKernel {
  ProductKernel(Kernel &kernel, const KernelParts &parts);

  Prologue prologue;
  SmallVector<ProductOperands, 0> products;
};

/// The grid of a block's warps: how many split K, how many lie along M, and how
/// many along N.
Sizes arrangeWarps(const plan::Schedule &schedule);
inline int64_t countWarps(const plan::Schedule &schedule) {
  return multiplyAll(arrangeWarps(schedule)).get();
}

/// The rows of sums that a warpgroup hands to the epilogue at a time.
int64_t countSlabRows(const ProductOperands &operands,
                      const plan::Schedule &schedule);
void emitSpecializedProducts(MutableArrayRef<ProductOperands> products,
                             const plan::Schedule &schedule);

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_PRODUCTOPERANDS_H
