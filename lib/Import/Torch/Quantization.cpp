//===- Quantization.cpp - The quantize ops of torchao and of PT2E ---------===//

#include "Converters.h"

#include "mlir/IR/TypeUtilities.h"
#include "opmath/Dialect/Queries.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::torch;

namespace {
/// A scale and an optional zero point, as `opmath.dequantize` takes them. After
/// an error, the scale is null.
struct Parameters {
  Value scale, zeroPoint;
};
} // namespace

/// Reshapes the parameters to have one element for each block of `x`. A block
/// size may be dynamic where it equals that size of `x`.
static Parameters shapeForBlocks(Call &call, Tensor x, ArrayRef<int64_t> blocks,
                                 Tensor scale,
                                 std::optional<Tensor> zeroPoint) {
  SmallVector<int64_t> grid;
  for (auto [size, block] : llvm::zip(x.getType().getShape(), blocks))
    if (block == size || block == 1 ||
        (block > 0 && size > 0 && size % block == 0))
      grid.push_back(block == size ? 1 : size / block);
  if (std::ssize(grid) != x.getType().getRank() || grid.size() != blocks.size())
    return {call.refuse("its blocks do not tile its tensor"), nullptr};
  if (dropUnitDims(grid).empty())
    grid.clear();
  return {call.b.reshape(scale, grid),
          zeroPoint ? call.b.reshape(*zeroPoint, grid) : nullptr};
}

static Parameters shapeForChannels(Call &call, Tensor x, Dim axis, Tensor scale,
                                   std::optional<Tensor> zeroPoint) {
  SmallVector<int64_t> blocks(x.getType().getShape());
  blocks[axis] = 1;
  return shapeForBlocks(call, x, blocks, scale, zeroPoint);
}

static Parameters shapeForWhole(Call &call, Operand scale, Type scaleType,
                                Operand zeroPoint) {
  auto toScalar = [&](Operand operand, Type element) {
    return call.b.reshape(call.toTensor(operand, element), ArrayRef<int64_t>());
  };
  return {toScalar(scale, scaleType),
          toScalar(zeroPoint, getElementTypeOrSelf(zeroPoint))};
}

static Value createDequantize(Call &call, Tensor codes, Parameters parameters,
                              std::optional<int64_t> quantMin,
                              std::optional<int64_t> quantMax,
                              Type difference = nullptr) {
  if (!parameters.scale)
    return nullptr;
  Type code = codes.getType().getElementType();
  auto isCode = [&](std::optional<int64_t> number) {
    return number && (code.isUnsignedInteger() ? llvm::isUInt<8>(*number)
                                               : llvm::isInt<8>(*number));
  };
  bool declaresRange = code.isInteger(8) && isCode(quantMin) &&
                       isCode(quantMax) && *quantMin <= *quantMax &&
                       *quantMax - *quantMin < kMaxDeclaredCodes;
  return DequantizeOp::create(
      call.b, call.getType(), codes, parameters.scale, parameters.zeroPoint,
      difference ? TypeAttr::get(difference) : nullptr,
      declaresRange ? call.b.getDenseI64ArrayAttr({*quantMin, *quantMax})
                    : nullptr);
}

/// PT2E's ops for channels and groups take the difference in the promoted type,
/// in which it may wrap around.
static Value dequantizePromoted(Call &call, Tensor codes, Parameters parameters,
                                int64_t quantMin, int64_t quantMax) {
  Type difference = codes.getType().getElementType();
  if (parameters.zeroPoint)
    difference = promoteElementTypes(
        difference, getElementTypeOrSelf(parameters.zeroPoint));
  return createDequantize(call, codes, parameters, quantMin, quantMax,
                          difference);
}

static Value createQuantize(Call &call, Value x, Parameters parameters,
                            double quantMin, double quantMax,
                            Type product = nullptr) {
  if (!parameters.scale)
    return nullptr;
  return QuantizeOp::create(
      call.b, call.getType(), x, parameters.scale, parameters.zeroPoint,
      QuantizeFormula::RoundThenShift, APFloat(quantMin), APFloat(quantMax),
      product ? TypeAttr::get(product) : nullptr);
}

static Value dequantizeGroups(Call &call, Tensor codes, Tensor scale,
                              std::optional<Tensor> zeroPoint, int64_t quantMin,
                              int64_t quantMax, Ignored, int64_t groupSize) {
  ArrayRef<int64_t> shape = codes.getType().getShape();
  if (shape.size() != 2)
    return call.refuse("its codes are no matrix");
  return dequantizePromoted(call, codes,
                            shapeForBlocks(call, codes,
                                           {1, std::min(groupSize, shape[1])},
                                           scale, zeroPoint),
                            quantMin, quantMax);
}

void torch::addQuantizationConverters(Converters &converters) {
  converters.add(
      {"torchao.dequantize_affine"},
      [](Call &call, Tensor codes, const SmallVector<int64_t> &blocks,
         Tensor scale, std::optional<Tensor> zeroPoint, Ignored,
         std::optional<int64_t> quantMin, std::optional<int64_t> quantMax) {
        return createDequantize(
            call, codes, shapeForBlocks(call, codes, blocks, scale, zeroPoint),
            quantMin, quantMax);
      });
  converters.add({"torchao.quantize_affine"},
                 [](Call &call, Tensor x, const SmallVector<int64_t> &blocks,
                    Tensor scale, std::optional<Tensor> zeroPoint, Ignored,
                    double quantMin, double quantMax) {
                   return createQuantize(
                       call, x,
                       shapeForBlocks(call, x, blocks, scale, zeroPoint),
                       quantMin, quantMax);
                 });
  converters.add({"quantized_decomposed.dequantize_per_tensor"},
                 [](Call &call, Tensor codes, Operand scale, Operand zeroPoint,
                    int64_t quantMin, int64_t quantMax) {
                   Type scaleType = getComputeType(call.getElementType());
                   return createDequantize(
                       call, codes,
                       shapeForWhole(call, scale, scaleType, zeroPoint),
                       quantMin, quantMax);
                 });
  converters.add({"quantized_decomposed.quantize_per_tensor"},
                 [](Call &call, Tensor x, Operand scale, Operand zeroPoint,
                    double quantMin, double quantMax) {
                   Type f32 = call.b.getF32Type();
                   return createQuantize(call, call.b.convert(x, f32),
                                         shapeForWhole(call, scale,
                                                       call.b.getF64Type(),
                                                       zeroPoint),
                                         quantMin, quantMax, f32);
                 });
  converters.add({"quantized_decomposed.dequantize_per_channel"},
                 [](Call &call, Tensor codes, Tensor scale,
                    std::optional<Tensor> zeroPoint, Dim axis, int64_t quantMin,
                    int64_t quantMax) {
                   return dequantizePromoted(
                       call, codes,
                       shapeForChannels(call, codes, axis, scale, zeroPoint),
                       quantMin, quantMax);
                 });
  converters.add({"quantized_decomposed.quantize_per_channel"},
                 [](Call &call, Tensor x, Tensor scale, Tensor zeroPoint,
                    Dim axis, double quantMin, double quantMax) {
                   return createQuantize(
                       call, call.b.convert(x, call.b.getF32Type()),
                       shapeForChannels(call, x, axis, scale, zeroPoint),
                       quantMin, quantMax);
                 });
  converters.add({"quantized_decomposed.dequantize_per_channel_group"},
                 dequantizeGroups);
}
