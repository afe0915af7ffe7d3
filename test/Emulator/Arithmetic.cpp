//===- Arithmetic.cpp - The instructions that work on registers -----------===//

#include "Machine.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>

using namespace emulator;

using Word = uint64_t;
using Op = const Instruction &;

static int countMantissaBits(Type type) {
  if (type.kind == Type::E4M3)
    return 3;
  if (type.kind == Type::E5M2)
    return 2;
  return type.kind == Type::BFloat ? 7 : 10;
}

double emulator::toDouble(Word bits, Type type) {
  if (type.bits == 64)
    return std::bit_cast<double>(bits);
  if (type.bits == 32 || type.kind == Type::BFloat)
    return std::bit_cast<float>(
        static_cast<uint32_t>(bits << (32 - type.bits)));
  int mantissaBits = countMantissaBits(type), one = 1 << mantissaBits;
  int top = (1 << (type.bits - 1 - mantissaBits)) - 1;
  int exponent = static_cast<int>(bits >> mantissaBits) & top,
      mantissa = static_cast<int>(bits) & (one - 1);
  double value = std::ldexp(mantissa + (exponent ? one : 0),
                            std::max(exponent, 1) - top / 2 - mantissaBits);
  if (exponent == top && (type.kind != Type::E4M3 || mantissa == one - 1))
    value = mantissa ? NAN : INFINITY;
  return bits >> (type.bits - 1) & 1 ? -value : value;
}

/// In the current rounding mode, which for 16 bits must be to nearest.
static Word fromDouble(long double value, Type type) {
  if (type.bits == 64)
    return std::bit_cast<Word>(static_cast<double>(value));
  if (type.bits == 32)
    return std::isnan(value)
               ? 0x7fffffff
               : std::bit_cast<uint32_t>(static_cast<float>(value));
  if (std::isnan(value))
    return 0x7fff;
  int mantissaBits = countMantissaBits(type),
      top = (1 << (15 - mantissaBits)) - 1;
  double magnitude = std::min(std::abs(static_cast<double>(value)), 1e39);
  int exponent =
      std::max(magnitude == 0 ? -top : std::ilogb(magnitude), 1 - top / 2);
  // A mantissa that rounds up carries into the exponent.
  auto bits = static_cast<int>(std::nearbyint(
                  std::ldexp(magnitude, mantissaBits - exponent))) +
              ((exponent + top / 2 - 1) << mantissaBits);
  return std::min(bits, top << mantissaBits) |
         (std::signbit(value) ? 0x8000 : 0);
}

static double flush(Op op, double value, Type type) {
  return op.flushes && type.bits == 32 && std::abs(value) < 0x1p-126
             ? std::copysign(0, value)
             : value;
}

static Word finish(Op op, double value) {
  if (op.saturates)
    value = value > 0 ? std::min(value, 1.0) : 0;
  return fromDouble(flush(op, value, op.types[0]), op.types[0]);
}

namespace {
class RoundingScope {
public:
  explicit RoundingScope(Op op) : changes(op.rounding != FE_TONEAREST) {
    if (changes)
      std::fesetround(op.rounding);
  }
  RoundingScope(const RoundingScope &) = delete;
  RoundingScope &operator=(const RoundingScope &) = delete;
  ~RoundingScope() {
    if (changes)
      std::fesetround(FE_TONEAREST);
  }

private:
  bool changes;
};
} // namespace

/// f32 is computed as it is, and the other types in f64.
template <typename Function>
static Compute onFloats(Function) {
  return [](Op op, Word a, Word b, Word c) {
    RoundingScope scope(op);
    Type type = op.types[0];
    auto compute = [&](int shift) {
      auto read = [&](Word bits) {
        return flush(op, toDouble(bits >> shift, type), type);
      };
      auto narrow = [&](Word bits) { return static_cast<float>(read(bits)); };
      return finish(op, type.bits == 32
                            ? Function()(op, narrow(a), narrow(b), narrow(c))
                            : Function()(op, read(a), read(b), read(c)));
    };
    return type.isPair ? compute(0) | compute(16) << 16 : compute(0);
  };
}

template <typename Function>
static Compute onIntegers(Function) {
  return [](Op op, Word a, Word b, Word c) -> Word {
    Type type = op.types[0];
    auto compute = [&](int shift) -> Word {
      Word lhs = type.extend(a >> shift), rhs = type.extend(b >> shift);
      if (type.kind == Type::Signed)
        return Function()(type, __int128{static_cast<int64_t>(lhs)},
                          __int128{static_cast<int64_t>(rhs)}, c);
      return Function()(type, static_cast<unsigned __int128>(lhs),
                        static_cast<unsigned __int128>(rhs), c);
    };
    return type.isPair ? (compute(0) & 0xffff) | compute(16) << 16 : compute(0);
  };
}

