//===- Stage.cpp - Bring tiles of a matrix into shared memory -------------===//

#include "Stage.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "opmath/Plan/Layout.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

constexpr int64_t kBankBytes = 128;
constexpr int64_t kMaxUnrolledPieces = 16;

Stage::Stage(Kernel &kernel, const Matrix &matrix, int64_t rows, int64_t kStep,
             int64_t chunk, int64_t span, int64_t slots)
    : kernel(kernel), matrix(matrix), rows(rows),
      rowUnits(matrix.countUnits(kStep)) {
  int64_t bytes = getElementBytes(matrix.units.element);
  vectorUnits = kVectorAlignment / bytes;
  if (matrix.countUnits(span) % vectorUnits == 0)
    spanVectors = matrix.countUnits(span) / vectorUnits;
  planeWidth = std::lcm(matrix.countUnits(chunk) / spanVectors, vectorUnits);
  // The padding spreads the pieces of one row over the banks.
  planeUnits = rows * planeWidth + planeWidth % (kBankBytes / bytes);
  slotUnits = rowUnits / planeWidth * planeUnits;
  memory =
      kernel.allocateShared(matrix.units.element, {slots * slotUnits}).along(0);
}

Expr Stage::locate(Expr slot, Expr row, Expr unit) const {
  Exprs place = delinearize(unit, {rowUnits / planeWidth, planeWidth});
  if (spanVectors > 1) {
    Exprs parts =
        delinearize(unit, {rowUnits / planeWidth / spanVectors,
                           planeWidth / vectorUnits, spanVectors, vectorUnits});
    place = {parts[0] * spanVectors + parts[2],
             parts[1] * vectorUnits + parts[3]};
  }
  return slot * slotUnits + place[0] * planeUnits + row * planeWidth + place[1];
}

void Stage::forEachPiece(int64_t count, function_ref<void(Expr)> body) const {
  int64_t threads = kernel.countThreads();
  if (count > (matrix.isComputed() ? 1 : kMaxUnrolledPieces) * threads)
    return emitLoop(kernel.getThread(), kernel.index(count), threads, body);
  for (int64_t first = 0; first < count; first += threads) {
    Expr piece = kernel.getThread() + first;
    emitIf(piece < count, [&] { body(piece); });
  }
}

void Stage::fill(Expr slot, Expr firstRow, Expr firstK, bool clearsRows) const {
  ImplicitLocOpBuilder &b = kernel.b;
  const Buffer &source = matrix.units;
  int64_t length = matrix.countUnits(matrix.sizeK);
  bool isRagged = length % rowUnits != 0;
  auto isKept = [&](Expr row) {
    return firstRow + row < kernel.index(matrix.rows);
  };
  Expr firstUnit = matrix.countUnits(firstK);

  if (!matrix.isComputed() && source.strides[1] == 1 &&
      fitWidth(vectorUnits, 0, source) == vectorUnits)
    return forEachPiece(rows * rowUnits / vectorUnits, [&](Expr piece) {
      Exprs place = delinearize(piece, {rows, rowUnits / vectorUnits});
      Expr unit = firstUnit + place[1] * vectorUnits, count;
      if (isRagged) {
        count = (unit.like(length) - unit).atLeast(0).atMost(vectorUnits);
        unit = (unit < length).select(unit, 0);
      }
      if (clearsRows)
        count =
            isKept(place[0]).select(count ? count : unit.like(vectorUnits), 0);
      nvgpu::DeviceAsyncCopyOp::create(
          b, b.getType<nvgpu::DeviceAsyncTokenType>(), memory.memref,
          Value(locate(slot, place[0], place[1] * vectorUnits)), source.memref,
          Value(matrix.locate(firstRow + place[0], unit)),
          b.getIndexAttr(vectorUnits), count, /*bypassL1=*/b.getUnitAttr());
    });

  // Otherwise copy through registers, in vectors along the contiguous
  // dimension.
  bool isAcross = source.strides[1] != 1 && source.strides[0] == 1;
  Size extent = isAcross ? matrix.rows : length;
  int64_t width =
      source.strides[isAcross ? 0 : 1] == 1
          ? fitWidth(isAcross ? std::min(vectorUnits, rows) : vectorUnits,
                     extent, source)
          : 1;
  Lanes lanes =
      width == 1 && !matrix.isComputed() ? Lanes::scalar() : Lanes::full(width);
  forEachPiece(rows * rowUnits / width, [&](Expr piece) {
    Exprs place = delinearize(piece, isAcross ? Sizes{rowUnits, rows / width}
                                              : Sizes{rows, rowUnits / width});
    Expr row = isAcross ? place[1] * width : place[0],
         unit = isAcross ? place[0] : place[1] * width;
    Expr isInside = firstUnit + unit < length;
    Exprs from = {
        (firstRow + row)
            .atMost(kernel.index(matrix.rows - (isAcross ? width : 1))),
        isInside.select(firstUnit + unit, 0)};
    Expr bits = matrix.isComputed()
                    ? matrix.load(from[0], from[1], width).bits()
                    : source.load(source.locate(from), lanes).bits();
    if (isRagged)
      bits = isInside.select(bits, 0);
    if (clearsRows)
      bits = isKept(row).select(bits, 0);
    memory.store(bits.bitcast(getStorageType(memory.element)),
                 locate(slot, row, unit), lanes, isAcross ? planeWidth : 1);
  });
}

