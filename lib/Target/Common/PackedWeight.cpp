//===- PackedWeight.cpp - Read and write the bytes of a format ------------===//

#include "PackedWeight.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Plan/Layout.h"

using namespace mlir;
using namespace mlir::opmath;
using plan::kMaxBlockVectors;
using plan::Parameter;

static Expr divideUnsigned(Expr value, int64_t divisor) {
  return value.apply<arith::DivUIOp>(divisor);
}

Expr PackedWeight::locateGroup(const plan::Placement &place,
                               StripRow row) const {
  Expr strip = divideUnsigned(row.n, format.lanes);
  if (!format.isPlanar())
    strip = divideUnsigned(strip, kMaxBlockVectors) +
            strip.apply<arith::RemUIOp>(kMaxBlockVectors) *
                (format.countStrips() / kMaxBlockVectors);
  Expr position =
      (row.matrix * format.countStrips() + strip) * place.strip + place.start;
  int64_t rows = format.getRows(), block = format.block ? format.block : rows;
  if (format.group != rows)
    position = position + divideUnsigned(row.k, format.group) * place.group;
  // The groups of earlier blocks are counted already.
  if (block != rows)
    position =
        position + divideUnsigned(row.k, block) *
                       (place.block - block / format.group * place.group);
  return position;
}

Expr PackedWeight::skipRows(Expr rows) const {
  int64_t rowBits = format.bits * format.lanes;
  return rowBits % 8 == 0 ? rows * (rowBits / 8)
                          : divideUnsigned(rows * rowBits, 8);
}

Expr PackedWeight::locateUnit(StripRow row) const {
  if (format.isPlanar() || format.group == format.getRows())
    return locateGroup(format.placeCodes(),
                       {row.matrix, row.k.like(0), row.n}) +
           skipRows(row.k);
  return locateGroup(format.placeCodes(), row) +
         skipRows(row.k.apply<arith::RemUIOp>(format.group));
}

Expr PackedWeight::locate(Parameter which, StripRow row) const {
  return locateGroup(format.place(which), row);
}

Expr PackedWeight::locateTable(Expr matrix) const {
  return matrix * (4 * format.countTableEntries());
}

Expr PackedWeight::load(Expr position, int64_t count, Type element) const {
  int64_t size = getElementBytes(element);
  return reinterpret(bytes.load(position, Lanes::full(count * size)),
                     position.getBuilder().getIntegerType(8 * size))
      .bitcast(getSignlessType(element));
}

void PackedWeight::store(Expr values, Expr position) const {
  Expr stored = reinterpret(values.bits(), position.getBuilder().getI8Type());
  bytes.store(stored, position, Lanes::full(stored.getLanes()));
}

Exprs PackedWeight::loadUnit(Expr position) const {
  Exprs words;
  int64_t bits = format.getUnitRows() * format.bits;
  for (int64_t first = 0; first < bits; first += 32) {
    Type word = position.getBuilder().getIntegerType(
        std::min<int64_t>(bits - first, 32));
    words.push_back(
        load(position + first / 8 * format.lanes, format.lanes, word)
            .resizeUnsigned(32));
  }
  return words;
}

void PackedWeight::storeUnit(ArrayRef<Expr> codes, Expr position) const {
  int64_t bits = format.getUnitRows() * format.bits;
  Exprs words(llvm::divideCeil(bits, 32), codes.front().like(0));
  for (auto [row, unmasked] : llvm::enumerate(codes)) {
    auto [word, shift] =
        std::lldiv(format.getBitPosition(static_cast<int64_t>(row)), 32);
    Expr code = unmasked & llvm::maxUIntN(format.bits);
    int64_t cell = format.hasByteStrings() ? 8 : 32, start = shift & -cell;
    int64_t room = start + cell - shift;
    if (format.bits > room) {
      words[word + 1] = words[word + 1] | (code >> room << start);
      code = code & llvm::maxUIntN(room);
    }
    words[word] = words[word] | (code << shift);
  }
  for (auto [number, word] : llvm::enumerate(words))
    store(word.resize(std::min<int64_t>(bits - 32 * number, 32)),
          position + 4 * number * format.lanes);
}

