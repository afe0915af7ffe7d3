//===- Constants.cpp - Constants of types that the dialect lacks ----------===//

#include "Raiser.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "opmath/Dialect/Queries.h"

using namespace mlir;
using namespace mlir::opmath;

/// Converts `bits`, an element of `type`, to the holding type of `type`.
static Attribute decode(uint64_t bits, Type type, Signedness signedness) {
  Type held = getHoldingType(type);
  APInt word(type.getIntOrFloatBitWidth(), bits);
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(
        held, APFloat(real.getFloatSemantics(), word).convertToDouble());
  return IntegerAttr::get(
      held, signedness == Signedness::Signed ? word.sext(8) : word.zext(8));
}

static Value createBytes(TensorBuilder &b, ArrayRef<int64_t> shape,
                         ArrayRef<char> bytes) {
  auto type = RankedTensorType::get(shape, b.getIntegerType(8, false));
  return ConstantOp::create(b,
                            DenseElementsAttr::getFromRawBuffer(type, bytes));
}

/// A resource may have a byte for each element, or two elements in each byte,
/// the first in its low half.
static Value raiseNibbles(TensorBuilder &b, ShapedType type,
                          ArrayRef<char> stored, Signedness signedness) {
  int64_t count = type.getNumElements(), pairs = llvm::divideCeil(count, 2);
  SmallVector<char> bytes(stored);
  if (std::ssize(stored) == count) {
    bytes.assign(pairs, 0);
    for (auto [position, nibble] : llvm::enumerate(stored))
      bytes[position / 2] = static_cast<char>(
          bytes[position / 2] | (nibble & 15) << (position % 2 * 4));
  }
  if (std::ssize(bytes) != pairs)
    return nullptr;

  // Rows of an odd length cannot be unpacked one by one.
  bool isFlat = type.getRank() == 0 || type.getShape().back() % 2 != 0;
  SmallVector<int64_t> shape = isFlat ? SmallVector<int64_t>{2 * pairs}
                                      : llvm::to_vector(type.getShape());
  Type held = getHoldingType(type.getElementType());
  auto unpackedType = RankedTensorType::get(shape, held);
  shape.back() /= 2;
  auto table = llvm::map_to_vector(llvm::seq(16), [&](int bits) {
    return decode(bits, type.getElementType(), signedness);
  });
  Value codes =
      UnpackOp::create(b, unpackedType, createBytes(b, shape, bytes),
                       DenseElementsAttr::get(unpackedType.clone(16), table),
                       /*high_first=*/false);
  return isFlat ? b.reshape(b.slice(codes, 0, 0, count), type.getShape())
                : codes;
}

/// Decodes f8E8M0FNU to f32. Each byte is the exponent field of an f32, except
/// that 0 gives a subnormal and 255 gives NaN.
static Value raiseExponents(TensorBuilder &b, ShapedType type,
                            ArrayRef<char> bytes) {
  if (std::ssize(bytes) != type.getNumElements())
    return nullptr;
  constexpr int64_t kFractionBits = 23, kHighestFractionBit = 1 << 22;
  auto number = [&](int64_t value) {
    return b.constant(value, b.getI32Type());
  };
  Value exponents =
      b.convert(createBytes(b, type.getShape(), bytes), b.getI32Type());
  Value isSpecial =
      b.compute<BitwiseOrOp>({b.compute<EqOp>({exponents, number(0)}),
                              b.compute<EqOp>({exponents, number(255)})});
  Value bits = b.compute<BitwiseOrOp>(
      {b.compute<BitwiseLeftShiftOp>({exponents, number(kFractionBits)}),
       b.compute<WhereOp>(
           {isSpecial, number(kHighestFractionBit), number(0)})});
  return b.bitcast(bits, b.getF32Type());
}

Value opmath::raiseConstant(TensorBuilder &b, TypedAttr value,
                            Signedness signedness) {
  Type element = getElementTypeOrSelf(value.getType()),
       held = getHoldingType(element);
  auto elements = dyn_cast<ElementsAttr>(value);
  if (elements && held == element)
    return ConstantOp::create(b, elements);
  if (elements && !isa<SplatElementsAttr>(value)) {
    ArrayRef<char> bytes = getRawBytes(elements);
    if (bytes.empty())
      return nullptr;
    return isa<Float8E8M0FNUType>(element)
               ? raiseExponents(b, elements.getShapedType(), bytes)
               : raiseNibbles(b, elements.getShapedType(), bytes, signedness);
  }

  Attribute number = elements ? elements.getSplatValue<Attribute>() : value;
  if (!isa<FloatAttr, IntegerAttr>(number))
    return nullptr;
  if (held != element) {
    APInt bits = element.isFloat()
                     ? cast<FloatAttr>(number).getValue().bitcastToAPInt()
                     : cast<IntegerAttr>(number).getValue();
    number = decode(bits.getZExtValue(), element, signedness);
  }
  return ConstantOp::create(
      b, DenseElementsAttr::get(RankedTensorType::get({}, held), number));
}
