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

/// An mma's eight columns hold this many rows of activations, if each row has a
/// column for each of the four lanes along K.
constexpr int64_t kSeparatedRows = kMmaN / 4;

namespace {
/// What the scales of a weight are applied to.
enum class Scaling : uint8_t {
  /// The finished sums, by the TileWriter.
  Deferred,
  /// The weights, which are then rounded to 16 bits.
  Weights,
  /// The sums of each chunk, which lies within one group.
  ChunkSums,
  /// The sums of each lane's own codes. An mma adds the terms of four lanes,
  /// which may lie in four groups. So each of those lanes gets separate columns
  /// of the mma, in which the other lanes' activations are zero.
  LaneSums,
};

class CoreMultiplier : public Multiplier {
public:
  explicit CoreMultiplier(const Problem &problem);

  bool isPossible() const { return chunk != 0; }
  Exprs createSums() const override;
  Fragments loadWeights(const Window &right, Expr k) const override;
  Exprs multiply(ArrayRef<Expr> sums, const Window &left,
                 ArrayRef<Fragment> loaded, Expr k) const override;
  void forEachSum(ArrayRef<Expr> sums,
                  function_ref<void(Expr, Expr, Expr)> visit) const override;

private:
  bool multipliesIntegers() const;
  std::optional<Scaling> chooseFloatScaling() const;
  bool scalesSums() const {
    return scaling == Scaling::ChunkSums || scaling == Scaling::LaneSums;
  }
  Expr createZeros(Type element) const {
    return Expr::constant(kernel.b, VectorType::get(4, element), 0);
  }
  Exprs decodeWeights(const Fragment &fragment) const;
  SmallVector<Exprs> readActivations(const Window &left, Expr row,
                                     Expr k) const;
  Expr addTerms(Expr sums, ArrayRef<Exprs> weights, ArrayRef<Exprs> terms,
                int64_t first, int64_t count) const;
  Expr addScaled(Expr sums, ArrayRef<Fragment> loaded, ArrayRef<Exprs> weights,
                 ArrayRef<Exprs> terms) const;

  Problem problem;
  Kernel &kernel;
  /// The 16-bit float type of the mma's operands, or null if they are bytes.
  Type half;
  /// Whether f32 activations are split into three bf16.
  bool splits = false;
  Scaling scaling = Scaling::Deferred;
};
} // namespace

bool CoreMultiplier::multipliesIntegers() const {
  const Weight &left = problem.left.weight, &right = problem.right.weight;
  Type sum = problem.sumType;
  return left.codeType.isInteger(8) && right.codeType.isInteger(8) &&
         !left.zeroPointType && !right.zeroPointType && !right.hasOffset() &&
         (!right.hasFields() || right.hasNibbles()) &&
         (!problem.right.hasGroups() ||
          problem.right.getGroupSize() % 32 == 0) &&
         (sum.isInteger(32)
              ? !right.scaleType
              : sum.isF32() && problem.right.sizeK <= kMaxIntegerTerms);
}

/// Returns nullopt if no choice keeps the numerics contract.
std::optional<Scaling> CoreMultiplier::chooseFloatScaling() const {
  const Matrix &right = problem.right;
  if (!problem.sumType.isF32() || right.getCodeBits() > 32 ||
      !(splits || holdsExactly(half, problem.left.weight)))
    return std::nullopt;
  bool isExact = holdsExactly(half, right.weight);
  if (right.defersScale() && isExact)
    return Scaling::Deferred;

  // With few rows there are far fewer sums than weights, so scale the sums.
  int64_t group = right.getGroupSize();
  bool hasOffset = right.weight.hasOffset();
  if (isExact && problem.isStreamed && problem.rows <= kMmaN) {
    if (group % 128 == 0 && !hasOffset)
      return Scaling::ChunkSums;
    // An offset's sum partly cancels that of the codes, and so costs bits.
    if (problem.rows <= kSeparatedRows && !splits && group % 16 == 0 &&
        (!hasOffset || problem.isRounded))
      return Scaling::LaneSums;
  }
  if (!right.defersScale() && problem.mayRound &&
      problem.left.weight.codeType == half)
    return Scaling::Weights;
  if (isExact && !hasOffset)
    return Scaling::ChunkSums;
  return std::nullopt;
}

