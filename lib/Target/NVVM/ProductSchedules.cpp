//===- ProductSchedules.cpp - Choose and check the schedules of a product -===//

#include "BulkStage.h"
#include "ProductOperands.h"
#include "Schedules.h"
#include "TensorCores.h"
#include "Warpgroups.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;
using plan::Schedule;
using plan::ScheduleKind;

/// The most rows for which a product streams its weight, with tensor cores and
/// without.
constexpr int64_t kMaxCoreStreamRows = 16, kMaxLaneStreamRows = 8;
/// With up to this many rows, a product takes longer to read its weight than to
/// multiply it.
constexpr int64_t kFewRows = 64;
/// For a dynamic M: the `max_rows` of each schedule but the last, which is
/// tuned for `kManyRows`.
constexpr std::array<int64_t, 3> kRowRanges = {8, 16, kFewRows};
constexpr int64_t kManyRows = 512;
constexpr int64_t kMinStagedWarps = 4, kMaxStages = 8;
/// Stages of up to this total size leave room for a second block on the
/// multiprocessor.
constexpr int64_t kStageBytes = int64_t{72} * 1024;

static int64_t countStageBytes(const ProductOperands &operands,
                               const Schedule &schedule) {
  return schedule.kStep *
         (schedule.tileM * operands.left.getCodeBits() +
          schedule.tileN * operands.right.getCodeBits()) /
         8;
}

static int64_t countTasks(const ProductOperands &operands,
                          const Schedule &schedule, int64_t rows) {
  return multiplyAll(operands.countTiles(schedule, rows)).estimate();
}

/// Splits K over a cluster, as long as the grid has at most `wanted` blocks,
/// and each block keeps at least `minTerms` terms.
static void splitOverCluster(const ProductOperands &operands,
                             Schedule &schedule, int64_t rows, int64_t minTerms,
                             int64_t wanted) {
  if (!operands.kernel.chip.hasClusters())
    return;
  for (int64_t blocks : {2, 3, 4, 8})
    // A cluster's multiprocessors must be near each other, so large ones leave
    // some idle.
    if (blocks * countTasks(operands, schedule, rows) <=
            (blocks > 2 ? wanted * 7 / 8 : wanted) &&
        blocks * minTerms <= operands.right.sizeK)
      schedule.cluster = blocks;
}

/// Gives `schedule` tiles of one block of `multiplier`.
static void takeBlock(Schedule &schedule, const Multiplier &multiplier) {
  schedule.tileM = schedule.blockM = multiplier.rows;
  schedule.tileN = schedule.blockN = multiplier.columns;
}

static Schedule chooseStaged(const ProductOperands &operands, Schedule schedule,
                             int64_t rows) {
  std::unique_ptr<Multiplier> multiplier = operands.createMultiplier(schedule);
  takeBlock(schedule, *multiplier);
  schedule.kStep = multiplier->minKStep;
  // Large tiles read less, but there must be enough of them.
  if (operands.left.rows.isStatic() && rows > schedule.blockM)
    schedule.tileM *= 2;
  schedule.tileN *= 4;
  auto areFew = [&] {
    return countTasks(operands, schedule, rows) < kFullGrid;
  };
  auto isLarge = [&] {
    return 2 * countStageBytes(operands, schedule) > kStageBytes;
  };
  if (isLarge() && schedule.tileM * operands.left.getCodeBits() >
                       schedule.tileN * operands.right.getCodeBits())
    schedule.tileM = schedule.blockM;
  while (schedule.tileN > schedule.blockN &&
         (areFew() || isLarge() ||
          schedule.tileN >= 2 * operands.right.rows.get()))
    schedule.tileN /= 2;
  if (areFew())
    schedule.tileM = schedule.blockM;

  int64_t blocks =
      schedule.tileM / schedule.blockM * (schedule.tileN / schedule.blockN);
  schedule.splits = std::max<int64_t>(kMinStagedWarps / blocks, 1);
  schedule.kStep =
      std::max(schedule.kStep, schedule.splits * multiplier->chunk);
  for (; isLarge() && schedule.kStep > multiplier->minKStep;
       schedule.kStep /= 2)
    schedule.splits /= 2;
  int64_t steps = llvm::divideCeil(operands.right.sizeK, schedule.kStep);
  schedule.stages = std::clamp<int64_t>(
      std::min(kStageBytes / countStageBytes(operands, schedule), steps + 1), 2,
      4);
  splitOverCluster(operands, schedule, rows, 2 * schedule.kStep, 2 * kFullGrid);
  return schedule;
}

int64_t nvvm::countSlabRows(const ProductOperands &operands,
                            const Schedule &schedule) {
  constexpr int64_t kSlabSums = 4096;
  return std::gcd(schedule.blockM,
                  kSlabSums / schedule.blockN / operands.kernelProducts);
}