Expr Stage::load(Expr slot, Expr row, Expr k, int64_t count) const {
  Expr first = matrix.countUnits(k);
  int64_t units = matrix.countUnits(count);
  if (spanVectors == 1 || units <= vectorUnits)
    return loadAdjacent(memory, locate(slot, row, first), units);
  Exprs vectors;
  for (int64_t unit = 0; unit < units; unit += vectorUnits)
    vectors.push_back(
        memory.load(locate(slot, row, first + unit), Lanes::full(vectorUnits)));
  return concatenate(vectors);
}

Exprs Stage::loadTransposed(Expr slot, int64_t firstRow, int64_t firstK) const {
  ImplicitLocOpBuilder &b = kernel.b;
  // Each lane names one row of one of four 8 by 8 matrices.
  Expr lane = kernel.getLane();
  Value position =
      locate(slot, (lane & 15) + firstRow, (lane >> 4) * 8 + firstK);
  Value pairs =
      nvgpu::LdMatrixOp::create(b, VectorType::get({4, 2}, b.getI16Type()),
                                memory.memref, position, /*transpose=*/true, 4);
  return llvm::map_to_vector<4>(llvm::seq<int64_t>(4), [&](int64_t number) {
    return getLaneOf(
        reinterpret({b, vector::ExtractOp::create(b, pairs, number)},
                    b.getI32Type()),
        0);
  });
}

Exprs nvvm::emitPipeline(
    Kernel &kernel, Expr steps, int64_t slots, ArrayRef<Expr> initial,
    function_ref<void(Expr, Expr)> fill,
    function_ref<Exprs(Expr, Expr, ArrayRef<Expr>)> consume) {
  auto getSlot = [&](Expr step) { return step.apply<arith::RemUIOp>(slots); };
  // A group is committed even if it is empty, so that waiting can count them.
  auto start = [&](Expr step) {
    emitIf(step < steps, [&] { fill(getSlot(step), step); });
    NVVM::CpAsyncCommitGroupOp::create(kernel.b);
  };
  emitLoop(kernel.index(0), kernel.index(slots - 1), 1, start);
  return emitLoop(kernel.index(0), steps, 1, initial,
                  [&](Expr step, ArrayRef<Expr> carried) {
                    NVVM::CpAsyncWaitGroupOp::create(kernel.b, slots - 2);
                    // After the barrier, all threads see this step's slot, and
                    // none still reads the previous one.
                    kernel.barrier();
                    start(step + (slots - 1));
                    return consume(getSlot(step), step, carried);
                  });
}
