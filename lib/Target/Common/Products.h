//===- Products.h - Give each product what its kernel reads ---------------===//

#ifndef OPMATH_LIB_TARGET_COMMON_PRODUCTS_H
#define OPMATH_LIB_TARGET_COMMON_PRODUCTS_H

#include "Weight.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Plan/Plan.h"

namespace mlir::opmath {

/// As plan::ChooseLayout, for the weight of the given product.
using ChoosePacking =
    function_ref<bool(plan::ProductOp, plan::Format &, int64_t storedBytes)>;

/// What only some targets' kernels take.
struct ProductSupport {
  /// Plain floats with a dynamic K or N.
  bool dynamicWeights = false;
  /// The codes of 8-bit float activations, for a weight of such floats.
  bool float8Activations = false;
};

/// Turns each `opmath.fused_matmul` into an `opmath_plan.product`, and packs
/// the frozen weights that `choosePacking` wants packed. A product with a
/// dynamic K or N that the target does not take is left for the lowering to
/// linalg.
LogicalResult prepareProducts(Operation *root, ChoosePacking choosePacking,
                              ProductSupport support);

/// The op whose windows are the rows of the left operand of `op`, or null.
WindowsOp findWindows(plan::ProductOp op);

/// K, the number of terms in each sum of `op`.
Size getSummedSize(plan::ProductOp op);

/// Whether strides can describe the codes of the weight of `product`.
bool isReadInPlace(plan::ProductOp product);

/// How the generic after a product reads it: perhaps transposed, or through a
/// view that adds or drops dimensions of size 1.
struct Epilogue {
  struct Dimension {
    unsigned ofProduct, ofOperand, loop;
  };

  Epilogue(plan::ProductOp product, linalg::GenericOp op);

  Value operand;
  /// Those that are longer than 1.
  SmallVector<Dimension> dims;
};

} // namespace mlir::opmath

#endif // OPMATH_LIB_TARGET_COMMON_PRODUCTS_H
