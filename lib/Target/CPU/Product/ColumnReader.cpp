//===- ColumnReader.cpp - Read a weight a vector of columns at a time -----===//

#include "ColumnReader.h"

#include "../NarrowFloats.h"
#include "opmath/Conversion/Elements.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

/// A page, at whose end the hardware stops fetching ahead.
constexpr int64_t kPrefetchBytes = 4096;

ColumnReader::ColumnReader(Product &product)
    : product(product), decoder(product.decoder), weight(decoder.weight),
      step(product.step) {
  if (Value bytes = product.op.getPacked()) {
    layout.emplace(weight, step.depth, product.kernel.cpu);
    packed = product.kernel.getBuffer(bytes);
  }
}

Parameters ColumnReader::loadParameters(Expr k, Expr n) const {
  if (!layout || !weight.hasGroups())
    return decoder.loadParametersAcross(k, n, step.lanes);
  Parameters places = layout->locateParameters(product.batchNumber, k, n);
  auto load = [&](Value tensor, Expr position) {
    return tensor ? loadPacked(packed, position, step.lanes,
                               getElementTypeOrSelf(tensor))
                  : Expr();
  };
  return {load(weight.scale, places.scale),
          load(weight.zeroPoint, places.zeroPoint)};
}

bool ColumnReader::needsNoDecoding() const {
  return layout && !weight.least && !weight.hasGroups() &&
         weight.getCodeType() == step.rhsType &&
         (!weight.zeroPoint || (step.takesBytes() && !weight.wraps));
}

bool ColumnReader::hasZero() const {
  return getShift() != 0 || (weight.zeroPoint && !weight.wraps);
}

bool ColumnReader::leavesZero(bool isScaled) const {
  // The sums of narrow activations have bits to spare for what cancels.
  return step.takesBytes() ||
         (weight.least && !isScaled &&
          isNarrowFloat(getElementTypeOrSelf(product.op.getLhs())));
}

int64_t ColumnReader::getShift() const {
  if (weight.least)
    return step.takesHalves() ? 0 : -*weight.least;
  if (weight.getCodeType() == step.rhsType)
    return 0;
  return step.rhsType.isUnsignedInteger() ? 128 : -128;
}

Expr ColumnReader::getZero(const Parameters &parameters) const {
  Type type = VectorType::get(step.lanes, step.sumType);
  Expr shift = Expr::constant(product.kernel.b, type, getShift());
  if (!parameters.zeroPoint || weight.wraps)
    return hasZero() ? shift : Expr();
  return shift + spread(convertElement(parameters.zeroPoint,
                                       getElementTypeOrSelf(weight.zeroPoint),
                                       step.sumType),
                        shift);
}

Expr ColumnReader::toOperand(Expr codes, const Parameters &parameters,
                             bool isScaled) const {
  if (step.takesBytes()) {
    if (weight.wraps)
      codes =
          decoder.subtract(codes, parameters.zeroPoint, weight.getCodeType());
    return codes + getShift();
  }
  Expr value = decoder.subtract(codes, parameters.zeroPoint, step.rhsType);
  return isScaled ? applyScale(value, parameters) : value;
}

Expr ColumnReader::applyScale(Expr value, const Parameters &parameters) const {
  Expr wide = value.to<arith::ExtFOp>(step.sumType);
  wide = wide * spread(decoder.getScale(parameters, step.sumType), wide);
  return step.takesHalves() ? flushToBF16(wide) : wide;
}

Exprs ColumnReader::lookUpHalves(Expr words) const {
  ImplicitLocOpBuilder &b = product.kernel.b;
  Expr indices = reinterpret(words, b.getI16Type());
  // vpermw reads five bits of an index, so the table comes twice.
  auto entries = llvm::map_to_vector(
      llvm::seq<int64_t>(32), [&](int64_t index) -> Attribute {
        return b.getFloatAttr(step.rhsType,
                              static_cast<double>(*weight.least + index % 16));
      });
  Expr table(b, arith::ConstantOp::create(
                    b, DenseElementsAttr::get(VectorType::get(32, step.rhsType),
                                              entries)));
  return llvm::map_to_vector<4>(llvm::seq(4), [&](int part) {
    return callIntrinsic("llvm.x86.avx512.permvar.hi.512", indices.getType(),
                         {table.bits(), indices.shiftRightUnsigned(4 * part)})
        .bitcast(step.rhsType);
  });
}

