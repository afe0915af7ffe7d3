//===- Views.cpp - Build views while moving other ops past them -----------===//

#include "Views.h"

#include "mlir/IR/TypeUtilities.h"
#include "opmath/Dialect/Composites.h"
#include "opmath/Dialect/Queries.h"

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

Value opmath::skipExactCasts(Value value) {
  while (isa_and_nonnull<WidenOp, CastOp>(value.getDefiningOp())) {
    Value source = value.getDefiningOp()->getOperand(0);
    Type from = getElementTypeOrSelf(source);
    if (from.isInteger(1) ||
        !isExactConversion(from, getElementTypeOrSelf(value)))
      break;
    value = source;
  }
  return value;
}

opmath::DequantizeOp opmath::findMovableDequantize(Value value) {
  auto op = value.getDefiningOp<DequantizeOp>();
  return op && !isKept(op) ? op : nullptr;
}

bool opmath::isQuantizedHere(Value codes) {
  while (isa_and_nonnull<ReshapeOp, PermuteOp, ExpandOp, SliceOp, AsStridedOp>(
      codes.getDefiningOp()))
    codes = codes.getDefiningOp()->getOperand(0);
  if (auto cat = codes.getDefiningOp<CatOp>())
    return llvm::any_of(cat.getTensors(), isQuantizedHere);
  return codes.getDefiningOp<QuantizeOp>();
}

bool opmath::isDecoded(Value value) {
  // No spelling has more ops than this after its codes.
  constexpr size_t kMaxValues = 48;
  RankedTensorType type = getTensorType(value);
  if (!type.hasStaticShape())
    return false;
  SetVector<Value> seen;
  seen.insert(value);
  for (size_t next = 0; next < std::min(seen.size(), kMaxValues); ++next) {
    auto other = dyn_cast<RankedTensorType>(seen[next].getType());
    if (!other || !other.hasStaticShape() ||
        other.getNumElements() < type.getNumElements())
      continue;
    Operation *op = seen[next].getDefiningOp();
    if (isNarrowTensor(other) && !isQuantizedHere(seen[next]))
      return true;
    if (op && !isa<QuantizeOp, MatmulOp, AddmmOp, GatherOp, EmbeddingBagOp,
                   AttentionOp, ConvolutionOp, ConvTransposeOp, StencilOp>(op))
      seen.insert_range(op->getOperands());
  }
  return false;
}
