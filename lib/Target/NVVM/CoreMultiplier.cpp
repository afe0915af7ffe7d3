//===- CoreMultiplier.cpp - Multiply on tensor cores ----------------------===//
//
// The weight is the left operand of each mma, so that a product with few rows
// of activations wastes little of the instruction. A lane takes adjacent codes
// of both operands, so neither needs a shuffle or a special layout.
//
//===----------------------------------------------------------------------===//

#include "Multiplier.h"
#include "PairDecoder.h"
#include "TensorCores.h"
#include "opmath/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

namespace {
class CoreMultiplier : public Multiplier {
public:
  explicit CoreMultiplier(const Problem &problem);

  bool isPossible() const { return chunk != 0; }
  Exprs createSums() const override;
  Exprs loadWeights(const Window &right, Expr k) const override;
  Exprs multiply(ArrayRef<Expr> sums, const Window &left, const Window &right,
                 ArrayRef<Expr> loaded, Expr k) const override;
  void forEachSum(ArrayRef<Expr> sums,
                  function_ref<void(Expr, Expr, Expr)> visit) const override;

private:
  bool chooseType();
  Expr createZeros(Type element) const {
    return Expr::constant(kernel.b, VectorType::get(4, element), 0);
  }
  Exprs decodeWeights(const Window &right, Expr units, Parameters parameters,
                      Expr row, Expr k) const;
  SmallVector<Exprs> readActivations(const Window &left, Expr row,
                                     Expr k) const;

  Problem problem;
  Kernel &kernel;
  /// The 16-bit float type of the mma's operands, or null if they are bytes.
  Type half;
  /// Whether f32 activations are split into three bf16.
  bool splits = false;
  /// How the scales of groups are applied: to the weights, or to each chunk's
  /// sums.
  bool scalesWeights = false, scalesSums = false;
  /// The adjacent codes of a row that one lane takes.
  int64_t span = 0;
};
} // namespace

bool CoreMultiplier::chooseType() {
  const Weight &left = problem.left.weight, &right = problem.right.weight;
  Type sum = problem.op.getType().getElementType(), element = left.codeType;
  bool hasGroups = problem.right.hasGroups();
  if (element.isInteger(8) && right.codeType.isInteger(8) &&
      !left.zeroPointType && !right.zeroPointType &&
      problem.right.getGroupSize() % (hasGroups ? 32 : 1) == 0 &&
      (sum.isInteger(32)
           ? !right.scaleType
           : sum.isF32() && problem.right.sizeK <= kMaxIntegerTerms)) {
    scalesSums = hasGroups;
    return true;
  }
  half = element.isF16() || right.codeType.isF16() ? kernel.b.getF16Type()
                                                   : kernel.b.getBF16Type();
  splits = element.isF32() && half.isBF16();
  scalesWeights = problem.op.getMayRound() && element == half && hasGroups;
  // With few rows there are far fewer sums than weights, so scale the sums if a
  // group fills the longest chunk.
  if (problem.isStreamed && problem.rows <= kMmaN &&
      problem.right.getGroupSize() % 128 == 0 && holdsExactly(half, right))
    scalesWeights = false;
  scalesSums = hasGroups && !scalesWeights;

  return sum.isF32() && problem.right.getCodeBits() <= 32 &&
         (splits || holdsExactly(half, left)) &&
         (scalesWeights || holdsExactly(half, right));
}

CoreMultiplier::CoreMultiplier(const Problem &problem)
    : problem(problem), kernel(problem.kernel) {
  if (!chooseType())
    return;
  const Matrix &right = problem.right;
  // A streaming lane loads 128 bits of the weight at once. A stage is free of
  // bank conflicts for up to 128 bits of the activations.
  span = half ? 8 : 16;
  if (problem.isStreamed)
    span = std::min<int64_t>(
        llvm::bit_floor<uint64_t>(128 / right.getStoredBits()),
        splits ? 16 : 32);
  auto fits = [&] {
    return (!right.hasGroups() ||
            right.getGroupSize() % (scalesSums ? 4 * span : span) == 0) &&
           (!problem.isStreamed || right.sizeK % (4 * span) == 0);
  };
  for (; !fits(); span /= 2)
    if (span <= std::max<int64_t>(half ? 4 : 8, right.getGranule()))
      return;

  chunk = 4 * span;
  minKStep = half ? 64 : 128;
  // A tensor core truncates its sums, where an addition rounds them.
  sumsInSteps = half && !scalesSums && !splits && !problem.isRounded;
  losesInfinities = splits || right.hasGroups();
  rows = std::clamp<int64_t>(ceilToPowerOfTwo(problem.rows), kMmaN,
                             sumsInSteps || splits ? 32 : 64);
  // With more columns the activations are read less often, by fewer blocks.
  bool isWide =
      problem.rows > 4 && right.rows.estimate() >= 2 * kMmaM * kFullGrid;
  columns = !problem.isStreamed || isWide ? 2 * kMmaM : kMmaM;
}

Exprs CoreMultiplier::createSums() const {
  Type element =
      half || scalesSums ? Type(kernel.b.getF32Type()) : kernel.b.getI32Type();
  return Exprs(rows / kMmaN * (columns / kMmaM), createZeros(element));
}

