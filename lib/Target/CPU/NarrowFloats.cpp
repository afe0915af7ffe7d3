//===- NarrowFloats.cpp - f16, bf16 and fp8 in integer arithmetic ---------===//
//
// f16 conversions are instructions on every processor that we support. Those
// for bf16, where there are any, flush subnormals.
//
//===----------------------------------------------------------------------===//

#include "NarrowFloats.h"

#include "Vectors.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

constexpr int kMantissaBits = 23, kExponentBias = 127;
constexpr int64_t kExponentMask = 0x7f800000, kQuietNaN = 0x7fc00000;

namespace {
/// What the encoders need to know of an 8-bit float.
struct Float8 {
  explicit Float8(FloatType type)
      : mantissaBits(type.getFPMantissaWidth() - 1),
        minExponent(APFloat::semanticsMinExponent(type.getFloatSemantics())),
        max(APFloat::getLargest(type.getFloatSemantics()).convertToDouble()),
        hasInfinity(APFloat::semanticsHasInf(type.getFloatSemantics())) {}

  int mantissaBits, minExponent;
  double max;
  bool hasInfinity;
};
} // namespace

Expr cpu::decodeE4M3AsHalf(Expr narrow) {
  // Bit 14 is a copy of the sign, and must become 1 only for NaN, whose bits 7
  // to 13 are all ones. Just then adding 1 << 7 carries into it.
  Expr bits = narrow.bits().resize(16) << 7;
  return (bits ^ ((bits + 0x80) & 0x4000))
      .bitcast(narrow.getBuilder().getF16Type());
}

Expr cpu::widenFloat(Expr narrow) {
  ImplicitLocOpBuilder &b = narrow.getBuilder();
  Type type = narrow.getElementType();
  if (type.isBF16())
    return (narrow.bits().resizeUnsigned(32) << 16).bitcast(b.getF32Type());
  if (isa<Float8E4M3FNType>(type))
    return widenFloat(decodeE4M3AsHalf(narrow)) * kE4M3OverHalf;
  if (isa<Float8E5M2Type>(type))
    narrow = (narrow.bits().resizeUnsigned(16) << 8).bitcast(b.getF16Type());
  return narrow.to<arith::ExtFOp>(b.getF32Type());
}

/// Whether a NaN in `wide` could have payload in its low half. Arithmetic only
/// passes on the payloads of its operands, and those from bf16 end in zeros.
static bool mayHaveLongNaN(Value wide) {
  llvm::SmallSetVector<Value, 32> values;
  values.insert(wide);
  for (size_t next = 0; next < values.size(); ++next) {
    Value value = values[next];
    Type element = getElementTypeOrSelf(value);
    APFloat constant(0.0);
    if (!isa<FloatType>(element) || element.isBF16() ||
        (matchPattern(value, m_ConstantFloat(&constant)) && !constant.isNaN()))
      continue;
    Operation *op = value.getDefiningOp();
    if (!op || isa<arith::BitcastOp>(op) ||
        !(op->hasTrait<OpTrait::Elementwise>() || isa<vector::BroadcastOp>(op)))
      return true;
    values.insert_range(op->getOperands());
  }
  return false;
}

/// The bits of `wide`, such that the high half is the rounded bf16.
static Expr roundBF16Bits(Expr wide) {
  Expr bits = wide.bits();
  Expr rounded = bits + 0x7fff + (bits.shiftRightUnsigned(16) & 1);
  return mayHaveLongNaN(wide) ? wide.isNaN().select(kQuietNaN, rounded)
                              : rounded;
}

/// The high halves of 32-bit lanes. One shuffle serves two registers.
static Expr takeHighHalves(Expr words) {
  if (words.getLanes() < 32)
    return words.shiftRightUnsigned(16).resize(16);
  Expr halves = cpu::reinterpret(words, words.getBuilder().getI16Type());
  return cpu::pickLanes(
      halves, halves,
      llvm::map_to_vector(llvm::seq(words.getLanes()),
                          [](int64_t lane) { return 2 * lane + 1; }));
}

