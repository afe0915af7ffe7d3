//===- Decoder.cpp - Read a weight in its stored format -------------------===//

#include "Decoder.h"

#include "../../Common/KernelParts.h"
#include "../NarrowFloats.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Plan.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

Axis cpu::findDenseAxis(const Weight &weight) {
  if (weight.format)
    return Axis::N;
  if (auto generate = weight.codes.getDefiningOp<plan::GenerateOp>())
    return generate.getVectorDim() + 1 == weight.shape.size() ? Axis::N
                                                              : Axis::K;
  Sizes strides = getKernelStrides(weight.codes);
  return strides.end()[-2] == 1 ||
                 (strides.back() != 1 && weight.shape.back() != 1)
             ? Axis::K
             : Axis::N;
}

Decoder::Decoder(Kernel &kernel, Weight source, bool readsRows)
    : weight(std::move(source)), kernel(kernel), shape(weight.shape),
      blocks(weight.blocks),
      denseAxis(readsRows ? Axis::N : findDenseAxis(weight)) {}

int64_t Decoder::getCodesPerLine() const {
  return plan::kAlignment / getElementBytes(weight.codeType);
}

Exprs Decoder::getCoordinates(Expr k, Expr n) const {
  Exprs coordinates = batch;
  coordinates.append({k, n});
  return coordinates;
}

void Decoder::prefetch(Expr k, Expr n, bool isFar) const {
  if (std::optional<Buffer> codes = kernel.findBuffer(weight.codes))
    codes->prefetch(codes->locate(getCoordinates(k, n)), isFar);
}

Expr Decoder::loadCodes(Expr k, Expr n, Lanes lanes) const {
  return kernel.read(weight.codes, getCoordinates(k, n),
                     shape.size() - (denseAxis == Axis::K ? 2 : 1), lanes);
}

Expr Decoder::loadAcross(Expr k, Expr n, int64_t lanes, int64_t depth) const {
  if (ShapedType::isDynamic(shape.back())) {
    Expr left = kernel.index(getSizes(weight.codes).back()) - n;
    return emitIfElse(
        left >= lanes, [&] { return loadCodes(k, n, Lanes::full(lanes)); },
        [&] { return loadCodes(k, n, {lanes, lanes, left.atLeast(0)}); });
  }
  int64_t rest = shape.back() % lanes, whole = shape.back() - rest;
  Exprs rows;
  for (int64_t row : llvm::seq(depth)) {
    Expr at = depth == 1 ? k : (k + row).atMost(shape.end()[-2] - 1);
    auto load = [&](Expr column, int64_t active) {
      return loadCodes(at, column, {lanes, active}).bits();
    };
    if (rest == 0)
      rows.push_back(load(n.atMost(whole - lanes), lanes));
    else if (whole == 0)
      rows.push_back(load(n.like(0), rest));
    else
      rows.push_back(emitIfElse(
          n < whole, [&] { return load(n, lanes); },
          [&] { return load(n.like(whole), rest); }));
  }
  return interleave(rows).bitcast(getSignlessType(weight.codeType));
}

Parameters Decoder::loadParameters(Expr k, Expr n, Lanes lanes,
                                   Axis along) const {
  if (!weight.scale)
    return {};
  size_t dim = shape.size() - (along == Axis::K ? 2 : 1);
  int64_t block = blocks[dim];
  bool isShared =
      lanes.isScalar() || block == shape[dim] || block % lanes.width == 0;
  // Only a gather can keep a vector from passing the weight's edge.
  bool isStrided = !isShared && block == 1 && shape[dim] % lanes.width == 0;

  Exprs coordinates = getCoordinates(k, n);
  if (!isShared && !isStrided)
    coordinates[dim] =
        (broadcast(coordinates[dim], lanes) + lanes.getSteps(kernel.b))
            .atMost(shape[dim] - 1);
  for (auto [coordinate, size, count] : llvm::zip(coordinates, shape, blocks))
    coordinate =
        count == size ? k.like(0) : coordinate.apply<arith::DivUIOp>(count);
  coordinates.truncate(getTensorType(weight.scale).getRank());

  auto load = [&](Value tensor) -> Expr {
    if (!tensor)
      return {};
    Buffer buffer = kernel.getBuffer(tensor);
    Expr position = buffer.locate(coordinates);
    return isStrided ? buffer.load(position, lanes, buffer.strides[dim])
                     : buffer.gather(position, lanes);
  };
  return {load(weight.scale), load(weight.zeroPoint), {}};
}

