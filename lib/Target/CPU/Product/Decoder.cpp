//===- Decoder.cpp - Read a weight in its stored format -------------------===//

#include "Decoder.h"

#include "../NarrowFloats.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Plan/Layout.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

Decoder::Decoder(Kernel &kernel, FusedMatmulOp op)
    : sumType(op.getType().getElementType()),
      codes(*kernel.findBuffer(op.getRhs())),
      shape(op.getRhs().getType().getShape()) {
  if (op.getScale()) {
    scale = kernel.findBuffer(op.getScale());
    blocks = getBlockSizes(op.getRhs(), op.getScale());
  }
  if (op.getZeroPoint())
    zeroPoint = kernel.findBuffer(op.getZeroPoint());
  bool isDenseK = codes.strides.end()[-2] == 1;
  bool isDenseN = codes.strides.back() == 1 || shape.back() == 1;
  denseAxis = isDenseK || !isDenseN ? Axis::K : Axis::N;
}

int64_t Decoder::getElementBytes() const {
  return opmath::getElementBytes(codes.element);
}

Expr Decoder::locate(Expr k, Expr n) const {
  Exprs coordinates = batch;
  coordinates.append({k, n});
  return codes.locate(coordinates);
}

Expr Decoder::loadParameter(const Buffer &parameter, Expr k, Expr n,
                            Lanes lanes) const {
  size_t dense = shape.size() - (denseAxis == Axis::K ? 2 : 1);
  int64_t block = blocks[dense];
  bool isShared =
      lanes.isScalar() || block == shape[dense] || block % lanes.width == 0;

  Exprs coordinates = batch;
  coordinates.append({k, n});
  if (!isShared && block != 1)
    coordinates[dense] =
        broadcast(coordinates[dense], lanes) + lanes.getSteps(k.getBuilder());
  for (auto [coordinate, size, count] : llvm::zip(coordinates, shape, blocks))
    coordinate =
        count == size ? k.like(0) : coordinate.apply<arith::DivUIOp>(count);
  coordinates.truncate(parameter.strides.size());

  Expr position = parameter.locate(coordinates);
  Expr stored = !isShared && block == 1
                    ? parameter.load(position, lanes, parameter.strides[dense])
                    : parameter.gather(position, lanes);
  return broadcast(convertElement(stored, parameter.element, sumType), lanes);
}

Expr Decoder::decodeDifference(Expr k, Expr n, Lanes lanes) const {
  Expr value =
      convertElement(codes.load(locate(k, n), lanes), codes.element, sumType);
  return zeroPoint ? value - loadParameter(*zeroPoint, k, n, lanes) : value;
}

Expr Decoder::decode(Expr k, Expr n, Lanes lanes) const {
  Expr value = decodeDifference(k, n, lanes);
  return scale ? value * loadParameter(*scale, k, n, lanes) : value;
}

bool Decoder::usesHalfExponent() const {
  return isa<Float8E4M3FNType>(codes.element) && sumType.isF32() &&
         !zeroPoint && (!scale || isScaleDeferred());
}

Expr Decoder::decodeUnscaled(Expr k, Expr n, Lanes lanes) const {
  if (usesHalfExponent())
    return decodeE4M3AsHalf(codes.load(locate(k, n), lanes))
        .to<arith::ExtFOp>(sumType);
  return isScaleDeferred() ? decodeDifference(k, n, lanes)
                           : decode(k, n, lanes);
}

Expr Decoder::finishSum(Expr sum, Expr n,
                        function_ref<Expr()> sumExactly) const {
  if (usesHalfExponent())
    sum = sum * kE4M3OverHalf;
  if (!isScaleDeferred())
    return sum;
  Expr factor = loadParameter(*scale, n.like(0), n, Lanes::scalar());
  return emitIf(factor.abs().equals(INFINITY), sumExactly, sum * factor);
}
