//===- Elements.cpp - Eager's semantics, element by element ---------------===//

#include "opmath/Conversion/Elements.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "opmath/Dialect/Ops.h"

using namespace mlir;
using namespace mlir::opmath;

static bool isUnsigned(Type type) {
  return type.isUnsignedInteger() || type.isInteger(1);
}

Type opmath::getSignlessType(Type type) {
  if (auto shaped = dyn_cast<ShapedType>(type))
    return shaped.clone(getSignlessType(shaped.getElementType()));
  if (!type.isUnsignedInteger())
    return type;
  return IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth());
}

static Expr convertFloat(Expr value, Type to) {
  Type f32 = value.getBuilder().getF32Type();
  if (value.getElementType() == to)
    return value;
  // Eager passes through f32, even where that rounds twice.
  value = value.getWidth() < 32 ? value.to<arith::ExtFOp>(f32)
                                : value.to<arith::TruncFOp>(f32);
  if (isa<Float8E4M3FNType>(to))
    value = value.atLeast(-448).atMost(448);
  return to.isF64() ? value.to<arith::ExtFOp>(to)
                    : value.to<arith::TruncFOp>(to);
}

static Expr convertIntegerToFloat(Expr value, Type from, Type to) {
  Type compute = getComputeType(to);
  value = isUnsigned(from) ? value.to<arith::UIToFPOp>(compute)
                           : value.to<arith::SIToFPOp>(compute);
  // Upstream merges truncf(sitofp x) into one rounding, where eager has two.
  // Adding zero keeps them apart, and LLVM removes it.
  if (!isExactConversion(from, compute))
    value = value + 0;
  return convertFloat(value, to);
}

/// C++ leaves a value out of range undefined. This is what eager gives on x86:
/// the least i32 or i64, truncated.
static Expr convertFloatToInteger(Expr value, Type to) {
  value = convertFloat(value, getComputeType(value.getElementType()));
  unsigned width = to.isInteger(64) || to.isUnsignedInteger() ? 64 : 32;
  double limit = std::ldexp(1.0, width - 1);
  Expr inRange = value.abs() < limit;
  return inRange.select(value, -limit)
      .to<arith::FPToSIOp>(value.getBuilder().getIntegerType(width))
      .resize(to.getIntOrFloatBitWidth());
}

Expr opmath::convertElement(Expr value, Type from, Type to) {
  if (from == to)
    return value;
  if (to.isInteger(1))
    return convertElement(value, from, getComputeType(from)).differs(0);
  if (isa<FloatType>(from))
    return isa<FloatType>(to) ? convertFloat(value, to)
                              : convertFloatToInteger(value, to);
  if (isa<FloatType>(to))
    return convertIntegerToFloat(value, from, to);
  unsigned width = to.getIntOrFloatBitWidth();
  return isUnsigned(from) ? value.resizeUnsigned(width) : value.resize(width);
}

Expr opmath::createIdentity(ImplicitLocOpBuilder &b, ScatterMode mode,
                            Type type) {
  auto constant = [&](Expr::Operand number) {
    return Expr::constant(b, getSignlessType(type), number);
  };
  if (mode == ScatterMode::Sum || mode == ScatterMode::Prod)
    return constant(mode == ScatterMode::Prod ? 1 : 0);
  bool isMax = mode == ScatterMode::Amax;
  if (isa<FloatType>(type))
    return constant(isMax ? -INFINITY : INFINITY);
  if (type.isUnsignedInteger() || type.isInteger(1))
    return constant(isMax ? 0 : -1);
  int64_t width = type.getIntOrFloatBitWidth();
  return constant(isMax ? llvm::minIntN(width) : llvm::maxIntN(width));
}

Type opmath::getScanType(Type element) {
  return isa<FloatType>(element) ? Float64Type::get(element.getContext())
                                 : element;
}

Expr opmath::combineElements(ScatterMode mode, Type type, Expr accumulator,
                             Expr value) {
  bool isFloat = isa<FloatType>(type), isBool = type.isInteger(1);
  switch (mode) {
  case ScatterMode::Replace:
    return value;
  case ScatterMode::Sum:
    return isBool ? accumulator | value : accumulator + value;
  case ScatterMode::Prod:
    return accumulator * value;
  case ScatterMode::Amax:
    if (isFloat)
      return accumulator.apply<arith::MaximumFOp>(value);
    return isUnsigned(type) ? accumulator.apply<arith::MaxUIOp>(value)
                            : accumulator.apply<arith::MaxSIOp>(value);
  case ScatterMode::Amin:
    if (isFloat)
      return accumulator.apply<arith::MinimumFOp>(value);
    return isUnsigned(type) ? accumulator.apply<arith::MinUIOp>(value)
                            : accumulator.apply<arith::MinSIOp>(value);
  }
  llvm_unreachable("unknown mode");
}

Expr opmath::createTrue(ImplicitLocOpBuilder &b) {
  return Expr::constant(b, b.getI1Type(), 1);
}

TapPosition opmath::locateTap(WindowAttr window, int64_t dim, Expr number,
                              Expr tap, Expr size) {
  Expr position = number * window.getStride()[dim] +
                  tap * window.getDilation()[dim] - window.getPadding()[dim];
  if (window.getPadding()[dim] == 0 && !window.getCeil())
    return {position, createTrue(size.getBuilder())};
  Expr isInside = position.compare(arith::CmpIPredicate::ult, size);
  return {isInside.select(position, 0), isInside};
}

Expr opmath::guardIndex(Expr index, OpFoldResult size) {
  ImplicitLocOpBuilder &b = index.getBuilder();
  std::string message = "index out of range";
  if (std::optional<int64_t> known = getConstantIntValue(size))
    message += " for a dimension of size " + std::to_string(*known);
  Expr bound = Expr(b, getValueOrCreateConstantIndexOp(b, b.getLoc(), size))
                   .to<arith::IndexCastOp>(index.getType());
  return {b, GuardOp::create(b, index.compare(arith::CmpIPredicate::ult, bound),
                             index, index.like(0), message)};
}