Expr PackedWeight::shiftCodeDown(ArrayRef<Expr> unit, Expr row) const {
  ImplicitLocOpBuilder &b = row.getBuilder();
  Expr bit = format.getBitPosition(row).to<arith::IndexCastOp>(b.getI32Type());
  Expr low = unit.front(), high = unit.back();
  for (size_t word = 1; word < unit.size(); ++word) {
    low = (bit < 32 * word).select(low, unit[word]);
    high = (bit >> 5).equals(word - 1).select(unit[word], high);
  }
  Expr shift = bit & 31;
  if (format.hasByteStrings() && 8 % format.bits != 0) {
    auto getByte = [&](Expr word) {
      return word.shiftRightUnsigned(spread(shift & 24, word)) & 0xff;
    };
    return (getByte(low) | getByte(high) << 8) >> spread(shift & 7, low);
  }
  Expr code = low.shiftRightUnsigned(spread(shift, low));
  std::optional<int64_t> known = getConstantIntValue(Value(shift));
  if (32 % format.bits == 0 || (known && *known + format.bits <= 32))
    return code;
  // In two steps, since a shift by 32 would be undefined.
  return code | ((high << 1) << spread(shift ^ 31, high));
}

Expr PackedWeight::extractBytes(ArrayRef<Expr> unit, int64_t row) const {
  auto [word, shift] = std::lldiv(format.getBitPosition(row), 32);
  auto keep = [](Expr words, uint64_t mask) {
    return words & (mask * 0x01010101);
  };
  uint64_t all = llvm::maxUIntN(format.bits), low = all & (0xff >> shift);
  Expr codes = keep(unit[word].shiftRightUnsigned(shift), low);
  if (low != all)
    codes = codes | keep(unit[word + 1] << (8 - shift), all & ~low);
  return reinterpret(codes, codes.getBuilder().getI8Type());
}

Parameters Parameters::combine(const plan::Format &format,
                               function_ref<Expr(Parameter)> getStored) {
  auto get = [&](Parameter which) {
    return format[which] ? getStored(which) : Expr();
  };
  auto getWide = [&](Parameter which) {
    return convertElement(get(which), format[which],
                          Float32Type::get(format.code.getContext()));
  };
  Parameters parameters;
  parameters.scale =
      format[Parameter::BlockScale]
          ? getWide(Parameter::Scale) * getWide(Parameter::BlockScale)
          : get(Parameter::Scale);
  parameters.zeroPoint = get(Parameter::ZeroPoint);
  if (format[Parameter::Offset])
    parameters.offset = getWide(Parameter::Offset);
  if (format[Parameter::BlockOffset])
    parameters.offset = parameters.offset * getWide(Parameter::BlockOffset);
  return parameters;
}

Parameters PackedWeight::loadParameters(StripRow row) const {
  return Parameters::combine(format, [&](Parameter which) {
    return load(locate(which, row), format.lanes, format[which]);
  });
}

Expr PackedWeight::lookUp(Expr codes, Expr matrix) const {
  ImplicitLocOpBuilder &b = codes.getBuilder();
  Buffer tables = bytes.viewAs(
      b.getF32Type(), 0, format.countMatrices() * format.countTableEntries());
  return tables.gather(codes.to<arith::IndexCastOp>(b.getIndexType()) +
                           spread(matrix * format.countTableEntries(), codes),
                       Lanes::full(format.lanes));
}

Expr PackedWeight::decode(ArrayRef<Expr> unit, Expr row, Expr matrix,
                          const Parameters &parameters) const {
  Type f32 = row.getBuilder().getF32Type();
  Expr value = shiftCodeDown(unit, row);
  if (format.hasFields()) {
    value = value & llvm::maxUIntN(format.bits);
    value = format.hasTable ? lookUp(value, matrix)
                            : (value + format.least).to<arith::SIToFPOp>(f32);
  } else {
    value = convertElement(
        value.resize(format.bits).bitcast(getSignlessType(format.code)),
        format.code, f32);
  }
  return applyParameters(value, parameters);
}

Expr PackedWeight::applyParameters(Expr value,
                                   const Parameters &parameters) const {
  Type f32 = value.getElementType();
  if (parameters.zeroPoint)
    value = value - convertElement(parameters.zeroPoint,
                                   format[Parameter::ZeroPoint], f32);
  if (parameters.scale)
    value = value * convertElement(parameters.scale,
                                   format[Parameter::BlockScale]
                                       ? f32
                                       : format[Parameter::Scale],
                                   f32);
  return parameters.offset ? value + parameters.offset : value;
}
