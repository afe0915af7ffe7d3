//===- MatrixDecoding.cpp - Turn the codes of a matrix into numbers -------===//

#include "Matrix.h"

#include "TensorCores.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "opmath/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

using plan::Parameter;

/// The bits of an f32's mantissa that are stored.
constexpr int kMantissaBits = 23;

RunParameters RunParameters::keepZeroPoint() const {
  constexpr auto kKept = llvm::to_underlying(Parameter::ZeroPoint);
  RunParameters run{codes};
  run.vectors[kKept] = vectors[kKept];
  return run;
}

int64_t RunParameters::countSharingCodes() const {
  int64_t count = codes;
  for (Expr vector : vectors)
    count = vector ? std::gcd(count, codes / vector.getLanes()) : count;
  return count;
}

Parameters Matrix::getParameters(const RunParameters &run, int64_t code) const {
  auto getStored = [&](Parameter which) {
    Expr vector = run.vectors[llvm::to_underlying(which)];
    const std::optional<Grid> &grid = grids[llvm::to_underlying(which)];
    if (!vector || !grid)
      return Expr();
    return getLaneOf(vector, code * vector.getLanes() / run.codes)
        .bitcast(getSignlessType(grid->buffer.element));
  };
  Expr scale = getStored(Parameter::Scale);
  if (scale && weight.format)
    return Parameters::combine(*weight.format, getStored);
  return {scale, getStored(Parameter::ZeroPoint), Expr()};
}

Expr Matrix::unpack(Expr units) const {
  if (!weight.hasFields())
    return units;
  SmallVector<int32_t> positions;
  for (int32_t row : llvm::seq<int32_t>(plan::kNibbleRows))
    positions.push_back(weight.format->getBitPosition(row));
  ImplicitLocOpBuilder &b = kernel.b;
  Expr shifts(b, arith::ConstantOp::create(b, b.getI32VectorAttr(positions)));
  return concatenate(llvm::map_to_vector(toWords(units), [&](Expr word) {
    return (((spread(word, shifts) >> shifts) & 15) + weight.format->least)
        .resize(8);
  }));
}

Expr Matrix::applyParameters(Expr values, const Parameters &parameters) const {
  Type type = values.getElementType();
  if (Expr zero = parameters.zeroPoint)
    values = values -
             spread(convertElement(zero, weight.zeroPointType, type), values);
  if (!parameters.scale)
    return values;
  Expr scale =
      spread(convertElement(parameters.scale, weight.scaleType, type), values);
  return parameters.offset
             ? values.fma(scale, spread(parameters.offset, values))
             : values * scale;
}

/// Returns a word that holds all of `code`, and the code's first bit in it.
static std::pair<Expr, int> findField(const plan::Format &format,
                                      ArrayRef<Expr> words, int64_t code) {
  int64_t inUnit = code % format.getUnitRows();
  auto [number, bit] = std::div(static_cast<int>((code - inUnit) * format.bits +
                                                 format.getBitPosition(inUnit)),
                                32);
  if (bit + format.bits <= 32)
    return {words[number], bit};
  return {words[number].shiftRightUnsigned(bit) |
              (words[number + 1] << (32 - bit)),
          0};
}

/// The `value` of the lane that the low five bits of `lane` name.
static Expr takeFromLane(Expr value, Expr lane) {
  ImplicitLocOpBuilder &b = value.getBuilder();
  return {b, NVVM::ShflOp::create(b, value.getType(), lane.like(-1), value,
                                  lane, lane.like(kWarpLanes - 1),
                                  NVVM::ShflKind::idx, UnitAttr())};
}

/// An integer code needs no shift and no conversion. Where it lies, it becomes
/// part of the mantissa of an f32 whose exponent gives its lowest bit the value
/// one. Subtracting that float's leading bit leaves the code.
Expr Matrix::decodeFields(ArrayRef<Expr> words, int64_t first, int64_t count,
                          Parameters parameters) const {
  const plan::Format &format = *weight.format;
  Type f32 = kernel.b.getF32Type();
  // The same subtraction takes a small integer zero point, still exactly.
  Expr zero = Expr::constant(kernel.b, f32, -format.least);
  if (parameters.zeroPoint && weight.zeroPointType.isInteger(8) &&
      !format.hasTable)
    zero = zero + convertElement(std::exchange(parameters.zeroPoint, {}),
                                 weight.zeroPointType, f32);
  Exprs values;
  for (int64_t code : llvm::seq(first, first + count)) {
    auto [word, bit] = findField(format, words, code);
    if (format.hasTable) {
      Expr index = word.shiftRightUnsigned(bit);
      values.push_back(ownTableEntry ? takeFromLane(ownTableEntry, index)
                                     : loadTableEntry(index));
      continue;
    }
    if (bit + format.bits > kMantissaBits) {
      word = word.shiftRightUnsigned(16);
      bit -= 16;
    }
    Expr leading = zero.like(std::ldexp(1.0, kMantissaBits - bit));
    values.push_back(
        maskAndSet(word, ((1 << format.bits) - 1) << bit, leading.bits())
            .bitcast(f32) -
        (leading + zero));
  }
  return applyParameters(makeVector(values), parameters);
}

Expr Matrix::decode(Expr units, const RunParameters &run, Type type,
                    int64_t first, int64_t count) const {
  bool viaFloats =
      weight.hasFields() && !(weight.hasNibbles() && type.isInteger());
  Exprs pieces, words = viaFloats ? toWords(units) : Exprs();
  int64_t step = std::min(count, run.countSharingCodes());
  for (int64_t code = first; code < first + count; code += step) {
    Parameters parameters = getParameters(run, code);
    if (viaFloats) {
      pieces.push_back(
          convertElement(decodeFields(words, code, step, parameters),
                         kernel.b.getF32Type(), type));
      continue;
    }
    Expr codes = slice(unpack(units), code, step);
    if (weight.wraps && parameters.zeroPoint)
      codes =
          codes - spread(convertElement(std::exchange(parameters.zeroPoint, {}),
                                        weight.zeroPointType, weight.codeType),
                         codes);
    pieces.push_back(applyParameters(
        convertElement(codes, weight.codeType, type), parameters));
  }
  return concatenate(pieces);
}

Expr Matrix::read(Expr row, Expr k, int64_t count, Type type) const {
  RunParameters run = loadAllParameters(row, k, count);
  for (auto [vector, grid] : llvm::zip(run.vectors, grids)) {
    if (!groups || !grid)
      continue;
    Exprs values;
    for (int64_t code : llvm::seq(count)) {
      Expr group = kernel.read(groups, k + code, 0, Lanes::scalar())
                       .to<arith::IndexCastOp>(k.getType());
      values.push_back(loadParameter(*grid, row, group * getGroupSize(), 1));
    }
    vector = concatenate(values);
  }
  Matrix alone = *this;
  alone.ownTableEntry = {};
  return alone.decode(load(row, k, count), run, type);
}

Expr Matrix::maskTail(Expr values, Expr k) const {
  Lanes lanes = Lanes::full(values.getLanes());
  return (broadcast(k, lanes) + lanes.getSteps(kernel.b) < sizeK)
      .select(values, 0);
}
