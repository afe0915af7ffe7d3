//===- Schedules.cpp - Choose and check the schedules of a product --------===//

#include "Schedules.h"

#include "../AMX.h"
#include "Activations.h"
#include "Runs.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;
using plan::kMaxBlockVectors;
using plan::Schedule;
using plan::ScheduleKind;

/// Dynamic rows get a schedule that is tuned for a few of them, and one for
/// many.
constexpr int64_t kFewRows = 4, kMaxFewRows = 16, kManyRows = 96;
/// With fewer rows, most of an AMX tile would be empty.
constexpr int64_t kMinMatrixRows = 12;
/// A tile's sums and its activations share the second-level cache.
constexpr int64_t kMaxTileRows = 144, kDynamicTileRows = 128;
/// The columns of a tile, with a panel, when streaming, and otherwise.
constexpr int64_t kPanelColumns = 256, kStreamColumns = 1024,
                  kDirectColumns = 2048;
/// Tiles get fewer rows until there are this many tasks.
constexpr int64_t kMinTasks = 16;
/// A packed weight is decoded in registers up to this many times, before a
/// panel is cheaper.
constexpr int64_t kMaxDecodings = 3;

namespace {
/// The rows that a schedule is tuned for, and the most that it gets, or 0.
struct Rows {
  int64_t typical, most;
};
} // namespace

static int64_t roundUp(int64_t number, int64_t multiple) {
  return llvm::divideCeilSigned(number, multiple) * multiple;
}

/// Whether a product has so few rows that it is best to read a weight that is
/// dense along K in just that order.
static bool prefersStreaming(const Problem &problem, int64_t rows) {
  // Beyond these, transposing a panel costs less than it saves.
  int64_t maxRows = multipliesBytes(problem.op, problem.weight) ? 8 : 12;
  if (problem.cpu.getVectorRegisters() == 32 && !problem.weight.hasGroups())
    maxRows += maxRows / 2;
  return problem.denseAxis == Axis::K &&
         (rows <= maxRows || problem.sizeN.estimate() < 4);
}

int64_t cpu::countStreamingSums(const Problem &problem,
                                const MultiplyStep &step) {
  return problem.cpu.getVectorRegisters() * 3 / 4 -
         (problem.weight.hasGroups() || step.depth > 1 ? 2 : 0);
}

static Schedule chooseStreaming(const Problem &problem, Rows rows) {
  constexpr int64_t kMaxTileBlocks = 4;
  Schedule schedule{.kind = ScheduleKind::Stream,
                    .tileN = kStreamColumns,
                    .blockM = rows.typical};
  int64_t registers = countStreamingSums(problem, problem.chooseStep(schedule));
  // Groups take long to decode, so as many rows as can be share that work.
  bool isNarrow =
      problem.weight.hasGroups() || problem.cpu.getVectorRegisters() == 16;
  int64_t blocks =
      llvm::divideCeil(rows.typical, registers / (isNarrow ? 2 : 4));
  schedule.blockM = llvm::divideCeil(rows.typical, blocks);
  schedule.blockN =
      std::min<int64_t>(registers / schedule.blockM >= 4 ? 4 : 2,
                        llvm::PowerOf2Ceil(problem.sizeN.estimate()));
  schedule.tileM = kMaxTileBlocks * schedule.blockM;
  if (rows.most != 0)
    schedule.tileM =
        std::min(schedule.tileM, roundUp(rows.most, schedule.blockM));
  return schedule;
}

/// The vectors side by side in a block of sums, if the columns fill `most`.
static int64_t fitVectors(const Problem &problem, const MultiplyStep &step,
                          int64_t most) {
  return std::min<int64_t>(most, llvm::PowerOf2Ceil(llvm::divideCeil(
                                     problem.sizeN.estimate(), step.lanes)));
}

