//===- ProductSchedules.cpp - Choose and check the schedules of a product -===//

#include "ProductOperands.h"
#include "Schedules.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;
using plan::Schedule;
using plan::ScheduleKind;

/// Up to here a product waits for its weight.
constexpr int64_t kMaxCoreStreamRows = 16, kMaxLaneStreamRows = 8;
/// With dynamic rows there are two schedules, in blocks of the same size.
constexpr int64_t kManyRows = 512, kDynamicWarps = 4;
/// Stages of up to this size leave room for a second block.
constexpr int64_t kStageBytes = int64_t{72} * 1024;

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

static int64_t countStageBytes(const ProductOperands &operands,
                               const Schedule &schedule) {
  return schedule.kStep *
         (schedule.tileM * operands.left.getCodeBits() +
          schedule.tileN * operands.right.getCodeBits()) /
         8;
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
  schedule.kStep = multiplier->depth;
  // Large tiles read less, but there must be enough of them.
  if (operands.left.rows.isStatic() && rows > schedule.blockM)
    schedule.tileM *= 2;
  schedule.tileN *= 4;
  auto areFew = [&] {
    return multiplyAll(operands.countTiles(schedule, rows)).estimate() <
           kFullGrid;
  };
  while (schedule.tileN > schedule.blockN &&
         (areFew() || 2 * countStageBytes(operands, schedule) > kStageBytes ||
          schedule.tileN >= 2 * operands.right.rows.get()))
    schedule.tileN /= 2;
  if (areFew())
    schedule.tileM = schedule.blockM;

  int64_t blocks =
      schedule.tileM / schedule.blockM * (schedule.tileN / schedule.blockN);
  schedule.splits = std::max<int64_t>(kDynamicWarps / blocks, 1);
  schedule.kStep =
      std::max(schedule.kStep, schedule.splits * multiplier->chunk);
  int64_t steps = llvm::divideCeil(operands.right.depth, schedule.kStep);
  schedule.stages = std::clamp<int64_t>(
      std::min(kStageBytes / countStageBytes(operands, schedule), steps + 1), 2,
      4);
  return schedule;
}

static Schedule chooseForRows(const ProductOperands &operands, int64_t rows) {
  bool usesCores = operands.createMultiplier(
                       {.usesMatrixUnit = true, .blockM = rows}) != nullptr;
  Schedule staged{.usesMatrixUnit = usesCores, .blockM = rows}, stream = staged;
  stream.kind = ScheduleKind::Stream;
  std::unique_ptr<Multiplier> multiplier = operands.createMultiplier(stream);
  if (!multiplier ||
      rows > (usesCores ? kMaxCoreStreamRows : kMaxLaneStreamRows))
    return chooseStaged(operands, staged, rows);

  takeBlock(stream, *multiplier);
  int64_t chunks = llvm::divideCeil(operands.right.depth, multiplier->chunk);
  stream.splits =
      operands.left.rows.isStatic()
          ? std::min(ceilToPowerOfTwo(chunks / kChunksInFlight), kMaxWarps)
          : kDynamicWarps;
  return stream;
}

plan::Schedules nvvm::chooseSchedules(Kernel &kernel, plan::ProductOp op,
                                      linalg::GenericOp epilogue) {
  ProductOperands operands(kernel, op, epilogue);
  if (operands.left.rows.isStatic())
    return {chooseForRows(operands, operands.left.rows.get())};
  Schedule few = chooseForRows(operands, kMaxCoreStreamRows);
  if (few.kind != ScheduleKind::Stream)
    few = chooseForRows(operands, kMaxLaneStreamRows);
  few.maxRows = few.tileM;
  return {few, chooseForRows(operands, kManyRows)};
}

const char *nvvm::findMisfit(Kernel &kernel, plan::ProductOp op,
                             linalg::GenericOp epilogue,
                             const Schedule &schedule) {
  constexpr int64_t kMaxStages = 8;
  if (schedule.kind == ScheduleKind::Direct)
    return "a GPU streams or stages";
  if (schedule.blockM == 0 || schedule.blockN == 0 || schedule.splits == 0)
    return "it needs 'block_m', 'block_n' and 'splits'";
  ProductOperands operands(kernel, op, epilogue);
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
  if (warps != countWarps(plan::getSchedules(op).front()))
    return "all schedules of an op must have as many warps";
  if (isStream &&
      (warps != schedule.splits || schedule.kStep || schedule.stages))
    return "a stream has one block for a tile, and no 'k_step' or 'stages'";
  if (isStream)
    return nullptr;
  if (!llvm::isPowerOf2_64(schedule.kStep) ||
      schedule.kStep <
          std::max(multiplier->depth, schedule.splits * multiplier->chunk))
    return "'k_step' must be a power of two that gives each split its terms";
  if (schedule.stages < 2 || schedule.stages > kMaxStages ||
      schedule.kStep > kMaxSharedBytes ||
      schedule.stages * countStageBytes(operands, schedule) > kMaxSharedBytes)
    return "it needs 2 to 8 stages that fit in shared memory";
  return nullptr;
}
