//===- AttentionSchedules.cpp - Choose and check those of attention -------===//

#include "Attention.h"
#include "Schedules.h"
#include "TensorCores.h"
#include "Warpgroups.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;
using plan::Schedule;
using plan::ScheduleKind;

/// With up to this many queries, a block streams its keys. With more, it stages
/// them in shared memory.
constexpr int64_t kMaxStreamQueries = 8;
constexpr int64_t kStagedQueries = 64, kStagedKeys = 64;
constexpr int64_t kSpecializedQueries = 2 * kWarpgroupRows,
                  kSpecializedKeys = 128;

static bool suitsWgmma(const Attention &attention) {
  return attention.kernel.chip.hasWarpgroups() &&
         attention.suitsTensorCores() && attention.queries.suitsBulkCopies() &&
         attention.keys.suitsBulkCopies() && attention.values.suitsBulkCopies();
}

static Schedule chooseStream(const Attention &attention, int64_t queries) {
  const Matrix &keys = attention.keys, &values = attention.values;
  Schedule schedule{.kind = ScheduleKind::Stream, .tileM = 1};
  int64_t warpKeys = kWarpLanes / attention.countRowLanes() * kKeysInFlight;
  int64_t tasks =
      multiplyAll(ArrayRef(getSizes(attention.op->getResult(0))).drop_back(2))
          .estimate();
  if (attention.suitsTensorCores()) {
    int64_t heads = attention.countSharingHeads();
    schedule.usesMatrixUnit = true;
    schedule.tileM = kMmaM;
    schedule.kStep = warpKeys = keys.sizeK + values.sizeK > 128 ? 16 : 32;
    tasks = tasks / heads * llvm::divideCeil(queries * heads, kMmaM);
  } else {
    tasks *= queries;
  }

  int64_t warps = ceilToPowerOfTwo(keys.rows.estimate() / warpKeys);
  schedule.splits = std::min(warps, kMaxWarps);
  auto countBytes = [&] {
    int64_t rows = schedule.usesMatrixUnit ? kMmaM : warpKeys / kKeysInFlight;
    return (schedule.splits + 1) * rows * (values.sizeK + 2) *
           attention.type.getIntOrFloatBitWidth() / 8;
  };
  while (schedule.splits > 1 &&
         countBytes() > attention.kernel.chip.getMaxSharedBytes() * 7 / 8)
    schedule.splits /= 2;
  int64_t blocks = 1;
  while (attention.kernel.chip.hasClusters() && blocks < kMaxCluster &&
         blocks * tasks < kFullGrid && blocks * schedule.splits < warps)
    blocks *= 2;
  schedule.cluster = blocks > 1 ? blocks : 0;
  return schedule;
}

static Schedule chooseForQueries(const Attention &attention, int64_t queries) {
  if (queries <= kMaxStreamQueries || !attention.suitsTensorCores())
    return chooseStream(attention, queries);
  if (queries > kStagedQueries && suitsWgmma(attention))
    return {.kind = ScheduleKind::Specialized,
            .usesMatrixUnit = true,
            .tileM = kSpecializedQueries,
            .kStep = kSpecializedKeys,
            .stages = 2};
  return {.usesMatrixUnit = true,
          .tileM = kStagedQueries,
          .kStep = kStagedKeys,
          .stages = 2};
}

plan::Schedules nvvm::chooseSchedules(const Attention &attention) {
  constexpr int64_t kManyQueries = 512;
  const Size &queries = attention.queries.rows;
  if (queries.isStatic() || !attention.suitsTensorCores())
    return {chooseForQueries(attention, queries.estimate())};
  Schedule few = chooseForQueries(attention, 1);
  few.maxRows = kMaxStreamQueries;
  return {few, chooseForQueries(attention, kManyQueries)};
}

const char *nvvm::findMisfit(const Attention &attention,
                             const Schedule &schedule) {
  auto isWarps = [](int64_t count) {
    return llvm::isPowerOf2_64(count) && count <= kMaxWarps;
  };
  bool isStream = schedule.kind == ScheduleKind::Stream;
  if (schedule.tileN || schedule.blockM ||
      schedule.kind == ScheduleKind::Direct ||
      !(isStream || schedule.usesMatrixUnit))
    return "attention has no 'tile_n' and no block, and streams or stages for "
           "tensor cores";
  if (schedule.usesMatrixUnit && !attention.suitsTensorCores())
    return "tensor cores need 16-bit rows of a multiple of 16, up to 128";
  if (isStream && (schedule.stages || !isWarps(schedule.splits)))
    return "a stream has no 'stages', and 1, 2, 4 or 8 splits";
  if (isStream && !schedule.usesMatrixUnit)
    return schedule.tileM != 1 || schedule.kStep
               ? "without tensor cores, a stream takes one query and no "
                 "'k_step'"
               : nullptr;
  if (isStream)
    return schedule.tileM != kMmaM ||
                   (schedule.kStep != 16 && schedule.kStep != 32)
               ? "tensor cores stream 16 queries by 16 or 32 keys"
               : nullptr;

  if (schedule.splits || schedule.cluster)
    return "only a stream splits its keys";
  if (schedule.kind == ScheduleKind::Staged)
    return schedule.tileM % kMmaM != 0 || !isWarps(schedule.tileM / kMmaM) ||
                   schedule.kStep != kStagedKeys || schedule.stages < 2 ||
                   schedule.stages > 3
               ? "tensor cores take 16, 32, 64 or 128 queries, and 64 keys in "
                 "2 or 3 stages"
               : nullptr;
  if (!suitsWgmma(attention))
    return "a specialized schedule needs sm_90a, and dense and aligned rows";
  if (schedule.tileM != kSpecializedQueries ||
      schedule.kStep != kSpecializedKeys || schedule.stages != 2)
    return "a specialized schedule takes 128 queries, and 128 keys in 2 stages";
  return nullptr;
}