Expr cpu::flushToBF16(Expr wide) {
  ImplicitLocOpBuilder &b = wide.getBuilder();
  Exprs parts;
  for (int64_t start = 0; start < wide.getLanes(); start += 32)
    parts.push_back(
        callIntrinsic("llvm.x86.avx512bf16.cvtne2ps2bf16.512",
                      VectorType::get(32, b.getBF16Type()),
                      {slice(wide, start + 16, 16), slice(wide, start, 16)})
            .bits());

  return concatenate(parts).bitcast(b.getBF16Type());
}

/// Rounds by instruction, but a vector that has a subnormal takes the long way.
static Expr convertToBF16(Expr wide) {
  ImplicitLocOpBuilder &b = wide.getBuilder();
  Expr subnormalClass = Expr::constant(b, b.getI32Type(), 0x20), isSubnormal;
  for (int64_t start = 0; start < wide.getLanes(); start += 16) {
    Expr found = callIntrinsic("llvm.x86.avx512.fpclass.ps.512",
                               VectorType::get(16, b.getI1Type()),
                               {slice(wide, start, 16), subnormalClass});
    isSubnormal = isSubnormal ? isSubnormal | found : found;
  }
  Expr converted = flushToBF16(wide).bits();
  return emitIfElse(
      anyLane(isSubnormal), [&] { return takeHighHalves(roundBF16Bits(wide)); },
      [&] { return converted; });
}

static bool canConvertToBF16(Expr wide, const Processor &cpu) {
  return cpu.has("avx512bf16") && wide.getLanes() >= 32;
}

/// The magnitude of `wide` rounded to `format`, with no upper limit but that a
/// large value stays large.
static Expr roundMagnitude(Expr wide, Float8 format) {
  // Adding a power of two whose last place is the format's has the adder round.
  Expr magnitude = wide.abs().atMost(2 * format.max);
  Expr power = (magnitude.atLeast(std::ldexp(1.0, format.minExponent)).bits() &
                kExponentMask)
                   .bitcast(wide.getElementType());
  double shift = std::ldexp(1.0, kMantissaBits - format.mantissaBits);
  return power.fma(-shift, power.fma(shift, magnitude));
}

Expr cpu::roundFloat(Expr wide, FloatType type, const Processor &cpu) {
  if (type.isF16())
    return widenFloat(narrowFloat(wide, type, cpu));
  if (type.isBF16())
    return (roundBF16Bits(wide) & 0xffff0000).bitcast(wide.getElementType());
  Float8 format(type);
  Expr magnitude = roundMagnitude(wide, format);
  return (magnitude > format.max)
      .select(format.hasInfinity ? INFINITY : NAN, magnitude)
      .copySign(wide);
}

Expr cpu::narrowFloat(Expr wide, FloatType type, const Processor &cpu) {
  // LLVM would move a scalar's rounding into the ops before it, and might then
  // need to round an f64 by a library function that does not exist.
  if (type.isF16())
    return (wide.getLanes() == 1 ? fence(wide) : wide)
        .to<arith::TruncFOp>(type);
  if (type.isBF16() && canConvertToBF16(wide, cpu))
    return convertToBF16(wide).bitcast(type);
  if (type.isBF16())
    return takeHighHalves(roundBF16Bits(wide)).bitcast(type);

  Float8 format(type);
  int dropped = kMantissaBits - format.mantissaBits;
  Expr magnitude = roundMagnitude(wide, format);
  Expr normal =
      magnitude.bits().shiftRightUnsigned(dropped) -
      ((kExponentBias + format.minExponent - 1) << format.mantissaBits);
  // A subnormal's code is its multiple of the least one, which this sum shows.
  Expr subnormal =
      (magnitude + std::ldexp(1.0, format.minExponent + dropped)).bits() & 0x7f;
  Expr code =
      (magnitude < std::ldexp(1.0, format.minExponent))
          .select(subnormal, normal.atMost(format.hasInfinity ? 0x7c : 0x7f));
  code = wide.isNaN().select(0x7f, code);
  return (code | (wide.bits().shiftRightUnsigned(24) & 0x80))
      .resize(8)
      .bitcast(type);
}
