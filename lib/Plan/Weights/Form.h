//===- Form.h - A weight as codes and their parameters --------------------===//

#ifndef OPMATH_LIB_PLAN_WEIGHTS_FORM_H
#define OPMATH_LIB_PLAN_WEIGHTS_FORM_H

#include "Values.h"
#include "opmath/Support/Expr.h"

namespace mlir::opmath::plan {

/// A weight's element as `(value - zeroPoint) * scale + offset`. All members
/// are scalars of a generate's body.
struct Form {
  /// An i64 within `codes`, or else a float.
  Expr code;
  Interval codes = {0, 0};
  /// If the value is not the code itself: the value as an f32, and the integer
  /// of which it is a function. `code` is that integer, extended.
  Expr tableEntry, tableIndex;
  /// Each is an f32, or null.
  Expr zeroPoint, scale, offset;
};

/// Takes a generate's element apart. It adds ops to the body for that.
class FormFinder {
public:
  /// If `groupIndex` is not null, it is a function of the row, and parameters
  /// may depend on the row through it alone. With `needsIntegers`, for a
  /// product that sums in integers, the first integer is the code as it is.
  FormFinder(GenerateOp op, BodyAnalysis &analysis, Value groupIndex,
             bool needsIntegers);

  Form find(Value value);
  /// The rows that share one value of `parameter`.
  int64_t countSharingRows(Value parameter);
  /// `parameter` as the product of a factor that changes as often as it does,
  /// and one that changes less often. Null if there is no such pair.
  std::pair<Expr, Expr> splitParameter(Value parameter);

private:
  bool isParameter(Value value);
  Expr extend(Value integer, bool isSigned);
  Expr toParameter(Value value);
  void multiply(Form &form, Expr factor);
  void add(Form &form, Expr addend);
  std::optional<Form> findInProduct(Value lhs, Value rhs);
  std::optional<Form> findInArithmetic(Operation *op);
  std::optional<Form> findInIntegerArithmetic(Operation *op, bool isSigned);
  Form findInInteger(Value value, bool isSigned);
  void tryTable(Form &form, Value value, int64_t bitsWithout);
  bool collectFactors(Value value, SmallVectorImpl<Expr> &factors);

  ImplicitLocOpBuilder b;
  BodyAnalysis &analysis;
  Value groupIndex;
  bool needsIntegers;
  int64_t rowDim, rows;
};

} // namespace mlir::opmath::plan

#endif // OPMATH_LIB_PLAN_WEIGHTS_FORM_H
