//===- Buffer.cpp - A tensor in memory ------------------------------------===//

#include "Buffer.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Interfaces/Promotion.h"
#include "opmath/Plan/Layout.h"

using namespace mlir;
using namespace mlir::opmath;

Type opmath::getStorageType(Type element) {
  if (element.isInteger(1) || element.isUnsignedInteger() ||
      isNarrowFloat(element))
    return IntegerType::get(element.getContext(), 8 * getElementBytes(element));
  return element;
}

static Expr fromStorage(Expr stored, Type element) {
  return element.isInteger(1) ? stored.differs(0)
                              : stored.bitcast(getSignlessType(element));
}

static Expr toStorage(Expr value) {
  Type element = value.getElementType();
  return element.isInteger(1) ? value.resizeUnsigned(8)
                              : value.bitcast(getStorageType(element));
}

static llvm::MaybeAlign getAlignment(const Buffer &buffer, int64_t lanes) {
  return llvm::MaybeAlign(std::min(buffer.vectorAlignment,
                                   lanes * getElementBytes(buffer.element)));
}

Expr Buffer::locate(ArrayRef<Expr> coordinates) const {
  Expr position = offset;
  for (auto [coordinate, stride] : llvm::zip_equal(coordinates, strides)) {
    if (isa<VectorType>(coordinate.getType()))
      position = broadcast(position, Lanes::full(coordinate.getLanes()));
    Expr step =
        coordinate * spread(stride.emit(offset.getBuilder()), coordinate);
    if (isa<VectorType>(position.getType()))
      step = broadcast(step, Lanes::full(position.getLanes()));
    position = position + step;
  }
  return position;
}

Expr Buffer::load(Expr position, Lanes lanes, const Size &stride) const {
  ImplicitLocOpBuilder &b = position.getBuilder();
  Value at = position;
  if (lanes.isScalar() || stride == 0)
    return fromStorage({b, memref::LoadOp::create(b, memref, at)}, element);
  auto type = cast<VectorType>(lanes.getType(getStorageType(element)));
  Value stored;
  if (stride != 1)
    stored = vector::GatherOp::create(
        b, type, memref, at,
        lanes.getSteps(b) * broadcast(stride.emit(b), lanes), lanes.getMask(b),
        Expr::constant(b, type, 0));
  else if (lanes.isPartial())
    stored = vector::MaskedLoadOp::create(b, type, memref, at, lanes.getMask(b),
                                          Expr::constant(b, type, 0));
  else
    stored = vector::LoadOp::create(b, type, memref, at, /*nontemporal=*/false,
                                    getAlignment(*this, lanes.width));
  return fromStorage({b, stored}, element);
}

Expr Buffer::gather(Expr positions, Lanes lanes) const {
  if (!isa<VectorType>(positions.getType()))
    return load(positions, Lanes::scalar());
  ImplicitLocOpBuilder &b = positions.getBuilder();
  auto type = cast<VectorType>(lanes.getType(getStorageType(element)));
  Value zero = Expr::index(b, 0);
  return fromStorage({b, vector::GatherOp::create(b, type, memref, zero,
                                                  positions, lanes.getMask(b),
                                                  Expr::constant(b, type, 0))},
                     element);
}

/// Stores the first `count` lanes, in whole vectors of falling size. A masked
/// store would be no faster, and LLVM 22 writes too many bytes for one that
/// truncates a single lane.
static void storePieces(const Buffer &buffer, Expr position, Expr vector,
                        int64_t count) {
  for (int64_t start = 0, size = vector.getLanes(); start < count; size /= 2) {
    if (start + size > count)
      continue;
    vector::StoreOp::create(position.getBuilder(), slice(vector, start, size),
                            buffer.memref, Value(position + start),
                            /*nontemporal=*/false, getAlignment(buffer, size));
    start += size;
  }
}

void Buffer::store(Expr value, Expr position, Lanes lanes,
                   const Size &stride) const {
  ImplicitLocOpBuilder &b = position.getBuilder();
  Value at = position;
  Value stored = broadcast(toStorage(value), lanes);
  if (lanes.isScalar())
    memref::StoreOp::create(b, stored, memref, at);
  else if (stride != 1)
    vector::ScatterOp::create(b, Type(), memref, at,
                              lanes.getSteps(b) *
                                  broadcast(stride.emit(b), lanes),
                              lanes.getMask(b), stored);
  else if (lanes.count)
    vector::MaskedStoreOp::create(b, memref, at, lanes.getMask(b), stored);
  else
    storePieces(*this, position, {b, stored}, lanes.active);
}

void Buffer::prefetch(Expr position, bool isFar) const {
  memref::PrefetchOp::create(position.getBuilder(), memref,
                             ValueRange(position),
                             /*isWrite=*/false, /*localityHint=*/isFar ? 2 : 3,
                             /*isDataCache=*/true);
}

Buffer Buffer::viewAs(Type type, int64_t firstByte, int64_t count) const {
  ImplicitLocOpBuilder &b = offset.getBuilder();
  Value view =
      memref::ViewOp::create(b, MemRefType::get(count, getStorageType(type)),
                             memref, offset + firstByte, ValueRange());
  return {view, type, offset.like(0), {1}, alignment};
}

Buffer Buffer::along(unsigned dim) const {
  Buffer result = *this;
  result.vectorAlignment = alignment;
  for (auto [other, stride] : llvm::enumerate(strides))
    while (other != dim && result.vectorAlignment > 1 &&
           !(stride * getElementBytes(element))
                .isMultipleOf(result.vectorAlignment))
      result.vectorAlignment /= 2;
  return result;
}
