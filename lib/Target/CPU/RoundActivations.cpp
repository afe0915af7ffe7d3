//===- RoundActivations.cpp - Round a product's left operand to 8 bits ----===//

#include "RoundActivations.h"

#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::opmath;
using plan::ProductOp;

bool cpu::mayRoundActivations(ProductOp op, const plan::Format &format) {
  auto module = op->getParentOfType<ModuleOp>();
  auto policy = module ? module->getAttrOfType<StringAttr>(
                             OpmathDialect::kActivationsAttrName)
                       : nullptr;
  if (!policy || policy != "int8" || op.getLhsScale() || op.getPicks() ||
      !op.getType().getElementType().isF32() ||
      !isa<FloatType>(getElementTypeOrSelf(op.getLhs())))
    return false;
  // Shorter groups would spend more time on their scales than integers save.
  constexpr int64_t kMinGroup = 16;
  Type zeroPoint = format[plan::Parameter::ZeroPoint];
  return format.code.isInteger(8) && (!zeroPoint || zeroPoint.isInteger(8)) &&
         (format.hasFields() || !format[plan::Parameter::Offset]) &&
         format.getRows() % ProductOp::kScaleBlock == 0 &&
         format.getRows() > ProductOp::kScaleBlock &&
         format.group % kMinGroup == 0;
}

static Value reshape(ImplicitLocOpBuilder &b, Value tensor,
                     ArrayRef<Size> sizes) {
  SmallVector<Value> dynamic;
  for (const Size &size : sizes)
    if (!size.isStatic())
      dynamic.push_back(size.emit(b));
  return ReshapeOp::create(b, getTensorType(tensor).clone(toShape(sizes)),
                           tensor, dynamic);
}

void cpu::roundActivations(ProductOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Type f32 = b.getF32Type();
  auto constant = [&](double number) {
    return ConstantOp::create(
        b, getScalarTensorAttr(b.getF64FloatAttr(number), f32));
  };
  Sizes sizes = getSizes(op.getLhs()), grid = sizes;
  grid.back() = sizes.back().get() / ProductOp::kScaleBlock;
  Sizes blocked = grid;
  blocked.push_back(ProductOp::kScaleBlock);

  Value blocks = reshape(b, b.createOrFold<CastOp>(op.getLhs(), f32), blocked);
  Value largest = AmaxOp::create(b, AbsOp::create(b, blocks),
                                 b.getDenseI64ArrayAttr(std::ssize(grid)));
  // The lower bound on the scale keeps a block of zeros from becoming NaN.
  Value scale =
      MaximumOp::create(b, DivOp::create(b, largest, constant(INT8_MAX)),
                        constant(std::numeric_limits<float>::min()));
  Value codes = CastOp::create(
      b, RoundOp::create(b, DivOp::create(b, blocks, scale)), b.getI8Type());
  op.getLhsMutable().set(reshape(b, codes, sizes));
  op.getLhsScaleMutable().assign(reshape(b, scale, grid));
}
