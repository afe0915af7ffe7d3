//===- KernelBuilder.h - A kernel under construction ----------------------===//

#ifndef OPMATH_LIB_TARGET_COMMON_KERNELBUILDER_H
#define OPMATH_LIB_TARGET_COMMON_KERNELBUILDER_H

#include "Buffer.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::opmath {

/// Builds the body on memrefs that replaces a kernel's body on tensors. The new
/// body has an argument for each old argument and result. Each target derives
/// from this class, and adds arguments of its own.
class KernelBuilder {
public:
  virtual ~KernelBuilder() = default;

  /// The memory of an argument or a result, or what `setBuffer` gave.
  std::optional<Buffer> findBuffer(Value tensor) const;
  void setBuffer(Value tensor, Buffer buffer) {
    buffers[tensor] = std::move(buffer);
  }

  /// Reads a vector of `tensor` along `dim`, from `coordinates` on. The tensor
  /// may be in memory or generated. The first coordinate along `dim` must be a
  /// multiple of the vector's width. Inactive lanes are zero.
  Expr read(Value tensor, ArrayRef<Expr> coordinates, unsigned dim,
            Lanes lanes);
  /// Looks up `indices` among the `count` entries of `table` that start at
  /// `first`. The default is a gather. A target may override it with shuffles
  /// for a short table.
  virtual Expr lookUp(const Buffer &table, Expr first, int64_t count,
                      Expr indices, Lanes lanes);

  /// Fails the call, with the message of check `number` of `op`, if `failed` is
  /// true.
  void reportIf(Expr failed, Operation *op, unsigned number = 0);

  Expr index(const Size &value) { return value.emit(b); }
  /// Clones into the new body a scalar that the old body defines outside its
  /// ops' regions: a constant, or a size.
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
