//===- Attention.cpp - The kernel of attention ----------------------------===//

#include "Attention.h"

#include "../../Common/Numerics.h"
#include "../AMX.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;
using plan::Schedule;
using plan::ScheduleKind;

/// With up to this many queries, a vector of queries would be mostly empty, so
/// queries run one at a time.
constexpr int64_t kMaxSingleQueries = 4;
/// The keys of a block, whose scores stay in the first-level cache.
constexpr int64_t kBlockKeys = 64;

Attention::Attention(Kernel &kernel, AttentionOp op)
    : kernel(kernel), op(op),
      type(getComputeType(op.getType().getElementType())),
      lanes(kernel.cpu.getLanes(type)),
      sizeE(op.getQuery().getType().getShape().back()),
      sizeD(op.getType().getShape().back()), full(Lanes::full(lanes)),
      sizeL(getSizes(op).end()[-2]), sizeS(getSizes(op.getKey()).end()[-2]),
      zero(kernel.index(0)) {}

void Attention::emitTasks(int64_t count, int64_t costOfKey,
                          function_ref<void(Expr)> body) {
  Sizes counts = getSizes(op);
  counts.pop_back();
  counts.back() = sizeL.ceilDiv(count);
  kernel.setTasks(multiplyAll(counts), (sizeS.estimate() + 8) * costOfKey);
  if (multiplyAll(counts) == 0)
    return;
  emitLoop(kernel.getFirstTask(), kernel.getEndTask(), 1, [&](Expr task) {
    batch = delinearize(task, counts);
    body(batch.pop_back_val() * count);
  });
}

Exprs Attention::getCoordinates(Value matrix, Expr row, Expr column) const {
  Sizes sizes = getSizes(matrix);
  Exprs coordinates = batch;
  coordinates.append({row.atMost(kernel.index(sizes.end()[-2] - 1)), column});
  for (auto [coordinate, size] : llvm::zip(coordinates, sizes))
    coordinate = size == 1 ? zero : coordinate;
  return coordinates;
}

Expr Attention::loadStored(Value matrix, Expr row, Expr column,
                           Lanes part) const {
  return kernel.read(matrix, getCoordinates(matrix, row, column),
                     batch.size() + 1, part);
}

Expr Attention::load(Value matrix, Expr row, Expr column, Lanes part) const {
  return convertElement(loadStored(matrix, row, column, part),
                        getElementTypeOrSelf(matrix), type);
}

void Attention::storeResult(Expr value, Expr row, Expr column,
                            Lanes part) const {
  Buffer buffer = kernel.getBuffer(op->getResult(0));
  buffer.store(convertElement(value, type, buffer.element),
               buffer.locate(getCoordinates(op->getResult(0), row, column)),
               part);
}

Expr Attention::countKeys(Expr end) const {
  return AttentionOp(op).getCausal() ? end.atMost(kernel.index(sizeS))
                                     : kernel.index(sizeS);
}

Expr Attention::weigh(Expr score, Expr maxScore) const {
  return weighScore(score, maxScore, getElementTypeOrSelf(op->getResult(0)));
}

static bool suitsMatrixUnit(AttentionOp op, const Processor &cpu) {
  auto fits = [](Value matrix) {
    int64_t size = getTensorType(matrix).getShape().back();
    return size > 0 && size % kMatrixBlock == 0;
  };
  return cpu.hasAMX() && op.getType().getElementType().isBF16() &&
         fits(op.getKey()) && fits(op.getValue());
}

plan::Schedules cpu::chooseSchedules(AttentionOp op, const Processor &cpu) {
  Size queries = getSizes(op).end()[-2];
  if (queries.isStatic() && queries.get() <= kMaxSingleQueries)
    return {{.kind = ScheduleKind::Stream, .tileM = 1}};
  int64_t registers = cpu.getVectorRegisters(),
          lanes = cpu.getLanes(getComputeType(op.getType().getElementType()));
  int64_t vectors = queries.isStatic()
                        ? std::min(registers / 8, queries.ceilDiv(lanes).get())
                        : 2;
  bool usesMatrixUnit =
      suitsMatrixUnit(op, cpu) && queries.estimate() >= kTileRows;
  if (usesMatrixUnit)
    vectors = kMatrixBlock / lanes;
  Schedule onVectors{.tileM = vectors * lanes, .kStep = kBlockKeys};
  Schedule onMatrices = onVectors;
  onMatrices.usesMatrixUnit = true;
  return usesMatrixUnit ? plan::Schedules{onMatrices, onVectors}
                        : plan::Schedules{onVectors};
}

/// Returns why `schedule` cannot run `op`, or null if it can.
static const char *findMisfit(AttentionOp op, const Schedule &schedule,
                              const Processor &cpu) {
  int64_t lanes = cpu.getLanes(getComputeType(op.getType().getElementType()));
  if (schedule.tileN || schedule.blockM || schedule.blockN || schedule.stages ||
      schedule.splits || schedule.cluster ||
      schedule.kind == ScheduleKind::Direct ||
      schedule.kind == ScheduleKind::Specialized)
    return "attention is streamed or staged, with only 'tile_m' and 'k_step'";
  if (schedule.tileM != plan::getSchedules(op).back().tileM)
    return "all schedules of attention must have the same 'tile_m'";
  if (schedule.kind == ScheduleKind::Stream)
    return schedule.tileM != 1 || schedule.kStep != 0 || schedule.usesMatrixUnit
               ? "it streams one query at a time, on vectors, with no 'k_step'"
               : nullptr;
  if (schedule.tileM % lanes != 0 || schedule.tileM > 4 * lanes)
    return "'tile_m' must be 1 to 4 registers of queries";
  if (schedule.kStep == 0 || schedule.kStep % kMatrixBlock != 0 ||
      schedule.kStep > 1024)
    return "'k_step' must be a multiple of 32, from 32 to 1024";
  if (schedule.usesMatrixUnit &&
      (!suitsMatrixUnit(op, cpu) || schedule.tileM != kMatrixBlock))
    return "AMX needs a processor that has it, bf16, 32 queries, and rows of a "
           "multiple of 32";
  return nullptr;
}

LogicalResult cpu::verifySchedule(AttentionOp op, const Schedule &schedule,
                                  const Processor &cpu) {
  if (const char *reason = findMisfit(op, schedule, cpu))
    return plan::emitMisfit(op, schedule) << reason;
  return success();
}

void cpu::emitAttention(Kernel &kernel, AttentionOp op) {
  kernel.emitFirstFit(plan::getSchedules(op),
                      kernel.index(getSizes(op).end()[-2]),
                      [&](const Schedule &schedule) {
                        if (schedule.kind == ScheduleKind::Stream)
                          emitSingleQueries(kernel, op);
                        else
                          emitQueryBlocks(kernel, op, schedule);
                      });
}
