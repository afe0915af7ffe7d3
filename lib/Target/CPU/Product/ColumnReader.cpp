//===- ColumnReader.cpp - Read a weight a vector of columns at a time -----===//

#include "ColumnReader.h"

#include "../LookUp.h"
#include "../NarrowFloats.h"
#include "opmath/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

/// The prefetch distance is a page, at whose end the hardware stops
/// prefetching.
constexpr int64_t kPrefetchBytes = 4096;

ColumnReader::ColumnReader(Product &product)
    : product(product), decoder(product.decoder), weight(decoder.weight),
      step(product.step), packed(product.packed) {}

Parameters ColumnReader::loadParameters(Expr k, Expr n) const {
  return packed ? packed->loadParameters({product.batchNumber, k, n})
                : decoder.loadParametersAcross(k, n, step.lanes);
}

bool ColumnReader::hasZero() const {
  return getShift() != 0 || weight.zeroPointType;
}

/// Whether bit fields are decoded with a table lookup, which adds the format's
/// `least` at no cost.
static bool looksUpFields(const Weight &weight, const MultiplyStep &step,
                          const Processor &cpu) {
  return weight.hasTable() || step.takesHalves() ||
         (!step.takesBytes() && cpu.getVectorBytes() == 64 &&
          weight.format->bits <= 5);
}

int64_t ColumnReader::getShift() const {
  if (weight.hasFields())
    return looksUpFields(weight, step, product.kernel.cpu)
               ? 0
               : -weight.format->least;
  if (weight.codeType == step.rhsType)
    return 0;
  return step.rhsType.isUnsignedInteger() ? 128 : -128;
}

Expr ColumnReader::getZero(const Parameters &parameters) const {
  Type type = VectorType::get(step.lanes, step.sumType);
  Expr shift = Expr::constant(product.kernel.b, type, getShift());
  if (!parameters.zeroPoint)
    return hasZero() ? shift : Expr();
  Expr stored = spread(
      convertElement(parameters.zeroPoint, weight.zeroPointType, step.sumType),
      shift);
  return getShift() == 0 ? stored : stored + shift;
}

Expr ColumnReader::toOperand(Expr codes, const Parameters &parameters,
                             bool isScaled) const {
  if (step.takesBytes())
    return codes + getShift();
  Expr value = decoder.subtract(codes, parameters.zeroPoint, step.rhsType);
  return isScaled ? applyScale(value, parameters) : value;
}

Expr ColumnReader::applyScale(Expr value, const Parameters &parameters) const {
  Expr wide = value.to<arith::ExtFOp>(step.sumType);
  Expr scale = spread(decoder.getScale(parameters, step.sumType), wide);
  wide = parameters.offset ? wide.fma(scale, spread(parameters.offset, wide))
                           : wide * scale;
  return step.takesHalves() ? roundBF16Operand(wide, product.cpu) : wide;
}

/// The f32 that each code stands for.
Expr ColumnReader::getTable() const {
  ImplicitLocOpBuilder &b = product.kernel.b;
  int64_t count = int64_t{1} << weight.format->bits;
  if (weight.hasTable())
    return packed->load(packed->locateTable(product.batchNumber), count,
                        b.getF32Type());
  return (Lanes::full(count).getSteps(b) + weight.format->least)
      .to<arith::IndexCastOp>(b.getI32Type())
      .to<arith::SIToFPOp>(b.getF32Type());
}

void ColumnReader::startTile() {
  const Processor &cpu = product.kernel.cpu;
  if (!weight.hasTable() || weight.format->bits != 4 || !cpu.has("avx2") ||
      cpu.getVectorBytes() != 32)
    return;
  // Where the program rounds the weight to bf16, its table needs no more bits.
  Type lhs = getElementTypeOrSelf(product.op.getLhs());
  Expr table = getTable();
  bytePlanes = splitIntoBytePlanes(lhs.isBF16() && product.op.getMayRound()
                                       ? table.to<arith::TruncFOp>(lhs)
                                       : table);
}