template <typename T>
static T pick(Op op, T a, T b, bool isGreater) {
  if (std::isnan(a) || std::isnan(b))
    return op.has("NaN") || (std::isnan(a) && std::isnan(b)) ? NAN
           : std::isnan(a)                                   ? b
                                                             : a;
  return (a == b ? std::signbit(a) : a < b) == isGreater ? b : a;
}

static Word compare(Op op, Word a, Word b, Word) {
  Type type = op.types[0];
  auto decide = [&](auto lhs, auto rhs) {
    return op.outcomes >> (lhs < rhs    ? 0
                           : lhs == rhs ? 1
                           : lhs > rhs  ? 2
                                        : 3) &
           1;
  };
  if (type.isFloat())
    return decide(flush(op, toDouble(a, type), type),
                  flush(op, toDouble(b, type), type));
  if (type.kind == Type::Signed)
    return decide(static_cast<int64_t>(type.extend(a)),
                  static_cast<int64_t>(type.extend(b)));
  return decide(type.extend(a), type.extend(b));
}

static Word convertOne(Op op, Word bits) {
  Type to = op.types[0], from = op.types[1];
  bits = from.extend(bits);
  if (!to.isFloat() && !from.isFloat())
    return to.extend(bits);
  RoundingScope scope(op);
  if (!from.isFloat())
    return fromDouble(from.kind == Type::Signed
                          ? static_cast<long double>(static_cast<int64_t>(bits))
                          : static_cast<long double>(bits),
                      to);
  double value = flush(op, toDouble(bits, from), from);
  if (op.roundsToInteger)
    value = std::nearbyint(value);
  if (to.isFloat())
    return finish(op, value);
  long double end =
      std::ldexp(1.0L, to.kind == Type::Signed ? to.bits - 1 : to.bits);
  return std::isnan(value)
             ? 0
             : static_cast<__int128>(std::clamp<long double>(
                   value, to.kind == Type::Signed ? -end : 0, end - 1));
}

static Word convert(Op op, Word a, Word b, Word) {
  if (!op.types[0].isPair)
    return convertOne(op, a);
  if (op.types[1].isPair)
    return convertOne(op, a) | convertOne(op, a >> op.types[1].bits) << 16;
  return convertOne(op, b) | convertOne(op, a) << 16;
}

static Word permute(Op, Word a, Word b, Word selector) {
  Word bytes = b << 32 | static_cast<uint32_t>(a), result = 0;
  for (int position = 0; position < 32; position += 8, selector >>= 4) {
    auto byte = static_cast<int8_t>(bytes >> 8 * (selector & 7));
    result |= Word{static_cast<uint8_t>(selector & 8 ? byte >> 7 : byte)}
              << position;
  }
  return result;
}

