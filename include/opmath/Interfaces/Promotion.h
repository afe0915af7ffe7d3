//===- Promotion.h - PyTorch's type promotion -----------------------------===//

#ifndef OPMATH_INTERFACES_PROMOTION_H
#define OPMATH_INTERFACES_PROMOTION_H

#include "mlir/IR/TypeRange.h"
#include "mlir/IR/Types.h"

namespace mlir::opmath {

/// How an operand reaches its op's compute type.
enum class OperandRole : uint8_t {
  /// The operand takes part in promotion, is rounded to the common type, and is
  /// then widened.
  Promoted,
  /// Like `Promoted`, but the operand is not rounded if it has one element.
  /// Eager's `mul` and `div` read such an operand straight into the compute
  /// type.
  Factor,
  /// The operand takes no part in promotion, but is rounded to the common type.
  Rounded,
  /// The operand takes no part in promotion, and is converted straight to the
  /// compute type.
  Parameter,
  /// The operand keeps its type, as a condition or an index does.
  Verbatim,
};

/// The type to which an op promotes integer and boolean operands.
enum class IntegerPromotion : uint8_t { None, ToFloat, ToLong };

/// Whether `type` is a float that eager computes in f32.
bool isNarrowFloat(Type type);

/// The type in which eager computes on elements of `type`.
Type getComputeType(Type type);

/// Whether every value of element type `from` is also one of `to`.
bool isExactConversion(Type from, Type to);

/// `torch.promote_types`. Null where PyTorch has no rule, as for fp8.
Type promoteElementTypes(Type lhs, Type rhs);

/// `torch.result_type` of the operands that take part in promotion. A type that
/// is not a tensor stands for a Python scalar. Null where there is no rule.
Type getCommonType(TypeRange operands,
                   function_ref<OperandRole(unsigned)> getRole,
                   IntegerPromotion integers);

} // namespace mlir::opmath

#endif // OPMATH_INTERFACES_PROMOTION_H
