//===- Vectors.h - Loops and shuffles on 1-D vectors ----------------------===//

#ifndef OPMATH_LIB_TARGET_COMMON_VECTORS_H
#define OPMATH_LIB_TARGET_COMMON_VECTORS_H

#include "opmath/Support/Size.h"

namespace mlir::opmath {

using Exprs = SmallVector<Expr, 4>;

/// The shape of one step of a vector loop. The last step may be partly empty.
struct Lanes {
  static Lanes scalar() { return {0, 0}; }
  static Lanes full(int64_t width) { return {width, width}; }

  bool isScalar() const { return width == 0; }
  bool isPartial() const { return active < width || count; }
  Type getType(Type element) const {
    return isScalar() ? element : VectorType::get(width, element);
  }
  /// True in the active lanes.
  Expr getMask(ImplicitLocOpBuilder &b) const;
  /// 0, 1, 2, ... as indices.
  Expr getSteps(ImplicitLocOpBuilder &b) const;

  int64_t width, active;
  /// If not null, an index that gives the number of active lanes at run time.
  Expr count = {};
};

/// `value` in every lane. A vector is returned as it is.
Expr broadcast(Expr value, Lanes lanes);
/// Shuffles two vectors. `positions` index the lanes of `first` followed by
/// those of `second`.
Expr pickLanes(Expr first, Expr second, ArrayRef<int64_t> positions);
Expr slice(Expr vector, int64_t start, int64_t count);
/// Joins equally long vectors, a power of two of them.
Expr concatenate(ArrayRef<Expr> parts);
/// Every `step`th lane, from `start` on.
Expr takeEvery(Expr vector, int64_t start, int64_t step);
/// The first lane of each of `parts`, then the second of each, and so on.
Expr interleave(ArrayRef<Expr> parts);
/// Widens `value` to as many lanes as `model`, by repeating each of its lanes
/// in place.
Expr spread(Expr value, Expr model);
/// The bytes of `vector` as a vector of `element`s.
Expr reinterpret(Expr vector, Type element);
/// Combines all lanes into a scalar, as a balanced tree.
Expr reduceLanes(Expr vector, function_ref<Expr(Expr, Expr)> combine);
/// Returns a vector whose lane `i` is the sum of the lanes of `vectors[i]`.
/// There must be as many vectors as each has lanes.
Expr sumEach(ArrayRef<Expr> vectors);

/// Whether any lane of a condition, or the scalar itself, is true.
Expr anyLane(Expr condition);
/// Returns `value` behind llvm.arithmetic.fence, which hides it from LLVM's
/// algebraic rewrites and costs no instruction.
Expr fence(Expr value);
Expr callIntrinsic(const Twine &name, Type result, ArrayRef<Expr> arguments);
/// Transposes a square matrix that is held as one vector for each row.
void transpose(MutableArrayRef<Expr> rows);

/// The loop body gets the induction variable and the carried values.
Exprs emitLoop(Expr begin, Expr end, int64_t step, ArrayRef<Expr> initial,
               function_ref<Exprs(Expr, ArrayRef<Expr>)> body);
void emitLoop(Expr begin, Expr end, int64_t step,
              function_ref<void(Expr)> body);

/// Covers [begin, end) of a dimension of `size` in vectors of `width`. Both
/// bounds must be multiples of `width`, except that `end` may be `size`. Only
/// the dimension's last vector can then be partial, and its mask is a constant
/// if `size` is static.
void emitVectorLoop(Expr begin, Expr end, const Size &size, int64_t width,
                    function_ref<void(Expr, Lanes)> body);

void emitIf(Expr condition, function_ref<void()> body);
/// `condition ? yes() : no()`, of which only one runs.
Expr emitIfElse(Expr condition, function_ref<Expr()> yes,
                function_ref<Expr()> no);

/// The coordinates of the `position`th element of a row-major array.
Exprs delinearize(Expr position, ArrayRef<Size> sizes);

} // namespace mlir::opmath

#endif // OPMATH_LIB_TARGET_COMMON_VECTORS_H