CoreMultiplier::CoreMultiplier(const Problem &problem)
    : problem(problem), kernel(problem.kernel) {
  const Matrix &right = problem.right;
  if (multipliesIntegers()) {
    scaling = right.hasGroups() ? Scaling::ChunkSums : Scaling::Deferred;
  } else {
    Type element = problem.left.weight.codeType;
    half = element.isF16() || right.weight.codeType.isF16()
               ? kernel.b.getF16Type()
               : kernel.b.getBF16Type();
    splits = element.isF32() && half.isBF16();
    std::optional<Scaling> chosen = chooseFloatScaling();
    if (!chosen)
      return;
    scaling = *chosen;
  }

  // A streaming lane loads about 128 bits of the weight at once. A staged one
  // loads 128 bits of the activations.
  span = half ? 8 : 16;
  if (problem.isStreamed)
    span = std::min<int64_t>(ceilToPowerOfTwo(128 / right.getCodeBits()),
                             splits ? 16 : 32);
  span = std::max(span, right.getGranule());
  auto fits = [&] {
    int64_t sharing =
        scaling == Scaling::ChunkSums ? 4 * span : std::min<int64_t>(span, 8);
    return (!right.hasGroups() || right.getGroupSize() % sharing == 0) &&
           (!problem.isStreamed || right.sizeK % (4 * span) == 0);
  };
  for (; !fits(); span /= 2)
    if (span <= std::max<int64_t>(half ? 4 : 8, right.getGranule()))
      return;

  chunk = 4 * span;
  minKStep = std::max<int64_t>(half ? 64 : 128, chunk);
  // A tensor core truncates its sums, where an addition rounds them.
  sumsInSteps = half && !scalesSums() && !splits && !problem.isRounded;
  losesInfinities = splits || !right.defersScale();
  // Second sums take many registers, and so do long spans.
  int64_t maxRows = (sumsInSteps || splits ? 32 : 64) / (span > 16 ? 2 : 1);
  rows = std::clamp<int64_t>(ceilToPowerOfTwo(problem.rows), kMmaN, maxRows);
  // With more columns the activations are read less often, by fewer blocks.
  bool isWide =
      problem.rows > 4 && right.rows.estimate() >= 2 * kMmaM * kFullGrid;
  columns = !problem.isStreamed || isWide ? 2 * kMmaM : kMmaM;
}

Exprs CoreMultiplier::createSums() const {
  Type element = half || scalesSums() ? Type(kernel.b.getF32Type())
                                      : kernel.b.getI32Type();
  return Exprs(rows / kMmaN * (columns / kMmaM), createZeros(element));
}

/// Returns a fragment for each eight columns.
Fragments CoreMultiplier::loadWeights(const Window &right, Expr k) const {
  Fragments loaded;
  for (int64_t column = 0; column < columns; column += kMmaM / 2)
    loaded.push_back(right.loadFragment((kernel.getLane() >> 2) + column, k,
                                        (kernel.getLane() & 3) * span, span));
  return loaded;
}

Exprs CoreMultiplier::decodeWeights(const Fragment &fragment) const {
  if (!half)
    return toWords(problem.right.unpack(fragment.units));
  return PairDecoder(kernel, problem.right, half)
      .decode(fragment.units, scalesSums() ? fragment.parameters.keepZeroPoint()
                                           : fragment.parameters);
}

