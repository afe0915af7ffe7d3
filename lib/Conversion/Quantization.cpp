//===- Quantization.cpp - Lowering of quantize and dequantize -------------===//

#include "Lowering.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "opmath/Dialect/Queries.h"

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

template <typename OpTy>
static Expr applyFormula(OpTy op, ArrayRef<Expr> elements,
                         Typed (*formula)(OpTy, ArrayRef<Typed>)) {
  SmallVector<Typed> typed;
  for (auto [value, operand] : llvm::zip(elements, op->getOperands()))
    typed.push_back({value, getElementTypeOrSelf(operand)});
  return formula(op, typed).to(op.getType().getElementType()).value;
}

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
    return applyFormula(op, values, formula);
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
  x = Typed::round(x.widened()
                       .atLeast(op.getMin().convertToDouble())
                       .atMost(op.getMax().convertToDouble()),
                   x.type);
  // It is in range, so it needs no i64 on its way.
  Type code = op.getType().getElementType();
  return code.isInteger(8) ? x.to(IntegerType::get(op.getContext(), 32)) : x;
}

static Typed dequantize(DequantizeOp op, ArrayRef<Typed> operands) {
  Type differenceType = op.getDifferenceElementType();
  Typed x = operands[0].to(differenceType);
  if (op.getZeroPoint())
    x = x.with(operands[2].to(differenceType), std::minus());
  return x.with(operands[1], std::multiplies());
}

Expr opmath::dequantizeElement(DequantizeOp op, ArrayRef<Expr> elements) {
  return applyFormula(op, elements, dequantize);
}

Expr opmath::decodeWeight(ArrayRef<Expr> elements, ValueRange tensors,
                          bool wraps, Type type) {
  auto read = [&](unsigned index, Type target) {
    return convertElement(elements[index], getElementTypeOrSelf(tensors[index]),
                          target);
  };
  Type difference = wraps ? getElementTypeOrSelf(tensors[0]) : type;
  Expr value = read(0, difference);
  if (tensors.size() == 3)
    value = value - read(2, difference);
  value = convertElement(value, difference, type);
  return tensors.size() > 1 ? value * read(1, type) : value;
}

static Value lowerUnpack(ImplicitLocOpBuilder &b, UnpackOp op,
                         UnpackOp::Adaptor adaptor) {
  SmallVector<int64_t> shape(op.getSelf().getType().getShape());
  auto loops = llvm::to_vector(llvm::seq<int64_t>(shape.size()));
  shape.push_back(2);
  // The table is two integers, so that no tensor is gathered from.
  std::array<uint64_t, 2> halves = {0, 0};
  for (auto [index, value] : llvm::enumerate(getTableBytes(op.getValues())))
    halves[index / 8] |= uint64_t{static_cast<uint8_t>(value)}
                         << (index % 8 * 8);

  Type element = op.getType().getElementType();
  GenericBuilder generic(b, shape);
  generic.addInput(adaptor.getSelf(), loops);
  Value pairs = generic.build(element, [&](ArrayRef<Expr> x) {
    Expr isLow = Expr(b, linalg::IndexOp::create(b, loops.size()))
                     .equals(op.getHighFirst() ? 1 : 0);
    Expr nibble = (isLow.select(x[0], x[0] >> 4) & 15).resize(64);
    return (nibble < 8)
        .select(nibble.like(halves[0]), halves[1])
        .shiftRightUnsigned((nibble & 7) * 8)
        .resize(8)
        .bitcast(element);
  });
  return createReshape(b, pairs, op.getType().getShape());
}

void opmath::populateQuantizationLowerings(Lowerings &lowerings) {
  lowerings.add<UnpackOp>(lowerUnpack);
  lowerings.add<QuantizeOp>([](auto &b, auto op, auto adaptor) {
    return mapBlocks(b, op, adaptor.getOperands(), quantize);
  });
  lowerings.add<DequantizeOp>([](auto &b, auto op, auto adaptor) {
    return mapBlocks(b, op, adaptor.getOperands(), dequantize);
  });
}
