//===- ProductOperands.cpp - A product's operands, as warps see them ------===//

#include "ProductOperands.h"

#include "PairDecoder.h"
#include "TensorCores.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;
using plan::Schedule;
using plan::ScheduleKind;

ProductOperands::ProductOperands(Kernel &kernel, plan::ProductOp op,
                                 linalg::GenericOp epilogue)
    : kernel(kernel), op(op), epilogue(epilogue), sizes(getSizes(op)),
      left(kernel, Weight(op.getLhs(), op.getLhsScale(), op.getLhsZeroPoint())),
      right(kernel, op) {}

static bool roundsResult(linalg::GenericOp epilogue) {
  return epilogue && llvm::all_of(epilogue.getResultTypes(), [](Type result) {
           return getElementTypeOrSelf(result).getIntOrFloatBitWidth() == 16;
         });
}

std::unique_ptr<Multiplier>
ProductOperands::createMultiplier(const Schedule &schedule) const {
  int64_t rows = schedule.blockM;
  if (left.rows.isStatic())
    rows = std::min(rows, left.rows.get());
  Problem problem{kernel,
                  op,
                  left,
                  right,
                  rows,
                  schedule.kStep,
                  schedule.kind == ScheduleKind::Stream,
                  roundsResult(epilogue)};
  if (problem.isStreamed && (!right.isDense() || right.depth == 0))
    return nullptr;
  return schedule.usesMatrixUnit ? createCoreMultiplier(problem)
                                 : createLaneMultiplier(problem);
}

Sizes ProductOperands::countTiles(const Schedule &schedule,
                                  const Size &rows) const {
  Sizes counts = sizes;
  counts.end()[-2] = right.rows.ceilDiv(schedule.tileN);
  counts.back() = rows.ceilDiv(schedule.tileM);
  return counts;
}

Sizes nvvm::arrangeWarps(const Schedule &schedule) {
  return {schedule.splits, schedule.tileM / schedule.blockM,
          schedule.tileN / schedule.blockN};
}

std::optional<GroupMethod> ProductOperands::findGroupMethod() const {
  // An fp8 wgmma keeps only about 14 bits of its sums.
  constexpr int64_t kPromotionTerms = 128;
  if (!kernel.chip.hasWarpgroups() || plan::ProductOp(op).getPicks() ||
      !left.suitsBulkCopies() || !right.suitsBulkCopies() ||
      left.weight.zeroPointType)
    return std::nullopt;
  Type element = left.weight.codeType, code = right.weight.codeType;
  Type sum = getElementTypeOrSelf(op->getResult(0));
  bool isRounded = roundsResult(epilogue);
  GroupMethod method;
  method.scalesSums = right.hasGroups();
  if (element.isF16() || element.isBF16()) {
    if (!sum.isF32() || !holdsExactly(element, right.weight))
      return std::nullopt;
    method.decodes = code != element;
    method.scalesWeights = method.decodes && right.hasGroups() &&
                           plan::ProductOp(op).getMayRound();
    method.scalesSums &= !method.scalesWeights;
  } else if (left.getCodeBits() != 8 || right.getCodeBits() != 8 ||
             right.weight.zeroPointType) {
    return std::nullopt;
  } else if (isa<IntegerType>(element)) {
    if (code != element ||
        (sum.isInteger(32) ? bool(right.weight.scaleType)
                           : !sum.isF32() || right.depth > kMaxIntegerTerms))
      return std::nullopt;
  } else if (!isa<FloatType>(code) || !sum.isF32() || !isRounded) {
    return std::nullopt;
  }
  if (right.hasGroups() &&
      (right.getGroupSize() < 32 || !llvm::isPowerOf2_64(right.getGroupSize())))
    return std::nullopt;
  if (method.scalesSums)
    method.promotionTerms = std::min(right.getGroupSize(), kPromotionTerms);
  else if (isa<FloatType>(element) && (left.getCodeBits() == 8 || !isRounded))
    method.promotionTerms = kPromotionTerms;
  return method;
}

void ProductOperands::setBatch(ArrayRef<Expr> coordinates) {
  batch.assign(coordinates);
  left.setBatch(batch);
  if (Value picks = op.getPicks())
    right.setBatch(kernel.read(picks, batch, 0, Lanes::scalar())
                       .to<arith::IndexCastOp>(kernel.b.getIndexType()));
  else
    right.setBatch(batch);
}

void ProductOperands::prefetchAndWait(const Schedule &schedule,
                                      ArrayRef<Expr> coordinates, Expr firstN) {
  // With more, what is prefetched would push itself out of the cache.
  constexpr int64_t kMaxBytes = 16 << 20;
  if (!op.getPicks() && right.depth != 0) {
    right.setBatch(coordinates);
    int64_t columns =
        multiplyAll(ArrayRef(sizes).drop_back(2)).estimate() * right.rows.get();
    int64_t bytes = std::min(right.getRowBytes(), kMaxBytes / columns) /
                    schedule.countBlocks();
    // Each request costs its warp time, so all warps share them.
    int64_t warps = kernel.countThreads() / kWarpLanes;
    emitLoop(
        kernel.getLane() * warps + kernel.getWarp(),
        kernel.index(schedule.tileN), kernel.countThreads(), [&](Expr column) {
          right.prefetch(firstN + column, bytes / 128 * 128, kernel.getRank());
        });
  }
  kernel.awaitPrevious(/*startsNextFirst=*/false);
}
