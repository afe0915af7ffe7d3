//===- OpSupport.h - What the generated op classes build on ---------------===//

#ifndef OPMATH_DIALECT_OPSUPPORT_H
#define OPMATH_DIALECT_OPSUPPORT_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "opmath/Dialect/Dialect.h"
#include "opmath/Interfaces/Interfaces.h"

namespace mlir::opmath {

// IR/Base.td describes these traits.
template <typename ConcreteType>
struct NeverRounds : OpTrait::TraitBase<ConcreteType, NeverRounds> {};

template <typename ConcreteType>
struct Pointwise : OpTrait::TraitBase<ConcreteType, Pointwise> {};

template <typename ConcreteType>
struct Composite : OpTrait::TraitBase<ConcreteType, Composite> {};

template <typename ConcreteType>
struct AcceptsRefinedShape
    : OpTrait::TraitBase<ConcreteType, AcceptsRefinedShape> {};

template <typename ConcreteType>
struct ReifiesShape : OpTrait::TraitBase<ConcreteType, ReifiesShape> {};

template <FoldPolicy policy>
struct HasFoldPolicy {
  template <typename ConcreteType>
  struct Impl : OpTrait::TraitBase<ConcreteType, Impl> {
    FoldPolicy getFoldPolicy() { return policy; }
  };
};

/// The type of `value`, which must be a ranked tensor.
inline RankedTensorType getTensorType(Value value) {
  return cast<RankedTensorType>(value.getType());
}

namespace detail {
// Each function reports at `loc`, if there is one, why it failed.

using Shape = SmallVector<int64_t>;

/// The common types that an op accepts.
enum class Domain : uint8_t { All, Numbers, Bits, Floats };

bool areCompatibleResults(TypeRange lhs, TypeRange rhs);

FailureOr<Type> inferCommonType(std::optional<Location> loc,
                                ValueRange operands,
                                function_ref<OperandRole(unsigned)> getRole,
                                IntegerPromotion integers, Domain domain);

FailureOr<Shape> inferBroadcastShape(std::optional<Location> loc,
                                     ValueRange operands);
FailureOr<Shape> inferRowwiseShape(std::optional<Location> loc,
                                   ValueRange operands, DenseI64ArrayAttr dims);
FailureOr<Shape> inferReducedShape(std::optional<Location> loc,
                                   ValueRange operands, DenseI64ArrayAttr dims);
FailureOr<Shape> inferMatmulShape(std::optional<Location> loc, Value lhs,
                                  Value rhs);
FailureOr<Shape> inferAddmmShape(std::optional<Location> loc,
                                 ValueRange operands);
/// The shape of `tensor`, with `size` along `dim` if it is given.
FailureOr<Shape> inferShapeAlong(std::optional<Location> loc, Value tensor,
                                 int64_t dim,
                                 std::optional<int64_t> size = std::nullopt);

FailureOr<Shape> inferConvolutionShape(std::optional<Location> loc,
                                       ValueRange operands, WindowAttr window,
                                       int64_t groups);
FailureOr<Shape> inferConvTransposeShape(std::optional<Location> loc,
                                         ValueRange operands, WindowAttr window,
                                         int64_t groups,
                                         ArrayRef<int64_t> outputPadding);
FailureOr<Shape> inferWeightGradientShape(std::optional<Location> loc,
                                          ValueRange operands,
                                          WindowAttr window, int64_t groups);
FailureOr<Shape> inferPooledShape(std::optional<Location> loc, Value image,
                                  WindowAttr window);
/// For a pool's gradient. The second of `operands` is the pool's input, and the
/// others have the shape of the pool's result.
FailureOr<Shape> inferUnpooledShape(std::optional<Location> loc,
                                    ValueRange operands, WindowAttr window);

/// Checks that `dims` are distinct dimensions of a tensor of rank `rank`.
LogicalResult verifyDims(std::optional<Location> loc, ArrayRef<int64_t> dims,
                         int64_t rank);

/// Checks that there is one of `sizes` for each dynamic dimension of the
/// result.
LogicalResult verifySizes(Operation *op, ValueRange sizes);

/// The sizes of the result of `op`, in terms of its operands.
LogicalResult reifyResultShapes(OpBuilder &b, Operation *op,
                                ReifiedRankedShapedTypeDims &shapes);

} // namespace detail
} // namespace mlir::opmath

#endif // OPMATH_DIALECT_OPSUPPORT_H
