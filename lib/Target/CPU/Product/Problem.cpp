//===- Problem.cpp - A product, as the choice of a schedule sees it -------===//

#include "Problem.h"

#include "../RoundActivations.h"
#include "opmath/Interfaces/Promotion.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

/// With more terms, a sum of products of 8-bit differences might leave an i32.
constexpr int64_t kMaxIntegerTerms = 1 << 14;

static bool multipliesBlocks(plan::ProductOp op, const Weight &weight) {
  return op.isBlockScaled() ||
         (weight.format && mayRoundActivations(op, *weight.format));
}

static bool hasStaticMatrices(const Weight &weight) {
  return ShapedType::isStaticShape(ArrayRef(weight.shape).take_back(2));
}

bool cpu::multipliesBytes(plan::ProductOp op, const Weight &weight) {
  return op.getLhsScale() || multipliesBlocks(op, weight) ||
         (op.getType().getElementType().isInteger(32) &&
          getElementTypeOrSelf(op.getLhs()).isInteger(8) &&
          weight.codeType.isInteger(8));
}

/// Whether the operands that `weight` gives can be bf16.
static bool givesHalves(const Weight &weight, bool mayRound) {
  if (weight.hasFields())
    return weight.format->bits == 4 && (mayRound || !weight.hasTable());
  Type code = weight.codeType;
  if (weight.hasOffset())
    return false;
  return weight.zeroPointType
             ? code.isInteger(8) && weight.zeroPointType == code
             : code.isBF16() || code.getIntOrFloatBitWidth() == 8;
}

/// The step for pairs of bf16, if both operands can be such pairs.
static std::optional<MultiplyStep>
findHalves(plan::ProductOp op, const Weight &weight, const Processor &cpu) {
  // Each group is summed on its own, so it must not be short.
  constexpr int64_t kMinGroup = 16;
  // A masked load along K fills the last pair with zero, whatever K turns out.
  bool hasPairs =
      hasStaticMatrices(weight)
          ? weight.getGroupSize() % (weight.hasGroups() ? kMinGroup : 2) == 0
          : findDenseAxis(weight) == Axis::K;
  if (!hasPairs || !givesHalves(weight, op.getMayRound()) ||
      !getElementTypeOrSelf(op.getLhs()).isBF16() ||
      !op.getType().getElementType().isF32())
    return std::nullopt;
  return MultiplyStep::ofHalves(op.getContext(), cpu);
}

MultiplyStep cpu::chooseColumnStep(plan::ProductOp op, const Weight &weight,
                                   const Processor &cpu) {
  if (!multipliesBytes(op, weight))
    return findHalves(op, weight, cpu)
        .value_or(MultiplyStep::ofElements(op.getType().getElementType(), cpu));
  // Shifting either side costs a sum of the other. With many rows, or with a
  // zero point for them, the weight's sums are the cheaper ones.
  Size rows = getSizes(op).end()[-2];
  bool shiftsLeft = op.getLhsZeroPoint() ||
                    getElementTypeOrSelf(op.getLhs()).isUnsignedInteger() ||
                    (rows.estimate() >= 64 && !multipliesBlocks(op, weight));
  bool isSigned = !weight.hasFields() && weight.codeType.isSignlessInteger();
  return MultiplyStep::ofBytes(op.getContext(), cpu,
                               weight.hasFields() ? weight.format->bits : 8,
                               isSigned && shiftsLeft)
      .value_or(MultiplyStep::ofWords(op.getContext(), cpu));
}

/// Streaming waits for memory, so it does without bytes and their corrections.
static MultiplyStep chooseStreamingStep(const Problem &problem, int64_t rows) {
  plan::ProductOp op = problem.op;
  const Weight &weight = problem.weight;
  MultiplyStep words = MultiplyStep::ofWords(op.getContext(), problem.cpu);
  // Making halves of integers costs what they save on one row.
  if (std::optional<MultiplyStep> halves = findHalves(op, weight, problem.cpu);
      halves && !weight.hasGroups() && hasStaticMatrices(weight) &&
      (rows > 1 || isa<FloatType>(weight.codeType)))
    return *halves;
  bool fits = weight.hasGroups()
                  ? weight.getGroupSize() % words.getSpan() == 0
                  : isa<IntegerType>(problem.sumType) ||
                        weight.getGroupSize() <= kMaxIntegerTerms;
  return multipliesBytes(op, weight) && fits
             ? words
             : MultiplyStep::ofElements(problem.sumType, problem.cpu);
}

Problem::Problem(plan::ProductOp op, const Processor &cpu)
    : op(op), cpu(cpu), weight(Weight::of(op)),
      denseAxis(findDenseAxis(weight)),
      lhsType(getElementTypeOrSelf(op.getLhs())),
      sumType(op.getType().getElementType()), isBlockScaled(op.isBlockScaled()),
      sizes(getSizes(op)), sizeM(sizes.end()[-2]), sizeK(getSummedSize(op)),
      sizeN(sizes.back()), hasStaticRows(!op.getPicks() && sizeM.isStatic()) {}

MultiplyStep Problem::chooseStep(const plan::Schedule &schedule) const {
  if (schedule.usesMatrixUnit)
    return *findMatrixStep();
  return schedule.kind == plan::ScheduleKind::Stream
             ? chooseStreamingStep(*this, schedule.blockM)
             : chooseColumnStep(op, weight, cpu);
}

std::optional<MultiplyStep> Problem::findMatrixStep() const {
  plan::ProductOp product = op;
  if (!cpu.hasAMX() || !hasStaticMatrices(weight) || sizeK == 0)
    return std::nullopt;
  // A tile cannot be scaled or corrected, so integers must need neither.
  if (multipliesBytes(op, weight) && !isBlockScaled && !weight.hasGroups() &&
      !weight.hasFields() && !weight.zeroPointType && !weight.hasOffset() &&
      !product.getLhsZeroPoint() && sizeK.isMultipleOf(64) &&
      sizeK.get() <= kMaxIntegerTerms)
    return MultiplyStep::ofMatrices(lhsType, weight.codeType, cpu);

  // Any difference of two 8-bit integers is a bf16.
  bool hasHalves = lhsType.isBF16() || product.getLhsScale();
  bool mayRound = product.getMayRound() || isBlockScaled;
  bool isExact =
      !weight.hasGroups() && !weight.hasOffset() &&
      (weight.hasFields() ? !weight.hasTable() && !weight.zeroPointType
                          : givesHalves(weight, mayRound));
  bool canRound = mayRound && (weight.format || givesHalves(weight, mayRound));
  Type half = BFloat16Type::get(product.getContext());
  if (sumType.isF32() && hasHalves && (isExact || canRound) &&
      sizeK.isMultipleOf(32) && weight.getGroupSize() % 2 == 0)
    return MultiplyStep::ofMatrices(half, half, cpu);
  return std::nullopt;
}

bool Problem::needsNoDecoding(const MultiplyStep &step) const {
  return weight.format && !weight.hasFields() && !weight.hasGroups() &&
         !weight.hasOffset() && weight.codeType == step.rhsType &&
         (!weight.zeroPointType || step.takesBytes());
}

bool Problem::leavesZero(const MultiplyStep &step, bool isScaled) const {
  // The sums of narrow activations have bits to spare for what cancels.
  return step.takesBytes() ||
         (weight.hasFields() && !isScaled && isNarrowFloat(lhsType));
}