/// Returns the activations' words. An f32 that is split into bf16 gives three
/// terms, the least significant first.
SmallVector<Exprs> CoreMultiplier::readActivations(const Window &left, Expr row,
                                                   Expr k) const {
  const Matrix &matrix = left.matrix;
  Expr offset = (kernel.getLane() & 3) * span;
  auto [units, parameters] = left.loadFragment(row, k, offset, span);
  Type f32 = kernel.b.getF32Type();
  if (!half)
    return {toWords(units)};
  // The padding past the end of a row has codes of zero, which a zero point
  // makes nonzero.
  if (matrix.weight.zeroPoint && problem.kStep != 0 &&
      matrix.sizeK % problem.kStep != 0)
    return {toWords(convertElement(
        matrix.maskTail(matrix.decode(units, parameters, f32), k + offset), f32,
        half))};
  if (!splits)
    return {PairDecoder(kernel, matrix, half).decode(units, parameters)};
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

/// Adds the products of `count` codes of each lane, from `first` on. `weights`
/// has the words of the lane's two columns.
Expr CoreMultiplier::addTerms(Expr sums, ArrayRef<Exprs> weights,
                              ArrayRef<Exprs> terms, int64_t first,
                              int64_t count) const {
  auto take = [&, perWord = half ? 2 : 4](ArrayRef<Expr> words) {
    return words.slice(first / perWord, count / perWord);
  };
  for (const Exprs &term : terms)
    sums = emitMma(sums, take(weights[0]), take(weights[1]),
                   half ? half : problem.right.weight.codeType, take(term),
                   half ? half : problem.left.weight.codeType);
  return sums;
}

/// Sums the codes of each group apart, and adds those sums with their scales.
/// An offset multiplies the sum of the group's activations.
Expr CoreMultiplier::addScaled(Expr sums, ArrayRef<Fragment> loaded,
                               ArrayRef<Exprs> weights,
                               ArrayRef<Exprs> terms) const {
  ImplicitLocOpBuilder &b = kernel.b;
  const Matrix &right = problem.right;
  Type f32 = b.getF32Type();
  Expr zeros = createZeros(half ? f32 : b.getI32Type());
  int64_t count = loaded[0].parameters.countSharingCodes();
  for (int64_t first = 0; first < span; first += count) {
    Parameters upper = right.getParameters(loaded[0].parameters, first),
               lower = right.getParameters(loaded[1].parameters, first);
    auto addTimes = [&](ArrayRef<Exprs> words, Expr above, Expr below) {
      sums = addTerms(zeros, words, terms, first, count)
                 .to<arith::SIToFPOp>(f32)
                 .fma(makeVector({above, above, below, below}), sums);
    };
    addTimes(weights, convertElement(upper.scale, right.weight.scaleType, f32),
             convertElement(lower.scale, right.weight.scaleType, f32));
    if (!upper.offset)
      continue;
    Exprs ones = toWords(Expr::constant(b, VectorType::get(span, half), 1));
    addTimes({ones, ones}, upper.offset, lower.offset);
  }
  return sums;
}

Exprs CoreMultiplier::multiply(ArrayRef<Expr> sums, const Window &left,
                               ArrayRef<Fragment> loaded, Expr k) const {
  SmallVector<Exprs> weights = llvm::map_to_vector(
      loaded, [&](const Fragment &own) { return decodeWeights(own); });
  Expr lane = kernel.getLane(), column = lane >> 2;
  Exprs results;
  for (int64_t row = 0; row < rows; row += kMmaN) {
    SmallVector<Exprs> terms = readActivations(
        left, scaling == Scaling::LaneSums ? column & 1 : column + row, k);
    // A lane gets the sums of the two columns that have its own terms.
    if (scaling == Scaling::LaneSums)
      for (Expr &word : terms.front())
        word = (column >> 1).equals(lane & 3).select(word, 0);
    for (size_t i = 0; i < weights.size(); i += 2) {
      Expr before = sums[results.size()];
      ArrayRef<Exprs> both = ArrayRef(weights).slice(i, 2);
      if (scalesSums())
        results.push_back(addScaled(before, loaded.slice(i, 2), both, terms));
      else if (splits)
        // Start from zero, since a tensor core would truncate small terms that
        // meet a large sum.
        results.push_back(before +
                          addTerms(before.like(0), both, terms, 0, span));
      else
        results.push_back(addTerms(before, both, terms, 0, span));
    }
  }
  return results;
}

void CoreMultiplier::forEachSum(
    ArrayRef<Expr> sums, function_ref<void(Expr, Expr, Expr)> visit) const {
  Expr lane = kernel.getLane();
  const Expr *next = sums.begin();
  for (int64_t row = 0; row < rows; row += kMmaN) {
    for (int64_t column = 0; column < columns; column += kMmaM, ++next) {
      for (int64_t i : llvm::seq(4)) {
        Expr sum = getLaneOf(*next, i);
        // The rows past the first two then repeat those, and nothing reads
        // them.
        if (scaling == Scaling::LaneSums)
          sum = kernel.combineLanes(sum, 4, std::plus());
        visit((lane & 3) * 2 + (row + i % 2),
              (lane >> 2) + (column + i / 2 * 8), sum);
      }
    }
  }
}

std::unique_ptr<Multiplier> nvvm::createCoreMultiplier(const Problem &problem) {
  auto multiplier = std::make_unique<CoreMultiplier>(problem);
  return multiplier->isPossible() ? std::move(multiplier) : nullptr;
}