/// The shared memory that a specialized schedule needs in addition to its
/// stages.
static int64_t countOtherBytes(const ProductOperands &operands,
                               const Schedule &schedule) {
  int64_t slabs = schedule.tileN / schedule.blockN * operands.kernelProducts;
  return BarrierRing::countBytes() + slabs * countSlabRows(operands, schedule) *
                                         (schedule.blockN + kSpareColumns) * 4;
}

/// The shortest step of a specialized schedule.
static int64_t findMinKStep(const Matrix &right) {
  return std::max<int64_t>(right.countCodesFillingVectors(), 64);
}

/// The most sums that a thread can hold. Promotion to f32 needs two registers
/// for each sum.
static int64_t countMaxSums(const WgmmaMethod &method) {
  return method.promotionTerms ? 64 : 128;
}

static const char *findSpecializedMisfit(const ProductOperands &operands,
                                         const Schedule &schedule) {
  if (!operands.kernel.chip.hasWarpgroups())
    return "only sm_90a can run a specialized schedule";
  std::optional<WgmmaMethod> method = operands.findWgmmaMethod();
  if (!method || !schedule.usesMatrixUnit)
    return "these operands cannot be multiplied in that way";
  if ((schedule.blockN != kWarpgroupRows &&
       schedule.blockN != 2 * kWarpgroupRows) ||
      (schedule.blockM != 8 && schedule.blockM % 16 != 0) ||
      schedule.blockM * schedule.blockN / kWarpgroupThreads >
          countMaxSums(*method))
    return "a group of warps has no block of that shape for these operands";
  if (schedule.tileM != schedule.blockM ||
      schedule.tileN > 2 * schedule.blockN || schedule.splits != 1)
    return "its tile must be one or two blocks along N, with one split";
  const Matrix &right = operands.right;
  if (!llvm::isPowerOf2_64(schedule.kStep) || schedule.kStep < 64 ||
      schedule.kStep > 512 ||
      (!right.defersScale() && right.sizeK % schedule.kStep != 0))
    return "'k_step' must be 64, 128, 256 or 512, and with groups divide K";
  if (schedule.kStep < findMinKStep(right))
    return "the codes of one 'k_step' must be a multiple of 16 bytes";
  if (schedule.stages < 2 || schedule.stages > kMaxStages ||
      schedule.stages * countStageBytes(operands, schedule) +
              countOtherBytes(operands, schedule) >
          operands.kernel.chip.getMaxSharedBytes())
    return "it needs 2 to 8 stages that fit in shared memory";
  return nullptr;
}

static std::optional<Schedule>
chooseSpecialized(const ProductOperands &operands, int64_t rows) {
  std::optional<WgmmaMethod> method = operands.findWgmmaMethod();
  if (!method)
    return std::nullopt;
  const Matrix &right = operands.right;
  Schedule schedule{.kind = ScheduleKind::Specialized,
                    .usesMatrixUnit = true,
                    .tileN = kWarpgroupRows,
                    .blockN = kWarpgroupRows,
                    .splits = 1};
  auto setRows = [&](int64_t most) {
    int64_t even = llvm::divideCeil(rows, llvm::divideCeil(rows, most));
    schedule.tileM = schedule.blockM = even <= 8 ? 8 : llvm::alignTo(even, 16);
  };
  setRows(2 * countMaxSums(*method));
  int64_t bytes = operands.kernel.chip.getMaxSharedBytes(), wanted = kFullGrid;
  // Long steps repay their barriers, and short ones leave room for more stages.
  int64_t minKStep = findMinKStep(right);
  schedule.kStep = method->decodesInF32 ? 128 : 1024 / right.getCodeBits();
  // The first product's sums take the registers of a long step's codes.
  if (operands.kernelProducts > 1 && rows > kMmaM)
    schedule.kStep = std::min<int64_t>(schedule.kStep, 128);
  if (rows > kMmaM) {
    // Two groups share the activations, and a block fills its multiprocessor.
    schedule.tileN *= 2;
    if (2 * countTasks(operands, schedule, rows) <= kFullGrid)
      setRows(128);
  } else {
    // Several blocks share a multiprocessor, and hide each other's waits.
    bytes /= 4;
    wanted *= 4;
  }
  auto countBytes = [&](int64_t stages) {
    return stages * countStageBytes(operands, schedule) +
           countOtherBytes(operands, schedule);
  };
  while (schedule.kStep >
             std::max(1024 / operands.left.getCodeBits(), minKStep) &&
         countBytes(rows > kMmaM ? 4 : 3) > bytes)
    schedule.kStep /= 2;
  while (schedule.kStep > minKStep && right.sizeK % schedule.kStep != 0)
    schedule.kStep /= 2;
  // Codes of an odd width need long steps, which leave room for fewer rows.
  for (int64_t most = 128;
       most >= kFewRows && schedule.tileM > kFewRows && countBytes(3) > bytes;
       most /= 2)
    setRows(most);
  // Reducing a large tile across a cluster is slow, and pays only for a long K
  // or few tiles.
  bool isCostly = schedule.tileM > kFewRows &&
                  2 * countTasks(operands, schedule, rows) >= kFullGrid;
  splitOverCluster(operands, schedule, rows,
                   isCostly ? 4096 : 4 * schedule.kStep, wanted + 4);
  schedule.stages =
      std::clamp<int64_t>((bytes - countOtherBytes(operands, schedule)) /
                              countStageBytes(operands, schedule),
                          3, kMaxStages);
  if (findSpecializedMisfit(operands, schedule))
    return std::nullopt;
  return schedule;
}

