//===- Functions.cpp - Elementary functions as vector arithmetic ----------===//
//
// Each function reduces its argument to a small interval, and there evaluates a
// Taylor series, or, where speed matters most, a minimax polynomial for f32.
// The tables were fitted for relative error, rounding one coefficient at a
// time.
//
//===----------------------------------------------------------------------===//

#include "Functions.h"

#include "../Common/Vectors.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numbers>

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;
namespace numbers = std::numbers;

//===----------------------------------------------------------------------===//
// Building blocks
//===----------------------------------------------------------------------===//

/// `single` for f32, and `wide` for f64.
template <typename T>
static T pick(Expr x, T single, T wide) {
  return x.getWidth() == 32 ? single : wide;
}
static int getMantissaBits(Expr x) { return pick(x, 23, 52); }
static int getExponentBias(Expr x) { return pick(x, 127, 1023); }

static Expr widen(Expr x) {
  return x.to<arith::ExtFOp>(x.getBuilder().getF64Type());
}
static Expr narrow(Expr x) {
  return x.to<arith::TruncFOp>(x.getBuilder().getF32Type());
}

/// The coefficients start with the constant term.
static Expr polynomial(Expr x, ArrayRef<double> coefficients) {
  Expr sum = x.like(coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = sum.fma(x, coefficient);
  return sum;
}

static Expr series(Expr x, int terms, function_ref<double(int)> coefficient) {
  return polynomial(x, llvm::map_to_vector(llvm::seq(terms), coefficient));
}

static double inverseFactorial(int n) {
  return n <= 1 ? 1 : inverseFactorial(n - 1) / n;
}
static double alternate(int n) { return n % 2 ? -1 : 1; }

namespace {
/// A small whole number, as a float and in the low bits of an integer.
struct RoundedInt {
  /// Returns the integer nearest to `x * factor`. Adding 1.5 * 2^mantissa
  /// leaves no fraction bits.
  static RoundedInt round(Expr x, double factor) {
    double magic = std::ldexp(1.5, getMantissaBits(x));
    Expr sum = x.fma(factor, magic);
    return {sum - magic, sum.bits()};
  }
  Expr real, lowBits;
};
} // namespace

/// 2^n, from the low bits of n. It must be a normal number.
static Expr powerOfTwo(Expr lowBits, Expr model) {
  return ((lowBits + getExponentBias(model)) << getMantissaBits(model))
      .bitcast(model.getElementType());
}

static bool fillsAVX512(Expr x, const Processor &cpu) {
  return x.getWidth() == 32 && x.getLanes() >= 16 && cpu.getVectorBytes() == 64;
}

/// Applies an unmasked AVX-512 instruction to each register of `x` and `y`. A
/// scalar `y` is an immediate.
static Expr emitAVX512(StringRef name, Expr x, Expr y) {
  ImplicitLocOpBuilder &b = x.getBuilder();
  StringAttr intrinsic =
      b.getStringAttr("llvm.x86.avx512.mask." + name + ".ps.512");
  Value all = Expr::constant(b, b.getI16Type(), -1);
  Value currentRounding = Expr::constant(b, b.getI32Type(), 4);
  Exprs parts;
  for (int64_t start = 0; start < x.getLanes(); start += 16) {
    Value first = slice(x, start, 16),
          second = y.getLanes() == 1 ? y : slice(y, start, 16);
    auto call = LLVM::CallIntrinsicOp::create(
        b, first.getType(), intrinsic,
        ValueRange{first, second, first, all, currentRounding});
    parts.emplace_back(b, call.getResult(0));
  }
  return concatenate(parts);
}

/// x * 2^n, rounded once, where 2^n may be out of range.
static Expr scale(Expr x, RoundedInt n, const Processor &cpu) {
  if (fillsAVX512(x, cpu))
    return emitAVX512("scalef", x, n.real);
  // The magic number's bits are shifted out, also when they have been halved.
  Expr half = n.lowBits.shiftRightUnsigned(1);
  return x * powerOfTwo(half, x) * powerOfTwo(n.lowBits - half, x);
}

/// Calls the C library's function `name`, such as "sin", for each lane.
static Expr emitLibraryCall(StringRef name, ArrayRef<Expr> arguments) {
  Expr result = arguments.front();
  ImplicitLocOpBuilder &b = result.getBuilder();
  Type type = result.getElementType();
  LLVM::LLVMFuncOp function = *LLVM::lookupOrCreateFn(
      b, b.getBlock()->getParentOp()->getParentOfType<ModuleOp>(),
      (name + pick(result, "f", "")).str(),
      SmallVector<Type>(arguments.size(), type), type);
  if (!isa<VectorType>(result.getType()))
    return {b, LLVM::CallOp::create(b, function,
                                    llvm::to_vector_of<Value>(arguments))
                   .getResult()};

  auto callLane = [&](Expr lane, ArrayRef<Expr> partial) -> Exprs {
    Exprs scalars;
    for (Expr argument : arguments)
      scalars.emplace_back(b,
                           vector::ExtractOp::create(b, argument, Value(lane)));
    return {{b, vector::InsertOp::create(b, emitLibraryCall(name, scalars),
                                         partial[0], Value(lane))}};
  };
  return emitLoop(Expr::index(b, 0), Expr::index(b, result.getLanes()), 1,
                  result, callLane)
      .front();
}

/// `usual`, but the C library's result in the lanes that are `rare`.
static Expr withFallback(Expr usual, Expr rare, StringRef name,
                         ArrayRef<Expr> arguments) {
  return emitIfElse(
      anyLane(rare),
      [&] { return rare.select(emitLibraryCall(name, arguments), usual); },
      [&] { return usual; });
}

//===----------------------------------------------------------------------===//
// Exponentials
//===----------------------------------------------------------------------===//

/// ln 2 in two parts. The first is short, so its product with n is exact.
static double getLn2High(Expr x) {
  return pick(x, 0x1.62e4p-1, 0x1.62e42feep-1);
}
static double getLn2Low(Expr x) {
  return pick(x, 0x1.7f7d1cp-20, 0x1.a39ef35793c76p-33);
}

/// (exp(r) - 1 - r) / r^2, for |r| <= ln(2) / 2.
static Expr expTail(Expr r) {
  if (r.getWidth() == 32)
    return polynomial(r, {0.49999997, 0.166665465, 0.0416674353, 0.00836627185,
                          0.00138706958});
  return series(r, 12, [](int n) { return inverseFactorial(n + 2); });
}

static Expr expReduced(Expr r) { return expTail(r).fma(r, 1).fma(r, 1); }

/// x - n ln 2.
static Expr reduceByLn2(Expr x, RoundedInt n) {
  return n.real.fma(-getLn2Low(x), n.real.fma(-getLn2High(x), x));
}

Expr cpu::emitExp(Expr x, const Processor &cpu) {
  x = x.atLeast(pick(x, -104, -746)).atMost(pick(x, 89, 710));
  RoundedInt n = RoundedInt::round(x, numbers::log2e);
  return scale(expReduced(reduceByLn2(x, n)), n, cpu);
}

Expr cpu::emitExp2(Expr x, const Processor &cpu) {
  x = x.atLeast(pick(x, -151, -1076)).atMost(pick(x, 129, 1025));
  RoundedInt n = RoundedInt::round(x, 1);
  return scale(expReduced((x - n.real) * numbers::ln2), n, cpu);
}

/// `ofFraction` has the coefficients of 2^f on [0, 1].
static Expr approximateExp2(Expr x, ArrayRef<double> ofFraction,
                            const Processor &cpu) {
  // Both instructions take the floor of x, and need no clamp.
  if (fillsAVX512(x, cpu)) {
    ImplicitLocOpBuilder &b = x.getBuilder();
    Expr roundDown = Expr::constant(b, b.getI32Type(), 9);
    return emitAVX512(
        "scalef", polynomial(emitAVX512("reduce", x, roundDown), ofFraction),
        x);
  }
  x = x.atLeast(-151).atMost(129);
  Expr floor = x.apply<math::FloorOp>();
  return scale(polynomial(x - floor, ofFraction), RoundedInt::round(floor, 1),
               cpu);
}

Expr cpu::emitApproximateExp(Expr x, const Processor &cpu) {
  return approximateExp2(
      x * numbers::log2e,
      {1, 0.693151295, 0.240164593, 0.0557995141, 0.00901748054, 0.00186695252},
      cpu);
}

Expr cpu::emitApproximateErfc(Expr x, const Processor &cpu) {
  // The fit is of log2(erfc(a)), and looser in the tail, where f16 is already
  // subnormal.
  Expr a = x.abs().atMost(10.1);
  Expr tail = approximateExp2(
      a * polynomial(a, {-1.62773228, -0.918351769, -0.150850326, 0.0330997482,
                         -0.00507782074, 0.000500295253, -2.7990458e-05,
                         6.69351721e-07}),
      {1, 0.693044841, 0.241280228, 0.0522424318, 0.0134267071}, cpu);
  return (x < 0).select(x.like(2) - tail, tail);
}

/// Half of exp(x) - 1, which stays finite for an x that is just too large.
static Expr halfExpm1(Expr x) {
  RoundedInt n = RoundedInt::round(x, numbers::log2e);
  Expr r = reduceByLn2(x, n);
  Expr half = powerOfTwo(n.lowBits - 1, x);
  return half.fma((r * r).fma(expTail(r), r), half - 0.5);
}

/// Whether f(x) = x + O(x^2) rounds to x. This also keeps the sign of zero.
static Expr isTiny(Expr x) { return x.abs() < pick(x, 0x1p-25, 0x1p-54); }

Expr cpu::emitExpm1(Expr x) {
  return isTiny(x).select(
      x, halfExpm1(x.atLeast(-40).atMost(pick(x, 89, 710))) * 2);
}

Expr cpu::emitTanh(Expr x) {
  Expr half = halfExpm1(x.abs().atMost(20) * 2);
  return isTiny(x).select(x, (half / (half + 1)).copySign(x));
}

/// erfc(a) for a >= 0.7, as exp(-a^2) times a smooth function of (a - 2) / (a +
/// 2).
static Expr erfcTail(Expr a, const Processor &cpu) {
  static constexpr double kSingle[] = {
      1.02158272,    -0.687160909,    0.279469967,
      -0.0364359245, -0.0214852095,   0.00643960759,
      0.00298236427, -0.000756874855, -0.000464037497};
  static constexpr double kDouble[] = {
      1.021582705242023,       -0.6871606844138106,     0.2794720925560608,
      -0.036442231506883076,   -0.021510661890065317,   0.006479185068265566,
      0.003090612080448764,    -0.0008372960889949428,  -0.0006630738922331948,
      3.437207013274734e-05,   0.00014447458640930532,  3.41407449317022e-05,
      -2.1716735719002095e-05, -1.6061460348635813e-05, -1.0789028992352054e-06,
      3.3999248853459543e-06,  2.050882994350941e-06,   5.088695781238364e-07,
      -1.027304922866579e-06,  -6.584649088424169e-07,  6.598738038650533e-07,
      -1.2768665281194048e-07};
  a = a.atMost(pick(a, 10.1, 27.3));
  Expr smooth = polynomial((a - 2) / (a + 2),
                           pick<ArrayRef<double>>(a, kSingle, kDouble));
  // The square is never rounded: exp would magnify that error a hundredfold.
  RoundedInt n = RoundedInt::round(a * a, -numbers::log2e);
  Expr r = n.real.fma(-getLn2Low(a), (-a).fma(a, n.real * -getLn2High(a)));
  return scale(expReduced(r) * (smooth / (a + 2)), n, cpu);
}

/// erf(x) for |x| <= 1.
static Expr erfNearZero(Expr x) {
  if (x.getWidth() == 64)
    return x.fma(series(x * x, 18,
                        [](int k) {
                          return 2 * numbers::inv_sqrtpi * alternate(k) *
                                     inverseFactorial(k) / (2 * k + 1) -
                                 (k == 0);
                        }),
                 x);
  return x.fma(
      polynomial(x * x, {0.128379166, -0.37612626, 0.112835787, -0.0268533472,
                         0.0051871622, -0.00079978531, 7.80690316e-05}),
      x);
}

Expr cpu::emitErfc(Expr x, const Processor &cpu) {
  Expr tail = erfcTail(x.abs(), cpu);
  return (x.abs() < 0.7)
      .select(x.like(1) - erfNearZero(x),
              (x < 0).select(x.like(2) - tail, tail));
}

Expr cpu::emitErf(Expr x, const Processor &cpu) {
  Expr a = x.abs();
  return (a < 1)
      .select(erfNearZero(a), a.like(1) - erfcTail(a, cpu))
      .copySign(x);
}

//===----------------------------------------------------------------------===//
// Logarithms and powers
//===----------------------------------------------------------------------===//

/// n and f, where x = (1 + f) * 2^n is positive and finite, and f is near 0.
static std::pair<Expr, Expr> splitExponent(Expr x) {
  Type type = x.getElementType();
  int mantissa = getMantissaBits(x);
  Expr isSubnormal = x < std::ldexp(1.0, 1 - getExponentBias(x));
  Expr bits = isSubnormal.select(x * std::ldexp(1.0, mantissa), x).bits();
  Expr n = (bits - x.like(1 / numbers::sqrt2).bits()) >> mantissa;
  return {n.resize(32).to<arith::SIToFPOp>(type) -
              isSubnormal.select(x.like(mantissa), 0),
          (bits - (n << mantissa)).bitcast(type) - 1};
}

/// n and log(1 + f).
static std::pair<Expr, Expr> splitLog(Expr x) {
  auto [n, f] = splitExponent(x);
  // log(1 + f) = 2 atanh(s), arranged so that the exact f carries most of it.
  Expr s = f / (f + 2), z = s * s;
  Expr tail =
      z * series(z, pick(x, 4, 10), [](int k) { return 2.0 / (2 * k + 3); });
  return {n, s.fma(tail - f, f)};
}

static Expr withLogLimits(Expr x, Expr usual) {
  Expr limit = x.equals(0).select(-INFINITY, (x < 0).select(NAN, x));
  return ((x > 0) & (x < INFINITY)).select(usual, limit);
}

Expr cpu::emitLog(Expr x) {
  auto [n, rest] = splitLog(x);
  return withLogLimits(x, n.fma(getLn2High(x), n.fma(getLn2Low(x), rest)));
}

Expr cpu::emitLog2(Expr x) {
  auto [n, rest] = splitLog(x);
  return withLogLimits(x, rest.fma(numbers::log2e, n));
}

namespace {
/// A double-double number: an unevaluated sum with twice the precision.
struct DoubleDouble {
  /// `small` must not be larger in magnitude than this number.
  DoubleDouble operator+(DoubleDouble small) const {
    Expr sum = high + small.high;
    return {sum, ((high - sum) + small.high) + (low + small.low)};
  }
  DoubleDouble operator*(DoubleDouble other) const {
    Expr product = high * other.high;
    return {product,
            low.fma(other.high,
                    high.fma(other.low, high.fma(other.high, -product)))};
  }
  Expr high, low;
};
} // namespace

/// log(x) to about 65 bits, for a positive and finite f64.
static DoubleDouble longLog(Expr x) {
  auto [n, f] = splitExponent(x);
  DoubleDouble divisor =
      DoubleDouble{x.like(2), x.like(0)} + DoubleDouble{f, x.like(0)};
  Expr quotient = f / divisor.high;
  DoubleDouble s{
      quotient, (-quotient).fma(divisor.low, (-quotient).fma(divisor.high, f)) /
                    divisor.high};
  DoubleDouble z = s * s;
  Expr rest =
      z.high * series(z.high, 10, [](int k) { return 2.0 / (2 * k + 5); });
  DoubleDouble tail = DoubleDouble{x.like(0x1.5555555555555p-1),
                                   x.like(0x1.5555555555555p-55)} +
                      DoubleDouble{rest, x.like(0)};
  DoubleDouble sum = DoubleDouble{n * getLn2High(x), n * getLn2Low(x)} +
                     (DoubleDouble{s.high * 2, s.low * 2} + s * z * tail);
  return DoubleDouble{sum.high, x.like(0)} + DoubleDouble{sum.low, x.like(0)};
}

// With extra precision, so that powers of ten give whole numbers.
Expr cpu::emitLog10(Expr x) {
  if (x.getWidth() == 32)
    return narrow(emitLog(widen(x)) * numbers::log10e);
  DoubleDouble log = longLog(x) * DoubleDouble{x.like(0x1.bcb7b1526e50ep-2),
                                               x.like(0x1.95355baaafad3p-57)};
  return withLogLimits(x, log.high + log.low);
}

Expr cpu::emitLog1p(Expr x) {
  Expr sum = x + 1;
  Expr lost = ((sum > 0) & (sum < INFINITY)).select((x - (sum - 1)) / sum, 0);
  return isTiny(x).select(x, emitLog(sum) + lost);
}

/// a^y for a >= 0. The logarithm needs extra precision, since exp magnifies its
/// error.
static Expr powerOfMagnitude(Expr a, Expr y, const Processor &cpu) {
  if (a.getWidth() == 32)
    return narrow(emitExp2(widen(y) * emitLog2(widen(a)), cpu));
  DoubleDouble log = longLog(a);
  DoubleDouble product = DoubleDouble{withLogLimits(a, log.high), log.low} *
                         DoubleDouble{y, y.like(0)};
  Expr x = product.high.atLeast(-746).atMost(710);
  RoundedInt n = RoundedInt::round(x, numbers::log2e);
  return scale(expReduced(reduceByLn2(x, n) +
                          x.equals(product.high).select(product.low, 0)),
               n, cpu);
}

Expr cpu::emitPow(Expr base, Expr exponent, const Processor &cpu) {
  Expr a = base.abs();
  Expr magnitude = a.equals(1).select(exponent.isNaN().select(exponent, 1),
                                      powerOfMagnitude(a, exponent, cpu));

  auto isWhole = [](Expr x) { return x.apply<math::TruncOp>().equals(x); };
  Expr isOdd = isWhole(exponent) & ~isWhole(exponent * 0.5);
  Expr result = isOdd.select(magnitude.copySign(base), magnitude);
  result =
      ((base < 0) & (a < INFINITY) & ~isWhole(exponent)).select(NAN, result);
  return (exponent.equals(0) | base.equals(1)).select(1, result);
}

Expr cpu::emitFmod(Expr x, Expr y) {
  // The rest is exact. The quotient is one too large if it was rounded up to a
  // whole number.
  Expr a = x.abs(), b = y.abs();
  Expr quotient = (a / b).apply<math::TruncOp>();
  Expr rest = (-quotient).fma(b, a);
  return withFallback((rest < 0).select(rest + b, rest).copySign(x),
                      (quotient >= std::ldexp(1.0, getMantissaBits(x))) |
                          b.equals(INFINITY),
                      "fmod", {x, y});
}

//===----------------------------------------------------------------------===//
// Trigonometry
//===----------------------------------------------------------------------===//

namespace {
/// Reduces x to a number of quarter turns, and a remainder of at most an eighth
/// of a turn.
struct Angle {
  explicit Angle(Expr x) : isLarge(x.abs() > pick(x, 0x1p17, 0x1p30)) {
    RoundedInt n = RoundedInt::round(x, 2 / numbers::pi);
    quarters = n.lowBits;
    Expr r = x;
    for (double part :
         pick(x, std::array{0x1.921fb6p0, -0x1.777a5cp-25, -0x1.ee59dap-50},
              std::array{0x1.921fb54442d18p0, 0x1.1a62633145c07p-54,
                         -0x1.f1976b7ed8fbcp-110}))
      r = n.real.fma(-part, r);
    Expr z = r * r;
    sine =
        (r * z).fma(series(z, pick(x, 4, 8),
                           [](int k) {
                             return -alternate(k) * inverseFactorial(2 * k + 3);
                           }),
                    r);
    sine = isTiny(x).select(x, sine);
    cosine = series(z, pick(x, 6, 9), [](int k) {
      return alternate(k) * inverseFactorial(2 * k);
    });
  }

  /// The sine of x plus `extra` quarter turns.
  Expr getSine(int extra) const {
    Expr turns = quarters + extra;
    Expr value = (turns & 1).equals(0).select(sine, cosine);
    return (turns & 2).equals(0).select(value, -value);
  }

  /// Whether x is too large for a reduction with pi / 2 in three parts.
  Expr isLarge;
  Expr quarters, sine, cosine;
};
} // namespace

Expr cpu::emitSin(Expr x) {
  Angle angle(x);
  return withFallback(angle.getSine(0), angle.isLarge, "sin", x);
}

Expr cpu::emitCos(Expr x) {
  Angle angle(x);
  return withFallback(angle.getSine(1), angle.isLarge, "cos", x);
}

Expr cpu::emitTan(Expr x) {
  Angle angle(x);
  return withFallback(angle.getSine(0) / angle.getSine(1), angle.isLarge, "tan",
                      x);
}

Expr cpu::emitAtan2(Expr y, Expr x) {
  Expr isSteep = y.abs() > x.abs();
  Expr near = isSteep.select(x, y).abs(), far = isSteep.select(y, x).abs();
  // Equal sides include 0 / 0 and inf / inf.
  Expr t = near.equals(far).select(far.equals(0).select(far, 1), near / far);
  Expr isPastEighth = t > 0.5;
  t = isPastEighth.select((t - 1) / (t + 1), t);

  Expr z = t * t;
  Expr angle =
      (t * z).fma(series(z, pick(x, 11, 25),
                         [](int k) { return -alternate(k) / (2 * k + 3); }),
                  t);
  angle = isPastEighth.select(angle + numbers::pi / 4, angle);
  angle = isSteep.select(x.like(numbers::pi / 2) - angle, angle);
  return (x.bits() < 0).select(x.like(numbers::pi) - angle, angle).copySign(y);
}
