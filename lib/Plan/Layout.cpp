//===- Layout.cpp - Where a tensor's elements lie in memory ---------------===//

#include "opmath/Plan/Layout.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Plan.h"

using namespace mlir;
using namespace mlir::opmath;

int64_t opmath::getElementBytes(Type element) {
  return llvm::divideCeil(element.getIntOrFloatBitWidth(), 8);
}

int64_t opmath::countElements(Type tensor) {
  Size count = 1;
  for (int64_t size : cast<ShapedType>(tensor).getShape())
    count *= ShapedType::isStatic(size) ? Size(size) : Size::symbol(0);
  return count.estimate();
}

int64_t opmath::getTensorBytes(Type tensor) {
  return countElements(tensor) * getElementBytes(getElementTypeOrSelf(tensor));
}

Layout Layout::of(Value tensor) {
  Layout layout;
  auto skipBitcasts = [&] {
    while (auto bitcast = tensor.getDefiningOp<tensor::BitcastOp>())
      tensor = bitcast.getSource();
  };
  skipBitcasts();
  if (auto view = tensor.getDefiningOp<plan::ViewOp>()) {
    layout.offset = parseSizesAttr(view.getOffset())->front();
    layout.strides = *parseSizesAttr(view.getStrides());
    tensor = view.getOwner();
    skipBitcasts();
  } else {
    layout.strides = getDenseStrides(getSizes(tensor));
  }
  layout.owner = tensor;
  return layout;
}

bool Layout::isWhole(ArrayRef<Size> shape) const {
  if (offset != 0 || multiplyAll(shape) != multiplyAll(getSizes(owner)))
    return false;
  for (auto [size, stride, dense] :
       llvm::zip(shape, strides, getDenseStrides(shape)))
    if (size != 0 && size != 1 && stride != dense)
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

Sizes opmath::getLoopSizes(linalg::GenericOp op) {
  Sizes sizes(op.getNumLoops());
  // Output operands come last, so their sizes take precedence.
  for (OpOperand &operand : op->getOpOperands())
    for (auto [dim, expr] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults()))
      if (auto loop = dyn_cast<AffineDimExpr>(expr))
        sizes[loop.getPosition()] = getSizes(operand.get())[dim];
  return sizes;
}

Sizes opmath::getLoopStrides(AffineMap map, ArrayRef<Size> strides) {
  Sizes result(map.getNumDims(), 0);
  for (auto [expr, stride] : llvm::zip(map.getResults(), strides))
    if (auto loop = dyn_cast<AffineDimExpr>(expr))
      result[loop.getPosition()] += stride;
  return result;
}

std::optional<unsigned>
opmath::getContiguousLoop(linalg::GenericOp op,
                          function_ref<Sizes(OpOperand &)> getStrides) {
  Sizes sizes = getLoopSizes(op);
  // A loop pays for each operand that it must gather or scatter, and for the
  // lanes that it leaves empty.
  SmallVector<double> costs(sizes.size(), 1);
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<TensorType>(operand.get().getType()))
      continue;
    Sizes strides = getLoopStrides(op.getMatchingIndexingMap(&operand),
                                   getStrides(operand));
    double weight = op.isDpsInit(&operand) ? 6 : 4;
    if (op.isDpsInit(&operand) && llvm::is_contained(strides, 0))
      weight = 0.25;
    for (auto [cost, stride] : llvm::zip(costs, strides))
      cost += stride.estimate() > 1 ? weight : 0;
  }
  std::optional<unsigned> best;
  for (auto [loop, size] : llvm::enumerate(sizes)) {
    costs[loop] /=
        static_cast<double>(std::clamp<int64_t>(size.estimate(), 1, 16));
    if (!best || costs[loop] <= costs[*best])
      best = loop;
  }
  return best;
}
