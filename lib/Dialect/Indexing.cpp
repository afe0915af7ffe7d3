//===- Indexing.cpp - Reading and writing by index ------------------------===//

#include "mlir/IR/TypeUtilities.h"
#include "opmath/Dialect/Ops.h"

using namespace mlir;
using namespace mlir::opmath;

LogicalResult IotaOp::verify() {
  if (failed(detail::verifySizes(*this, getSizes())))
    return failure();
  return detail::verifyDims(getLoc(), static_cast<int64_t>(getDim()),
                            getType().getRank());
}

LogicalResult GatherOp::inferReturnTypes(MLIRContext *,
                                         std::optional<Location> loc,
                                         ValueRange operands, DictionaryAttr,
                                         OpaqueProperties, RegionRange,
                                         SmallVectorImpl<Type> &types) {
  RankedTensorType source = getTensorType(operands.front());
  ValueRange indices = operands.drop_front();
  if (std::ssize(indices) != source.getRank())
    return emitOptionalError(loc, "expected ", source.getRank(),
                             " index tensors");
  FailureOr<detail::Shape> shape = detail::inferBroadcastShape(loc, indices);
  if (failed(shape))
    return failure();
  if (llvm::is_contained(source.getShape(), 0) &&
      !llvm::is_contained(*shape, 0))
    return emitOptionalError(loc, "cannot index an empty tensor");
  types.push_back(source.clone(*shape));
  return success();
}

LogicalResult ScatterOp::verify() {
  RankedTensorType self = getSelf().getType(), index = getIndex().getType();
  RankedTensorType source = getSource().getType();
  if (self.getRank() != 2 || index.getRank() != 1 || self.isDynamicDim(1) ||
      source != self.clone({index.getDimSize(0), self.getDimSize(1)}))
    return emitOpError("needs shapes RxC, N and NxC, with C static");
  if (self.getDimSize(0) == 0 && index.getDimSize(0) != 0)
    return emitOpError("cannot index an empty tensor");
  return success();
}
