//===- PropagateLayouts.cpp - Keep channels last between ops --------------===//

#include "TensorBuilder.h"
#include "Views.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "opmath/Dialect/Composites.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Transforms/Passes.h"
#include "opmath/Transforms/Rewriting.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_PROPAGATELAYOUTSPASS
#include "opmath/Transforms/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

/// Whether the decomposition of `op` computes its result with the channels
/// last.
static bool computesChannelsLast(Operation *op) {
  return isa<ConvolutionOp, ConvTransposeOp, MaxPoolOp, MaxPoolIndicesOp,
             MaxPoolBackwardOp, AvgPoolOp, AvgPoolBackwardOp>(op);
}

/// The attribute `dim` that `op` itself defines, or null.
static Attribute getDims(Operation *op) {
  return op->getInherentAttr("dim").value_or(nullptr);
}

/// Whether `op` gives a permuted result for permuted operands, if its attribute
/// `dim` is renumbered.
static bool commutesWithPermute(Operation *op) {
  if (op->getNumResults() != 1 || op->hasAttr(OpmathDialect::kSizesAttrName))
    return false;
  return isPointwise(op) || isa<QuantizeOp, DequantizeOp, CatOp, SliceOp>(op) ||
         (isa<OpmathOpInterface>(op) &&
          isa_and_nonnull<DenseI64ArrayAttr>(getDims(op)));
}

/// Whether `operand` has the rank of the result of `op`, and is not broadcast.
static bool decidesLayout(Operation *op, Value operand) {
  ArrayRef<int64_t> shape = getTensorType(operand).getShape(),
                    result = getTensorType(op->getResult(0)).getShape();
  return isPointwise(op) ? shape == result : shape.size() == result.size();
}

/// Has `op` compute with the channels last. Returns what replaces its result.
static Value moveChannelsLast(Operation *op) {
  TensorBuilder b(op->getLoc(), op);
  Value result = op->getResult(0);
  RankedTensorType type = getTensorType(result);
  for (OpOperand &operand : op->getOpOperands())
    if (auto tensor = dyn_cast<RankedTensorType>(operand.get().getType());
        tensor && tensor.getRank() != 0)
      operand.set(
          b.moveChannelsLast(createWithRank(b, operand.get(), type.getRank())));

  SmallVector<int64_t> order = getChannelsLastOrder(type.getRank()),
                       places = invertPermutationVector(order);
  if (auto dim = dyn_cast_or_null<IntegerAttr>(getDims(op)))
    op->setAttr("dim", b.getI64IntegerAttr(places[dim.getInt()]));
  if (auto dims = dyn_cast_or_null<DenseI64ArrayAttr>(getDims(op)))
    op->setAttr("dim", b.getDenseI64ArrayAttr(llvm::map_to_vector(
                           dims.asArrayRef(),
                           [&](int64_t dim) { return places[dim]; })));

  result.setType(type.clone(applyPermutation(type.getShape(), order)));
  b.setInsertionPointAfter(op);
  auto restored = PermuteOp::create(b, result, places);
  result.replaceAllUsesExcept(restored, restored);
  return restored;
}

namespace {
struct PropagateLayouts
    : opmath::impl::PropagateLayoutsPassBase<PropagateLayouts> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(verifyOpNames(getOperation(), "keep", keep)))
      return signalPassFailure();
    // Values that will be views of a tensor whose channels come last.
    DenseSet<Value> permuted;
    getOperation()->walk([&](Operation *op) {
      if (isKept(op) || llvm::is_contained(keep, op->getName().getStringRef()))
        return;
      if (computesChannelsLast(op))
        permuted.insert(op->getResult(0));
      else if (commutesWithPermute(op) &&
               llvm::any_of(op->getOperands(), [&](Value operand) {
                 return permuted.contains(operand) &&
                        decidesLayout(op, operand);
               }))
        permuted.insert(moveChannelsLast(op));
    });
  }
};
} // namespace
