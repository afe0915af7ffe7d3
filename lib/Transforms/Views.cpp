//===- Views.cpp - Build views while moving other ops past them -----------===//

#include "Views.h"

#include "mlir/IR/TypeUtilities.h"
#include "opmath/Dialect/Ops.h"

using namespace mlir;

Value opmath::cloneViewOn(OpBuilder &b, Operation *view, Value source) {

  Operation *copy = b.clone(*view);
  copy->setOperand(0, source);
  Value result = copy->getResult(0);
  result.setType(getTensorType(result).clone(getElementTypeOrSelf(source)));
  return result;
}

Value opmath::createWithRank(ImplicitLocOpBuilder &b, Value tensor,
                             int64_t rank) {
  RankedTensorType type = getTensorType(tensor);
  SmallVector<int64_t> shape(rank - type.getRank(), 1);
  llvm::append_range(shape, type.getShape());
  return b.createOrFold<ReshapeOp>(type.clone(shape), tensor);
}

bool opmath::isQuantizedHere(Value codes) {
  while (isa_and_nonnull<ReshapeOp, PermuteOp, ExpandOp, SliceOp, AsStridedOp>(
      codes.getDefiningOp()))
    codes = codes.getDefiningOp()->getOperand(0);
  return codes.getDefiningOp<QuantizeOp>();
}
