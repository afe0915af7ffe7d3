//===- KernelOps.cpp - Verify the ops that are the core of a kernel -------===//

#include "opmath/Conversion/Elements.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Format.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

FoldPolicy GenerateOp::getFoldPolicy() { return FoldPolicy::Recompute; }

LogicalResult GenerateOp::verifyRegions() {
  int64_t rank = getType().getRank();
  if (getVectorDim() >= std::max<uint64_t>(rank, 1))
    return emitOpError("has no dimension ") << getVectorDim();
  SmallVector<Type> types(rank, IndexType::get(getContext()));
  llvm::append_range(types,
                     llvm::map_range(getOperandTypes(), getSignlessType));
  if (!llvm::equal(getBody()->getArgumentTypes(), types))
    return emitOpError("needs a body that takes an index for each dimension, "
                       "then its tensors as signless ones");
  Type element = getSignlessType(getType().getElementType());
  if (!isa<YieldOp>(getBody()->back()) || getElement().getType() != element)
    return emitOpError("must yield ") << element;
  return success();
}

bool ProductOp::isBlockScaled() {
  auto scale = getLhsScale();
  return scale && scale.getType().getRank() != 0 &&
         scale.getType().getShape().back() != 1;
}

static bool cutsIntoBlocks(ArrayRef<int64_t> grid, ArrayRef<int64_t> shape) {
  return grid.empty() ||
         llvm::equal(grid, shape, [](int64_t count, int64_t size) {
           return count == 1 || count == size ||
                  (count > 0 && size > 0 && size % count == 0);
         });
}

/// The shape of the matrices that the windows of a convolution's image make.
static FailureOr<SmallVector<int64_t>> getWindowMatrices(ProductOp op) {
  WindowAttr window = op.getWindowAttr();
  ArrayRef<int64_t> image = op.getLhs().getType().getShape();
  auto isPerTensor = [](Value parameter) {
    return !parameter || getTensorType(parameter).getRank() == 0;
  };
  if (std::ssize(image) != window.getRank() + 2 || image.back() <= 0 ||
      op.getType().getRank() < 2 || op.getPicks() ||
      !isPerTensor(op.getLhsScale()) || !isPerTensor(op.getLhsZeroPoint()))
    return op.emitOpError("takes a window only for an image with static "
                          "channels and one scale, and without picks");
  SmallVector<int64_t> shape(op.getType().getShape());
  if (ShapedType::isStaticShape(image) && op.getType().hasStaticShape()) {
    int64_t windows = image.front();
    for (int64_t dim : llvm::seq(window.getRank()))
      windows *= llvm::divideCeilSigned(image[1 + dim] + window.getSurplus(dim),
                                        window.getStride()[dim]);
    if (windows != ShapedType::getNumElements(ArrayRef(shape).drop_back()))
      return op.emitOpError("needs a row for each of its ")
             << windows << " windows";
  }
  shape.back() = window.countTaps() * image.back();
  return shape;
}

LogicalResult ProductOp::verify() {
  FormatAttr format = getFormat();
  FailureOr<SmallVector<int64_t>> matrices =
      getWindow() ? getWindowMatrices(*this)
                  : SmallVector<int64_t>(getLhs().getType().getShape());
  if (failed(matrices))
    return failure();
  ArrayRef<int64_t> lhs = *matrices;
  ArrayRef<int64_t> rhs =
      format ? format.getShape() : getRhs().getType().getShape();
  if (lhs.size() < 2 || rhs.size() != lhs.size() || lhs.back() != rhs.end()[-2])
    return emitOpError("needs matrices of M by K and K by N");
  if (ShapedType::isDynamicShape(rhs.take_back(2)) &&
      (getNumOperands() != 2 || getRhs().getDefiningOp<GenerateOp>()))
    return emitOpError(
        "can have a dynamic K or N only with two plain operands");
  if (isBlockScaled() &&
      (!format || getLhsZeroPoint() ||
       getLhsScale().getType().getShape().back() * kScaleBlock != lhs.back()))
    return emitOpError("takes several scales for a row only with a packed "
                       "weight, no zero point, and blocks of ")
           << kScaleBlock;

  SmallVector<int64_t> batch(rhs.drop_back(2)), result(lhs);
  if (auto picks = getPicks()) {
    if (lhs.size() != 3 || lhs[1] != 1 || ShapedType::isDynamic(rhs[0]) ||
        getLhsScale())
      return emitOpError("can pick only for a batch of single rows with no "
                         "scale, and among a static number of matrices");
    batch = {picks.getType().getDimSize(0)};
  }
  result.back() = rhs.back();
  if (failed(verifyCompatibleShape(batch, lhs.drop_back(2))) ||
      failed(verifyCompatibleShape(result, getType().getShape())))
    return emitOpError("needs equal batches, and the result M by N");

  if (format && (getScale() || getZeroPoint()))
    return emitOpError("takes a packed weight's parameters from its bytes");
  for (Value parameter : {Value(getScale()), Value(getZeroPoint())})
    if (parameter && !cutsIntoBlocks(getTensorType(parameter).getShape(), rhs))
      return emitOpError("needs a scale and a zero point that cut its weight "
                         "into equal blocks");
  if (getGroups() &&
      (!format || getGroups().getType().getDimSize(0) != lhs.back()))
    return emitOpError("takes groups only for the rows of a packed weight");
  return success();
}

LogicalResult SortRowsOp::verify() {
  ArrayRef<int64_t> keys = getKeys().getType().getShape(),
                    result = getType().getShape();
  if (result.size() != keys.size() || result.drop_back() != keys.drop_back() ||
      result.back() < 1 || result.back() > keys.back() ||
      keys.back() > kMaxRowLength)
    return emitOpError("needs static rows of fewer than 2^31 keys, and gives "
                       "as many rows with some of their positions");
  return success();
}

LogicalResult PackOp::verify() {
  if (!getFormat())
    return emitOpError("needs a result whose encoding is a format");
  SmallVector<RankedTensorType> types =
      Format::of(getFormat()).getOperandTypes();
  if (!llvm::equal(getOperandTypes(), types))
    return emitOpError("needs the operands ") << types << " for its format";
  return success();
}
