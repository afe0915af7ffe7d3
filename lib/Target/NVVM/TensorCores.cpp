//===- TensorCores.cpp - mma.sync, and the words that it takes ------------===//

#include "TensorCores.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "opmath/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

Exprs nvvm::toWords(Expr vector) {
  Expr words = reinterpret(vector.bits(), vector.getBuilder().getI32Type());
  return llvm::map_to_vector<4>(llvm::seq(words.getLanes()), [&](int64_t lane) {
    return getLaneOf(words, lane);
  });
}

static Expr toPair(Expr word, Type type) {
  return reinterpret(makeVector(word), type);
}

static NVVM::MMATypes getMmaType(Type type) {
  if (isa<FloatType>(type))
    return type.isF16() ? NVVM::MMATypes::f16 : NVVM::MMATypes::bf16;
  return type.isUnsignedInteger() ? NVVM::MMATypes::u8 : NVVM::MMATypes::s8;
}

Expr nvvm::multiplyOnCores(Expr sums, ArrayRef<Expr> upper,
                           ArrayRef<Expr> lower, Type leftType,
                           ArrayRef<Expr> right, Type rightType) {
  ImplicitLocOpBuilder &b = sums.getBuilder();
  auto operand = [&](Expr word) -> Value {
    return leftType.isF16() ? toPair(word, leftType) : word;
  };
  Type result = LLVM::LLVMStructType::getLiteral(
      b.getContext(), SmallVector<Type>(4, sums.getElementType()));
  std::array<int64_t, 3> shape = {kCoreRows, kCoreColumns,
                                  256 / leftType.getIntOrFloatBitWidth()};
  Exprs lanes = llvm::map_to_vector<4>(
      llvm::seq(4), [&](int lane) { return getLaneOf(sums, lane); });
  for (size_t i = 0; i < right.size(); i += 2) {
    Value product = NVVM::MmaOp::create(
        b, result,
        {operand(upper[i]), operand(lower[i]), operand(upper[i + 1]),
         operand(lower[i + 1])},
        {operand(right[i]), operand(right[i + 1])},
        llvm::to_vector_of<Value>(lanes), shape, std::nullopt,
        sums.isFloat() ? std::nullopt
                       : std::optional(NVVM::MMAIntOverflow::wrapped),
        std::array{getMmaType(leftType), getMmaType(rightType)},
        std::array{NVVM::MMALayout::row, NVVM::MMALayout::col});
    for (auto [position, lane] : llvm::enumerate(lanes))
      lane = {b, LLVM::ExtractValueOp::create(b, product,
                                              static_cast<int64_t>(position))};
  }
  return makeVector(lanes);
}

bool nvvm::holdsExactly(Type type, const Weight &weight) {
  Type code = weight.codeType;
  if (weight.zeroPointType)
    return code.isInteger(8) && weight.zeroPointType == code;
  return code == type || code.getIntOrFloatBitWidth() == 8;
}

/// `(word & mask) | bits`. Of those two operations on constants, ptxas would
/// make two instructions.
static Expr maskAndSet(Expr word, int64_t mask, Expr bits) {
  ImplicitLocOpBuilder &b = word.getBuilder();
  auto assembly = LLVM::InlineAsmOp::create(
      b, word.getType(), ValueRange{word, word.like(mask), bits},
      "lop3.b32 $0, $1, $2, $3, 0xea;", "=r,r,r,r",
      /*has_side_effects=*/false, /*is_align_stack=*/false,
      LLVM::TailCallKind::None, LLVM::AsmDialectAttr(), ArrayAttr());
  return {b, assembly.getResult(0)};
}

namespace {
/// Arithmetic on words that hold two floats of `type`. LLVM's ops stay in that
/// type, where arith's would be computed in f32.
class Pairs {
public:
  Pairs(ImplicitLocOpBuilder &b, Type type) : b(b), type(type) {}

  /// A scalar of `type`, twice.
  Expr repeat(Expr scalar) const {
    return toWords(broadcast(scalar, Lanes::full(2))).front();
  }
  Expr constant(double number) const {
    return repeat(Expr::constant(b, type, number));
  }
  template <typename OpTy>
  Expr apply(Expr lhs, Expr rhs) const {
    return toWords({b, OpTy::create(b, toPair(lhs, type), toPair(rhs, type))})
        .front();
  }

