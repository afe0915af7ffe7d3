//===- Format.cpp - Where the parts of a packed weight lie ----------------===//

#include "opmath/Plan/Format.h"

#include "opmath/Plan/Layout.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

Format Format::of(FormatAttr attribute) {
  return {llvm::to_vector(attribute.getShape()),
          attribute.getBits(),
          attribute.getCode(),
          attribute.getLeast(),
          attribute.getTable(),
          attribute.getGroup(),
          attribute.getBlock(),
          {attribute.getScale(), attribute.getZeroPoint(),
           attribute.getOffset(), attribute.getBlockScale(),
           attribute.getBlockOffset()},
          attribute.getLanes(),
          attribute.getDepth()};
}

FormatAttr Format::getAttr() const {
  return FormatAttr::get(code.getContext(), shape, bits, code, least, hasTable,
                         group, types[0], types[1], types[2], block, types[3],
                         types[4], lanes, depth);
}

SmallVector<Parameter> Format::getParameters() const {
  SmallVector<Parameter> present;
  for (auto [number, type] : llvm::enumerate(types))
    if (type)
      present.push_back(static_cast<Parameter>(number));
  return present;
}

SmallVector<RankedTensorType> Format::getOperandTypes() const {
  Builder b(code.getContext());
  SmallVector<RankedTensorType> operands = {
      RankedTensorType::get(shape, b.getI32Type())};
  SmallVector<int64_t> sizes = shape;
  for (Parameter which : getParameters()) {
    sizes.end()[-2] = getRows() / getRowsOf(which);
    operands.push_back(RankedTensorType::get(sizes, (*this)[which]));
  }
  sizes.pop_back();
  sizes.back() = countTableEntries();
  if (hasTable)
    operands.push_back(RankedTensorType::get(sizes, b.getF32Type()));
  return operands;
}

int64_t Format::countStoredRows() const {
  int64_t unit = getUnitRows();
  bool isPadded = group == getRows() && unit > 1 && !isPlanar();
  return llvm::alignTo(getRows(), isPadded ? kIntegerRows : unit);
}

int64_t Format::countMatrices() const {
  return ShapedType::getNumElements(ArrayRef(shape).drop_back(2));
}

int64_t Format::countStrips() const {
  if (isPlanar())
    return shape.back();
  return llvm::alignTo(shape.back(), kMaxBlockVectors * lanes) / lanes;
}

void Format::widenCodes(int64_t leastBits) {
  bits = leastBits > 6 ? 8 : std::max<int64_t>(leastBits, 2);
  if (!hasFields())
    least = 0;
}

bool Format::fitUnits() {
  auto fits = [&] {
    return !hasFields() ||
           (isPlanar() ? getRows() : group) % getUnitRows() == 0;
  };
  while (!fits() && bits < 8)
    widenCodes(bits + 1);
  return fits();
}

int64_t Format::getUnitRows() const {
  if (!hasFields())
    return depth;
  if (bits % 4 == 0)
    return kNibbleRows;
  // With several lanes, a unit must fit into a short group. In a planar format,
  // or one with strings of bytes, a unit must be whole words.
  return (isPlanar() || hasByteStrings()) && bits % 2 == 1 ? 32 : 16;
}

