//===- Sorting.cpp - Ops that work along one dimension in order -----------===//

#include "opmath/Dialect/Ops.h"

using namespace mlir;
using namespace mlir::opmath;
using opmath::detail::Shape;

FailureOr<Shape> opmath::detail::inferShapeAlong(std::optional<Location> loc,
                                                 Value tensor, int64_t dim,
                                                 std::optional<int64_t> size) {
  Shape shape(getTensorType(tensor).getShape());
  if (failed(verifyDims(loc, dim, std::ssize(shape))))
    return failure();
  if (size &&
      (*size < 0 || (ShapedType::isStatic(shape[dim]) && *size > shape[dim])))
    return emitOptionalError(loc, "cannot take ", *size,
                             " elements from dimension ", dim, " of ",
                             tensor.getType());
  shape[dim] = size.value_or(shape[dim]);
  return shape;
}

LogicalResult ScanOp::verify() {
  if (getMode() == ScatterMode::Replace)
    return emitOpError("cannot replace");
  return success();
}

LogicalResult ArgsortOp::verify() {
  ArrayRef<int64_t> keys = getKeys().getType().getShape(),
                    result = getType().getShape();
  if (result.size() != keys.size() || result.drop_back() != keys.drop_back() ||
      result.back() < 0 || result.back() > keys.back())
    return emitOpError("needs rows of a static length, and gives as many rows "
                       "of at most that length");
  return success();
}