  /// From the low four bits of each half, which count from `least`.
  Expr fromNibbles(Expr word, int64_t least) const {
    return apply<LLVM::FSubOp>(
        maskAndSet(word, 0x000f000f, constant(getMagic())),
        constant(getMagic() - least));
  }
  /// From the low byte of each half. The high ones are zero.
  Expr fromBytes(Expr word, Type code, Chip chip) const;

private:
  /// The number whose last place is 1. An integer in its low bits is added to
  /// it.
  double getMagic() const { return type.isF16() ? 1024 : 128; }
  Expr fromIntegers(Expr word, bool isUnsigned) const;

  ImplicitLocOpBuilder &b;
  Type type;
};
} // namespace

Expr Pairs::fromIntegers(Expr word, bool isUnsigned) const {
  constexpr int64_t kSigns = 0x00800080;
  Expr magic = constant(getMagic());
  if (type.isF16())
    return apply<LLVM::FSubOp>(word ^ (isUnsigned ? magic : magic | kSigns),
                               constant(getMagic() + (isUnsigned ? 0 : 128)));
  // bf16 has room for seven bits. The eighth makes 256 of the other 128.
  Expr value =
      apply<LLVM::FSubOp>(maskAndSet(word, ~kSigns, magic),
                          maskAndSet(isUnsigned ? ~word : word, kSigns, magic));
  return isUnsigned ? apply<LLVM::FAddOp>(value, magic) : value;
}

Expr Pairs::fromBytes(Expr word, Type code, Chip chip) const {
  if (isa<IntegerType>(code))
    return fromIntegers(word, code.isUnsignedInteger());
  bool isE4M3 = isa<Float8E4M3FNType>(code);
  if (type.isF16() && !isE4M3)
    return word << 8;
  if (type.isF16() && chip.convertsFloat8()) {
    Expr bytes = slice(
        reinterpret(makeVector(permuteBytes(word, 0, 0x20)), b.getI8Type()), 0,
        2);
    return toWords({b, NVVM::ConvertF8x2ToF16x2Op::create(
                           b, VectorType::get(2, type), bytes, /*relu=*/false,
                           code)})
        .front();
  }
  // The bits move into the wider format, and a factor mends the exponent's
  // bias.
  auto from = cast<FloatType>(code), to = cast<FloatType>(type);
  auto getBias = [](FloatType format) {
    return 1 - APFloat::semanticsMinExponent(format.getFloatSemantics());
  };
  Expr magnitude = word & 0x007f007f;
  // Only infinity and NaN carry into bit 7, which then sets the whole exponent.
  Expr isSpecial =
      (magnitude + (isE4M3 ? 0x00010001 : 0x00040004)) & 0x00800080;
  Expr bits =
      (magnitude << (to.getFPMantissaWidth() - from.getFPMantissaWidth())) |
      ((word << 8) & 0x80008000) | (isSpecial * (type.isF16() ? 0xf8 : 0xff));
  return apply<LLVM::FMulOp>(
      bits, constant(std::ldexp(1.0, getBias(to) - getBias(from))));
}

Exprs nvvm::decodePairs(const Matrix &matrix, Expr units, Expr row, Expr k,
                        Type type, bool isScaled, Chip chip) {
  ImplicitLocOpBuilder &b = units.getBuilder();
  const Weight &weight = matrix.weight;
  Type code = weight.codeType, f32 = b.getF32Type();
  if (!holdsExactly(type, weight) || (isScaled && weight.scaleType != type))
    return toWords(convertElement(isScaled
                                      ? matrix.decode(units, row, k, f32)
                                      : matrix.subtract(units, row, k, f32),
                                  f32, type));

  Pairs pairs(b, type);
  Exprs words;
  if (code == type) {
    words = toWords(units);
  } else if (weight.hasNibbles()) {
    for (Expr word : toWords(units))
      for (int shift : {0, 4, 8, 12})
        words.push_back(pairs.fromNibbles(word >> shift, weight.format->least));
  } else {
    for (Expr word : toWords(matrix.unpack(units)))
      for (int selector : {0x4140, 0x4342})
        words.push_back(
            pairs.fromBytes(permuteBytes(word, 0, selector), code, chip));
  }
  if (Expr zero = matrix.loadZeroPoint(row, k, 1, type))
    for (Expr &word : words)
      word = pairs.apply<LLVM::FSubOp>(word, pairs.repeat(zero));
  if (Expr scale = isScaled ? matrix.loadScale(row, k, 1, type) : Expr())
    for (Expr &word : words)
      word = pairs.apply<LLVM::FMulOp>(word, pairs.repeat(scale));
  return words;
}
