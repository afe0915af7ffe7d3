//===- Pointwise.cpp - Pointwise ops, casts and constant tensors ----------===//

#include "Converters.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "opmath/Dialect/Composites.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::torch;

static Value convertAdd(Call &call, Operand x, Operand other, Operand alpha) {
  if (getNumber(alpha) == 1)
    return call.b.compute<AddOp>({x, other});
  return call.b.compute<AddScaledOp>({x, other, alpha});
}

static Value convertSub(Call &call, Operand x, Operand other, Operand alpha) {
  if (getNumber(alpha) == 1)
    return call.b.compute<SubOp>({x, other});
  if (isa<Tensor>(alpha))
    return call.refuse("its alpha is a tensor");
  return convertAdd(call, x, other, -Expr(call.b, alpha));
}

static Value convertDivide(Call &call, Operand x, Operand other,
                           std::optional<StringRef> mode) {
  TensorBuilder &b = call.b;
  if (!mode)
    return b.compute<DivOp>({x, other});
  if (mode == "floor")
    return b.compute<FloorDivideOp>({x, other});
  if (mode != "trunc")
    return call.refuse("its rounding mode is unknown");
  // Unless the divisor is one number, eager rounds the quotient before it
  // truncates it.
  auto divisor = dyn_cast<Tensor>(other);
  if (call.getElementType().isFloat() && divisor &&
      !dropUnitDims(divisor.getType().getShape()).empty())
    return b.compute<TruncOp>(b.compute<DivOp>({x, other}));
  return b.compute<TruncDivideOp>({x, other});
}

/// Eager has no special exponents for f16, and for bf16 it rounds the square.
static Value convertPower(Call &call, Tensor x, Operand exponent) {
  TensorBuilder &b = call.b;
  double number = getNumber(exponent).value_or(0);
  if (number < 0 && !call.getElementType().isFloat())
    return call.refuse("integers to negative integer powers are not allowed");
  if (call.getElementType().isF16() && std::abs(number) == 0.5)
    return b.compute<PowOp>({x, exponent});
  if (!call.getElementType().isBF16() || (number != 3 && number != -2))
    return b.compute<PowScalarOp>({x, exponent});
  Value square = b.compute<MulOp>({x, x});
  return number == 3 ? b.compute<MulOp>({square, x})
                     : b.compute<ReciprocalOp>(square);
}

static Value convertClamp(Call &call, Tensor x, std::optional<Operand> low,
                          std::optional<Operand> high) {
  Type element = call.getElementType();
  Value result = call.b.convert(x, element);
  if (low)
    result = call.b.compute<ClampMinOp>({result, call.toTensor(*low, element)});
  if (high)
    result =
        call.b.compute<ClampMaxOp>({result, call.toTensor(*high, element)});
  return result;
}

static Value convertGelu(Call &call, Tensor x, StringRef approximation) {
  if (approximation == "tanh")
    return call.b.compute<GeluTanhOp>(x);
  return approximation == "none" ? call.b.compute<GeluOp>(x)
                                 : call.refuse("its approximation is unknown");
}

static Value convertCast(Call &call, Tensor x) {
  return call.b.convert(x, call.getElementType());
}

static Value convertDropout(Call &call, Tensor x, double probability,
                            bool isTraining) {
  return isTraining && probability != 0 ? call.refuse("it draws random numbers")
                                        : x;
}

//===----------------------------------------------------------------------===//
// Constant tensors
//===----------------------------------------------------------------------===//

static Value convertFull(Call &call, const SmallVector<Operand> &sizes,
                         Operand value) {
  std::optional<MixedShape> shape = call.getShape(sizes);
  return shape ? call.b.expand(call.toTensor(value, call.getElementType()),
                               *shape)
               : nullptr;
}

static Value convertFullLike(Call &call, Tensor model, Operand value) {
  return call.b.expand(call.toTensor(value, call.getElementType()),
                       call.b.getShape(model));
}

static Value createInteger(Call &call, int64_t number) {
  return call.createNumber(call.b.getI64IntegerAttr(number));
}

template <int64_t number>
static Value convertFilled(Call &call, const SmallVector<Operand> &sizes) {
  return convertFull(call, sizes, createInteger(call, number));
}

