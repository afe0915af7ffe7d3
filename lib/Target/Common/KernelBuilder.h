//===- KernelBuilder.h - A kernel under construction ----------------------===//

#ifndef OPMATH_LIB_TARGET_COMMON_KERNELBUILDER_H
#define OPMATH_LIB_TARGET_COMMON_KERNELBUILDER_H

#include "Buffer.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::opmath {

/// Builds what replaces the body of a kernel on tensors. The new body has an
/// argument for each of the old one's arguments and results. A target adds its
/// own.
class KernelBuilder {
public:
  virtual ~KernelBuilder() = default;

  /// The memory of an argument or a result, or what `setBuffer` gave.
  std::optional<Buffer> findBuffer(Value tensor) const;
  void setBuffer(Value tensor, Buffer buffer) {
    buffers[tensor] = std::move(buffer);
  }

  /// The elements of `tensor`, which may be generated, from `coordinates` on
  /// along `dim`. The first is at a multiple of the vector's width. Inactive
  /// lanes are zero.
  Expr read(Value tensor, ArrayRef<Expr> coordinates, unsigned dim,
            Lanes lanes);
  /// The elements at `indices` of the `count` that lie in `table` from `first`
  /// on. A target may have instructions for a short table.
  virtual Expr lookUp(const Buffer &table, Expr first, int64_t count,
                      Expr indices, Lanes lanes);

  /// Fails the call, with the message of check `number` of `op`, if `failed` is
  /// true.
  void reportIf(Expr failed, Operation *op, unsigned number = 0);

  Expr index(const Size &value) { return value.emit(b); }
  /// A scalar that the kernel defines outside its bodies: a constant, or a
  /// size.
  Expr rematerialize(Value scalar);

  ImplicitLocOpBuilder b;

protected:
  explicit KernelBuilder(func::FuncOp function);

  void addStatusArgument();
  /// Replaces the function's body and signature.
  void replaceBody();

  func::FuncOp function;
  Block *body;

private:
  Buffer addArgument(Value tensor, DictionaryAttr attributes);

  DenseMap<Value, Buffer> buffers;
  DenseMap<Operation *, int32_t> checkNumbers;
  Value status;
};

} // namespace mlir::opmath

#endif // OPMATH_LIB_TARGET_COMMON_KERNELBUILDER_H
