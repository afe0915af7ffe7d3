//===- Casts.cpp - Constants and conversions ------------------------------===//

#include "mlir/IR/TypeUtilities.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Queries.h"

using namespace mlir;
using namespace mlir::opmath;

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

// Constants are left to --opmath-fold-constants, which obeys the fold policy.
OpFoldResult CastOp::fold(FoldAdaptor) {
  return getSelf().getType() == getType() ? getSelf() : Value();
}

FoldPolicy CastOp::getFoldPolicy() {
  Type from = getSelf().getType().getElementType();
  Type to = getType().getElementType();
  if (from.getIntOrFloatBitWidth() >= to.getIntOrFloatBitWidth())
    return FoldPolicy::Store;
  // Widening 8-bit data is how a dequantize without an op of its own begins.
  return from.getIntOrFloatBitWidth() == 8 ? FoldPolicy::Protect
                                           : FoldPolicy::Recompute;
}

static LogicalResult verifyOpmathCast(Operation *op, Value narrow, Value wide) {
  if (!isNarrowFloat(getElementTypeOrSelf(narrow)) ||
      !getElementTypeOrSelf(wide).isF32())
    return op->emitOpError("must convert between f32 and a narrower float");
  return success();
}

LogicalResult WidenOp::verify() {
  return verifyOpmathCast(*this, getSelf(), getResult());
}

LogicalResult NarrowOp::verify() {
  return verifyOpmathCast(*this, getResult(), getSelf());
}

LogicalResult BitcastOp::verify() {
  if (getSelf().getType().getElementTypeBitWidth() !=
      getType().getElementTypeBitWidth())
    return emitOpError("must keep the element width");
  return success();
}

DenseElementsAttr opmath::getScalarTensorAttr(Attribute number, Type element) {
  auto type = RankedTensorType::get({}, element);
  auto integer = dyn_cast<IntegerAttr>(number);
  bool isSigned = integer && !integer.getType().isInteger(1);

  if (auto target = dyn_cast<FloatType>(element)) {
    APFloat value(cast<FloatType>(getComputeType(target)).getFloatSemantics());
    bool inexact = false;
    if (integer) {
      value.convertFromAPInt(integer.getValue(), isSigned,
                             APFloat::rmNearestTiesToEven);
    } else {
      const llvm::fltSemantics &compute = value.getSemantics();
      value = cast<FloatAttr>(number).getValue();
      value.convert(compute, APFloat::rmNearestTiesToEven, &inexact);
    }
    value.convert(target.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                  &inexact);
    return DenseElementsAttr::get(type, value);
  }

  APSInt value(64, /*isUnsigned=*/false);
  bool exact = true;
  if (!integer)
    cast<FloatAttr>(number).getValue().convertToInteger(
        value, APFloat::rmTowardZero, &exact);
  else
    value =
        isSigned ? integer.getValue().sext(64) : integer.getValue().zext(64);
  if (element.isInteger(1))
    return DenseElementsAttr::get(type, !value.isZero() || !exact);
  return DenseElementsAttr::get(
      type, static_cast<APInt>(value.trunc(element.getIntOrFloatBitWidth())));
}

Value opmath::createConstantLike(OpBuilder &b, Location loc, Value model,
                                 double value) {
  return ConstantOp::create(b, loc,
                            getScalarTensorAttr(b.getF64FloatAttr(value),
                                                getElementTypeOrSelf(model)));
}
