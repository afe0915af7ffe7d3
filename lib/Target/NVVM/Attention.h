//===- Attention.h - What all kernels of attention share ------------------===//
//
// Keys are taken some at a time, with a running softmax: when a greater score
// comes, what has been summed so far decays. So no matrix of scores is stored.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_ATTENTION_H
#define OPMATH_LIB_TARGET_NVVM_ATTENTION_H

#include "Matrix.h"
#include "opmath/Plan/Schedule.h"

namespace mlir::opmath::nvvm {

/// With longer rows, the sums of a warp's queries would not stay in registers.
constexpr int64_t kMaxCoreDepth = 128;
/// The keys that a thread reads before it needs the first, without tensor
/// cores.
constexpr int64_t kKeysInFlight = 4;

struct Query {
  Exprs batch;
  Expr position;
};

/// The running softmax of one query.
struct RunningSoftmax {
  Expr greatest, total;
};

/// Tensor cores give each lane a part of the sums of two queries.
template <typename T>
using ForBothQueries = std::array<T, 2>;

class Attention {
public:
  Attention(Kernel &kernel, AttentionOp op);

  bool suitsCores() const;
  /// The last dimension of the batch, if all along it have the same keys and
  /// values, as the heads of a group do. Otherwise 1.
  int64_t countSharingHeads() const;
  /// The elements of a row that a thread reads at once.
  static int64_t chooseWidth(const Matrix &matrix);
  /// The threads that share one key, without tensor cores.
  int64_t countRowLanes() const;

  void setBatch(ArrayRef<Expr> batch);
  /// The keys that queries before `end` may see.
  Expr countKeys(Expr end) const;
  /// A product of a query and a key, masked, in the unit that `weigh` takes.
  /// Unless `isAtEdge`, the key exists and a causal mask does not hide it.
  Expr score(Expr product, const Query &query, Expr key, bool isAtEdge = true);
  Expr weigh(Expr score, Expr greatest) const;
  /// Turns `scores` into weights, and returns by what earlier sums decay.
  /// `lanes` adjacent lanes have the scores of the same query.
  Expr advance(RunningSoftmax &softmax, MutableArrayRef<Expr> scores,
               int64_t lanes) const;
  void store(Expr sums, Expr total, const Query &query, Expr column);

  /// The greatest scores and the totals of both queries, before any key.
  Exprs startSoftmaxes() const;
  struct Weights {
    /// For four sums, as tensor cores order them.
    Expr decay;
    /// Rounded to the type of the values, as in eager.
    ForBothQueries<Exprs> pairs;
  };
  /// `advance` for `products`, as tensor cores give them from `firstKey` on.
  Weights advanceBoth(MutableArrayRef<Expr> softmaxes, ArrayRef<Expr> products,
                      const ForBothQueries<Query> &own, Expr firstKey,
                      bool isAtEdge = true);
  /// `sums` has a vector of four for each eight columns.
  void storeBoth(ArrayRef<Expr> softmaxes, ArrayRef<Expr> sums,
                 const ForBothQueries<Query> &own);
  /// The adjacent elements of a query or a key that a lane gives tensor cores.
  int64_t getSpan() const { return keys.depth % 32 == 0 ? 8 : 4; }
  /// This lane's words of such a row. `load` reads a span.
  Exprs readWords(function_ref<Expr(Expr k)> load) const;

  Expr constant(double number) const {
    return Expr::constant(kernel.b, type, number);
  }

  Kernel &kernel;
  AttentionOp op;
  /// Of the tensors, and of the sums.
  Type element, type;
  Matrix queries, keys, values;

private:
  /// The part of the op's scale that `score` leaves to `weigh`.
  double deferredScale = 1;
};

void emitStreamedAttention(Attention &attention,
                           const plan::Schedule &schedule);
void emitStagedAttention(Attention &attention, const plan::Schedule &schedule);
void emitSpecializedAttention(Attention &attention,
                              const plan::Schedule &schedule);

} // namespace mlir::opmath::nvvm

#endif // OPMATH_LIB_TARGET_NVVM_ATTENTION_H
