//===- Attention.h - The kernel of attention ------------------------------===//
//
// Attention visits the keys a block at a time, with an online softmax: when the
// maximum score grows, the sums so far are rescaled. The matrix of scores is
// therefore never stored.
//
// As in PyTorch, L counts the queries, S the keys, and E the elements of a
// query or a key. D counts the elements of a value.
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

/// The operands and helpers that all schedules of attention share.
class Attention {
protected:
  Attention(Kernel &kernel, AttentionOp op);

  /// Makes each run of `count` queries a task, and calls `body` with the task's
  /// first query.
  void emitTasks(int64_t count, int64_t costOfKey,
                 function_ref<void(Expr)> body);
  /// Loads elements of an operand's row, in the compute type. A row index past
  /// the end reads the last row.
  Expr load(Value matrix, Expr row, Expr column, Lanes part) const;
  /// Like `load`, but keeps the elements in their stored type.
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
  Expr weigh(Expr score, Expr maxScore) const;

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

/// Emits attention for one query at a time, vectorized along the head
/// dimension.
void emitSingleQueries(Kernel &kernel, AttentionOp op);
/// Emits attention with one query in each vector lane, so that the softmax
/// needs no reduction across lanes.
void emitQueryBlocks(Kernel &kernel, AttentionOp op,
                     const plan::Schedule &schedule);

} // namespace mlir::opmath::cpu

#endif // OPMATH_LIB_TARGET_CPU_ATTENTION_ATTENTION_H