/// None if a panel is cheaper.
static std::optional<Schedule>
chooseDirect(const Problem &problem, const MultiplyStep &step, Rows rows) {
  int64_t registers = problem.cpu.getVectorRegisters();
  int64_t vectors = fitVectors(problem, step, registers / 8);
  // Decoding in registers needs some of them, and bit fields need most.
  int64_t spare = registers * 3 / 4 - (problem.weight.hasFields() ? 4 : 2),
          extra = needsWeightSums(problem, step) ? 1 : 0;
  int64_t blocks = llvm::divideCeil(rows.typical, spare - extra);
  int64_t height = llvm::divideCeil(rows.typical, blocks) + extra;
  if (rows.most == 0 ||
      (problem.weight.format ? blocks > kMaxDecodings
                             : !problem.hasDenseColumns() || blocks > 1 ||
                                   height * vectors > spare))
    return std::nullopt;
  if ((step.depth == 1 || problem.isBlockScaled) &&
      height * kMaxBlockVectors <= spare / 2 + 3)
    vectors = fitVectors(problem, step, kMaxBlockVectors);
  while (height * vectors > spare)
    vectors /= 2;
  return Schedule{.kind = ScheduleKind::Direct,
                  .tileM = roundUp(rows.most, height - extra),
                  .tileN = kDirectColumns,
                  .blockM = height - extra,
                  .blockN = vectors * step.lanes};
}

static int64_t chooseTileRows(const Problem &problem, const Schedule &schedule,
                              Rows rows) {
  if (!problem.hasStaticRows)
    return roundUp(rows.most != 0 ? rows.most : kDynamicTileRows,
                   schedule.blockM);
  int64_t others = problem.countBatches().estimate() *
                   llvm::divideCeil(problem.sizeN.estimate(), schedule.blockN);
  int64_t tiles = std::max<int64_t>(
      llvm::divideCeil(rows.typical, kMaxTileRows),
      std::min(kMinTasks / others, rows.typical / (4 * schedule.blockM)));
  return roundUp(llvm::divideCeil(rows.typical, tiles), schedule.blockM);
}

static Schedule chooseStaged(const Problem &problem, const MultiplyStep &step,
                             Rows rows) {
  int64_t registers = problem.cpu.getVectorRegisters();
  int64_t vectors = fitVectors(problem, step, registers / 8);
  // A few blocks, and an odd number of them, would leave a thread idle for
  // long.
  int64_t tasks =
      llvm::divideCeil(problem.sizeN.estimate(), vectors * step.lanes);
  if (vectors == kMaxBlockVectors && tasks % 2 == 1 && tasks > 1 &&
      tasks < kMinTasks && rows.typical <= kMaxTileRows &&
      problem.hasStaticRows)
    vectors /= 2;
  // Rows past the last are computed in vain. Each block also loads the panel,
  // which costs about a third of a row.
  auto cost = [&](int64_t count) {
    return llvm::divideCeil(rows.typical, count) *
           (3 * std::max(count, 8 / vectors) + 1);
  };
  Schedule schedule{
      .tileN = kPanelColumns, .blockM = 1, .blockN = vectors * step.lanes};
  // Sums that are scaled after each short run need registers for that.
  int64_t sums = problem.isBlockScaled ? registers / 2 : registers * 3 / 4;
  // A staged row that serves only one block would not repay its copy.
  int64_t maxRows =
      tasks == 1 && vectors > 1 ? Activations::kMaxRowsInPlace : 10;
  for (int64_t count :
       llvm::seq_inclusive<int64_t>(2, std::min(sums / vectors, maxRows)))
    if (count <= rows.typical && cost(count) <= cost(schedule.blockM))
      schedule.blockM = count;
  schedule.tileM = chooseTileRows(problem, schedule, rows);
  return schedule;
}

static Schedule chooseOnVectors(const Problem &problem, Rows rows) {
  if (prefersStreaming(problem, rows.typical))
    return chooseStreaming(problem, rows);
  MultiplyStep step = chooseColumnStep(problem.op, problem.weight, problem.cpu);
  Schedule schedule = chooseDirect(problem, step, rows)
                          .value_or(chooseStaged(problem, step, rows));
  schedule.kStep = Runs(problem, schedule).kStep;
  return schedule;
}

/// Puts a schedule on AMX before the last one, which is left for a process that
/// Linux refuses AMX.
static void addMatrixSchedule(const Problem &problem,
                              plan::Schedules &schedules) {
  constexpr int64_t kStepBytes = 512;
  std::optional<MultiplyStep> step = problem.findMatrixStep();
  if (!step || problem.sizeN.get() < kTileRows)
    return;
  // The last schedule's tile is that of a task, so it should be whole blocks of
  // both.
  Schedule &last = schedules.back();
  if (!problem.hasStaticRows || last.tileM < problem.sizeM.get())
    last.tileM = roundUp(kDynamicTileRows, std::lcm(kMatrixBlock, last.blockM));
  schedules.insert(schedules.end() - 1,
                   {.usesMatrixUnit = true,
                    .tileM = roundUp(last.tileM, kMatrixBlock),
                    .tileN = kPanelColumns,
                    .blockM = kMatrixBlock,
                    .blockN = kMatrixBlock,
                    .kStep = kStepBytes / 4 * step->depth});
}

