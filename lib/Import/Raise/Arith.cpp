//===- Arith.cpp - Translate arith's ops on tensors or in bodies ----------===//

#include "Raiser.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "opmath/Dialect/Queries.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::opmath;

static unsigned getWidth(Value tensor) {
  return getTensorType(tensor).getElementTypeBitWidth();
}

/// An upper bound on the bits that the integers of `tensor` need, with their
/// sign.
static unsigned countBits(Value tensor, unsigned depth = 4) {
  unsigned bits = getWidth(tensor) +
                  (getElementTypeOrSelf(tensor).isUnsignedInteger() ? 1 : 0);
  if (APInt number;
      matchPattern(tensor, m_ConstantInt(&number)) && number.getBitWidth() > 8)
    return number.getSignificantBits();
  Operation *op = depth == 0 ? nullptr : tensor.getDefiningOp();
  auto count = [&](unsigned operand) {
    return countBits(op->getOperand(operand), depth - 1);
  };
  if (isa_and_nonnull<AddOp, SubOp>(op))
    return std::min(bits, std::max(count(0), count(1)) + 1);
  if (isa_and_nonnull<CastOp>(op) &&
      getElementTypeOrSelf(op->getOperand(0)).isInteger())
    return std::min(bits, count(0));
  return bits;
}

/// The integers that `tensor` was extended from, or itself.
static Value skipExtension(Value tensor) {
  auto cast = tensor.getDefiningOp<CastOp>();
  bool extends = cast && getElementTypeOrSelf(tensor).isSignlessInteger() &&
                 getElementTypeOrSelf(cast.getSelf()).isInteger() &&
                 getWidth(cast.getSelf()) < getWidth(tensor);
  return extends ? cast.getSelf() : tensor;
}

Value opmath::raiseConversion(TensorBuilder &b, Value tensor, Type element) {
  if (!tensor || !isSupportedElement(element))
    return nullptr;
  tensor = skipExtension(tensor);
  Type from = getElementTypeOrSelf(tensor);
  if (from.isInteger(1) || element.isInteger(1))
    return nullptr;
  // `opmath.cast` rounds twice on its way through f32, and saturates to 8-bit
  // floats. An integer that f32 rounds is infinite in f16 either way.
  constexpr unsigned kExactBitsInF32 = 25;
  bool isSame =
      isExactConversion(from, element) || element.isF32() || element.isF64() ||
      (from.isInteger() && (element.isInteger() || element.isF16())) ||
      (from.isInteger() && element.isBF16() &&
       countBits(tensor) <= kExactBitsInF32) ||
      (from.isFloat() && !from.isF64() && element.isFloat(16));
  return isSame ? b.convert(tensor, element) : nullptr;
}

/// The integers of `value` read as unsigned, in a type in which they are not
/// negative. Null if there is none.
static Value readUnsigned(Raiser &raiser, Value value) {
  TensorBuilder &b = raiser.b;
  Value tensor = raiser.readOperand(value, Signedness::Unsigned);
  unsigned width = getElementTypeOrSelf(value).getIntOrFloatBitWidth();
  if (!tensor || width == 4)
    return tensor;
  if (width == 8)
    return b.bitcast(tensor, b.getIntegerType(8, /*isSigned=*/false));
  if (value.getDefiningOp<arith::ExtUIOp>())
    return tensor;
  if (width != 16 && width != 32)
    return nullptr;
  return b.compute<BitwiseAndOp>(
      {b.convert(tensor, b.getI64Type()),
       b.constant(llvm::maxUIntN(width), b.getI64Type())});
}

static Value truncateToNibbles(TensorBuilder &b, Value tensor,
                               Signedness signedness) {
  if (!tensor)
    return nullptr;
  auto number = [&](int64_t value) { return b.constant(value, b.getI8Type()); };
  Value low =
      b.compute<BitwiseAndOp>({b.convert(tensor, b.getI8Type()), number(15)});
  if (signedness == Signedness::Unsigned)
    return low;
  return b.compute<SubOp>(
      {b.compute<BitwiseXorOp>({low, number(8)}), number(8)});
}