Parameters Decoder::loadParametersAcross(Expr k, Expr n, int64_t lanes) const {
  if (!weight.scale)
    return {};
  return loadParameters(k, n.atMost((shape.back() - 1) / lanes * lanes),
                        Lanes::full(lanes), Axis::N);
}

double Decoder::getFactor(Type type) const {
  bool isHalf = isa<Float8E4M3FNType>(weight.codeType) && type.isF32() &&
                weight.scaleType && !weight.zeroPointType &&
                !weight.hasOffset();
  return isHalf ? kE4M3OverHalf : 1;
}

/// Converts 8-bit floats to bf16 with vpermi2b, which looks up each byte of the
/// result by the seven bits after the sign.
static Expr lookUpBF16(Expr codes) {
  ImplicitLocOpBuilder &b = codes.getBuilder();
  const llvm::fltSemantics &format =
      cast<FloatType>(codes.getElementType()).getFloatSemantics();
  Expr indices = concatenate(Exprs(64 / codes.getLanes(), codes.bits()));
  Exprs bytes;
  for (unsigned shift : {0, 8}) {
    auto getTable = [&](unsigned first) {
      auto entries =
          llvm::map_to_vector(llvm::seq(first, first + 64), [&](unsigned code) {
            APFloat value(format, APInt(8, code));
            bool isInexact = false;
            value.convert(APFloat::BFloat(), APFloat::rmNearestTiesToEven,
                          &isInexact);
            return value.bitcastToAPInt().extractBits(8, shift);
          });
      return Expr(b, arith::ConstantOp::create(
                         b, DenseElementsAttr::get(
                                cast<ShapedType>(indices.getType()), entries)));
    };
    bytes.push_back(callIntrinsic("llvm.x86.avx512.vpermi2var.qi.512",
                                  indices.getType(),
                                  {getTable(0), indices, getTable(64)}));
  }
  bytes[1] = bytes[1] | (indices & 0x80);
  return slice(reinterpret(interleave(bytes), b.getI16Type()), 0,
               codes.getLanes())
      .bitcast(b.getBF16Type());
}

Expr Decoder::subtract(Expr codes, Expr zeroPoint, Type type) const {
  if (type.isBF16() && weight.codeType.isFloat(8) &&
      kernel.cpu.has("avx512vbmi"))
    return lookUpBF16(codes);
  // Callers ask for bf16 only where it is exact, so nothing is rounded.
  if (type.isBF16() && weight.codeType != type) {
    Type f32 = kernel.b.getF32Type();
    Expr wide = subtract(codes, zeroPoint, f32);
    if (getFactor(f32) != 1)
      wide = wide * getFactor(f32);
    return takeEvery(reinterpret(wide, kernel.b.getI16Type()), 1, 2)
        .bitcast(type);
  }
  if (getFactor(type) != 1)
    return decodeE4M3AsHalf(codes).to<arith::ExtFOp>(type);
  Type codeType = weight.codeType;
  if (!zeroPoint)
    return convertElement(codes, codeType, type);
  Type difference = weight.wraps ? codeType : type;
  Expr zero = convertElement(zeroPoint, weight.zeroPointType, difference);
  return convertElement(convertElement(codes, codeType, difference) -
                            spread(zero, codes),
                        difference, type);
}

Expr Decoder::getScale(const Parameters &parameters, Type type) const {
  return convertElement(parameters.scale, weight.scaleType, type);
}

Expr Decoder::decode(Expr k, Expr n, Lanes lanes, Type type) const {
  Parameters parameters = loadParameters(k, n, lanes);
  Expr value = subtract(loadCodes(k, n, lanes), parameters.zeroPoint, type);
  if (double factor = getFactor(type); factor != 1)
    value = value * factor;
  return parameters.scale ? value * spread(getScale(parameters, type), value)
                          : value;
}
