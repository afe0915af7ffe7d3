//===- Attention.cpp - Attention and its gradient -------------------------===//

#include "mlir/IR/TypeUtilities.h"
#include "opmath/Dialect/Composites.h"
#include "opmath/Dialect/Ops.h"

using namespace mlir;
using namespace mlir::opmath;

/// `output` is the result of attention, or its gradient.
template <typename OpTy>
static LogicalResult verifyAttention(OpTy op, Value output) {
  ArrayRef<int64_t> query = op.getQuery().getType().getShape();
  Value key = op.getKey(), value = op.getValue(), mask = op.getMask();
  auto hasOtherRank = [&](Value tensor) {
    return tensor && getTensorType(tensor).getRank() != std::ssize(query);
  };
  if (query.size() < 2 ||
      llvm::any_of(std::array{key, value, mask, output}, hasOtherRank) ||
      !llvm::all_equal({getElementTypeOrSelf(op.getQuery()),
                        getElementTypeOrSelf(key), getElementTypeOrSelf(value),
                        getElementTypeOrSelf(output)}))
    return op.emitOpError(
        "needs one rank of 2 or more, and but for the mask one element type");

  int64_t rows = query.end()[-2], depth = query.back();
  int64_t keys = getTensorType(key).getShape().end()[-2];
  int64_t width = getTensorType(value).getShape().back();
  auto fits = [&](Value tensor, int64_t first, int64_t second,
                  bool mayBeShared = true) {
    ArrayRef<int64_t> shape = getTensorType(tensor).getShape();
    return shape.end()[-2] == first && shape.back() == second &&
           llvm::equal(shape.drop_back(2), query.drop_back(2),
                       [&](int64_t size, int64_t whole) {
                         return size == whole || (size == 1 && mayBeShared);
                       });
  };
  if (depth <= 0 || width <= 0 || !fits(key, keys, depth) ||
      !fits(value, keys, width) ||
      !fits(output, rows, width, /*mayBeShared=*/false) ||
      (mask && !fits(mask, rows, keys) && !fits(mask, 1, keys)))
    return op.emitOpError("needs shapes LxE, SxE, SxD and LxS, and the result "
                          "LxD, with E and D static");
  return success();
}

LogicalResult AttentionOp::verify() {
  return verifyAttention(*this, getResult());
}

LogicalResult AttentionBackwardOp::verify() {
  return verifyAttention(*this, getGradOutput());
}
