//===- Matrix.cpp - An operand as rows of codes ---------------------------===//

#include "Matrix.h"

#include "TensorCores.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Plan/Layout.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

using plan::Parameter;

Matrix::Matrix(Kernel &kernel, plan::ProductOp op)
    : Matrix(kernel, Weight::of(op), /*isRight=*/true) {
  groups = op.getGroups();
}

Matrix::Matrix(Kernel &kernel, const Weight &source, bool isRight)
    : weight(source), kernel(kernel), shape(weight.shape),
      blocks(weight.blocks), isRight(isRight) {
  auto orient = [&](auto &list) {
    if (isRight && list.size() >= 2)
      std::swap(list.end()[-1], list.end()[-2]);
  };
  sizes = weight.format ? toSizes(shape) : getSizes(weight.codes);
  orient(sizes);
  orient(shape);
  orient(blocks);
  rows = sizes.end()[-2];
  sizeK = shape.back();

  if (weight.format) {
    placePlanes();
  } else if (!weight.isGenerated()) {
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

  for (auto [which, tensor] :
       {std::pair(Parameter::Scale, weight.scale),
        std::pair(Parameter::ZeroPoint, weight.zeroPoint)}) {
    if (!tensor)
      continue;
    Buffer buffer = kernel.getBuffer(tensor);
    orient(buffer.strides);
    grids[llvm::to_underlying(which)] = {
        buffer.along(sizes.size() - 1),
        buffer.strides.empty() ? sizeK : getGroupSize()};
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
    return plane.along(sizes.size() - 1);
  };
  whole = view(format.hasFields() ? bytes.element : format.code,
               format.placeCodes().start, countUnits(sizeK));
  for (Parameter which : format.getParameters()) {
    int64_t codes = format.getRowsOf(which);
    grids[llvm::to_underlying(which)] = {
        view(format[which], format.place(which).start, sizeK / codes), codes};
  }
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
  return weight.hasFields() ? weight.format->bits
                            : 8 * getElementBytes(units.element);
}

SmallVector<unsigned> Matrix::getStridedBatchDims() const {
  return llvm::filter_to_vector(
      llvm::reverse(llvm::seq<unsigned>(sizes.size() - 2)),
      [&](unsigned dim) { return !isSharedAlong(dim); });
}

bool Matrix::suitsBulkCopies() const {
  constexpr size_t kMaxBatchDims = 3;
  return isa<BlockArgument>(weight.codes) && sizeK > 0 && rows != 0 &&
         units.strides[1] == 1 && (rows == 1 || units.strides[0] != 0) &&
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
  bytes -= bytes % kVectorAlignment;
  if (!kernel.chip.hasClusters() || !suitsBulkCopies() || bytes == 0)
    return;
  emitIf(row < kernel.index(rows), [&] {
    kernel.prefetch(
        units, locate(row, part * (bytes / getElementBytes(units.element))),
        bytes);
    emitIf(part.equals(0), [&] {
      for (const std::optional<Grid> &grid : grids)
        if (grid && grid->codes != sizeK && grid->buffer.strides.back() == 1)
          kernel.prefetch(
              grid->buffer, locateParameter(*grid, row, kernel.index(0)),
              sizeK / grid->codes * getElementBytes(grid->buffer.element));
    });
  });
}

Expr Matrix::locate(Expr row, Expr unit) const {
  return units.locate({row.atMost(kernel.index(rows - 1)), unit});
}

Expr nvvm::loadAdjacent(const Buffer &buffer, Expr position, int64_t count) {
  if (llvm::isPowerOf2_64(count))
    return buffer.load(position, Lanes::full(count));
  int64_t piece = std::gcd(count, kVectorAlignment);
  Exprs words;
  for (int64_t first = 0; first < count; first += piece)
    words.append(toWords(buffer.load(position + first, Lanes::full(piece))));
  return makeVector(words);
}

Expr Matrix::load(Expr row, Expr k, int64_t count) const {
  Lanes lanes = Lanes::full(count);
  if (weight.hasFields())
    return loadAdjacent(units, locate(row, countUnits(k)), countUnits(count));
  if (!isComputed())
    return broadcast(
        units.load(locate(row, k), lanes, count == 1 ? 0 : units.strides[1]),
        lanes);
  row = row.atMost(kernel.index(rows - 1));
  Exprs coordinates = batch;
  coordinates.append({isRight ? k : row, isRight ? row : k});
  return kernel.read(weight.codes, coordinates,
                     batch.size() + (isRight ? 0 : 1), lanes);
}

Expr Matrix::locateParameter(const Grid &grid, Expr row, Expr k) const {
  Exprs coordinates = batch;
  coordinates.append({row.atMost(kernel.index(rows - 1)), k});
  SmallVector<int64_t> sharing = blocks;
  sharing.back() = grid.codes;
  for (auto [coordinate, size, block] : llvm::zip(coordinates, shape, sharing))
    coordinate = block == size ? kernel.index(0)
                               : coordinate.apply<arith::DivUIOp>(block);
  coordinates.truncate(grid.buffer.strides.size());
  return grid.buffer.locate(coordinates);
}

/// Codes past the end of the row get the parameters of earlier ones.
Expr Matrix::loadParameter(const Grid &grid, Expr row, Expr k,
                           int64_t count) const {
  int64_t step = grid.codes == sizeK ? count : std::gcd(grid.codes, count);
  if (step < count && step == grid.codes && sizeK % count == 0 &&
      grid.buffer.strides.back() == 1)
    return grid.buffer
        .load(locateParameter(grid, row, k.atMost(sizeK - count)),
              Lanes::full(count / step))
        .bits();
  Exprs values;
  for (int64_t first = 0; first < count; first += step)
    values.push_back(
        grid.buffer
            .load(locateParameter(grid, row, (k + first).atMost(sizeK - 1)),
                  Lanes::scalar())
            .bits());
  return makeVector(values);
}

RunParameters Matrix::loadAllParameters(Expr row, Expr k, int64_t count) const {
  RunParameters run{count};
  for (auto [vector, grid] : llvm::zip(run.vectors, grids))
    if (grid)
      vector = loadParameter(*grid, row, k, count);
  return run;
}

RunParameters Matrix::loadParameters(Expr row, Expr k, int64_t count) const {
  RunParameters run = loadAllParameters(row, k, count);
  return defersScale() ? run.keepZeroPoint() : run;
}

Expr Matrix::loadDeferredScale(Expr row, Type type) const {
  if (!weight.scaleType || !defersScale())
    return {};
  return convertElement(
      getParameters(loadAllParameters(row, kernel.index(0), 1), 0).scale,
      weight.scaleType, type);
}

Expr Matrix::loadTableEntry(Expr code) const {
  const plan::Format &format = *weight.format;
  Expr matrix = kernel.index(0);
  for (auto [coordinate, size] : llvm::zip(batch, shape))
    matrix = matrix * size + coordinate;
  return getLaneOf(PackedWeight(format, kernel.getBuffer(weight.codes))
                       .lookUp(code & (format.countTableEntries() - 1), matrix),
                   0);
}

void Matrix::spreadTableOverLanes() {
  if (weight.hasTable() && weight.format->countTableEntries() <= kWarpLanes)
    ownTableEntry = loadTableEntry(
        kernel.getLane().to<arith::IndexCastOp>(kernel.b.getI32Type()));
}
