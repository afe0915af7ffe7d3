//===- Promotion.cpp - PyTorch's type promotion ---------------------------===//

#include "opmath/Interfaces/Promotion.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::opmath;

namespace {
enum class Category : uint8_t { Bool, Integer, Float };
} // namespace

static Category getCategory(Type type) {
  if (isa<FloatType>(type))
    return Category::Float;
  return type.isInteger(1) ? Category::Bool : Category::Integer;
}

bool opmath::isNarrowFloat(Type type) {
  return isa<FloatType>(type) && type.getIntOrFloatBitWidth() < 32;
}

Type opmath::getComputeType(Type type) {
  return isNarrowFloat(type) ? Float32Type::get(type.getContext()) : type;
}

bool opmath::isExactConversion(Type from, Type to) {
  if (from == to || from.isInteger(1))
    return true;
  auto toFloat = dyn_cast<FloatType>(to);
  if (auto fromFloat = dyn_cast<FloatType>(from))
    return toFloat &&
           APFloat::isRepresentableBy(fromFloat.getFloatSemantics(),
                                      toFloat.getFloatSemantics()) &&
           toFloat.getWidth() > fromFloat.getWidth();
  unsigned width = from.getIntOrFloatBitWidth();
  if (toFloat)
    return width <= toFloat.getFPMantissaWidth();
  return !to.isUnsignedInteger() && width < to.getIntOrFloatBitWidth();
}

Type opmath::promoteElementTypes(Type lhs, Type rhs) {
  if (lhs == rhs)
    return lhs;
  if (lhs.isFloat(8) || rhs.isFloat(8))
    return {};
  if (getCategory(lhs) != getCategory(rhs))
    return getCategory(lhs) > getCategory(rhs) ? lhs : rhs;
  unsigned lhsWidth = lhs.getIntOrFloatBitWidth();
  unsigned rhsWidth = rhs.getIntOrFloatBitWidth();
  if (lhsWidth != rhsWidth)
    return lhsWidth > rhsWidth ? lhs : rhs;
  // f16 with bf16, or int8 with uint8: neither holds the other.
  if (isa<FloatType>(lhs))
    return Float32Type::get(lhs.getContext());
  return IntegerType::get(lhs.getContext(), 2 * lhsWidth);
}

Type opmath::getCommonType(TypeRange operands,
                           function_ref<OperandRole(unsigned)> getRole,
                           IntegerPromotion integers) {
  // Tensors with dimensions outrank 0-dim tensors, which outrank scalars.
  std::array<Type, 3> ranks;
  for (auto [index, type] : llvm::enumerate(operands)) {
    if (!llvm::is_contained({OperandRole::Promoted, OperandRole::Factor},
                            getRole(index)))
      continue;
    auto tensor = dyn_cast<RankedTensorType>(type);
    Type element = getElementTypeOrSelf(type);
    if (!tensor && isa<FloatType>(type))
      element = Float32Type::get(type.getContext());
    Type &slot = !tensor ? ranks[2] : ranks[tensor.getRank() == 0 ? 1 : 0];
    slot = slot ? promoteElementTypes(slot, element) : element;
    if (!slot)
      return {};
  }

  // A lower rank counts only if it brings a higher category.
  Type common;
  for (Type type : ranks)
    if (type && (!common || getCategory(type) > getCategory(common)))
      common = type;

  if (!common || isa<FloatType>(common) || integers == IntegerPromotion::None)
    return common;
  if (integers == IntegerPromotion::ToFloat)
    return Float32Type::get(common.getContext());
  return IntegerType::get(common.getContext(), 64);
}
