//===- TensorBuilder.h - Build ops, and infer their types -----------------===//

#ifndef OPMATH_LIB_TRANSFORMS_TENSORBUILDER_H
#define OPMATH_LIB_TRANSFORMS_TENSORBUILDER_H

#include "opmath/Dialect/Ops.h"
#include "opmath/Support/Expr.h"

namespace mlir::opmath {

/// Static sizes are attributes, and dynamic ones are values.
using MixedShape = SmallVector<OpFoldResult>;

/// Leaves out views and casts that would change nothing.
class TensorBuilder : public ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  /// Creates the op `name`, which must infer its type. Returns null if an
  /// operand is null, and after an error if their types or shapes do not fit
  /// together.
  Value compute(StringRef name, ValueRange operands,
                ArrayRef<NamedAttribute> attributes = {});
  template <typename OpTy>
  Value compute(ValueRange operands, ArrayRef<NamedAttribute> attributes = {}) {
    return compute(OpTy::getOperationName(), operands, attributes);
  }

  /// A tensor of rank 0, with `number` converted as a Python scalar is.
  Value constant(Attribute number, Type element);
  Value constant(int64_t number, Type element) {
    return constant(getI64IntegerAttr(number), element);
  }
  /// A tensor of rank 0 with the element type of `model`.
  Value constantLike(Value model, double number) {
    return createConstantLike(*this, getLoc(), model, number);
  }
  /// `size` as a tensor of i64 with rank 0.
  Value sizeAsTensor(OpFoldResult size);
  /// 0 to `size` - 1 along `dim`. The other dimensions of `rank` have size 1.
  Value iota(OpFoldResult size, int64_t dim, int64_t rank);

  Value convert(Value tensor, Type element);
  Value bitcast(Value tensor, Type element);
  Value permute(Value tensor, ArrayRef<int64_t> dims);
  /// Swaps the last two dimensions.
  Value transpose(Value matrices);
  /// From [N, C, ...space] to [N, ...space, C], and back.
  Value moveChannelsLast(Value image);
  Value moveChannelsFirst(Value image);
  Value reshape(Value tensor, ArrayRef<OpFoldResult> shape);
  /// `shape` must be static, or differ from that of `tensor` only in sizes
  /// of 1.
  Value reshape(Value tensor, ArrayRef<int64_t> shape);
  Value expand(Value tensor, ArrayRef<OpFoldResult> shape);
  /// `count` elements along `dim`, which must be static and have them.
  Value slice(Value tensor, int64_t dim, int64_t start, int64_t count,
              int64_t step = 1);

  MixedShape getShape(Value tensor);
  /// `sizes`, followed by the static `more`.
  MixedShape append(ArrayRef<OpFoldResult> sizes, ArrayRef<int64_t> more);
  OpFoldResult multiply(ArrayRef<OpFoldResult> sizes);
};

/// The permutation from [N, C, ...space] to [N, ...space, C].
SmallVector<int64_t> getChannelsLastOrder(int64_t rank);

/// `shape` without its sizes of 1.
SmallVector<int64_t> dropUnitDims(ArrayRef<int64_t> shape);

} // namespace mlir::opmath

#endif // OPMATH_LIB_TRANSFORMS_TENSORBUILDER_H
