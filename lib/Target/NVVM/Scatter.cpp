//===- Scatter.cpp - The kernel of a scatter ------------------------------===//
//
// Each element of the result has one thread that owns it. The lanes of its warp
// read the indices side by side, and vote on which are theirs. So updates are
// combined in order, which atomics would not do.
//
//===----------------------------------------------------------------------===//

#include "Schedules.h"
#include "ThreadNest.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Plan/Layout.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

/// With more warps, each applies fewer updates, but every warp reads all the
/// indices.
constexpr int64_t kMaxScatterWarps = 2048;
/// A lane loads this many indices before it uses the first.
constexpr int64_t kIndicesInFlight = 16;

/// Runs `body` with the position of each bit that is set in `word`, in order.
static void forEachBit(Expr word, function_ref<void(Expr)> body) {
  ImplicitLocOpBuilder &b = word.getBuilder();
  auto count = [&](Expr bits) {
    return bits.apply<math::CtPopOp>().to<arith::IndexCastUIOp>(
        b.getIndexType());
  };
  emitLoop(Expr::index(b, 0), count(word), 1, word,
           [&](Expr, ArrayRef<Expr> left) -> Exprs {
             body(count(~left[0] & (left[0] - 1)));
             return {left[0] & (left[0] - 1)};
           });
}

void nvvm::emitScatter(Kernel &kernel, ScatterOp op) {
  Size rows = getSizes(op)[0], updates = getSizes(op.getSource())[0];
  int64_t columns = op.getType().getDimSize(1);
  if (rows * columns == 0)
    return;
  bool isInPlace = op->hasAttr(plan::kInPlaceAttrName);
  Buffer result = kernel.getBuffer(op).along(1),
         self = kernel.getBuffer(op.getSelf()).along(1),
         indices = kernel.getBuffer(op.getIndex());
  bool isGenerated = op.getSource().getDefiningOp<plan::GenerateOp>();
  Buffer source =
      isGenerated ? result : kernel.getBuffer(op.getSource()).along(1);
  Lanes lanes =
      Lanes::full(fitWidth(kVectorAlignment / getElementBytes(result.element),
                           columns, {result, self, source}));
  // A warp owns a range of the columns, in runs of as many rows as its lanes
  // cover.
  int64_t rowLanes =
      std::min(ceilToPowerOfTwo(columns / lanes.width), kWarpLanes);
  int64_t runRows = kWarpLanes / rowLanes,
          ranges = llvm::divideCeil(columns, rowLanes * lanes.width);
  int64_t owners =
      std::min(rows.ceilDiv(runRows).estimate(), kMaxScatterWarps / ranges);
  if (isInPlace)
    owners = std::min(owners, 4 * updates.estimate());
  // An odd number, so that rows at regular distances have different owners.
  owners |= 1;

  Team team = Team::distribute(kernel, owners * ranges, kWarpLanes,
                               /*isAdjacent=*/true);
  Exprs warp = delinearize(team.item, {owners, ranges}),
        lane = delinearize(team.member, {runRows, rowLanes});
  Expr owner = warp[0], column = (warp[1] * rowLanes + lane[1]) * lanes.width;
  auto read = [&](const Buffer &buffer, Expr row) {
    return broadcast(
        buffer.load(buffer.locate({row, column}), lanes, buffer.strides[1]),
        lanes);
  };
  auto write = [&](Expr value, Expr row) {
    result.store(value, result.locate({row, column}), lanes,
                 lanes.width == 1 ? 1 : result.strides[1]);
  };
  if (!isInPlace)
    emitIf(team.isActive & (column < columns), [&] {
      emitLoop(owner * runRows + lane[0], kernel.index(rows), owners * runRows,
               [&](Expr row) { write(read(self, row), row); });
    });

  auto readTarget = [&](Expr update) {
    return indices.load(indices.locate(update), Lanes::scalar()).resize(64);
  };
  auto apply = [&](Expr update) {
    Expr row = readTarget(update).to<arith::IndexCastOp>(owner.getType());
    emitIf((row & (runRows - 1)).equals(lane[0]) & (column < columns), [&] {
      Expr updated =
          isGenerated ? kernel.read(op.getSource(), {update, column}, 1, lanes)
                      : read(source, update);
      write(combineElements(op.getMode(), op.getType().getElementType(),
                            read(result, row), updated),
            row);
    });
  };
  int64_t count = std::clamp<int64_t>(updates.ceilDiv(kWarpLanes).estimate(), 1,
                                      kIndicesInFlight);
  Expr end = kernel.index(updates);
  emitLoop(kernel.index(0), end, count * kWarpLanes, [&](Expr first) {
    // Bit `i` says whether the `i`th index that this lane reads is the warp's.
    Expr owned = Expr::constant(kernel.b, kernel.b.getI32Type(), 0);
    Expr areValid = Expr::constant(kernel.b, kernel.b.getI1Type(), 1);
    for (int64_t i : llvm::seq(count)) {
      Expr update = first + team.member + i * kWarpLanes;
      Expr target = readTarget(update.atMost(end - 1));
      Expr isValid = target.compare(
          arith::CmpIPredicate::ult,
          kernel.index(rows).to<arith::IndexCastOp>(target.getType()));
      Expr run = target.to<arith::IndexCastOp>(owner.getType())
                     .apply<arith::DivUIOp>(runRows);
      Expr isOwned = isValid & (update < end) &
                     run.apply<arith::RemUIOp>(owners).equals(owner);
      owned = owned | (isOwned.resizeUnsigned(32) << i);
      areValid = areValid & isValid;
    }
    kernel.reportIf(~areValid, op);
    forEachBit(kernel.combineLanes(owned, kWarpLanes, std::bit_or()),
               [&](Expr i) {
                 Expr isOwned =
                     ((owned >> i.to<arith::IndexCastOp>(owned.getType())) & 1)
                         .differs(0);
                 forEachBit(vote(isOwned), [&](Expr number) {
                   apply(first + i * kWarpLanes + number);
                 });
               });
  });
}