static Schedule chooseForRows(const ProductOperands &operands, int64_t rows) {
  // With more rows, a stream would read more activations than weights.
  if (rows > kMmaN)
    if (std::optional<Schedule> schedule = chooseSpecialized(operands, rows))
      return *schedule;
  bool usesCores = operands.createMultiplier(
                       {.usesMatrixUnit = true, .blockM = rows}) != nullptr;
  Schedule staged{.usesMatrixUnit = usesCores, .blockM = rows}, stream = staged;
  stream.kind = ScheduleKind::Stream;
  std::unique_ptr<Multiplier> multiplier = operands.createMultiplier(stream);
  if (!multiplier ||
      rows > (usesCores ? kMaxCoreStreamRows : kMaxLaneStreamRows))
    return chooseStaged(operands, staged, rows);

  takeBlock(stream, *multiplier);
  int64_t chunks = llvm::divideCeil(operands.right.sizeK, multiplier->chunk);
  stream.splits =
      std::min(ceilToPowerOfTwo(chunks / kChunksInFlight), kMaxWarps);
  splitOverCluster(operands, stream, rows,
                   stream.splits * kChunksInFlight * multiplier->chunk,
                   kFullGrid);
  return stream;
}

plan::Schedules nvvm::chooseSchedules(const ProductKernel &whole) {
  // Products of one kernel differ at most in their alignment, and so in whether
  // TMA can copy them.
  const ProductOperands &operands = whole.products.front().findWgmmaMethod()
                                        ? whole.products.back()
                                        : whole.products.front();
  if (operands.left.rows.isStatic())
    return {chooseForRows(operands, operands.left.rows.get())};
  plan::Schedules schedules;
  for (int64_t rows : kRowRanges) {
    schedules.push_back(chooseForRows(operands, rows));
    schedules.back().maxRows = rows;
  }
  schedules.push_back(chooseForRows(operands, kManyRows));
  return schedules;
}

static const char *findProductMisfit(const ProductOperands &operands,
                                     const Schedule &schedule) {
  if (schedule.kind == ScheduleKind::Direct)
    return "a GPU streams or stages";
  if (schedule.blockM == 0 || schedule.blockN == 0 || schedule.splits == 0)
    return "it needs 'block_m', 'block_n' and 'splits'";
  if (schedule.kind == ScheduleKind::Specialized)
    return findSpecializedMisfit(operands, schedule);
  std::unique_ptr<Multiplier> multiplier = operands.createMultiplier(schedule);
  bool isStream = schedule.kind == ScheduleKind::Stream;
  if (!multiplier || (isStream && schedule.blockM > kMaxCoreStreamRows))
    return "these operands cannot be multiplied in that way";
  if (multiplier->rows != schedule.blockM ||
      multiplier->columns != schedule.blockN)
    return "a warp has no block of that shape for these operands";
  int64_t warps = countWarps(schedule);
  if (!llvm::isPowerOf2_64(warps) || warps > kMaxWarps)
    return "its blocks and splits must make 1, 2, 4 or 8 warps";
  if (isStream &&
      (warps != schedule.splits || schedule.kStep || schedule.stages))
    return "a stream has one block for a tile, and no 'k_step' or 'stages'";
  if (isStream)
    return nullptr;
  if (!llvm::isPowerOf2_64(schedule.kStep) ||
      schedule.kStep <
          std::max(multiplier->minKStep, schedule.splits * multiplier->chunk))
    return "'k_step' must be a power of two that gives each split its terms";
  int64_t bytes = operands.kernel.chip.getMaxSharedBytes();
  if (schedule.stages < 2 || schedule.stages > kMaxStages ||
      schedule.kStep > bytes ||
      schedule.stages * countStageBytes(operands, schedule) > bytes)
    return "it needs 2 to 8 stages that fit in shared memory";
  return nullptr;
}

const char *nvvm::findMisfit(const ProductKernel &whole,
                             const Schedule &schedule) {
  if (!whole.prologue.isEmpty() && schedule.kind != ScheduleKind::Stream)
    return "only a stream can have a prologue";
  for (const ProductOperands &operands : whole.products)
    if (const char *reason = findProductMisfit(operands, schedule))
      return reason;
  return nullptr;
}