plan::Schedules cpu::chooseSchedules(const Problem &problem) {
  if (problem.sizeK == 0 || llvm::is_contained(problem.sizes, 0))
    return {{.tileM = 1, .tileN = kPanelColumns}};
  SmallVector<Rows, 3> ranges = {{kFewRows, kMaxFewRows}, {kManyRows, 0}};
  if (problem.hasStaticRows) {
    ranges = {{problem.sizeM.get(), problem.sizeM.get()}};
  } else if (plan::ProductOp(problem.op).getPicks()) {
    // The data decides how many rows each matrix gets, and often it is one.
    ranges.insert(ranges.begin(), {1, 1});
    const Size &total = problem.sizes.front();
    while (total.isStatic() && ranges.size() > 1 &&
           total.get() <= ranges.end()[-2].most)
      ranges.pop_back();
  }
  plan::Schedules schedules;
  for (Rows rows : ranges) {
    schedules.push_back(chooseOnVectors(problem, rows));
    schedules.back().maxRows = rows.most;
  }
  schedules.back().maxRows = 0;
  if (ranges.back().typical >= kMinMatrixRows)
    addMatrixSchedule(problem, schedules);
  return schedules;
}

/// Null if it fits.
static const char *findMisfit(const Problem &problem,
                              const Schedule &schedule) {
  constexpr int64_t kMaxSums = 64, kMaxStagedTerms = 4096;
  if (schedule.kind == ScheduleKind::Specialized || schedule.cluster != 0)
    return "only a GPU has clusters and specialized schedules";
  if (schedule.stages != 0 || schedule.splits != 0)
    return "only a GPU has stages and splits";
  if (schedule.tileN == 0 || schedule.tileN % 64 != 0)
    return "'tile_n' must be a positive multiple of 64";
  if (schedule.usesMatrixUnit && !problem.cpu.hasAMX())
    return "the processor has no AMX";
  if (schedule.usesMatrixUnit && !problem.findMatrixStep())
    return "AMX cannot keep the numerics of these operands, or take their K";
  if (problem.sizeK == 0 || llvm::is_contained(problem.sizes, 0))
    return nullptr;
  if (schedule.blockM == 0 || schedule.blockN == 0)
    return "it needs 'block_m' and 'block_n'";

  MultiplyStep step = problem.chooseStep(schedule);
  bool isStream = schedule.kind == ScheduleKind::Stream;
  int64_t lanes = isStream ? 1 : step.lanes;
  if (schedule.usesMatrixUnit) {
    if (schedule.kind != ScheduleKind::Staged ||
        schedule.blockM != kMatrixBlock || schedule.blockN != kMatrixBlock)
      return "AMX needs a staged schedule with blocks of 32 by 32";
  } else if (!llvm::is_contained({lanes, 2 * lanes, 4 * lanes},
                                 schedule.blockN) ||
             schedule.blockM * schedule.blockN > kMaxSums * lanes) {
    return "a block must be 1, 2 or 4 registers wide, and at most 64 in all";
  }
  if (isStream && problem.denseAxis != Axis::K)
    return "it streams along K, but the weight is not dense along K";
  if (isStream)
    return schedule.kStep != 0 ? "it stages nothing, so it has no 'k_step'"
                               : nullptr;
  if (schedule.kind == ScheduleKind::Direct && !problem.hasDenseColumns())
    return "the weight is neither packed nor dense along N";

  // The step that would be chosen follows the weight's groups, and always fits.
  Schedule free = schedule;
  free.kStep = 0;
  bool isChosen =
      !schedule.usesMatrixUnit && schedule.kStep == Runs(problem, free).kStep;
  if (!isChosen && (schedule.kStep == 0 || schedule.kStep % 64 != 0 ||
                    schedule.kStep > kMaxStagedTerms))
    return "'k_step' must be a multiple of 64, from 64 to 4096";
  return nullptr;
}

LogicalResult cpu::verifySchedule(const Problem &problem,
                                  const Schedule &schedule) {
  if (const char *reason = findMisfit(problem, schedule))
    return plan::emitMisfit(problem.op, schedule) << reason;
  return success();
}