/// The op of ours that computes the same as `op` on operands of its own type.
static StringRef findCounterpart(Operation *op) {
  return TypeSwitch<Operation *, StringRef>(op)
      .Case<arith::AddFOp, arith::AddIOp>(
          [](auto) { return AddOp::getOperationName(); })
      .Case<arith::SubFOp, arith::SubIOp>(
          [](auto) { return SubOp::getOperationName(); })
      .Case<arith::MulFOp, arith::MulIOp>(
          [](auto) { return MulOp::getOperationName(); })
      .Case([](arith::DivFOp) { return DivOp::getOperationName(); })
      .Case([](arith::NegFOp) { return NegOp::getOperationName(); })
      .Case([](arith::AndIOp) { return BitwiseAndOp::getOperationName(); })
      .Case([](arith::OrIOp) { return BitwiseOrOp::getOperationName(); })
      .Case([](arith::XOrIOp) { return BitwiseXorOp::getOperationName(); })
      .Case(
          [](arith::ShLIOp) { return BitwiseLeftShiftOp::getOperationName(); })
      .Case([](arith::ShRSIOp) {
        return BitwiseRightShiftOp::getOperationName();
      })
      .Default(StringRef());
}

Value opmath::raiseArith(Raiser &raiser, Operation *op, Signedness signedness) {
  TensorBuilder &b = raiser.b;
  Type element = getElementTypeOrSelf(op->getResult(0));
  auto read = [&](unsigned operand) {
    return raiser.readOperand(op->getOperand(operand));
  };
  if (isa<arith::TruncIOp>(op) && element.isInteger(4))
    return truncateToNibbles(b, read(0), signedness);
  if (!isSupportedElement(element) || element.isInteger(1))
    return nullptr;

  return TypeSwitch<Operation *, Value>(op)
      .Case<arith::ExtSIOp, arith::TruncIOp, arith::SIToFPOp, arith::ExtFOp>(
          [&](auto) { return raiseConversion(b, read(0), element); })
      .Case<arith::ExtUIOp, arith::UIToFPOp>([&](auto cast) {
        return raiseConversion(b, readUnsigned(raiser, cast.getIn()), element);
      })
      .Case([&](arith::TruncFOp cast) {
        return cast.getRoundingmode() ? nullptr
                                      : raiseConversion(b, read(0), element);
      })
      .Case([&](arith::BitcastOp cast) {
        Value bits = isSupportedElement(getElementTypeOrSelf(cast.getIn()))
                         ? read(0)
                         : nullptr;
        return bits ? b.bitcast(bits, element) : nullptr;
      })
      .Case([&](arith::ScalingExtFOp scaled) -> Value {
        // Any other scale would first lose its fraction.
        if (!isa<Float8E8M0FNUType>(getElementTypeOrSelf(scaled.getScale())) ||
            element.isFloat(8))
          return nullptr;
        return b.compute<MulOp>({raiseConversion(b, read(0), element),
                                 raiseConversion(b, read(1), element)});
      })
      .Case([&](arith::ShRUIOp shift) -> Value {
        Value bits = readUnsigned(raiser, shift.getLhs()), count = read(1);
        if (!bits || !count)
          return nullptr;
        Type type = getElementTypeOrSelf(bits);
        Value shifted =
            b.compute<BitwiseRightShiftOp>({bits, b.convert(count, type)});
        return element.isInteger(8) ? b.bitcast(shifted, element)
                                    : b.convert(shifted, element);
      })
      .Default([&](Operation *) -> Value {
        StringRef name = findCounterpart(op);
        if (name.empty() || element.isFloat(8))
          return nullptr;
        return b.compute(
            name, llvm::map_to_vector(llvm::seq(op->getNumOperands()), read));
      });
}
