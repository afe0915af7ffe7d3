//===- PairDecoder.cpp - Turn codes into pairs of 16-bit floats -----------===//

#include "PairDecoder.h"

#include "TensorCores.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "opmath/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

bool nvvm::holdsExactly(Type type, const Weight &weight) {
  Type code = weight.codeType;
  if (weight.zeroPointType)
    return code.isInteger(8) && weight.zeroPointType == code;
  return code == type || code.getIntOrFloatBitWidth() == 8;
}

Expr PairDecoder::repeat(Expr scalar) const {
  return toWords(broadcast(scalar, Lanes::full(2))).front();
}

/// Uses the LLVM dialect's ops, which stay in 16 bits. The arith ops would be
/// computed in f32.
template <typename OpTy>
Expr PairDecoder::compute(Expr lhs, Expr rhs) const {
  return toWords({b, OpTy::create(b, toPair(lhs, type), toPair(rhs, type))})
      .front();
}

Expr PairDecoder::fromNibbles(Expr word) const {
  return compute<LLVM::FSubOp>(
      maskAndSet(word, 0x000f000f, constant(getMagic())),
      constant(getMagic() - weight.format->least));
}

Expr PairDecoder::fromIntegers(Expr word) const {
  constexpr int64_t kSigns = 0x00800080;
  bool isUnsigned = weight.codeType.isUnsignedInteger();
  Expr magic = constant(getMagic());
  if (type.isF16())
    return compute<LLVM::FSubOp>(word ^ (isUnsigned ? magic : magic | kSigns),
                                 constant(getMagic() + (isUnsigned ? 0 : 128)));
  // bf16 has room for seven bits. The eighth makes 256 of the other 128.
  Expr value = compute<LLVM::FSubOp>(
      maskAndSet(word, ~kSigns, magic),
      maskAndSet(isUnsigned ? ~word : word, kSigns, magic));
  return isUnsigned ? compute<LLVM::FAddOp>(value, magic) : value;
}

/// Moves the bits into the wider format, and corrects the exponent's bias with
/// a multiplication.
Expr PairDecoder::fromFloats(Expr word) const {
  bool isE4M3 = isa<Float8E4M3FNType>(weight.codeType);
  if (type.isF16() && !isE4M3)
    return word << 8;
  auto from = cast<FloatType>(weight.codeType), to = cast<FloatType>(type);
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
  return compute<LLVM::FMulOp>(
      bits, constant(std::ldexp(1.0, getBias(to) - getBias(from))));
}

Expr PairDecoder::convertE4M3(Expr word, bool isUpper) const {
  Expr bytes =
      slice(reinterpret(makeVector(word), b.getI8Type()), isUpper ? 2 : 0, 2);
  Expr halves(b, NVVM::ConvertF8x2ToF16x2Op::create(
                     b, VectorType::get(2, b.getF16Type()), bytes,
                     /*relu=*/false, weight.codeType));
  if (type.isF16())
    return toWords(halves).front();
  // A bf16 is the upper half of an f32, and these need no rounding.
  Exprs wide = toWords(halves.to<arith::ExtFOp>(b.getF32Type()));
  return permuteBytes(wide[0], wide[1], 0x7632);
}

Expr PairDecoder::fromBytes(Expr word, bool isUpper) const {
  if (isa<Float8E4M3FNType>(weight.codeType) && chip.convertsFloat8())
    return convertE4M3(word, isUpper);
  Expr apart = permuteBytes(word, 0, isUpper ? 0x4342 : 0x4140);
  return isa<IntegerType>(weight.codeType) ? fromIntegers(apart)
                                           : fromFloats(apart);
}

Exprs PairDecoder::narrow(Expr values) const {
  return toWords(convertElement(values, b.getF32Type(), type));
}

Expr PairDecoder::apply(Expr pair, const Parameters &parameters) const {
  if (Expr zero = parameters.zeroPoint)
    pair = compute<LLVM::FSubOp>(
        pair, repeat(convertElement(zero, weight.zeroPointType, type)));
  if (!parameters.scale)
    return pair;
  if (appliesNarrowly(parameters))
    return compute<LLVM::FMulOp>(pair, repeat(parameters.scale));
  Expr wide = convertElement(toPair(pair, type), type, b.getF32Type());
  return narrow(matrix.applyParameters(
                    wide, {parameters.scale, Expr(), parameters.offset}))
      .front();
}

bool PairDecoder::makesPairsFirst(const Parameters &parameters) const {
  return holdsExactly(type, weight) &&
         (!weight.hasFields() || weight.hasNibbles()) &&
         (appliesNarrowly(parameters) || isa<FloatType>(weight.codeType));
}

Expr PairDecoder::decodeFields(Expr word, const Parameters &parameters) const {
  return makesPairsFirst(parameters)
             ? apply(fromNibbles(word), parameters)
             : narrow(matrix.decodeFields(word, 0, 2, parameters)).front();
}

Exprs PairDecoder::decode(Expr units, const RunParameters &run) const {
  if (!makesPairsFirst(matrix.getParameters(run, 0)))
    return narrow(matrix.decode(units, run, b.getF32Type()));
  Exprs pairs;
  for (Expr word : toWords(units)) {
    if (weight.codeType == type)
      pairs.push_back(word);
    else if (weight.hasNibbles())
      for (int shift : {0, 4, 8, 12})
        pairs.push_back(fromNibbles(word >> shift));
    else
      for (bool isUpper : {false, true})
        pairs.push_back(fromBytes(word, isUpper));
  }
  int64_t sharing = run.countSharingCodes();
  for (int64_t first = 0; first < run.codes; first += sharing) {
    Parameters parameters = matrix.getParameters(run, first);
    for (Expr &pair : MutableArrayRef(pairs).slice(first / 2, sharing / 2))
      pair = apply(pair, parameters);
  }
  return pairs;
}
