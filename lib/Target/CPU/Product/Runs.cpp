//===- Runs.cpp - How the column schedules cut K --------------------------===//

#include "Runs.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;
using plan::kIntegerRows;

/// Without a panel, the rows of an unpacked weight that are read side by side.
constexpr int64_t kStreams = 16;

bool cpu::needsWeightSums(const Problem &problem, const MultiplyStep &step) {
  return step.takesBytes() && (plan::ProductOp(problem.op).getLhsZeroPoint() ||
                               problem.lhsType != step.lhsType);
}

/// The terms of a panel that fills half of the first-level cache, or two thirds
/// of the larger one that comes with AVX-512.
static int64_t countPanelTerms(const Problem &problem,
                               const MultiplyStep &step) {
  const Processor &cpu = problem.cpu;
  int64_t panelBytes = cpu.getVectorBytes() == 64 ? 32768 : 16384;
  int64_t rowBytes = cpu.getVectorRegisters() / 8 * cpu.getVectorBytes();
  int64_t terms = std::min<int64_t>(panelBytes / rowBytes, 256) * step.depth;
  // A weight that needs no decoding has no panel to store, and then longer runs
  // gain more than fitting the first-level cache does.
  return problem.needsNoDecoding(step) && step.depth > 1 ? 2 * terms : terms;
}

Runs::Runs(const Problem &problem, const plan::Schedule &schedule)
    : usesPanel(schedule.kind == plan::ScheduleKind::Staged),
      paddedK(problem.sizeK) {
  const Weight &weight = problem.weight;
  MultiplyStep step = problem.chooseStep(schedule);
  needsWeightSums = cpu::needsWeightSums(problem, step);
  // What lies past the last row is multiplied by zero, which would keep a NaN.
  if (step.depth > 1 && !step.takesHalves() && !weight.hasGroups())
    paddedK = paddedK.ceilDiv(kIntegerRows) * kIntegerRows;
  bool mayRound = plan::ProductOp(problem.op).getMayRound();
  scalesWeights =
      (usesPanel && weight.hasGroups() &&
       (step.depth == 1 || (step.takesHalves() && mayRound))) ||
      (weight.hasOffset() && !problem.leavesZero(step, /*isScaled=*/false));

  int64_t deepest = countPanelTerms(problem, step),
          unit = problem.getUnitRows(step);
  int64_t terms = paddedK.isStatic() ? paddedK.get() : deepest;
  bool isWide = !usesPanel && !weight.format;
  runLength = std::min(isWide ? kStreams * step.depth : deepest, step.maxTerms);
  if (problem.isBlockScaled) {
    runLength = std::gcd(weight.getGroupSize(), plan::ProductOp::kScaleBlock);
  } else if (weight.hasGroups() && !(scalesWeights && usesPanel)) {
    while (weight.getGroupSize() % runLength != 0)
      runLength -= unit;
  } else if (runLength > 64) {
    // Equal runs, so that the last is not left with little to do.
    runLength = llvm::alignTo(
        llvm::divideCeil(terms, llvm::divideCeil(terms, runLength)),
        std::max(kIntegerRows, step.getSpan()));
  }

  int64_t quantum = std::lcm(runLength, step.getSpan());
  int64_t whole = llvm::alignTo(terms, quantum);
  if (schedule.kStep != 0)
    kStep = schedule.kStep;
  else if (usesPanel)
    kStep = std::max<int64_t>(deepest / quantum, 1) * quantum;
  else
    kStep = isWide ? quantum : whole;
  if (paddedK.isStatic())
    kStep = std::min(kStep, whole);
  runLength = std::gcd(runLength, kStep);

  unrolled = std::gcd(runLength, isa<FloatType>(step.sumType) ? 4 * step.depth
                                                              : kIntegerRows);
  // Without a loop, LLVM would mix a run with its corrections, and run out of
  // registers.
  if (runLength == kIntegerRows &&
      schedule.blockM * schedule.blockN > 8 * step.lanes)
    unrolled = std::min(unrolled, runLength / 2);
  if (!usesPanel)
    unrolled = std::max(unrolled, unit);
}