Expr ColumnReader::lookUpHalves(Expr words, int64_t row) const {
  Expr indices = reinterpret(words, product.kernel.b.getI16Type());
  // vpermw reads five bits of an index, so the table comes twice.
  Expr table = roundBF16Operand(concatenate(Exprs(2, getTable())), product.cpu);
  return callIntrinsic("llvm.x86.avx512.permvar.hi.512", indices.getType(),
                       {table.bits(), indices.shiftRightUnsigned(2 * row)})
      .bitcast(step.rhsType);
}

Expr ColumnReader::scaleHalves(Expr words, int64_t row,
                               const Parameters &parameters) const {
  ImplicitLocOpBuilder &b = product.kernel.b;
  Expr lanes = Lanes::full(step.getSpan()).getSteps(b);
  Expr shifts = (lanes.to<arith::IndexCastOp>(b.getI32Type()) & 1) * 16;
  Expr scale = decoder.getScale(parameters, step.sumType);
  Expr offset = parameters.offset ? parameters.offset : scale.like(0);
  if (Expr zero = getZero(parameters))
    offset = (-zero).fma(scale, offset);
  Expr indices = spread(words, shifts).shiftRightUnsigned(shifts + 2 * row);
  return roundBF16Operand(
      lookUpInRegisters(getTable(), indices, product.kernel.cpu)
          .fma(spread(scale, shifts), spread(offset, shifts)),
      product.cpu);
}

/// The f32 that the code in `row` stands for, plus `getShift()`.
Expr ColumnReader::convertField(ArrayRef<Expr> unit, int64_t row) const {
  Kernel &kernel = product.kernel;
  int64_t count = int64_t{1} << weight.format->bits;
  if (!bytePlanes.empty())
    return lookUpNibble(bytePlanes, unit.front(), row);
  Expr field = packed->shiftCodeDown(unit, kernel.index(row));
  if (looksUpFields(weight, step, kernel.cpu))
    return count <= getMaxRegisterEntries(kernel.cpu)
               ? lookUpInRegisters(getTable(), field, kernel.cpu)
               : packed->lookUp(field & (count - 1), product.batchNumber);
  if (!weight.hasNibbles())
    return (field & (count - 1)).to<arith::SIToFPOp>(step.rhsType);

  // One shuffle, where a shift and a mask would be two instructions.
  Expr half = reinterpret(unit.front().shiftRightUnsigned(row & 4) & 0x0f0f0f0f,
                          kernel.b.getI8Type());
  SmallVector<int64_t> positions(half.getLanes(), half.getLanes());
  for (int64_t lane : llvm::seq(step.lanes))
    positions[4 * lane] = 4 * lane + row % 4;
  return reinterpret(pickLanes(pinToRegister(half), half.like(0), positions),
                     field.getElementType())
      .to<arith::SIToFPOp>(step.rhsType);
}

Expr ColumnReader::readField(ArrayRef<Expr> unit, int64_t row,
                             const Parameters &parameters,
                             bool isScaled) const {
  if (step.takesBytes())
    return packed->extractBytes(unit, row);
  if (step.takesHalves())
    return isScaled ? scaleHalves(unit.front(), row, parameters)
                    : lookUpHalves(unit.front(), row);
  Expr value = convertField(unit, row);
  if (hasZero() && !product.leavesZero(step, isScaled))
    value = value - getZero(parameters);
  return isScaled ? applyScale(value, parameters) : value;
}

/// Returns the operand from `row` on, for a weight that was packed for another
/// multiply step.
Expr ColumnReader::joinRows(Expr position, int64_t row, Parameters parameters,
                            bool isScaled) const {
  const plan::Format &format = packed->format;
  if (!isScaled)
    parameters.scale = {};
  Exprs rows;
  for (int64_t next : llvm::seq(row, row + step.depth)) {
    int64_t inUnit = next % format.getUnitRows();
    Exprs unit = packed->loadUnit(
        position + packed->skipRows(position.like(next - inUnit)));
    Expr at = position.like(inUnit), code = packed->shiftCodeDown(unit, at);
    if (step.takesBytes())
      rows.push_back(code.resize(8));
    else if (weight.hasTable() &&
             format.countTableEntries() <= getMaxRegisterEntries(product.cpu))
      rows.push_back(packed->applyParameters(
          lookUpInRegisters(getTable(), code, product.cpu), parameters));
    else
      rows.push_back(packed->decode(unit, at, product.batchNumber, parameters));
  }
  if (step.takesBytes())
    return interleave(rows);
  Expr halves = roundBF16Operand(concatenate(rows), product.cpu);
  return interleave(
      {slice(halves, 0, step.lanes), slice(halves, step.lanes, step.lanes)});
}

