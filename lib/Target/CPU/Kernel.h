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

  /// Like `findBuffer`, but allocates scratch memory for a tensor.empty, which
  /// has no buffer.
  Buffer getBuffer(Value tensor);
  /// Dense memory that is private to the running thread.
  Buffer allocateScratch(Type element, ArrayRef<int64_t> shape);

  Expr lookUp(const Buffer &table, Expr first, int64_t count, Expr indices,
              Lanes lanes) override;

  /// Declares that the kernel has `count` independent tasks. `cost` estimates
  /// the vector instructions of one task.
  void setTasks(const Size &count, int64_t cost);
  /// The tasks that this call is to run.
  Expr getFirstTask() const { return firstTask; }
  Expr getEndTask() const { return endTask; }

  /// Declares for prefetching that `weight` consists of `streams` equal parts,
  /// each of which the tasks divide evenly.
  void setStreams(Value weight, int64_t streams, int64_t streamBytes);

  /// Emits a run-time dispatch to the first of `schedules` whose `max_rows`
  /// covers `rows`, and whose instructions the process may use.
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

/// Hides a register of integers from LLVM's algebraic rewrites. `fence` does
/// that only for floats.
Expr pinToRegister(Expr value);

/// Returns `index`, but makes LLVM assume that it changes with `iteration`.
/// LLVM then cannot keep the addressed values in registers across that loop.
Expr pinToIteration(Expr index, Expr iteration);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_KERNEL_H
