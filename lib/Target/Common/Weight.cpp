//===- Weight.cpp - What a kernel knows of its weight ---------------------===//

#include "Weight.h"

#include "opmath/Dialect/Queries.h"

using namespace mlir;
using namespace mlir::opmath;
using plan::Parameter;

Weight::Weight(Value codes, Value scale, Value zeroPoint)
    : codes(codes), scale(scale), zeroPoint(zeroPoint),
      codeType(getElementTypeOrSelf(codes)),
      scaleType(scale ? getElementTypeOrSelf(scale) : Type()),
      zeroPointType(zeroPoint ? getElementTypeOrSelf(zeroPoint) : Type()),
      shape(getTensorType(codes).getShape()),
      blocks(scale ? getBlockSizes(shape, scale) : shape) {}

Weight::Weight(const plan::Format &format, Value bytes)
    : codes(bytes), format(format), codeType(format.code),
      scaleType(format[Parameter::BlockScale]
                    ? Float32Type::get(codeType.getContext())
                    : format[Parameter::Scale]),
      zeroPointType(format[Parameter::ZeroPoint]), shape(format.shape),
      blocks(shape.size(), 1) {
  blocks.end()[-2] = format.group;
}

Weight Weight::of(plan::ProductOp op) {
  if (plan::FormatAttr format = op.getFormat())
    return Weight(plan::Format::of(format), op.getRhs());
  return Weight(op.getRhs(), op.getScale(), op.getZeroPoint());
}

Weight Weight::of(EmbeddingBagOp op) {
  Weight table(op.getTable(), op.getScale(), op.getZeroPoint());
  table.wraps = op.getWraps();
  return table;
}