template <int64_t number>
static Value convertFilledLike(Call &call, Tensor model) {
  return convertFullLike(call, model, createInteger(call, number));
}

static Value convertRange(Call &call, Operand start, Operand end,
                          Operand step) {
  TensorBuilder &b = call.b;
  bool counts = getNumber(start) == 0 && getNumber(step) == 1;
  std::optional<MixedShape> shape =
      call.getShape(counts ? ArrayRef(end) : ArrayRef<Value>());
  if (!shape)
    return nullptr;
  Type element = call.getElementType();
  Value steps = IotaOp::create(b, call.getType().clone(b.getI64Type()),
                               decomposeMixedValues(*shape).second, 0);
  if (!counts) {
    // Eager computes each element in a wider type.
    Type wide = !element.isFloat()                      ? Type(b.getI64Type())
                : element.getIntOrFloatBitWidth() >= 32 ? b.getF64Type()
                                                        : b.getF32Type();
    steps = b.compute<FmaOp>({b.convert(steps, wide), call.toTensor(step, wide),
                              call.toTensor(start, wide)});
  }
  return steps ? b.convert(steps, element) : nullptr;
}

void torch::addPointwiseConverters(Converters &converters) {
  converters.add({"aten.add.Tensor", "aten.add.Scalar"}, convertAdd);
  converters.add({"aten.sub.Tensor", "aten.sub.Scalar"}, convertSub);
  converters.add({"aten.rsub"},
                 [](Call &call, Operand x, Operand other, Operand alpha) {
                   return convertSub(call, other, x, alpha);
                 });
  converters.add({"aten.div.Tensor_mode", "aten.div.Scalar_mode"},
                 convertDivide);
  converters.add({"aten.pow.Tensor_Scalar"}, convertPower);
  converters.add({"aten.square"}, [](Call &call, Tensor x) {
    return convertPower(call, x, createInteger(call, 2));
  });
  converters.add({"aten.clamp"}, convertClamp);
  converters.add({"aten.gelu"}, convertGelu);
  converters.add({"aten.masked_fill"},
                 [](Call &call, Tensor x, Tensor mask, Operand value) {
                   return call.b.compute<WhereOp>(
                       {mask, call.toTensor(value, call.getElementType()), x});
                 });
  converters.add(
      {"aten.where.Scalar", "aten.where.ScalarOther", "aten.where.ScalarSelf"},
      [](Call &call, Tensor condition, Operand x, Operand other) {
        return call.b.compute<WhereOp>({condition, x, other});
      });
  converters.add({"aten.__and__.Tensor"},
                 [](Call &call, Tensor x, Tensor other) {
                   return call.b.compute<BitwiseAndOp>({x, other});
                 });
  converters.add({"aten.__or__.Tensor"},
                 [](Call &call, Tensor x, Tensor other) {
                   return call.b.compute<BitwiseOrOp>({x, other});
                 });
  converters.add({"aten._to_copy", "aten.alias", "aten.clone",
                  "aten.contiguous", "aten.detach", "aten.lift_fresh_copy",
                  "aten.to", "aten.type_as", "prims.convert_element_type"},
                 convertCast);
  converters.add({"aten.dropout"}, convertDropout);

  converters.add({"aten.full"}, convertFull);
  converters.add({"aten.full_like", "aten.fill"}, convertFullLike);
  converters.add({"aten.scalar_tensor"}, [](Call &call, Operand value) {
    return convertFull(call, {}, value);
  });
  converters.add({"aten.zeros"}, convertFilled<0>);
  converters.add({"aten.ones"}, convertFilled<1>);
  converters.add({"aten.zeros_like"}, convertFilledLike<0>);
  converters.add({"aten.ones_like"}, convertFilledLike<1>);
  converters.add({"aten.arange.start_step"}, convertRange);
  converters.add(
      {"aten.arange.start"}, [](Call &call, Operand start, Operand end) {
        return convertRange(call, start, end, createInteger(call, 1));
      });
  converters.add({"aten.arange.default"}, [](Call &call, Operand end) {
    return convertRange(call, createInteger(call, 0), end,
                        createInteger(call, 1));
  });
}
