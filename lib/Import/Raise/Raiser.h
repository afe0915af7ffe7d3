//===- Raiser.h - Translate upstream's ops into ours ----------------------===//

#ifndef OPMATH_LIB_IMPORT_RAISE_RAISER_H
#define OPMATH_LIB_IMPORT_RAISE_RAISER_H

#include "../../Transforms/TensorBuilder.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::opmath {

/// How the bits of an `i4` are read. Only the op that extends them tells.
enum class Signedness : uint8_t { Signed, Unsigned };

/// Returns the opmath element type that holds every value of `element`, or
/// null: `i8` for `i4`, `f8E4M3FN` for `f4E2M1FN`, and `f32` for `f8E8M0FNU`.
Type getHoldingType(Type element);

/// Returns the source of `tensor` if it is a broadcast, and a constant of rank
/// 0 if it is a splat. Returns any other tensor unchanged.
Value skipBroadcast(TensorBuilder &b, Value tensor);

/// Translates one op, and with it the ops that compute its operands.
class Raiser : public OpBuilder::Listener {
public:
  explicit Raiser(Operation *root)
      : b(root->getLoc(), root, this), root(root) {}

  /// Translates the root, redirects the users of all translated ops, and
  /// returns the root's translation. If the root has no translation, changes
  /// nothing and returns null.
  Value run();

  /// `value` as a tensor of its holding type, or null. A scalar in a linalg
  /// op's body becomes a tensor that broadcasts against that op's loops.
  Value read(Value value, Signedness signedness = Signedness::Signed);
  /// Like `read`, but strips a broadcast, since a pointwise op broadcasts its
  /// operands itself.
  Value readOperand(Value value, Signedness signedness = Signedness::Signed) {
    Value tensor = read(value, signedness);
    return tensor ? skipBroadcast(b, tensor) : nullptr;
  }

  TensorBuilder b;

private:
  Value translate(Value value, Signedness signedness);
  Value readUntranslated(Value value, Signedness signedness);
  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
    created.push_back(op);
  }

  Operation *root;
  unsigned depth = 0;
  llvm::MapVector<std::pair<Value, Signedness>, Value> translations;
  SmallVector<Operation *> created;
};

// Each function below returns the translated result of its op, or null if there
// is no exact translation. The caller may still have to broadcast a pointwise
// result.

Value raiseConstant(TensorBuilder &b, TypedAttr value, Signedness signedness);
Value raiseArith(Raiser &raiser, Operation *op, Signedness signedness);
Value raiseView(Raiser &raiser, Operation *op, Signedness signedness);
Value raiseLinalg(Raiser &raiser, linalg::LinalgOp op, Signedness signedness);
Value raiseQuant(Raiser &raiser, Operation *op, Signedness signedness);
Value raiseTosa(Raiser &raiser, Operation *op, Signedness signedness);

/// Translates the operand that `element`, an argument of a linalg op's body,
/// comes from.
Value raiseLinalgElement(Raiser &raiser, BlockArgument element,
                         Signedness signedness);

/// Casts `tensor` to `element`s, if `opmath.cast` gives the same result as the
/// `arith` cast for signed integers or floats. Returns null otherwise, or if
/// `tensor` is null.
Value raiseConversion(TensorBuilder &b, Value tensor, Type element);

} // namespace mlir::opmath

#endif // OPMATH_LIB_IMPORT_RAISE_RAISER_H
