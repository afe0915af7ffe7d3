//===- BulkStage.cpp - Have the copy engine fill shared memory ------------===//

#include "BulkStage.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "opmath/Plan/Layout.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

constexpr int64_t kMaxPlaneWidth = 128;

BarrierRing::BarrierRing(Kernel &kernel, int64_t slots, int64_t readingWarps)
    : kernel(kernel), slots(slots),
      barriers(kernel.allocateShared(kernel.b.getI64Type(), {2, slots})) {
  ImplicitLocOpBuilder &b = kernel.b;
  Expr thread = kernel.getThread();
  emitIf(thread < 2 * slots, [&] {
    Expr arrivals =
        (thread < slots)
            .select(Expr::constant(b, b.getI32Type(), 1), readingWarps);
    NVVM::MBarrierInitOp::create(
        b, toSharedPointer(kernel.getAddress(barriers, thread)), arrivals,
        /*predicate=*/Value());
    // The fence makes the initialized barriers visible to TMA.
    emitAssembly(b, "fence.proxy.async.shared::cta;", "");
  });
}

Expr BarrierRing::getSlot(Expr turn) const {
  return turn.apply<arith::RemUIOp>(slots).to<arith::IndexCastUIOp>(
      kernel.b.getIndexType());
}

Expr BarrierRing::getBarrier(Expr turn, bool isFree) const {
  return kernel.getAddress(barriers, getSlot(turn) + (isFree ? slots : 0));
}

void BarrierRing::awaitPhase(Expr turn, bool isFree) const {
  ImplicitLocOpBuilder &b = kernel.b;
  Value barrier = toSharedPointer(getBarrier(turn, isFree));
  // A slot was freed in the previous phase. For a new barrier, that phase
  // counts as complete.
  Expr parity = (turn.apply<arith::DivUIOp>(slots) + (isFree ? 1 : 0)) & 1;
  scf::WhileOp::create(
      b, TypeRange(), ValueRange(),
      [&](OpBuilder &, Location, ValueRange) {
        Expr hasEnded(b, NVVM::MBarrierTryWaitOp::create(
                             b, b.getI1Type(), barrier, parity,
                             /*ticks=*/Value(), NVVM::MemScopeKind::CTA));
        scf::ConditionOp::create(b, ~hasEnded, ValueRange());
      },
      [&](OpBuilder &, Location, ValueRange) { scf::YieldOp::create(b); });
}

Expr BarrierRing::acquire(Expr turn, int64_t bytes) const {
  awaitPhase(turn, /*isFree=*/true);
  Expr barrier = getBarrier(turn, /*isFree=*/false);
  NVVM::MBarrierArriveExpectTxOp::create(
      kernel.b, Type(), toSharedPointer(barrier), barrier.like(bytes),
      NVVM::MemScopeKind::CTA, /*relaxed=*/false, /*predicate=*/Value());
  return barrier;
}

void BarrierRing::await(Expr turn) const { awaitPhase(turn, /*isFree=*/false); }

void BarrierRing::release(Expr turn) const {
  emitIf(kernel.getLane().equals(0), [&] {
    NVVM::MBarrierArriveOp::create(
        kernel.b, Type(), toSharedPointer(getBarrier(turn, /*isFree=*/true)),
        /*count=*/Value(), NVVM::MemScopeKind::CTA);
  });
}

BulkStage::BulkStage(Kernel &kernel, const Matrix &matrix, int64_t rows,
                     int64_t kStep, int64_t slots)
    : kernel(kernel), matrix(matrix), rows(rows) {
  int64_t rowBytes = kStep * matrix.getCodeBits() / 8;
  planeWidth = std::gcd(rowBytes, kMaxPlaneWidth);
  if (!isSwizzled())
    planeWidth = rowBytes;
  planes = rowBytes / planeWidth;
  memory =
      kernel.allocateShared(kernel.b.getI8Type(), {slots * getSlotBytes()});
  map = matrix.createTensorMap(rows, planeWidth);
}

void BulkStage::fill(Expr slot, Expr barrier, Expr firstRow,
                     Expr firstK) const {
  ImplicitLocOpBuilder &b = kernel.b;
  Expr firstByte = (firstK >> 3) * matrix.getCodeBits();
  for (int64_t plane : llvm::seq(planes)) {
    Value destination = LLVM::AddrSpaceCastOp::create(
        b, getPointerType(b, NVVM::NVVMMemorySpace::SharedCluster),
        toSharedPointer(kernel.getAddress(
            memory, slot * getSlotBytes() + plane * rows * planeWidth)));
    SmallVector<Value> coordinates;
    for (Expr coordinate :
         matrix.getMapCoordinates(firstRow, firstByte + plane * planeWidth))
      coordinates.push_back(coordinate.to<arith::IndexCastOp>(b.getI32Type()));
    NVVM::CpAsyncBulkTensorGlobalToSharedClusterOp::create(
        b, destination, map, coordinates, toSharedPointer(barrier),
        /*im2colOffsets=*/ValueRange(), /*multicastMask=*/Value(),
        /*l2CacheHint=*/Value(), NVVM::TMALoadMode::TILE, /*isCTAOnly=*/false,
        /*group=*/nullptr, /*predicate=*/Value());
  }
}

Expr BulkStage::load(Expr slot, Expr row, int64_t lateRows, int64_t byte,
                     Expr within, Type type, int64_t count) const {
  int64_t bytes = getElementBytes(type);
  Expr start = row * planeWidth;
  Expr piece = start.like(byte % planeWidth / 16 * 16);
  // The swizzle XORs the address bits from 7 up into the bits from 4 up.
  if (isSwizzled())
    piece = (((start >> 7) << 4) ^ piece) & (planeWidth - 16);
  Expr position =
      slot * getSlotBytes() + (start + piece + within) +
      ((byte / planeWidth * rows + lateRows) * planeWidth + byte % 16);
  return reinterpret(memory.along(0).load(position, Lanes::full(count * bytes)),
                     type);
}

Expr BulkStage::describe(Expr slot, Expr row, int64_t k) const {
  int64_t byte = k * matrix.getCodeBits() / 8;
  // The descriptor's fields count 16 bytes: the start address, the stride
  // between planes, and the stride between groups of eight rows. The last field
  // selects the swizzle.
  int64_t steps = (rows * planeWidth / 16) << 16;
  int64_t upper = 8 * planeWidth / 16 | (planeWidth == 128  ? 1LL
                                         : planeWidth == 64 ? 2LL
                                                            : 3LL)
                                            << 30;
  // In a cluster, the high bits of an address name the block.
  Expr start = (kernel.getAddress(memory, kernel.index(0)) & 0x3ffff) >> 4;
  Expr offset = (slot * (getSlotBytes() / 16) + row * (planeWidth / 16))
                    .to<arith::IndexCastOp>(start.getType());
  int64_t within = byte / planeWidth * rows * planeWidth + byte % planeWidth;
  return (start + offset + (steps + within / 16)).resizeUnsigned(64) |
         (upper << 32);
}