static Word lookUpBits(Op op, Word a, Word b, Word c) {
  Word result = 0;
  for (unsigned row = 0; row < 8; ++row)
    if (op.outcomes >> row & 1)
      result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

static Word funnel(Op op, Word a, Word b, Word count) {
  count = op.has("wrap") ? count & 31 : std::min<uint32_t>(count, 32);
  Word both = b << 32 | static_cast<uint32_t>(a);
  return op.has("l") ? both << count >> 32 : both >> count;
}

static Word extractField(Op op, Word a, Word position, Word length) {
  Type type = op.types[0];
  return (length & 255) == 0
             ? 0
             : Type{type.kind,
                    std::min<int>(length & 255, type.bits - (position & 255))}
                   .extend(a >> (position & 255));
}

static Word shiftRight(Op op, Word a, Word count, Word) {
  Type type = op.types[0];
  count = std::min<uint32_t>(count, 64);
  return type.kind == Type::Signed
             ? __int128{static_cast<int64_t>(type.extend(a))} >> count
             : __int128{type.extend(a)} >> count;
}

#define FLOAT(VALUE)                                                           \
  onFloats([](Op op, auto a, auto b, auto c) -> double { return VALUE; })
#define INTEGER(VALUE)                                                         \
  onIntegers([](Type type, auto a, auto b, Word c) -> Word { return VALUE; })
#define BITS(VALUE) [](Op op, Word a, Word b, Word c) -> Word { return VALUE; }

/// The approximate instructions are exact here.
static const std::map<std::string, Compute> kFloatOps = {
    {"add", FLOAT(a + b)},
    {"sub", FLOAT(a - b)},
    {"mul", FLOAT(a * b)},
    {"div", FLOAT(a / b)},
    {"fma", FLOAT(std::fma(a, b, c))},
    {"neg", FLOAT(-a)},
    {"abs", FLOAT(std::abs(a))},
    {"min", FLOAT(pick(op, a, b, false))},
    {"max", FLOAT(pick(op, a, b, true))},
    {"copysign", FLOAT(std::copysign(b, a))},
    {"rcp", FLOAT(1 / a)},
    {"sqrt", FLOAT(std::sqrt(a))},
    {"rsqrt", FLOAT(1 / std::sqrt(double{a}))},
    {"ex2", FLOAT(std::exp2(a))},
    {"lg2", FLOAT(std::log2(a))},
    {"sin", FLOAT(std::sin(a))},
    {"cos", FLOAT(std::cos(a))},
    {"tanh", FLOAT(std::tanh(a))},
};

static const std::map<std::string, Compute> kIntegerOps = {
    {"add", INTEGER(a + b)},
    {"sub", INTEGER(a - b)},
    {"mul", INTEGER(a * b)},
    {"mul.hi", INTEGER(a * b >> type.bits)},
    {"mad", INTEGER(a * b + c)},
    {"mad.hi", INTEGER((a * b >> type.bits) + c)},
    {"div", INTEGER(b == 0 ? -1 : a / b)},
    {"rem", INTEGER(b == 0 ? -1 : a % b)},
    {"neg", INTEGER(-a)},
    {"abs", INTEGER(a < 0 ? -a : a)},
    {"min", INTEGER(std::min(a, b))},
    {"max", INTEGER(std::max(a, b))},
    {"clz", INTEGER(type.bits - std::bit_width(static_cast<Word>(a)))},
    {"popc", INTEGER(std::popcount(static_cast<Word>(a)))},
    {"brev", BITS(__builtin_bitreverse64(a) >> (64 - op.types[0].bits))},
    {"and", BITS(a & b)},
    {"or", BITS(a | b)},
    {"xor", BITS(a ^ b)},
    {"not", BITS(~a)},
    {"shl", BITS(static_cast<uint32_t>(b) < 64 ? a << (b & 63) : 0)},
    {"shr", shiftRight},
    {"shf", funnel},
    {"lop3", lookUpBits},
    {"prmt", permute},
    {"bfe", extractField},
};

static const std::map<std::string, Compute> kOtherOps = {
    {"mov", BITS(a)},
    {"ld", BITS(a)},
    {"selp", BITS(c & 1 ? a : b)},
    {"setp", compare},
    {"cvt", convert},
    {"mapa", BITS(a % kRankStep + (b + 1) * kRankStep)},
    {"cvta",
     BITS(op.has("to") ? a - getWindow(op.space) : a + getWindow(op.space))},
};

Word emulator::computeCarrying(Op op, Word a, Word b, Word c, Word &carry) {
  Type type{Type::Unsigned, op.types[0].bits};
  const std::string &name = op.words[0];
  unsigned __int128 sum = type.extend(a), term = type.extend(c);
  if (name.starts_with("mad"))
    sum = type.extend(sum * type.extend(b) >> (op.has("hi") ? type.bits : 0));
  term += name.ends_with('c') ? carry : 0;
  sum = name.starts_with("sub") ? sum - term : sum + term;
  if (op.has("cc"))
    carry = sum >> type.bits & 1;
  return sum;
}

static unsigned parseOutcomes(const std::string &name) {
  static const std::map<std::string, unsigned> ordered = {
      {"lt", 1}, {"eq", 2}, {"le", 3},  {"gt", 4},
      {"ne", 5}, {"ge", 6}, {"num", 7}, {"nan", 8}};
  return ordered.contains(name) ? ordered.at(name)
                                : ordered.at(name.substr(0, 2)) | 8;
}

void emulator::decodeArithmetic(Instruction &instruction) {
  std::string name =
      instruction.words[0] + (instruction.has("hi") ? ".hi" : "");
  const auto &ops = kOtherOps.contains(name)         ? kOtherOps
                    : instruction.types[0].isFloat() ? kFloatOps
                                                     : kIntegerOps;
  if (!ops.contains(name) || instruction.has("relu"))
    throw Fault("unknown instruction: " + instruction.text);
  instruction.compute = ops.at(name);
  if (name == "setp")
    instruction.outcomes = parseOutcomes(instruction.words[1]);
  if (name == "setp" && instruction.types[0].isPair)
    instruction.kind = Instruction::ComparePair;
  else if (instruction.operands.size() > (name == "lop3" ? 5 : 4) ||
           (name == "setp" && instruction.operands.size() != 3))
    throw Fault("unknown operands: " + instruction.text);
  instruction.operands.resize(std::max<size_t>(instruction.operands.size(), 4),
                              Sink);
}
