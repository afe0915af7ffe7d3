//===- Form.h - A weight as codes and their parameters --------------------===//

#ifndef OPMATH_LIB_PLAN_WEIGHTS_FORM_H
#define OPMATH_LIB_PLAN_WEIGHTS_FORM_H

#include "Values.h"
#include "opmath/Support/Expr.h"

namespace mlir::opmath::plan {

/// A weight's element as `(value - zeroPoint) * scale + offset`. All members
/// are scalars of a generate's body.
struct Form {
  /// The stored code: an i64 within `codes`, or else a float.
  Expr code;
  Interval codes = {0, 0};
  /// Set if the value comes from a lookup table, and is not the code itself.
  /// `tableEntry` is the value as an f32, and `tableIndex` the integer that
  /// selects it. `code` is then that integer, extended.
  Expr tableEntry, tableIndex;
  /// Each parameter is an f32, or null if it is absent.
  Expr zeroPoint, scale, offset;
};

/// Decomposes the element of a generate into a Form, adding ops to the body as
/// needed.
class FormFinder {
public:
  /// `groupIndex` may be null. Otherwise it is a function of the row, and
  /// parameters may depend on the row only through it. `needsIntegers` is for a
  /// product that sums in integers: the first integer found is then the code,
  /// and is not decomposed further.
  FormFinder(GenerateOp op, BodyAnalysis &analysis, Value groupIndex,
             bool needsIntegers);

  Form find(Value value);
  /// The rows that share one value of `parameter`.
  int64_t countSharingRows(Value parameter);
  /// Factors `parameter` into a fine part, which changes as often as the
  /// parameter does, and a coarse part, which changes less often. Returns nulls
  /// if there is no such pair.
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
