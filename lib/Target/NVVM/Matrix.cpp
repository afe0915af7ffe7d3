//===- Matrix.cpp - An operand as rows of codes ---------------------------===//

#include "Matrix.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Plan/Layout.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

using plan::kNibbleRows;
using plan::Parameter;

/// Whether the multipliers take the codes of `op` as they are packed: bytes or
/// nibbles, with a scale and a zero point for the group that they lie in.
static bool takesPackedCodes(plan::ProductOp op, const Weight &weight) {
  return (weight.hasNibbles() || !weight.hasFields()) && !weight.hasOffset() &&
         weight.format->block == 0 && !op.getGroups();
}

/// The weight of `op` as the multipliers see it.
static Weight getVisibleWeight(plan::ProductOp op) {
  Weight weight = Weight::of(op);
  if (!weight.format || takesPackedCodes(op, weight))
    return weight;
  Type lhs = getElementTypeOrSelf(op.getLhs());
  weight.codeType = op.getMayRound() && lhs.getIntOrFloatBitWidth() == 16
                        ? lhs
                        : op.getType().getElementType();
  weight.format = std::nullopt;
  weight.codes = nullptr;
  weight.scaleType = weight.zeroPointType = nullptr;
  weight.blocks = weight.shape;
  return weight;
}

Matrix::Matrix(Kernel &kernel, plan::ProductOp op)
    : Matrix(kernel, getVisibleWeight(op), /*isRight=*/true) {
  if (weight.codes)
    return;
  packed.emplace(plan::Format::of(op.getFormat()),
                 kernel.getBuffer(op.getRhs()).along(0));
  groups = op.getGroups();
}

Matrix::Matrix(Kernel &kernel, const Weight &source, bool isRight)
    : weight(source), kernel(kernel), shape(weight.shape),
      blocks(weight.blocks), isRight(isRight) {
  auto orient = [&](auto &list) {
    if (isRight && list.size() >= 2)
      std::swap(list.end()[-1], list.end()[-2]);
  };
  bool hasTensors = weight.codes && !weight.format;
  sizes = hasTensors ? getSizes(weight.codes) : toSizes(shape);
  orient(sizes);
  orient(shape);
  orient(blocks);
  rows = sizes.end()[-2];
  sizeK = shape.back();

  if (weight.format) {
    placePlanes();
  } else if (hasTensors && !weight.isGenerated()) {
    whole = kernel.getBuffer(weight.codes);
    orient(whole.strides);
  } else {
    whole = {Value(), weight.codeType, kernel.index(0), getDenseStrides(sizes),
             kVectorAlignment};
  }
  for (auto [size, stride] : llvm::zip(llvm::drop_end(sizes), whole.strides))
    stride = size == 1 ? 0 : stride;
  bool isAcross = whole.strides.back() != 1 && whole.strides.end()[-2] == 1;
  units = whole.along(sizes.size() - (isAcross ? 2 : 1));
  units.strides.assign(whole.strides.end() - 2, whole.strides.end());

  for (auto [tensor, grid] : {std::pair(weight.scale, &scale),
                              std::pair(weight.zeroPoint, &zeroPoint)}) {
    if (!tensor)
      continue;
    *grid = kernel.getBuffer(tensor);
    orient((*grid)->strides);
  }
}

/// Each plane of a packed weight is a dense tensor.
void Matrix::placePlanes() {
  const plan::Format &format = *weight.format;
  Buffer bytes = kernel.getBuffer(weight.codes);
  auto view = [&](Type element, int64_t start, int64_t rowLength) {
    Sizes counts = sizes;
    counts.back() = rowLength;
    Buffer plane = bytes.viewAs(element, start, multiplyAll(counts).get());
    plane.strides = getDenseStrides(counts);
    return plane;
  };
  whole =
      view(format.code, format.placeCodes().start, sizeK / getCodesPerUnit());
  for (auto [which, grid] : {std::pair(Parameter::Scale, &scale),
                             std::pair(Parameter::ZeroPoint, &zeroPoint)})
    if (format[which])
      *grid =
          view(format[which], format.place(which).start, sizeK / format.group);
}

void Matrix::setBatch(ArrayRef<Expr> coordinates) {
  batch.assign(coordinates);
  for (auto [coordinate, size] : llvm::zip(batch, shape))
    coordinate = size == 1 ? kernel.index(0) : coordinate;
  Exprs corner = batch;
  corner.append(2, kernel.index(0));
  units.offset = whole.locate(corner);
}

