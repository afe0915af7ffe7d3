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
                                 linalg::GenericOp epilogue,
                                 int64_t kernelProducts)
    : kernel(kernel), op(op), epilogue(epilogue),
      kernelProducts(kernelProducts), sizes(getSizes(op)),
      left(kernel, Weight(op.getLhs(), op.getLhsScale(), op.getLhsZeroPoint())),
      right(kernel, op) {}

ProductKernel::ProductKernel(Kernel &kernel, const KernelParts &parts)
    : prologue(kernel, parts.getPrologue()) {
  auto ops = llvm::to_vector(parts.core->getBlock()->getOps<plan::ProductOp>());
  for (plan::ProductOp op : ops)
    products.emplace_back(kernel, op, parts.getEpilogue(), std::ssize(ops));
}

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
  plan::ProductOp product = op;
  Problem problem{.kernel = kernel,
                  .left = left,
                  .right = right,
                  .sumType = product.getType().getElementType(),
                  .rows = rows,
                  .kStep = schedule.kStep,
                  .isStreamed = schedule.kind == ScheduleKind::Stream,
                  .isRounded = roundsResult(epilogue),
                  .mayRound = product.getMayRound()};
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

/// Whether wgmma can sum the products of these 8-bit codes into a `sum`.
static bool canMultiplyBytes(const Matrix &left, const Matrix &right, Type sum,
                             bool isRounded) {
  Type element = left.weight.codeType, code = right.weight.codeType;
  if (left.getCodeBits() != 8 || right.getCodeBits() != 8 ||
      left.weight.zeroPointType || right.weight.zeroPointType ||
      right.weight.hasTable())
    return false;
  // An fp8 wgmma keeps only about 14 bits of its sums.
  if (isa<FloatType>(element))
    return isa<FloatType>(code) && sum.isF32() && isRounded;
  return code == element &&
         (sum.isInteger(32) ? !right.weight.scaleType
                            : sum.isF32() && right.sizeK <= kMaxIntegerTerms);
}

std::optional<WgmmaMethod> ProductOperands::findWgmmaMethod() const {
  constexpr int64_t kPromotionTerms = 128;
  plan::ProductOp product = op;
  if (!kernel.chip.hasWarpgroups() || product.getPicks() ||
      !left.suitsBulkCopies() || !right.suitsBulkCopies())
    return std::nullopt;

  Type element = left.weight.codeType, sum = product.getType().getElementType();
  bool isHalf = element.isF16() || element.isBF16(),
       isRounded = roundsResult(epilogue);
  WgmmaMethod method;
  method.decodes = isHalf && right.weight.codeType != element;
  method.scalesWeights =
      !right.defersScale() && method.decodes && product.getMayRound();
  method.scalesSums = !right.defersScale() && !method.scalesWeights;
  method.decodesInF32 = right.hasCostlyFields() ||
                        (right.weight.hasNibbles() && method.scalesWeights &&
                         right.weight.scaleType != element);
  if (isHalf ? !sum.isF32() ||
                   !(holdsExactly(element, right.weight) ||
                     (method.scalesWeights && right.weight.hasFields()))
             : !canMultiplyBytes(left, right, sum, isRounded))
    return std::nullopt;
  // One wgmma takes 16 terms that are decoded, or up to 32 that are not.
  int64_t group = right.getGroupSize();
  if (method.scalesWeights && right.hasGroups() && group % 16 != 0)
    return std::nullopt;
  if (method.scalesSums &&
      (right.weight.hasOffset() || group < 32 || !llvm::isPowerOf2_64(group)))
    return std::nullopt;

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
  right.spreadTableOverLanes();
}

void ProductOperands::prefetch(const Schedule &schedule,
                               ArrayRef<Expr> coordinates, Expr firstN) {
  // On an H100, prefetching more than this delays the loads that are needed at
  // once.
  constexpr int64_t kMaxBytes = 4 << 20;
  if (op.getPicks() || right.sizeK == 0)
    return;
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
