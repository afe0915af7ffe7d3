//===- Views.cpp - Translate the tensor dialect's views -------------------===//

#include "Raiser.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "opmath/Dialect/Queries.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::opmath;

static Value raiseSlice(TensorBuilder &b, tensor::ExtractSliceOp op,
                        Value source) {
  if (!op.getOffsets().empty() || !op.getStrides().empty() ||
      llvm::any_of(op.getStaticStrides(),
                   [](int64_t step) { return step < 1; }))
    return nullptr;
  for (auto [dim, start, count, step] : llvm::enumerate(
           op.getStaticOffsets(), op.getStaticSizes(), op.getStaticStrides()))
    source = b.slice(source, dim, start, count, step);
  return b.reshape(source, op.getType().getShape());
}

Value opmath::raiseView(Raiser &raiser, Operation *op, Signedness signedness) {
  auto isStatic = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor && tensor.hasStaticShape() && tensor.getNumElements() != 0;
  };
  if (!isa<tensor::BitcastOp, tensor::CollapseShapeOp, tensor::ConcatOp,
           tensor::ExpandShapeOp, tensor::ExtractSliceOp>(op) ||
      !isStatic(op->getResult(0).getType()) ||
      !llvm::all_of(op->getOperandTypes(), isStatic))
    return nullptr;
  TensorBuilder &b = raiser.b;
  auto sources = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return raiser.read(operand, signedness);
  });
  if (llvm::is_contained(sources, Value()))
    return nullptr;
  RankedTensorType type = getTensorType(op->getResult(0));
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](tensor::BitcastOp cast) {
        return isSupportedElement(type.getElementType()) &&
                       sources[0].getType() == cast.getSource().getType()
                   ? b.bitcast(sources[0], type.getElementType())
                   : nullptr;
      })
      .Case([&](tensor::ConcatOp concat) {
        return CatOp::create(b, sources, concat.getDim());
      })
      .Case([&](tensor::ExtractSliceOp slice) {
        return raiseSlice(b, slice, sources[0]);
      })
      .Default(
          [&](Operation *) { return b.reshape(sources[0], type.getShape()); });
}
