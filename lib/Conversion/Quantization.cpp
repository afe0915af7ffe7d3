//===- Quantization.cpp - Lowering of quantize and dequantize -------------===//

#include "Lowering.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::opmath;

namespace {
/// An element that computes as a chain of eager ops would: each step runs in
/// the compute type, and rounds to the promoted type.
struct Typed {
  Typed to(Type target) const {
    return {convertElement(value, type, target), target};
  }
  Expr widened() const { return to(getComputeType(type)).value; }

  /// `computed`, a value of the compute type of `type`, rounded to `type`.
  static Typed round(Expr computed, Type type) {
    return Typed{computed, getComputeType(type)}.to(type);
  }

  template <typename Function>
  Typed with(Typed other, Function function) const {
    Type common = promoteElementTypes(type, other.type);
    return round(function(to(common).widened(), other.to(common).widened()),
                 common);
  }

  Expr value;
  Type type;
};
} // namespace

/// Maps `formula` over the data, with each element's scale and zero point.
template <typename OpTy>
static Value mapBlocks(ImplicitLocOpBuilder &b, OpTy op, ValueRange operands,
                       Typed (*formula)(OpTy, ArrayRef<Typed>)) {
  BlockSplit split(op.getSelf(), op.getScale());
  GenericBuilder generic(b, split.dataShape);
  generic.addInput(createReshape(b, operands.front(), split.dataShape));
  for (Value grid : operands.drop_front())
    generic.addInput(split.splitGrid(b, grid));

  Type element = op.getType().getElementType();
  Value result = generic.build(element, [&](ArrayRef<Expr> values) {
    SmallVector<Typed> typed;
    for (auto [value, operand] : llvm::zip(values, op->getOperands()))
      typed.push_back({value, getElementTypeOrSelf(operand)});
    return formula(op, typed).to(element).value;
  });
  return createReshape(b, result, op.getType().getShape());
}

static Typed quantize(QuantizeOp op, ArrayRef<Typed> operands) {
  Type productType = op.getProductElementType();
  Typed x = operands[0].to(productType), scale = operands[1];
  QuantizeFormula formula = op.getFormula();
  if (formula == QuantizeFormula::Divide) {
    x = x.with(scale.to(productType), std::divides());
  } else {
    Expr divisor = scale.widened();
    Typed reciprocal = Typed::round(divisor.like(1) / divisor, scale.type);
    x = x.with(reciprocal.to(productType), std::multiplies());
  }

  auto roundToEven = [&] {
    x = Typed::round(x.widened().apply<math::RoundEvenOp>(), x.type);
  };
  if (formula == QuantizeFormula::RoundThenShift)
    roundToEven();
  if (op.getZeroPoint())
    x = x.with(operands[2], std::plus());
  if (formula == QuantizeFormula::ShiftThenRound)
    roundToEven();
  return Typed::round(x.widened()
                          .atLeast(op.getMin().convertToDouble())
                          .atMost(op.getMax().convertToDouble()),
                      x.type);
}

static Typed dequantize(DequantizeOp op, ArrayRef<Typed> operands) {
  Type differenceType = op.getDifferenceElementType();
  Typed x = operands[0].to(differenceType);
  if (op.getZeroPoint())
    x = x.with(operands[2].to(differenceType), std::minus());
  return x.with(operands[1], std::multiplies());
}

void opmath::populateQuantizationLowerings(Lowerings &lowerings) {
  lowerings.add<QuantizeOp>([](auto &b, auto op, auto adaptor) {
    return mapBlocks(b, op, adaptor.getOperands(), quantize);
  });
  lowerings.add<DequantizeOp>([](auto &b, auto op, auto adaptor) {
    return mapBlocks(b, op, adaptor.getOperands(), dequantize);
  });
}
