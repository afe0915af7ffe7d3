//===- TypeInference.cpp - Result types of the compute ops ----------------===//

#include "mlir/Dialect/Traits.h"
#include "mlir/IR/TypeUtilities.h"
#include "opmath/Dialect/OpSupport.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace mlir::opmath;
using opmath::detail::Shape;

bool opmath::detail::areCompatibleResults(TypeRange lhs, TypeRange rhs) {
  return llvm::equal(lhs, rhs, [](Type a, Type b) {
    return getElementTypeOrSelf(a) == getElementTypeOrSelf(b) &&
           succeeded(verifyCompatibleShape(a, b));
  });
}

FailureOr<Type>
opmath::detail::inferCommonType(std::optional<Location> loc,
                                ValueRange operands,
                                function_ref<OperandRole(unsigned)> getRole,
                                IntegerPromotion integers, Domain domain) {
  Type common = getCommonType(operands.getTypes(), getRole, integers);
  if (!common)
    return emitOptionalError(loc, "operands of types ", operands.getTypes(),
                             " have no common type: cast the fp8 one first");
  bool isFloat = isa<FloatType>(common);
  if (domain == Domain::Numbers && common.isInteger(1))
    return emitOptionalError(loc, "this op does not take booleans");
  if (domain == Domain::Bits && isFloat)
    return emitOptionalError(loc, "this op takes integers, not ", common);
  if (domain == Domain::Floats && !isFloat)
    return emitOptionalError(loc, "this op takes floats, not ", common);
  return common;
}

FailureOr<Shape>
opmath::detail::inferBroadcastShape(std::optional<Location> loc,
                                    ValueRange operands) {
  Shape shape;
  for (Value operand : operands) {
    auto type = dyn_cast<RankedTensorType>(operand.getType());
    Shape joined;
    if (!type)
      continue;
    if (!OpTrait::util::getBroadcastedShape(shape, type.getShape(), joined))
      return emitOptionalError(loc, "operands of types ", operands.getTypes(),
                               " do not broadcast");
    shape = std::move(joined);
  }
  return shape;
}

LogicalResult opmath::detail::verifyDims(std::optional<Location> loc,
                                         ArrayRef<int64_t> dims, int64_t rank) {
  llvm::SmallBitVector seen(rank);
  for (int64_t dim : dims) {
    if (dim < 0 || dim >= rank)
      return emitOptionalError(loc, "dimension ", dim,
                               " is out of range for rank ", rank);
    if (seen.test(dim))
      return emitOptionalError(loc, "dimension ", dim, " is repeated");
    seen.set(dim);
  }
  return success();
}

FailureOr<Shape> opmath::detail::inferRowwiseShape(std::optional<Location> loc,
                                                   ValueRange operands,
                                                   DenseI64ArrayAttr dims) {
  FailureOr<Shape> shape = inferBroadcastShape(loc, operands);
  if (failed(shape) || failed(verifyDims(loc, dims, shape->size())))
    return failure();
  // Decompositions reduce single operands along `dims`.
  if (ArrayRef(*shape) != getTensorType(operands.front()).getShape())
    return emitOptionalError(
        loc, "the other operands must broadcast to the shape of the first");
  return shape;
}

FailureOr<Shape> opmath::detail::inferReducedShape(std::optional<Location> loc,
                                                   ValueRange operands,
                                                   DenseI64ArrayAttr dims) {
  FailureOr<Shape> shape = inferRowwiseShape(loc, operands, dims);
  if (succeeded(shape))
    for (int64_t dim : dims.asArrayRef())
      (*shape)[dim] = 1;
  return shape;
}

FailureOr<Shape> opmath::detail::inferMatmulShape(std::optional<Location> loc,
                                                  Value lhs, Value rhs) {
  ArrayRef<int64_t> left = getTensorType(lhs).getShape();
  ArrayRef<int64_t> right = getTensorType(rhs).getShape();
  if (left.size() < 2 || left.size() != right.size())
    return emitOptionalError(loc, "matrices must have the same rank, of 2 or "
                                  "more");
  if (failed(verifyCompatibleShape(left.drop_back(2), right.drop_back(2))) ||
      failed(verifyCompatibleDims({left.back(), right.drop_back().back()})))
    return emitOptionalError(loc, "cannot multiply ", lhs.getType(), " by ",
                             rhs.getType());
  Shape shape(left);
  shape.back() = right.back();
  return shape;
}

FailureOr<Shape> opmath::detail::inferAddmmShape(std::optional<Location> loc,
                                                 ValueRange operands) {
  FailureOr<Shape> product = inferMatmulShape(loc, operands[1], operands[2]);
  FailureOr<Shape> others =
      inferBroadcastShape(loc, {operands[0], operands[3], operands[4]});
  if (failed(product) || failed(others))
    return failure();
  Shape joined;
  if (!OpTrait::util::getBroadcastedShape(*product, *others, joined) ||
      joined != *product)
    return emitOptionalError(
        loc, "the other operands must broadcast to the shape of the product");
  return product;
}

LogicalResult opmath::detail::verifySizes(Operation *op, ValueRange sizes) {
  if (sizes.size() != getTensorType(op->getResult(0)).getNumDynamicDims())
    return op->emitOpError("needs one size for each dynamic dimension");
  return success();
}
