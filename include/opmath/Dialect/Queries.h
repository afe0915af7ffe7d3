//===- Queries.h - What our passes ask of constants and ops ---------------===//

#ifndef OPMATH_DIALECT_QUERIES_H
#define OPMATH_DIALECT_QUERIES_H

#include "opmath/Dialect/Ops.h"

namespace mlir::opmath {

/// An importer declares a `code_range` of at most this many codes. A wider
/// range would not make a packed weight smaller.
constexpr int64_t kMaxDeclaredCodes = 64;

/// A tensor of rank 0 that holds `number`, a float or an integer, converted to
/// `element` as eager converts a Python scalar.
DenseElementsAttr getScalarTensorAttr(Attribute number, Type element);

/// The value of a Python scalar or a splat tensor, if `value` is a constant
/// one.
std::optional<double> getSplatValue(Value value);

/// The memory of a dense constant that is no splat, or of a resource. Empty for
/// any other. A resource may have any length.
ArrayRef<char> getRawBytes(ElementsAttr elements);

/// Whether the dialect's tensors can have such elements.
bool isSupportedElement(Type element);

/// The bytes of the 16 `values` of an `opmath.unpack`.
SmallVector<int8_t> getTableBytes(ElementsAttr values);

/// Whether `op` is a cast, or has the trait Pointwise.
bool isPointwise(Operation *op);

/// Whether `op` has `opmath.keep`.
bool isKept(Operation *op);

/// Whether `type` is a tensor of numbers of at most 8 bits, other than
/// booleans, or of upstream's quantized type.
bool isNarrowTensor(Type type);

/// Whether `op` makes wider elements of each element of a narrow tensor. That
/// is how a dequantize begins in any dialect.
bool widensNarrowTensor(Operation *op);

/// The number of elements along each dimension of `data` that share one element
/// of `parameter`, a scale or a zero point. Dynamic if all of a dynamic
/// dimension do.
SmallVector<int64_t> getBlockSizes(Value data, Value parameter);
SmallVector<int64_t> getBlockSizes(ArrayRef<int64_t> shape, Value parameter);

} // namespace mlir::opmath

#endif // OPMATH_DIALECT_QUERIES_H
