//===- Quant.cpp - Translate the quant dialect's dequantize ---------------===//

#include "Raiser.h"

#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "opmath/Dialect/Queries.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::opmath;

namespace {
/// A scale and a zero point for each block, laid out as `opmath.dequantize`
/// takes them.
struct BlockParameters {
  SmallVector<int64_t> shape;
  SmallVector<double> scales;
  SmallVector<int64_t> zeroPoints;
};
} // namespace

static std::optional<BlockParameters> findParameters(quant::QuantizedType type,
                                                     int64_t rank) {
  return TypeSwitch<Type, std::optional<BlockParameters>>(type)
      .Case([](quant::UniformQuantizedType whole) {
        return BlockParameters{{}, {whole.getScale()}, {whole.getZeroPoint()}};
      })
      .Case([&](quant::UniformQuantizedPerAxisType axis) {
        SmallVector<int64_t> shape(rank, 1);
        shape[axis.getQuantizedDimension()] = std::ssize(axis.getScales());
        return BlockParameters{shape, llvm::to_vector(axis.getScales()),
                               llvm::to_vector(axis.getZeroPoints())};
      })
      .Case([](quant::UniformQuantizedSubChannelType blocks) {
        BlockParameters parameters;
        llvm::append_range(parameters.shape,
                           blocks.getScales().getType().getShape());
        for (const APFloat &scale : blocks.getScales().getValues<APFloat>())
          parameters.scales.push_back(scale.convertToDouble());
        for (const APInt &zero : blocks.getZeroPoints().getValues<APInt>())
          parameters.zeroPoints.push_back(
              blocks.isSigned() ? zero.getSExtValue()
                                : static_cast<int64_t>(zero.getZExtValue()));
        return parameters;
      })
      .Default(std::nullopt);
}

static Value readCodes(Raiser &raiser, Value quantized,
                       quant::QuantizedType type) {
  TensorBuilder &b = raiser.b;
  Type storage = type.getStorageType();
  if (!storage.isSignlessInteger() ||
      (!type.isSigned() && storage.getIntOrFloatBitWidth() > 8))
    return nullptr;
  auto typed = quantized.getDefiningOp<quant::StorageCastOp>();
  Value stored =
      typed ? typed.getInput()
            : quant::StorageCastOp::create(
                  b, getTensorType(quantized).clone(storage), quantized);
  Value codes = raiser.read(stored, type.isSigned() ? Signedness::Signed
                                                    : Signedness::Unsigned);
  if (!codes || storage.isInteger(1))
    return nullptr;
  return !type.isSigned() && storage.isInteger(8)
             ? b.bitcast(codes, b.getIntegerType(8, /*isSigned=*/false))
             : codes;
}

static Value createGrid(TensorBuilder &b, ArrayRef<int64_t> shape, Type element,
                        ArrayAttr numbers) {
  auto elements = llvm::map_to_vector(numbers, [&](Attribute number) {
    return getScalarTensorAttr(number, element).getSplatValue<Attribute>();
  });
  return ConstantOp::create(
      b,
      DenseElementsAttr::get(RankedTensorType::get(shape, element), elements));
}

Value opmath::raiseQuant(Raiser &raiser, Operation *op, Signedness) {
  auto dequantize = dyn_cast<quant::DequantizeCastOp>(op);
  auto result = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!dequantize || !result || result.getElementTypeBitWidth() < 16)
    return nullptr;
  TensorBuilder &b = raiser.b;
  quant::QuantizedType type = dequantize.getQuantizedType();
  std::optional<BlockParameters> parameters =
      findParameters(type, result.getRank());
  if (!parameters ||
      llvm::any_of(llvm::zip(parameters->shape, result.getShape()),
                   [](auto sizes) {
                     auto [blocks, size] = sizes;
                     return blocks != 1 && (size <= 0 || size % blocks != 0);
                   }))
    return nullptr;
  Value codes = readCodes(raiser, dequantize.getInput(), type);
  if (!codes)
    return nullptr;

  auto &[shape, scales, zeroPoints] = *parameters;
  int64_t storageMin = type.getStorageTypeMin(),
          storageMax = type.getStorageTypeMax();
  Value zeroPoint;
  if (llvm::any_of(zeroPoints, std::identity())) {
    bool areCodes = llvm::all_of(zeroPoints, [&](int64_t zero) {
      return storageMin <= zero && zero <= storageMax;
    });
    zeroPoint = createGrid(
        b, shape, areCodes ? getElementTypeOrSelf(codes) : b.getI64Type(),
        b.getI64ArrayAttr(zeroPoints));
  }
  return DequantizeOp::create(
      b, result, codes,
      createGrid(b, shape, result.getElementType(), b.getF64ArrayAttr(scales)),
      zeroPoint, /*difference_type=*/TypeAttr(),
      storageMax - storageMin < kMaxDeclaredCodes
          ? b.getDenseI64ArrayAttr({storageMin, storageMax})
          : nullptr);
}