/// Returns, for each eight columns, the units, and then the scale and the zero
/// point if the sum needs them.
Exprs CoreMultiplier::loadWeights(const Window &right, Expr k) const {
  Expr group = kernel.getLane() >> 2, own = (kernel.getLane() & 3) * span;
  Exprs loaded;
  for (int64_t column = 0; column < columns; column += kMmaM / 2) {
    loaded.push_back(right.load(group + column, own, span));
    Parameters parameters = right.matrix.loadParameters(
        right.firstRow + group + column, scalesSums ? k : k + own);
    if (right.matrix.hasGroups())
      loaded.push_back(parameters.scale);
    if (parameters.zeroPoint)
      loaded.push_back(parameters.zeroPoint);
  }
  return loaded;
}

Exprs CoreMultiplier::decodeWeights(const Window &right, Expr units,
                                    Parameters parameters, Expr row,
                                    Expr k) const {
  const Matrix &matrix = right.matrix;
  Type f32 = kernel.b.getF32Type();
  if (!half)
    return toWords(matrix.unpack(units));
  if (!holdsExactly(half, matrix.weight))
    return toWords(convertElement(
        matrix.decode(units, right.firstRow + row, k, f32), f32, half));
  if (!scalesWeights)
    parameters.scale = {};
  return PairDecoder(kernel, matrix.weight, half).decode(units, parameters);
}

/// Returns the activations' words. An f32 that is split into bf16 gives three
/// terms, the least significant first.
SmallVector<Exprs> CoreMultiplier::readActivations(const Window &left, Expr row,
                                                   Expr k) const {
  const Matrix &matrix = left.matrix;
  Expr units = left.load(row, (kernel.getLane() & 3) * span, span);
  Type f32 = kernel.b.getF32Type();
  if (!half)
    return {toWords(units)};
  // The padding past the end of a row has codes of zero, which a zero point
  // makes nonzero.
  if (matrix.weight.zeroPoint && problem.kStep != 0 &&
      matrix.sizeK % problem.kStep != 0)
    return {toWords(convertElement(
        matrix.maskTail(matrix.subtract(units, left.firstRow + row, k, f32), k),
        f32, half))};
  if (!splits)
    return {
        PairDecoder(kernel, matrix.weight, half)
            .decode(units,
                    {Expr(),
                     matrix.loadParameters(left.firstRow + row, k).zeroPoint,
                     Expr()})};
  // Each term takes eight bits of the 24, so nothing is lost above 2^-133.
  SmallVector<Exprs> terms(3);
  for (Exprs &term : llvm::reverse(terms)) {
    Expr bits = units.bits();
    for (int64_t lane = 0; lane < span; lane += 2)
      term.push_back(permuteBytes(getLaneOf(bits, lane),
                                  getLaneOf(bits, lane + 1), 0x7632));
    units = units - (bits & 0xffff0000).bitcast(f32);
  }
  return terms;
}

Exprs CoreMultiplier::multiply(ArrayRef<Expr> sums, const Window &left,
                               const Window &right, ArrayRef<Expr> loaded,
                               Expr k) const {
  ImplicitLocOpBuilder &b = kernel.b;
  Expr group = kernel.getLane() >> 2, own = k + (kernel.getLane() & 3) * span;
  SmallVector<Exprs> weights;
  Exprs scales;
  const Weight &weight = right.matrix.weight;
  const Expr *next = loaded.begin();
  for (int64_t column = 0; column < columns; column += kMmaM / 2) {
    Expr units = *next++;
    Parameters parameters;
    parameters.scale = right.matrix.hasGroups() ? *next++ : Expr();
    parameters.zeroPoint = weight.zeroPointType ? *next++ : Expr();
    weights.push_back(
        decodeWeights(right, units, parameters, group + column, own));
    if (scalesSums)
      scales.push_back(
          convertElement(parameters.scale, weight.scaleType, b.getF32Type()));
  }

  Exprs results;
  for (int64_t row = 0; row < rows; row += kMmaN) {
    SmallVector<Exprs> terms = readActivations(left, group + row, own);
    for (size_t i = 0; i < weights.size(); i += 2) {
      Expr before = sums[results.size()], sum = before;
      // Start from zero, since a tensor core would truncate small terms that
      // meet a large sum.
      if (scalesSums || splits)
        sum = createZeros(half ? Type(b.getF32Type()) : b.getI32Type());
      for (const Exprs &term : terms)
        sum = emitMma(sum, weights[i], weights[i + 1],
                      half ? half : right.matrix.weight.codeType, term,
                      half ? half : left.matrix.weight.codeType);
      if (scalesSums)
        sum = sum.to<arith::SIToFPOp>(b.getF32Type())
                  .fma(makeVector({scales[i], scales[i], scales[i + 1],
                                   scales[i + 1]}),
                       before);
      else if (splits)
        sum = before + sum;
      results.push_back(sum);
    }
  }
  return results;
}

void CoreMultiplier::forEachSum(
    ArrayRef<Expr> sums, function_ref<void(Expr, Expr, Expr)> visit) const {
  Expr lane = kernel.getLane();
  const Expr *next = sums.begin();
  for (int64_t row = 0; row < rows; row += kMmaN)
    for (int64_t column = 0; column < columns; column += kMmaM, ++next)
      for (int64_t i : llvm::seq(4))
        visit((lane & 3) * 2 + (row + i % 2),
              (lane >> 2) + (column + i / 2 * 8), getLaneOf(*next, i));
}

std::unique_ptr<Multiplier> nvvm::createCoreMultiplier(const Problem &problem) {
  auto multiplier = std::make_unique<CoreMultiplier>(problem);
  return multiplier->isPossible() ? std::move(multiplier) : nullptr;
}
