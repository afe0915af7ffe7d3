//===- Tosa.cpp - Translate TOSA's casts, arithmetic and product ----------===//

#include "Raiser.h"

#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "opmath/Dialect/Queries.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::opmath;

static Value raiseBlockScaled(Raiser &raiser, tosa::CastFromBlockScaledOp op) {
  Value codes = raiser.read(op.getInputData()),
        scale = raiser.read(op.getInputScale());
  if (!codes || !scale || !getElementTypeOrSelf(codes).isFloat(8))
    return nullptr;
  return DequantizeOp::create(raiser.b, op.getType(), codes, scale,
                              /*zero_point=*/Value(),
                              TypeAttr::get(raiser.b.getF32Type()),
                              /*code_range=*/DenseI64ArrayAttr());
}

Value opmath::raiseTosa(Raiser &raiser, Operation *op, Signedness signedness) {
  // A dynamic size may broadcast in TOSA, and never does in our dialect.
  if (llvm::any_of(
          llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()),
          [](Type type) {
            auto tensor = dyn_cast<TensorType>(type);
            return tensor && !tensor.hasStaticShape();
          }))
    return nullptr;
  TensorBuilder &b = raiser.b;
  Type element = getElementTypeOrSelf(op->getResult(0));
  // TOSA computes in the result's type, and rounds a float to the nearest
  // integer.
  auto convert = [&](Value tensor) {
    return !tensor || (element.isInteger() &&
                       getElementTypeOrSelf(tensor).isFloat())
               ? nullptr
               : raiseConversion(b, tensor, element);
  };
  auto read = [&](unsigned operand) {
    return convert(raiser.readOperand(op->getOperand(operand)));
  };
  auto isZero = [](Value tensor) { return getSplatValue(tensor) == 0; };
  auto readMatrices = [&](Value codes, Value zeroPoint) {
    Value matrices = convert(raiser.read(codes));
    return isZero(zeroPoint)
               ? matrices
               : b.compute<SubOp>(
                     {matrices, convert(raiser.readOperand(zeroPoint))});
  };
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](tosa::CastOp) { return read(0); })
      .Case([&](tosa::CastFromBlockScaledOp cast) {
        return raiseBlockScaled(raiser, cast);
      })
      .Case([&](tosa::AddOp) { return b.compute<AddOp>({read(0), read(1)}); })
      .Case([&](tosa::SubOp) { return b.compute<SubOp>({read(0), read(1)}); })
      .Case([&](tosa::MulOp product) {
        return isZero(product.getShift()) ? b.compute<MulOp>({read(0), read(1)})
                                          : nullptr;
      })
      .Case([&](tosa::MatMulOp product) {
        return b.compute<MatmulOp>(
            {readMatrices(product.getA(), product.getAZp()),
             readMatrices(product.getB(), product.getBZp())});
      })
      .Case([&](tosa::ReshapeOp reshape) {
        Value source = raiser.read(reshape.getInput1(), signedness);
        return source ? b.reshape(source, getTensorType(reshape).getShape())
                      : nullptr;
      })
      .Case([&](tosa::TransposeOp transpose) {
        Value source = raiser.read(transpose.getInput1(), signedness);
        return source ? b.permute(source, llvm::to_vector_of<int64_t>(
                                              transpose.getPerms()))
                      : nullptr;
      })
      .Default(Value());
}
