//===- Attention.cpp - The attention op -----------------------------------===//

#include "opmath/Dialect/Ops.h"

using namespace mlir;
using namespace mlir::opmath;

LogicalResult AttentionOp::verify() {
  ArrayRef<int64_t> query = getQuery().getType().getShape();
  constexpr size_t kMaskPosition = 3;
  for (auto [position, operand] : llvm::enumerate(getOperands()))
    if (query.size() < 2 ||
        getTensorType(operand).getShape().size() != query.size() ||
        (position != kMaskPosition &&
         getElementTypeOrSelf(operand) != getType().getElementType()))
      return emitOpError(
          "needs one rank of 2 or more, and but for the mask one element type");

  int64_t rows = query.end()[-2], depth = query.back();
  int64_t keys = getKey().getType().getShape().end()[-2];
  int64_t width = getValue().getType().getShape().back();
  auto fits = [&](Value tensor, int64_t first, int64_t second) {
    ArrayRef<int64_t> shape = getTensorType(tensor).getShape();
    return shape.end()[-2] == first && shape.back() == second &&
           llvm::equal(shape.drop_back(2), query.drop_back(2),
                       [&](int64_t size, int64_t whole) {
                         return size == whole ||
                                (size == 1 && tensor != getResult());
                       });
  };
  if (depth <= 0 || width <= 0 || !fits(getKey(), keys, depth) ||
      !fits(getValue(), keys, width) || !fits(getResult(), rows, width) ||
      (getMask() && !fits(getMask(), rows, keys) && !fits(getMask(), 1, keys)))
    return emitOpError("needs shapes LxE, SxE, SxD and LxS, and the result "
                       "LxD, with E and D static");
  return success();
}
