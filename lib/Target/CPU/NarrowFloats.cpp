//===- NarrowFloats.cpp - f16, bf16 and fp8 in integer arithmetic ---------===//
//
// Every supported processor has instructions that convert f16. The instructions
// for bf16, where they exist, flush subnormals.
//
//===----------------------------------------------------------------------===//

#include "NarrowFloats.h"

#include "../Common/Vectors.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

constexpr int64_t kQuietNaN = 0x7fc00000;

Expr cpu::widenFloat(Expr narrow) {
  ImplicitLocOpBuilder &b = narrow.getBuilder();
  Type type = narrow.getElementType();
  if (type.isBF16())
    return (narrow.bits().resizeUnsigned(32) << 16).bitcast(b.getF32Type());
  return type.isF16() ? narrow.to<arith::ExtFOp>(b.getF32Type())
                      : widenFloat8(narrow);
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
  Expr halves = reinterpret(words, words.getBuilder().getI16Type());
  return pickLanes(
      halves, halves,
      llvm::map_to_vector(llvm::seq(words.getLanes()),
                          [](int64_t lane) { return 2 * lane + 1; }));
}

/// Rounds by AVX-512's instruction, which flushes subnormals.
static Expr convertPairs(Expr wide) {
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

Expr cpu::roundBF16Operand(Expr wide, const Processor &cpu) {
  return cpu.has("avx512bf16")
             ? convertPairs(wide)
             : wide.to<arith::TruncFOp>(wide.getBuilder().getBF16Type());
}

/// Rounds with the AVX-512 instruction, but falls back to integer arithmetic if
/// the vector has a subnormal.
static Expr convertToBF16(Expr wide) {
  ImplicitLocOpBuilder &b = wide.getBuilder();
  Expr subnormalClass = Expr::constant(b, b.getI32Type(), 0x20), isSubnormal;
  for (int64_t start = 0; start < wide.getLanes(); start += 16) {
    Expr found = callIntrinsic("llvm.x86.avx512.fpclass.ps.512",
                               VectorType::get(16, b.getI1Type()),
                               {slice(wide, start, 16), subnormalClass});
    isSubnormal = isSubnormal ? isSubnormal | found : found;
  }
  Expr converted = convertPairs(wide).bits();
  return emitIfElse(
      anyLane(isSubnormal), [&] { return takeHighHalves(roundBF16Bits(wide)); },
      [&] { return converted; });
}

static bool canConvertToBF16(Expr wide, const Processor &cpu) {
  return cpu.has("avx512bf16") && wide.getLanes() >= 32;
}

Expr cpu::roundFloat(Expr wide, FloatType type, const Processor &cpu) {
  if (type.isF16())
    return widenFloat(narrowFloat(wide, type, cpu));
  if (type.isBF16())
    return (roundBF16Bits(wide) & 0xffff0000).bitcast(wide.getElementType());
  return roundToFloat8(wide, type);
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

  return narrowToFloat8(wide, type);
}
