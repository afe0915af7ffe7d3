//===- Layout.cpp - Where a tensor's elements lie in memory ---------------===//

#include "opmath/Plan/Layout.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "opmath/Dialect/Ops.h"

using namespace mlir;
using namespace mlir::opmath;

bool opmath::isSupportedElement(Type element) {
  if (element.isSignlessInteger())
    return llvm::is_contained({1U, 8U, 16U, 32U, 64U},
                              element.getIntOrFloatBitWidth());
  return element.isUnsignedInteger(8) ||
         isa<Float8E4M3FNType, Float8E5M2Type, Float16Type, BFloat16Type,
             Float32Type, Float64Type>(element);
}

int64_t opmath::getElementBytes(Type element) {
  return llvm::divideCeil(element.getIntOrFloatBitWidth(), 8);
}

int64_t opmath::getTensorBytes(Type tensor) {
  auto type = cast<ShapedType>(tensor);
  return type.getNumElements() * getElementBytes(type.getElementType());
}

Layout Layout::of(Value tensor) {
  Layout layout;
  auto skipBitcasts = [&] {
    while (auto bitcast = tensor.getDefiningOp<tensor::BitcastOp>())
      tensor = bitcast.getSource();
  };
  skipBitcasts();
  if (auto view = tensor.getDefiningOp<AsStridedOp>()) {
    layout.offset = view.getOffset();
    layout.strides = llvm::to_vector(view.getStrides());
    tensor = view.getSelf();
    skipBitcasts();
  } else {
    layout.strides = computeStrides(getTensorType(tensor).getShape());
  }
  layout.owner = tensor;
  return layout;
}

bool Layout::isWhole(ArrayRef<int64_t> shape) const {
  int64_t count = ShapedType::getNumElements(shape);
  if (offset != 0 || count != getTensorType(owner).getNumElements())
    return false;
  for (auto [size, stride, dense] :
       llvm::zip(shape, strides, computeStrides(shape)))
    if (size > 1 && stride != dense)
      return false;
  return true;
}

bool opmath::isStridedMap(AffineMap map) {
  return llvm::all_of(map.getResults(), [](AffineExpr expr) {
    return isa<AffineDimExpr>(expr) || expr == 0;
  });
}

bool opmath::isCopy(linalg::GenericOp op) {
  Block &body = *op.getBody();
  return op.isSingleInputOutput() && op.isAllParallelLoops() &&
         llvm::hasSingleElement(body) &&
         body.back().getOperand(0) == body.getArgument(0) &&
         isStridedMap(op.getIndexingMapsArray().front()) &&
         op.getIndexingMapsArray().back().isPermutation();
}

SmallVector<int64_t> opmath::getLoopStrides(AffineMap map,
                                            ArrayRef<int64_t> strides) {
  SmallVector<int64_t> result(map.getNumDims(), 0);
  for (auto [expr, stride] : llvm::zip(map.getResults(), strides))
    if (auto loop = dyn_cast<AffineDimExpr>(expr))
      result[loop.getPosition()] += stride;
  return result;
}

std::optional<unsigned> opmath::getContiguousLoop(
    linalg::GenericOp op,
    function_ref<SmallVector<int64_t>(OpOperand &)> getStrides) {
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  // A loop pays for each operand that it must gather or scatter, and for the
  // lanes that it leaves empty.
  SmallVector<double> costs(sizes.size(), 1);
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<TensorType>(operand.get().getType()))
      continue;
    SmallVector<int64_t> strides = getLoopStrides(
        op.getMatchingIndexingMap(&operand), getStrides(operand));
    double weight = op.isDpsInit(&operand) ? 6 : 4;
    if (op.isDpsInit(&operand) && llvm::is_contained(strides, 0))
      weight = 0.25;
    for (auto [cost, stride] : llvm::zip(costs, strides))
      cost += stride > 1 ? weight : 0;
  }
  std::optional<unsigned> best;
  for (auto [loop, size] : llvm::enumerate(sizes)) {
    costs[loop] /= static_cast<double>(std::clamp<int64_t>(size, 1, 16));
    if (!best || costs[loop] <= costs[*best])
      best = loop;
  }
  return best;
}
