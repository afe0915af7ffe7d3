//===- Quantization.cpp - Ops that take scales and zero points ------------===//

#include "mlir/IR/TypeUtilities.h"
#include "opmath/Dialect/Ops.h"

using namespace mlir;
using namespace mlir::opmath;

SmallVector<int64_t> opmath::getBlockSizes(Value data, Value parameter) {
  SmallVector<int64_t> blocks(getTensorType(data).getShape());
  for (auto [block, count] :
       llvm::zip(blocks, getTensorType(parameter).getShape()))
    if (count != 1)
      block = block == count ? 1 : block / count;
  return blocks;
}

static LogicalResult verifyParameter(Operation *op, Value data, Value parameter,
                                     StringRef name) {
  RankedTensorType whole = getTensorType(data), grid = getTensorType(parameter);
  if (grid.getRank() == 0)
    return success();
  if (grid.getRank() != whole.getRank())
    return op->emitOpError() << "needs a " << name << " of rank 0 or "
                             << whole.getRank() << ", not " << grid;
  for (auto [dim, size, count] :
       llvm::enumerate(whole.getShape(), grid.getShape()))
    if (count != 1 && count != size &&
        (size <= 0 || count <= 0 || size % count != 0))
      return op->emitOpError()
             << name << " " << grid << " does not cut dimension " << dim
             << " of " << whole << " into equal blocks";
  return success();
}

static LogicalResult verifyParameters(Operation *op, Value data, Value scale,
                                      Value zeroPoint) {
  if (scale && failed(verifyParameter(op, data, scale, "scale")))
    return failure();
  if (!zeroPoint)
    return success();
  if (!scale ||
      getTensorType(scale).getShape() != getTensorType(zeroPoint).getShape())
    return op->emitOpError("needs a zero point with the shape of the scale");
  return success();
}

Type QuantizeOp::getProductElementType() {
  return getProductType().value_or(promoteElementTypes(
      getElementTypeOrSelf(getSelf()), getElementTypeOrSelf(getScale())));
}

/// The least and the greatest value of `type`.
static std::pair<double, double> getRange(Type type) {
  if (auto real = dyn_cast<FloatType>(type)) {
    double max =
        APFloat::getLargest(real.getFloatSemantics()).convertToDouble();
    return {-max, max};
  }
  double count = std::ldexp(1.0, type.getIntOrFloatBitWidth());
  if (type.isUnsignedInteger())
    return {0, count - 1};
  return {-count / 2, count / 2 - 1};
}

LogicalResult QuantizeOp::verify() {
  auto [least, greatest] = getRange(getType().getElementType());
  double min = getMin().convertToDouble(), max = getMax().convertToDouble();
  bool isInRange = least <= min && min <= max && max <= greatest;
  if (!isInRange)
    return emitOpError("needs min <= max, both within the range of ")
           << getType().getElementType();
  return verifyParameters(*this, getSelf(), getScale(), getZeroPoint());
}

Type DequantizeOp::getDifferenceElementType() {
  return getDifferenceType().value_or(getType().getElementType());
}

LogicalResult DequantizeOp::verify() {
  return verifyParameters(*this, getSelf(), getScale(), getZeroPoint());
}

LogicalResult FusedMatmulOp::verify() {
  FailureOr<detail::Shape> shape =
      detail::inferMatmulShape(getLoc(), getLhs(), getRhs());
  if (failed(shape))
    return failure();
  if (failed(verifyCompatibleShape(*shape, getType().getShape())))
    return emitOpError("must have the result ") << getType().clone(*shape);
  Type sum = getType().getElementType();
  bool readsFloats = llvm::any_of(getOperandTypes(), [](Type type) {
    return isa<FloatType>(getElementTypeOrSelf(type));
  });
  if (sum.isInteger(1) || (readsFloats && !isa<FloatType>(sum)))
    return emitOpError("cannot sum its operands in ") << sum;
  return verifyParameters(*this, getRhs(), getScale(), getZeroPoint());
}