std::pair<std::array<Placement, 6>, int64_t> Format::layOut() const {
  constexpr size_t kCodes = 5;
  auto isOfBlocks = [](size_t part) { return part == 3 || part == 4; };
  int64_t blockRows = block ? block : getRows();
  int64_t blocks = getRows() / blockRows, groups = blockRows / group;
  int64_t strips = countMatrices() * countStrips();

  std::array<int64_t, 6> bytes = {};
  for (auto [size, type] : llvm::zip(bytes, types))
    size = type ? lanes * getElementBytes(type) : 0;
  bytes[kCodes] = llvm::divideCeil(
      (group == getRows() ? countStoredRows() : group) * bits * lanes, 8);

  std::array<Placement, 6> places;
  int64_t end =
      llvm::alignTo(4 * countMatrices() * countTableEntries(), kAlignment);
  if (isPlanar()) {
    for (auto [part, place, size] : llvm::enumerate(places, bytes)) {
      place.start = end;
      place.group = isOfBlocks(part) ? 0 : size;
      place.block = isOfBlocks(part) ? size : groups * size;
      place.strip =
          part == kCodes ? countStoredRows() * bits / 8 : blocks * place.block;
      end = llvm::alignTo(end + strips * place.strip, kAlignment);
    }
    return {places, end};
  }

  int64_t ofBlock = bytes[3] + bytes[4],
          ofGroup = llvm::sum_of(bytes) - ofBlock;
  int64_t blockBytes = ofBlock + groups * ofGroup, start = end;
  for (size_t part : {3, 4, 0, 1, 2, 5}) {
    places[part] = {start, blocks * blockBytes, blockBytes,
                    isOfBlocks(part) ? 0 : ofGroup};
    start += bytes[part];
  }
  return {places, end + strips * blocks * blockBytes};
}

static bool isStorable(Type type) {
  return isSupportedElement(type) && !type.isInteger(1) &&
         type.getIntOrFloatBitWidth() <= 32;
}

LogicalResult FormatAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 ArrayRef<int64_t> shape, int64_t bits,
                                 Type code, int64_t least, bool table,
                                 int64_t group, Type scale, Type zeroPoint,
                                 Type offset, int64_t block, Type blockScale,
                                 Type blockOffset, int64_t lanes,
                                 int64_t depth) {
  double elements = 1;
  for (int64_t size : shape)
    elements *= size > 0 ? static_cast<double>(size) : INFINITY;
  if (shape.size() < 2 || elements > 0x1p40)
    return emitError() << "a format needs two or more positive sizes, and at "
                          "most 2^40 elements";
  Format format{llvm::to_vector(shape),
                bits,
                code,
                least,
                table,
                group,
                block,
                {scale, zeroPoint, offset, blockScale, blockOffset},
                lanes,
                depth};
  if (!isStorable(code) || !llvm::all_of(format.types, [](Type type) {
        return !type || isStorable(type);
      }))
    return emitError() << "a format's types must be numbers of up to 32 bits";

  if (!format.hasFields()) {
    if (bits != code.getIntOrFloatBitWidth() || least != 0)
      return emitError() << "codes of " << bits << " bits must be whole "
                         << "elements of their type, with no 'least'";
  } else if (!llvm::is_contained({2, 3, 4, 5, 6, 8}, bits)) {
    return emitError() << "a code must have 2, 3, 4, 5, 6 or 8 bits";
  } else if (table ? !code.isF32() || least != 0
                   : !code.isInteger(8) || least < -128 || least > 255) {
    return emitError() << "codes must stand for 8-bit integers, or for the f32 "
                          "entries of a table";
  }

  if (!llvm::is_contained({1, 4, 8, 16}, lanes) ||
      !llvm::is_contained({1, 2, 4}, depth) || depth * bits > 32)
    return emitError() << "a format needs 1, 4, 8 or 16 lanes, and a depth of "
                          "1, 2 or 4 codes that fit 32 bits";
  int64_t rows = format.getRows();
  int64_t multiple = std::max(
      kNibbleRows, format.isPlanar() ? int64_t{1} : format.getUnitRows());
  if (group <= 0 || rows % group != 0 || (group != rows && group % multiple))
    return emitError() << "a group must be all rows, or a multiple of "
                       << multiple << " that divides them";
  if ((blockScale && !scale) || (blockOffset && !offset))
    return emitError() << "a block's parameter must multiply a group's";
  if (blockScale || blockOffset ? block <= 0 || rows % block || block % group
                                : block != 0)
    return emitError() << "a block must have parameters, be whole groups, and "
                          "divide the rows";
  return success();
}

LogicalResult
FormatAttr::verifyEncoding(ArrayRef<int64_t> shape, Type element,
                           function_ref<InFlightDiagnostic()> emitError) const {
  int64_t bytes = Format::of(*this).getBytes();
  if (shape != ArrayRef(bytes) || !element.isSignlessInteger(8))
    return emitError() << "this format is that of a tensor<" << bytes << "xi8>";
  return success();
}