int64_t Matrix::getCodeBits() const {
  return 8 * getElementBytes(units.element) / getCodesPerUnit();
}

SmallVector<unsigned> Matrix::getStridedBatchDims() const {
  return llvm::filter_to_vector(
      llvm::reverse(llvm::seq<unsigned>(sizes.size() - 2)),
      [&](unsigned dim) { return !isSharedAlong(dim); });
}

bool Matrix::suitsBulkCopies() const {
  constexpr size_t kMaxBatchDims = 3;
  return !isComputed() && isa<BlockArgument>(weight.codes) && sizeK > 0 &&
         rows != 0 && units.strides[1] == 1 &&
         (rows == 1 || units.strides[0] != 0) &&
         units.vectorAlignment >= kVectorAlignment &&
         getStridedBatchDims().size() <= kMaxBatchDims;
}

Value Matrix::createTensorMap(int64_t boxRows, int64_t boxBytes) const {
  int64_t bytes = getElementBytes(units.element);
  Sizes counts = {getRowBytes(), rows};
  Sizes strides = {rows == 1 ? llvm::alignTo(getRowBytes(), kVectorAlignment)
                             : units.strides[0] * bytes};
  SmallVector<int64_t> box = {boxBytes, boxRows};
  for (unsigned dim : getStridedBatchDims()) {
    counts.push_back(sizes[dim]);
    strides.push_back(whole.strides[dim] * bytes);
    box.push_back(1);
  }
  return kernel.addTensorMap(
      weight.codes, weight.format ? weight.format->placeCodes().start : 0,
      counts, strides, box);
}

Exprs Matrix::getMapCoordinates(Expr row, Expr byte) const {
  Exprs coordinates = {byte, row};
  for (unsigned dim : getStridedBatchDims())
    coordinates.push_back(batch[dim]);
  return coordinates;
}

void Matrix::prefetch(Expr row, int64_t bytes, Expr part) const {
  auto request = [&](const Buffer &buffer, Expr position, int64_t count) {
    memref::PrefetchOp::create(kernel.b, buffer.memref, ValueRange(position),
                               /*isWrite=*/false, /*localityHint=*/2,
                               /*isDataCache=*/true)
        ->setAttr(kBytesAttrName, kernel.b.getI64IntegerAttr(count));
  };
  bytes -= bytes % kVectorAlignment;
  bool isAligned =
      packed ? packed->bytes.alignment >= kVectorAlignment &&
                   packed->format.placeCodes().strip % kVectorAlignment == 0
             : suitsBulkCopies();
  if (!kernel.chip.hasClusters() || !isAligned || bytes == 0)
    return;
  emitIf(row < kernel.index(rows), [&] {
    if (packed)
      return request(packed->bytes,
                     packed->locateUnit({getMatrixNumber(), row.like(0), row}) +
                         part * bytes,
                     bytes);
    request(units, locate(row, part * (bytes * 8 / getCodeBits())), bytes);
    if (!scale || !hasGroups() || scale->strides.back() != 1)
      return;
    int64_t count = sizeK / getGroupSize() * getElementBytes(scale->element);
    if (count % kVectorAlignment == 0 &&
        scale->along(sizes.size() - 1).vectorAlignment >= kVectorAlignment)
      emitIf(part.equals(0), [&] {
        request(*scale, locateParameter(*scale, row, kernel.index(0)), count);
      });
  });
}

Expr Matrix::locate(Expr row, Expr k) const {
  return units.locate(
      {row.atMost(kernel.index(rows - 1)), k >> (getCodesPerUnit() - 1)});
}

Expr Matrix::getMatrixNumber() const {
  Expr number = kernel.index(0);
  for (auto [coordinate, size] : llvm::zip(batch, shape))
    number = number * size + coordinate;
  return number;
}

