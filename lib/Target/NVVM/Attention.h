//===- Attention.h - What all kernels of attention share ------------------===//
//
// Attention visits the keys a block at a time, with an online softmax: when the
// maximum score grows, the sums so far are rescaled. The matrix of scores is
// therefore never stored.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_LIB_TARGET_NVVM_ATTENTION_H
#define OPMATH_LIB_TARGET_NVVM_ATTENTION_H

#include "Matrix.h"
#include "opmath/Plan/Schedule.h"

namespace mlir::opmath::nvvm {

/// The largest head dimension for tensor cores. With a larger one, a warp's
/// accumulators would not stay in registers.
constexpr int64_t kMaxHeadDim = 128;
/// Without tensor cores, a thread loads this many keys before it uses the
/// first.
constexpr int64_t kKeysInFlight = 4;

struct Query {
  Exprs batch;
  Expr position;
};

/// The state of one query's online softmax: the maximum score so far, and the
/// sum of the weights.
struct RunningSoftmax {
  Expr maxScore, total;
};

/// Tensor cores give each lane a part of the sums of two queries.
template <typename T>
using ForBothQueries = std::array<T, 2>;

class Attention {
public:
  Attention(Kernel &kernel, AttentionOp op);

  bool suitsTensorCores() const;
  /// The number of heads that share their keys and values, as in grouped-query
  /// attention. That is the last batch dimension if the keys and values are
  /// broadcast along it, and otherwise 1.
  int64_t countSharingHeads() const;
  /// The elements of a row that a thread reads at once.
  static int64_t chooseWidth(const Matrix &matrix);
  /// The threads that share one key, without tensor cores.
  int64_t countRowLanes() const;

  /// The batch's sizes, and then the tiles of `tileQueries` queries.
  Sizes countTiles(int64_t tileQueries) const;

  void setBatch(ArrayRef<Expr> batch);
  /// The keys that queries before `end` may see.
  Expr countKeys(Expr end) const;
  /// Scales and masks `product`, the dot product of a query and a key, and
  /// returns a score for `weigh`. If `isAtEdge` is false, the caller guarantees
  /// that the key exists and that no causal mask hides it.
  Expr score(Expr product, const Query &query, Expr key, bool isAtEdge = true);
  Expr weigh(Expr score, Expr maxScore) const;
  /// Updates `softmax` with `scores`, and turns those into weights in place.
  /// Returns the factor that rescales the earlier sums. `lanes` adjacent lanes
  /// hold scores of the same query.
  Expr advance(RunningSoftmax &softmax, MutableArrayRef<Expr> scores,
               int64_t lanes) const;
  void store(Expr sums, Expr total, const Query &query, Expr column);

  /// The initial maximum score and total of each of a lane's two queries.
  Exprs startSoftmaxes() const;
  struct Weights {
    /// The rescaling factors of a lane's four accumulators, in their mma order.
    Expr decay;
    /// The weights, rounded to the type of the values as in eager, two in a
    /// word.
    ForBothQueries<Exprs> pairs;
  };
  /// Runs `advance` for both queries. `products` are the mma results for the
  /// keys from `firstKey` on.
  Weights advanceBoth(MutableArrayRef<Expr> softmaxes, ArrayRef<Expr> products,
                      const ForBothQueries<Query> &own, Expr firstKey,
                      bool isAtEdge = true);
  /// Normalizes and stores the results of both queries. `sums` has a vector of
  /// four for each eight columns.
  void storeBoth(ArrayRef<Expr> softmaxes, ArrayRef<Expr> sums,
                 const ForBothQueries<Query> &own);
  /// The adjacent elements of a query or a key that a lane gives tensor cores.
  int64_t getSpan() const { return keys.sizeK % 32 == 0 ? 8 : 4; }
  /// Returns this lane's words of a query or a key. `load` reads `getSpan()`
  /// elements.
  Exprs readWords(function_ref<Expr(Expr k)> load) const;

  Expr constant(double number) const {
    return Expr::constant(kernel.b, type, number);
  }

  Kernel &kernel;
  AttentionOp op;
  /// The element type of the tensors, and the type of the accumulators.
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