Expr ColumnReader::read(Expr first, Expr offset, int64_t row, Expr n,
                        const Parameters &parameters, bool isScaled) const {
  if (!packed)
    return toOperand(
        decoder.loadAcross(first + offset + row, n, step.lanes, step.depth),
        parameters, isScaled);
  int64_t rowInUnit = row % product.getUnitRows(step);
  Expr position =
      locateUnit(first, n) + packed->skipRows(offset + (row - rowInUnit));
  if (product.schedule.usesMatrixUnit &&
      (step.takesHalves() || weight.format->depth != step.depth))
    return joinRows(position, rowInUnit, parameters, isScaled);
  if (weight.hasFields())
    return readField(packed->loadUnit(position), rowInUnit, parameters,
                     isScaled);
  return toOperand(packed->load(position, step.getSpan(), weight.codeType),
                   parameters, isScaled);
}

Exprs ColumnReader::readSquare(Expr k, Expr n, Lanes part,
                               bool isScaled) const {
  Exprs square;
  for (int64_t lane : llvm::seq(step.lanes)) {
    Expr column = (n + lane).atMost(product.kernel.index(product.sizeN - 1));
    Expr row = toOperand(decoder.loadCodes(k, column, part),
                         decoder.loadParameters(k, column, part), isScaled);
    square.push_back(reinterpret(row, step.sumType));
  }
  transpose(square);
  square.truncate(llvm::divideCeil(part.active, step.depth));
  for (Expr &operand : square)
    operand = reinterpret(operand, getSignlessType(step.rhsType));
  return square;
}

int64_t ColumnReader::countBytes(int64_t rows) const {
  const plan::Format &format = packed->format;
  if (!weight.hasGroups())
    return rows * format.bits * format.lanes / 8;
  return llvm::divideCeil(rows * format.placeCodes().strip, format.getRows());
}

int64_t ColumnReader::countLines(int64_t rows, int64_t columns) const {
  if (packed)
    return llvm::divideCeilSigned(countBytes(rows), plan::kAlignment);
  if (decoder.getDenseAxis() == Axis::N)
    std::swap(rows, columns);
  return columns * llvm::divideCeil(rows, decoder.getCodesPerLine());
}

void ColumnReader::prefetch(Expr k, Expr n, int64_t rows, int64_t columns,
                            Expr line) const {
  if (packed) {
    for (int64_t column = 0; column < columns; column += step.lanes)
      packed->bytes.prefetch(locateUnit(k, n + column) +
                             line * plan::kAlignment);
    return;
  }
  int64_t codes = decoder.getCodesPerLine();
  if (decoder.getDenseAxis() == Axis::N) {
    Exprs at =
        delinearize(line, {rows, llvm::divideCeilSigned(columns, codes)});
    return decoder.prefetch(k + at[0], n + at[1] * codes);
  }
  Exprs at = delinearize(line, {columns, llvm::divideCeilSigned(rows, codes)});
  decoder.prefetch(k + at[1] * codes, n + at[0]);
}

void ColumnReader::prefetchAhead(Expr first, Expr offset, Expr n, int64_t rows,
                                 int64_t columns, int64_t distance) const {
  if (!packed) {
    for (int64_t row : llvm::seq(rows))
      for (int64_t column = 0; column < columns;
           column += decoder.getCodesPerLine())
        decoder.prefetch(first + offset + (row + distance), n + column);
    return;
  }
  for (int64_t column = 0; column < columns; column += step.lanes) {
    Expr position = locateUnit(first, n + column) + packed->skipRows(offset) +
                    kPrefetchBytes;
    for (int64_t byte = 0; byte < countBytes(rows); byte += plan::kAlignment)
      packed->bytes.prefetch(position + byte, /*isFar=*/true);
  }
}
