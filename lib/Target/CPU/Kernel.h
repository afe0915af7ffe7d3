//===- Kernel.h - A kernel under construction, and its memory -------------===//

#ifndef OPMATH_LIB_TARGET_CPU_KERNEL_H
#define OPMATH_LIB_TARGET_CPU_KERNEL_H

#include "../Common/KernelBuilder.h"
#include "Processor.h"

namespace mlir::opmath::cpu {

/// Builds the loops that replace the body of a kernel on tensors.
class Kernel : public KernelBuilder {
public:
  Kernel(func::FuncOp function, const Processor &cpu);

  /// As `findBuffer`, but a tensor.empty, which has no memory, gets some.
  Buffer getBuffer(Value tensor);
  /// Dense memory that is private to the running thread.
  Buffer allocateScratch(Type element, ArrayRef<int64_t> shape);

  Expr lookUp(const Buffer &table, Expr first, int64_t count, Expr indices,
              Lanes lanes) override;

  /// Declares how the work divides. `cost` is roughly the vector instructions
  /// that one task takes.
  void setTasks(const Size &count, int64_t cost);
  /// The tasks that this call is to run.
  Expr getFirstTask() const { return firstTask; }
  Expr getEndTask() const { return endTask; }

  /// Replaces the function's body and signature.
  void finish();

  const Processor &cpu;

private:
  Value scratch;
  int64_t scratchBytes = 0;
  Expr firstTask, endTask;
};

/// `fence` for a register of integers, which that does not take.
Expr pinToRegister(Expr value);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_KERNEL_H
