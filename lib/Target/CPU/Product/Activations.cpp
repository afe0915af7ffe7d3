//===- Activations.cpp - The left operand of a product --------------------===//

#include "Activations.h"

#include "../../Common/Products.h"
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
      picked(picked), rowSizes(ArrayRef(getSizes(op)).drop_back()),
      lastRow((picked ? picked->count : kernel.index(rowSizes.back())) - 1),
      sizeK(getSummedSize(op)), isBlockScaled(op.isBlockScaled()) {
  if (!op.getWindow())
    return;
  Expr fill = loadParameter(zeroPoint, lastRow, lastRow, storedType);
  windows.emplace(
      kernel, op,
      fill ? fill : Expr::constant(kernel.b, getSignlessType(storedType), 0),
      step.getSpan());
}

void Activations::allocate(int64_t rows, int64_t blockDepth,
                           const Size &paddedK, int64_t blockRows) {
  depth = blockDepth;
  isInPlace = !windows && blockRows <= kMaxRowsInPlace && paddedK == sizeK &&
              sizeK.isMultipleOf(step.depth) && storedType == step.lhsType &&
              (step.takesBytes() || !zeroPoint);
  if (isInPlace)
    return;
  // An odd number of cache lines spreads the rows over the cache's sets.
  int64_t line = plan::kAlignment / getElementBytes(step.lhsType);
  // The last vector of a window's segment may pass the block's end.
  int64_t length = depth + (windows ? getStagingWidth() - 1 : 0);
  block = kernel.allocateScratch(
      step.lhsType, {rows, (llvm::divideCeilSigned(length, line) | 1) * line});
}

Expr Activations::getRowNumber(Expr m) const {
  Expr number = kernel.index(0);
  for (auto [coordinate, size] : llvm::zip(batch, rowSizes))
    number = number * kernel.index(size) + coordinate;
  return number * kernel.index(rowSizes.back()) + m;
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
  Expr value = subtract(windows ? windows->load(getRowNumber(m), k)
                                : loadStored(m, k, Lanes::scalar()),
                        m, type);
  return scale ? value * loadScale(m, k, type) : value;
}

Expr Activations::convert(Expr stored, Expr m, Expr k) const {
  if (step.takesBytes())
    return storedType == step.lhsType ? stored : stored ^ 0x80;
  if (!step.takesHalves() || !scale)
    return subtract(stored, m, step.lhsType);
  Type f32 = kernel.b.getF32Type();
  Expr value = subtract(stored, m, f32);
  if (isBlockScaled)
    value = value * spread(loadScale(m, k, f32), value);
  return roundBF16Operand(value, kernel.cpu);
}

/// A whole register, where blocks start at multiples of one.
int64_t Activations::getStagingWidth() const {
  return sizeK.isStatic() && depth >= sizeK.get()
             ? step.getSpan()
             : std::gcd(depth, step.getSpan());
}

void Activations::stageRow(Expr m, Expr row, Expr kBegin) {
  int64_t width = getStagingWidth();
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
    block.store(convert(loadStored(m, k, lanes), m, k),
                block.locate({row, k - kBegin}), lanes);
  });
}

/// All windows share one scale and one zero point, so any row can speak for
/// them.
void Activations::stageWindows(Expr mBegin, Expr count, Expr kBegin) {
  int64_t width = getStagingWidth();
  Expr first = getRowNumber(mBegin),
       end = first + count.atMost(lastRow + 1 - mBegin),
       kEnd = (kBegin + depth).atMost(sizeK.get());
  auto write = [&](Expr stored, Expr row, Expr k) {
    block.store(convert(stored, mBegin, k),
                block.locate({row - first, k - kBegin}), Lanes::full(width));
  };
  windows->copy({first, end}, {kBegin, kEnd}, width, write);
  if (!sizeK.isMultipleOf(depth))
    emitIf(kEnd < kBegin + depth, [&] {
      windows->pad({first, end}, {kEnd, kBegin + depth}, width, write);
    });
  windows->pad({end, first + count}, {kBegin, kBegin + depth}, width, write);
}

void Activations::stage(Expr mBegin, Expr count, Expr kBegin) {
  firstRow = mBegin;
  firstK = kBegin;
  if (isInPlace)
    return;
  if (windows)
    return stageWindows(mBegin, count, kBegin);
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
