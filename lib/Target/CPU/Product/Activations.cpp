//===- Activations.cpp - The left operand of a product --------------------===//

#include "Activations.h"

#include "../NarrowFloats.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Plan/Layout.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

Activations::Activations(Kernel &kernel, plan::ProductOp op,
                         const MultiplyStep &step, const PickedRows *picked)
    : kernel(kernel), step(step), lhs(op.getLhs()), scale(op.getLhsScale()),
      zeroPoint(op.getLhsZeroPoint()), storedType(getElementTypeOrSelf(lhs)),
      picked(picked),
      lastRow((picked ? picked->count : kernel.index(getSizes(lhs).end()[-2])) -
              1),
      sizeK(getSizes(lhs).back()), isBlockScaled(op.isBlockScaled()) {}

void Activations::allocate(int64_t rows, int64_t blockDepth,
                           const Size &paddedK, int64_t blockRows) {
  depth = blockDepth;
  // More rows than this may not fit the one set of the cache that their stride
  // maps them to.
  constexpr int64_t kMaxRowsInPlace = 6;
  isInPlace = blockRows <= kMaxRowsInPlace && paddedK == sizeK &&
              sizeK.isMultipleOf(step.depth) && storedType == step.lhsType &&
              (step.takesBytes() || !zeroPoint);
  if (isInPlace)
    return;
  // An odd number of cache lines spreads the rows over the cache's sets.
  int64_t line = plan::kAlignment / getElementBytes(step.lhsType);
  block = kernel.allocateScratch(
      step.lhsType, {rows, (llvm::divideCeilSigned(depth, line) | 1) * line});
}

Expr Activations::loadStored(Expr m, Expr k, Lanes lanes) const {
  Buffer buffer = kernel.getBuffer(lhs);
  Exprs coordinates = batch;
  coordinates.append({m, k});
  if (picked)
    coordinates = {picked->findBatch(m), m.like(0), k};
  return buffer.load(buffer.locate(coordinates), lanes);
}

Expr Activations::loadParameter(Value tensor, Expr m, Expr k, Type type) const {
  if (!tensor)
    return {};
  Exprs coordinates = batch;
  coordinates.append({m.atMost(lastRow), k});
  for (auto [coordinate, block] :
       llvm::zip(coordinates, getBlockSizes(lhs, tensor)))
    coordinate = coordinate.apply<arith::DivUIOp>(block);
  Buffer buffer = kernel.getBuffer(tensor);
  coordinates.truncate(buffer.strides.size());
  return convertElement(
      buffer.load(buffer.locate(coordinates), Lanes::scalar()), buffer.element,
      type);
}

Expr Activations::loadScale(Expr m, Expr k, Type type) const {
  return loadParameter(scale, m, k, type);
}

Expr Activations::loadByteZero(Expr m) const {
  Expr zero = loadParameter(zeroPoint, m, m.like(0), step.sumType);
  if (storedType == step.lhsType)
    return zero;
  int64_t shift = storedType.isUnsignedInteger() ? -128 : 128;
  return zero ? zero + shift : Expr::constant(kernel.b, step.sumType, shift);
}

Expr Activations::subtract(Expr stored, Expr m, Type type) const {
  Expr value = convertElement(stored, storedType, type);
  return zeroPoint
             ? value -
                   spread(loadParameter(zeroPoint, m, m.like(0), type), value)
             : value;
}

Expr Activations::decode(Expr m, Expr k, Type type) const {
  Expr value = subtract(loadStored(m, k, Lanes::scalar()), m, type);
  return scale ? value * loadScale(m, k, type) : value;
}

void Activations::stageRow(Expr m, Expr row, Expr kBegin) {
  // Where blocks start at multiples of it, a whole register.
  int64_t width = sizeK.isStatic() && depth >= sizeK.get()
                      ? step.getSpan()
                      : std::gcd(depth, step.getSpan());
  Expr kEnd = (kBegin + depth).atMost(kernel.index(sizeK));
  if (!sizeK.isMultipleOf(depth)) {
    Expr zero = step.takesBytes() ? loadByteZero(m) : Expr();
    zero = zero ? zero.resize(8)
                : Expr::constant(kernel.b, getSignlessType(step.lhsType), 0);
    emitLoop((kEnd - kBegin) & -width, kernel.index(depth), width, [&](Expr k) {
      block.store(zero, block.locate({row, k}), Lanes::full(width));
    });
  }
  emitVectorLoop(kBegin, kEnd, sizeK, width, [&](Expr k, Lanes lanes) {
    Expr value = loadStored(m, k, lanes);
    if (step.takesHalves() && scale) {
      Type f32 = kernel.b.getF32Type();
      value = subtract(value, m, f32);
      if (isBlockScaled)
        value = value * spread(loadScale(m, k, f32), value);
      value = roundBF16Operand(value, kernel.cpu);
    } else if (!step.takesBytes()) {
      value = subtract(value, m, step.lhsType);
    } else if (storedType != step.lhsType) {
      value = value ^ 0x80;
    }
    block.store(value, block.locate({row, k - kBegin}), lanes);
  });
}

void Activations::stage(Expr mBegin, Expr count, Expr kBegin) {
  firstRow = mBegin;
  firstK = kBegin;
  if (isInPlace)
    return;
  emitLoop(kernel.index(0), count, 1, [&](Expr row) {
    stageRow((mBegin + row).atMost(lastRow), row, kBegin);
  });
}

Expr Activations::load(Expr row, Expr k, Lanes lanes) const {
  if (!isInPlace)
    return block.load(block.locate({row, k}), lanes);
  return convertElement(
      loadStored((firstRow + row).atMost(lastRow), firstK + k, lanes),
      storedType, step.lhsType);
}

Expr Activations::loadForAllLanes(Expr row, Expr k) const {
  Lanes lanes = Lanes::full(step.lanes);
  if (step.depth == 1)
    return broadcast(load(row, k, Lanes::scalar()), lanes);
  Expr word = reinterpret(load(row, k, Lanes::full(step.depth)), step.sumType);
  return reinterpret(pickLanes(word, word, SmallVector<int64_t>(step.lanes, 0)),
                     getSignlessType(step.lhsType));
}
