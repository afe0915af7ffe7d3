//===- Kernel.h - A kernel under construction, and its memory -------------===//

#ifndef OPMATH_LIB_TARGET_CPU_KERNEL_H
#define OPMATH_LIB_TARGET_CPU_KERNEL_H

#include "../Common/KernelBuilder.h"
#include "Processor.h"
#include "opmath/Plan/Schedule.h"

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

  /// Declares that the tasks read `weight` as that many streams of memory, each
  /// of which they divide evenly.
  void setStreams(Value weight, int64_t streams, int64_t streamBytes);

  /// Emits the first of `schedules` that suits `rows`, and that the running
  /// process has the instructions for.
  void emitFirstFit(ArrayRef<plan::Schedule> schedules, Expr rows,
                    function_ref<void(const plan::Schedule &)> emit);

  /// Replaces the function's body and signature.
  void finish();

  const Processor &cpu;

private:
  Expr getMayUseAMX();

  Value scratch;
  int64_t scratchBytes = 0;
  Expr mayUseAMX, firstTask, endTask;
};

/// `fence` for a register of integers, which that does not take.
Expr pinToRegister(Expr value);

/// `index`, which LLVM then takes to change with `iteration`. So what it
/// locates stays in memory during that loop.
Expr pinToIteration(Expr index, Expr iteration);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_KERNEL_H