Exprs ColumnReader::scaleHalves(Expr words,
                                const Parameters &parameters) const {
  ImplicitLocOpBuilder &b = product.kernel.b;
  Lanes one = Lanes::full(step.lanes), two = Lanes::full(step.getSpan());
  Expr table = (one.getSteps(b) + *weight.least)
                   .to<arith::IndexCastOp>(b.getI32Type())
                   .to<arith::SIToFPOp>(step.sumType);
  Expr shifts =
      (two.getSteps(b).to<arith::IndexCastOp>(b.getI32Type()) & 1) * 16;
  Expr scale = spread(decoder.getScale(parameters, step.sumType), shifts),
       zero = getZero(parameters);
  Expr offset = zero ? -spread(zero, scale) * scale : scale.like(0);
  return llvm::map_to_vector<4>(llvm::seq(4), [&](int part) {
    Expr indices = spread(words, shifts).shiftRightUnsigned(shifts + 4 * part);
    auto lookUp = [&](int64_t start) {
      return callIntrinsic("llvm.x86.avx512.permvar.sf.512", table.getType(),
                           {table, slice(indices, start, step.lanes)});
    };
    return flushToBF16(
        concatenate({lookUp(0), lookUp(step.lanes)}).fma(scale, offset));
  });
}

Exprs ColumnReader::splitNibbles(Expr words, const Parameters &parameters,
                                 bool isScaled) const {
  if (step.takesHalves())
    return isScaled ? scaleHalves(words, parameters) : lookUpHalves(words);
  Type byte = product.kernel.b.getI8Type();
  Exprs halves = {reinterpret(words & 0x0f0f0f0f, byte),
                  reinterpret(words.shiftRightUnsigned(4) & 0x0f0f0f0f, byte)};
  if (step.takesBytes())
    return halves;

  Expr zero = Expr::constant(product.kernel.b, step.rhsType, -*weight.least);
  if (parameters.zeroPoint) {
    Expr stored =
        convertElement(parameters.zeroPoint,
                       getElementTypeOrSelf(weight.zeroPoint), step.rhsType);
    zero = stored + spread(zero, stored);
  }
  Exprs rows;
  for (Expr half : halves) {
    for (int64_t row : llvm::seq<int64_t>(4)) {
      // One shuffle, where a shift and a mask would be two instructions.
      SmallVector<int64_t> positions(half.getLanes(), half.getLanes());
      for (int64_t lane : llvm::seq(step.lanes))
        positions[4 * lane] = 4 * lane + row;
      Expr value =
          reinterpret(pickLanes(pinToRegister(half), half.like(0), positions),
                      words.getElementType())
              .to<arith::SIToFPOp>(step.rhsType);
      if (!leavesZero(isScaled))
        value = value - spread(zero, value);
      rows.push_back(isScaled ? applyScale(value, parameters) : value);
    }
  }
  return rows;
}

Exprs ColumnReader::read(Expr first, Expr offset, Expr n,
                         const Parameters &parameters, bool isScaled) const {
  if (!layout)
    return {
        toOperand(decoder.loadAcross(first + offset, n, step.lanes, step.depth),
                  parameters, isScaled)};
  Expr position = layout->locateCodes(product.batchNumber, first, n) +
                  offset * layout->rowBytes;
  if (weight.least)
    return splitNibbles(
        loadPacked(packed, position, step.lanes, product.kernel.b.getI32Type()),
        parameters, isScaled);
  return {toOperand(
      loadPacked(packed, position, step.getSpan(), weight.getCodeType()),
      parameters, isScaled)};
}

Exprs ColumnReader::readSquare(Expr k, Expr n, Lanes part,
                               bool isScaled) const {
  Exprs square;
  for (int64_t lane : llvm::seq(step.lanes)) {
    Expr column = (n + lane).atMost(product.sizeN - 1);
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

int64_t ColumnReader::countLines(int64_t rows, int64_t columns) const {
  if (layout)
    return llvm::divideCeilSigned(layout->countBytes(rows), plan::kAlignment);
  if (decoder.getDenseAxis() == Axis::N)
    std::swap(rows, columns);
  return columns * llvm::divideCeil(rows, decoder.getCodesPerLine());
}

void ColumnReader::prefetch(Expr k, Expr n, int64_t rows, int64_t columns,
                            Expr line) const {
  if (layout) {
    for (int64_t column = 0; column < columns; column += step.lanes)
      packed.prefetch(layout->locateCodes(product.batchNumber, k, n + column) +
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
  if (!layout) {
    for (int64_t row : llvm::seq(rows))
      for (int64_t column = 0; column < columns;
           column += decoder.getCodesPerLine())
        decoder.prefetch(first + offset + (row + distance), n + column);
    return;
  }
  for (int64_t column = 0; column < columns; column += layout->lanes) {
    Expr position =
        layout->locateCodes(product.batchNumber, first, n + column) +
        offset * layout->rowBytes + kPrefetchBytes;
    for (int64_t byte = 0; byte < layout->countBytes(rows);
         byte += plan::kAlignment)
      packed.prefetch(position + byte, /*isFar=*/true);
  }
}
