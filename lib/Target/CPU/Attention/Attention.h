//===- Attention.h - The kernel of attention ------------------------------===//
//
// Keys are taken a block at a time, with a running softmax: when a greater
// score comes, what has been summed so far decays. So no matrix of scores is
// stored.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_LIB_TARGET_CPU_ATTENTION_ATTENTION_H
#define OPMATH_LIB_TARGET_CPU_ATTENTION_ATTENTION_H

#include "../Kernel.h"
#include "opmath/Dialect/Ops.h"

namespace mlir::opmath::cpu {

plan::Schedules chooseSchedules(AttentionOp op, const Processor &cpu);
/// Reports why `schedule` cannot run `op`, if it cannot.
LogicalResult verifySchedule(AttentionOp op, const plan::Schedule &schedule,
                             const Processor &cpu);

/// Emits `op` as its `opmath_plan.schedules` say.
void emitAttention(Kernel &kernel, AttentionOp op);

/// What all schedules work with.
class Attention {
protected:
  Attention(Kernel &kernel, AttentionOp op);

  /// Runs `body` for each `count` queries, with the first of them.
  void emitTasks(int64_t count, int64_t costOfKey,
                 function_ref<void(Expr)> body);
  /// Elements of an operand's row, in the compute type. A row past the last
  /// repeats it.
  Expr load(Value matrix, Expr row, Expr column, Lanes part) const;
  /// The same, in the type in which they are stored.
  Expr loadStored(Value matrix, Expr row, Expr column, Lanes part) const;
  void storeResult(Expr value, Expr row, Expr column, Lanes part) const;
  void forEachVector(int64_t size, function_ref<void(Expr, Lanes)> body) const {
    emitVectorLoop(zero, zero + size, size, lanes, body);
  }
  /// The keys that queries before `end` may see.
  Expr countKeys(Expr end) const;
  Expr splat(double number) const {
    return Expr::constant(kernel.b, full.getType(type), number);
  }
  Expr weigh(Expr score, Expr greatest) const;

  Kernel &kernel;
  AttentionOp op;
  Type type;
  int64_t lanes, sizeE, sizeD;
  Lanes full;
  Size sizeL, sizeS;
  Expr zero;

private:
  Exprs getCoordinates(Value matrix, Expr row, Expr column) const;

  Exprs batch;
};

/// One query at a time, with lanes along its elements.
void emitSingleQueries(Kernel &kernel, AttentionOp op);
/// Lanes are queries. So the softmax never crosses lanes.
void emitQueryBlocks(Kernel &kernel, AttentionOp op,
                     const plan::Schedule &schedule);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_ATTENTION_ATTENTION_H
