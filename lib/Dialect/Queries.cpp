//===- Queries.cpp - What our passes ask of constants and ops -------------===//

#include "opmath/Dialect/Queries.h"

#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::opmath;

ArrayRef<char> opmath::getRawBytes(ElementsAttr elements) {
  if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(elements))
    return dense.isSplat() ? ArrayRef<char>() : dense.getRawData();
  auto resource = dyn_cast<DenseResourceElementsAttr>(elements);
  return resource ? resource.getData() : ArrayRef<char>();
}

bool opmath::isSupportedElement(Type element) {
  if (element.isSignlessInteger())
    return llvm::is_contained({1U, 8U, 16U, 32U, 64U},
                              element.getIntOrFloatBitWidth());
  return element.isUnsignedInteger(8) ||
         isa<Float8E4M3FNType, Float8E5M2Type, Float16Type, BFloat16Type,
             Float32Type, Float64Type>(element);
}

std::optional<double> opmath::getSplatValue(Value value) {
  APFloat real(0.0);
  APInt integer;
  if (matchPattern(value, m_ConstantFloat(&real)))
    return real.convertToDouble();
  if (!matchPattern(value, m_ConstantInt(&integer)))
    return std::nullopt;
  Type element = getElementTypeOrSelf(value);
  return integer.roundToDouble(!element.isUnsignedInteger() &&
                               !element.isInteger(1));
}

bool opmath::isPointwise(Operation *op) {
  return isa<CastOp, WidenOp, NarrowOp, BitcastOp>(op) ||
         op->hasTrait<Pointwise>();
}

bool opmath::isKept(Operation *op) {
  return op->getDiscardableAttr(OpmathDialect::kKeepAttrName) != nullptr;
}

bool opmath::isNarrowTensor(Type type) {
  if (!isa<TensorType>(type))
    return false;
  Type element = getElementTypeOrSelf(type);
  return isa<quant::QuantizedType>(element) ||
         (element.isIntOrFloat() && !element.isInteger(1) &&
          element.getIntOrFloatBitWidth() <= 8);
}

bool opmath::widensNarrowTensor(Operation *op) {
  if (!op->hasTrait<OpTrait::Elementwise>() || op->getNumResults() != 1 ||
      op->getNumOperands() == 0 || !isNarrowTensor(op->getOperand(0).getType()))
    return false;
  Type from = getElementTypeOrSelf(op->getOperand(0)),
       to = getElementTypeOrSelf(op->getResult(0));
  return !from.isIntOrFloat() || !to.isIntOrFloat() ||
         from.getIntOrFloatBitWidth() < to.getIntOrFloatBitWidth();
}
