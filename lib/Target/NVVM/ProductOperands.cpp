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
  if (problem.isStreamed && (!right.isDense() || right.sizeK == 0))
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

/// Whether wgmma can sum the products of these codes into a `sum`.
static bool canUseWgmma(const Matrix &left, const Matrix &right, Type sum,
                        bool isRounded) {
  Type element = left.weight.codeType, code = right.weight.codeType;
  if (left.weight.zeroPointType)
    return false;
  if (element.isF16() || element.isBF16())
    return sum.isF32() && holdsExactly(element, right.weight);
  if (left.getCodeBits() != 8 || right.getCodeBits() != 8 ||
      right.weight.zeroPointType)
    return false;
  // An fp8 wgmma keeps only about 14 bits of its sums.
  if (isa<FloatType>(element))
    return isa<FloatType>(code) && sum.isF32() && isRounded;
  return code == element &&
         (sum.isInteger(32) ? !right.weight.scaleType
                            : sum.isF32() && right.sizeK <= kMaxIntegerTerms);
}

std::optional<WgmmaMethod> ProductOperands::findWgmmaMethod() const {
  constexpr int64_t kPromotionTerms = 128, kMinGroup = 32;
  plan::ProductOp product = op;
  bool isRounded = roundsResult(epilogue);
  int64_t group = right.getGroupSize();
  if (!kernel.chip.hasWarpgroups() || product.getPicks() ||
      !left.suitsBulkCopies() || !right.suitsBulkCopies() ||
      !canUseWgmma(left, right, product.getType().getElementType(),
                   isRounded) ||
      (right.hasGroups() && (group < kMinGroup || !llvm::isPowerOf2_64(group))))
    return std::nullopt;

  Type element = left.weight.codeType;
  WgmmaMethod method;
  method.decodes = left.getCodeBits() == 16 && right.weight.codeType != element;
  method.scalesWeights =
      right.hasGroups() && method.decodes && product.getMayRound();
  method.scalesSums = right.hasGroups() && !method.scalesWeights;
  if (method.scalesSums)
    method.promotionTerms = std::min(group, kPromotionTerms);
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
  // On an H100, prefetching more than this delays the loads that are needed at
  // once.
  constexpr int64_t kMaxBytes = 4 << 20;
  if (!op.getPicks() && right.sizeK != 0) {
    right.setBatch(coordinates);
    int64_t columns =
        multiplyAll(ArrayRef(sizes).drop_back(2)).estimate() * right.rows.get();
    int64_t bytes = std::min(right.getRowBytes(), kMaxBytes / columns) /
                    schedule.countBlocks();
    // Each request costs its warp time, so all warps share them.
    int64_t warps = kernel.countThreads() / kWarpLanes;
    emitLoop(kernel.getLane() * warps + kernel.getWarp(),
             kernel.index(schedule.tileN), kernel.countThreads(),
             [&](Expr column) {
               right.prefetch(firstN + column, bytes / 128 * 128,
                              kernel.getClusterRank());
             });
  }
  kernel.awaitPrevious();
}
