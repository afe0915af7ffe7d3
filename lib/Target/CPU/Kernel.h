//===- Kernel.h - A kernel under construction, and its memory -------------===//

#ifndef OPMATH_LIB_TARGET_CPU_KERNEL_H
#define OPMATH_LIB_TARGET_CPU_KERNEL_H

#include "Processor.h"
#include "Vectors.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::opmath::cpu {

/// A tensor in a flat memref. Positions and strides count elements.
struct Buffer {
  /// The position of the element at `coordinates`, which may be vectors.
  Expr locate(ArrayRef<Expr> coordinates) const;

  /// Reads `lanes` elements that are `stride` apart. A stride of zero gives a
  /// scalar. Inactive lanes are zero, and touch no memory.
  Expr load(Expr position, Lanes lanes, const Size &stride = 1) const;
  Expr gather(Expr positions, Lanes lanes) const;
  void store(Expr value, Expr position, Lanes lanes,
             const Size &stride = 1) const;
  /// Asks for the cache line of `position`, which may be out of bounds.
  /// One that `isFar` ahead goes to the second-level cache, which can wait for
  /// more lines.
  void prefetch(Expr position, bool isFar = false) const;

  /// Holds bools as bytes, and narrow floats as integers.
  Value memref;
  Type element;
  Expr offset;
  Sizes strides;
};

/// Builds the loops that replace the body of a kernel on tensors.
class Kernel {
public:
  Kernel(func::FuncOp function, const Processor &cpu);

  /// The memory of an argument or a result, or what `setBuffer` gave.
  std::optional<Buffer> findBuffer(Value tensor) const;
  /// The same, but a tensor.empty, which has no memory, gets some.
  Buffer getBuffer(Value tensor);
  void setBuffer(Value tensor, Buffer buffer) {
    buffers[tensor] = std::move(buffer);
  }
  /// Dense memory that is private to the running thread.
  Buffer allocateScratch(Type element, ArrayRef<int64_t> shape);

  /// Declares how the work divides. `cost` is roughly the vector instructions
  /// that one task takes.
  void setTasks(const Size &count, int64_t cost);
  /// The tasks that this call is to run.
  Expr getFirstTask() const { return firstTask; }
  Expr getEndTask() const { return endTask; }

  /// Fails the call, with the message of check `number` of `op`, if `failed` is
  /// true.
  void reportIf(Expr failed, Operation *op, unsigned number = 0);

  /// Replaces the function's body and signature.
  void finish();

  Expr index(const Size &value) { return value.emit(b); }
  /// A scalar that the kernel defines outside its bodies: a constant, or a
  /// size.
  Expr rematerialize(Value scalar);

  ImplicitLocOpBuilder b;
  const Processor &cpu;

private:
  Buffer addArgument(Value tensor, Attribute strides);

  func::FuncOp function;
  Block *body;
  DenseMap<Value, Buffer> buffers;
  DenseMap<Operation *, int32_t> checkNumbers;
  Value scratch, status;
  int64_t scratchBytes = 0;
  Expr firstTask, endTask;
};

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_KERNEL_H