Expr Matrix::decodePacked(Expr row, Expr k, int64_t count) const {
  const plan::Format &format = packed->format;
  Expr matrix = getMatrixNumber();
  int64_t unitRows = format.getUnitRows();
  Exprs values, unit;
  Parameters parameters;
  for (int64_t lane : llvm::seq(count)) {
    // A vector starts at a multiple of its width, and so shares its units.
    Expr rowInUnit = count >= unitRows ? kernel.index(lane % unitRows)
                                       : (k & (unitRows - 1)) + lane;
    if (lane % unitRows == 0)
      unit = packed->loadUnit(
          packed->locateUnit({matrix, k + lane - rowInUnit, row}));
    if (groups)
      parameters = packed->loadParameters(
          {matrix,
           kernel.read(groups, k + lane, 0, Lanes::scalar())
                   .to<arith::IndexCastOp>(k.getType()) *
               format.group,
           row});
    else if (lane % std::gcd(format.group, count) == 0)
      parameters = packed->loadParameters({matrix, k + lane, row});
    values.push_back(packed->decode(unit, rowInUnit, matrix, parameters));
  }
  return convertElement(concatenate(values), kernel.b.getF32Type(),
                        weight.codeType);
}

Expr Matrix::load(Expr row, Expr k, int64_t count) const {
  Lanes lanes = Lanes::full(count / getCodesPerUnit());
  if (isComputed())
    row = row.atMost(kernel.index(rows - 1));
  if (packed)
    return decodePacked(row, k, count);
  if (isComputed()) {
    Exprs coordinates = batch;
    coordinates.append({isRight ? k : row, isRight ? row : k});
    return kernel.read(weight.codes, coordinates,
                       batch.size() + (isRight ? 0 : 1), lanes);
  }
  return broadcast(units.load(locate(row, k), lanes,
                              lanes.width == 1 ? 0 : units.strides[1]),
                   lanes);
}

Expr nvvm::permuteBytes(Expr low, Expr::Operand high, Expr::Operand selector) {
  ImplicitLocOpBuilder &b = low.getBuilder();
  return {b, NVVM::PermuteOp::create(b, low.getType(), low, low.like(high),
                                     low.like(selector),
                                     NVVM::PermuteMode::DEFAULT)};
}

/// Where each code of a packed word lies in it.
static Expr getNibbleShifts(ImplicitLocOpBuilder &b) {
  return {b, arith::ConstantOp::create(
                 b, b.getI32VectorAttr({0, 16, 4, 20, 8, 24, 12, 28}))};
}

Expr Matrix::unpack(Expr units) const {
  if (getCodesPerUnit() == 1)
    return units;
  ImplicitLocOpBuilder &b = kernel.b;
  Exprs parts;
  Expr words = reinterpret(units, b.getI32Type());
  for (int64_t word : llvm::seq(words.getLanes())) {
    Expr copies = broadcast(getLaneOf(words, word), Lanes::full(kNibbleRows));
    parts.push_back(
        (((copies >> getNibbleShifts(b)) & 15) + weight.format->least)
            .resize(8));
  }
  return concatenate(parts);
}

Expr Matrix::locateParameter(const Buffer &grid, Expr row, Expr k) const {
  Exprs coordinates = batch;
  coordinates.append({row.atMost(kernel.index(rows - 1)), k.atMost(sizeK - 1)});
  for (auto [coordinate, size, block] : llvm::zip(coordinates, shape, blocks))
    coordinate = block == size ? kernel.index(0)
                               : coordinate.apply<arith::DivUIOp>(block);
  coordinates.truncate(grid.strides.size());
  return grid.locate(coordinates);
}

Expr Matrix::loadParameter(const std::optional<Buffer> &grid, Expr row, Expr k,
                           int64_t count, Type type) const {
  if (!grid)
    return {};
  Lanes lanes = Lanes::full(count);
  if (hasGroups() && getGroupSize() % count != 0)
    k = broadcast(k, lanes) + lanes.getSteps(kernel.b);
  return convertElement(grid->gather(locateParameter(*grid, row, k), lanes),
                        grid->element, type);
}

Expr Matrix::subtract(Expr units, Expr row, Expr k, Type type) const {
  Type codeType = weight.codeType, difference = weight.wraps ? codeType : type;
  Expr values = convertElement(unpack(units), codeType, difference);
  if (Expr zero = loadZeroPoint(row, k, values.getLanes(), difference))
    values = values - spread(zero, values);
  return convertElement(values, difference, type);
}

Expr Matrix::decode(Expr units, Expr row, Expr k, Type type) const {
  Expr values = subtract(units, row, k, type);
  Expr factor = loadScale(row, k, values.getLanes(), type);
  return factor ? values * spread(factor, values) : values;
}

Expr Matrix::maskTail(Expr values, Expr k) const {
  Lanes lanes = Lanes::full(values.getLanes());
  return (broadcast(k, lanes) + lanes.getSteps(kernel.b) < sizeK)
      .select(values, 0);
}
