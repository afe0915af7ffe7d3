//===- Vectors.cpp - Loops and shuffles on 1-D vectors --------------------===//

#include "Vectors.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "opmath/Interfaces/Promotion.h"

using namespace mlir;
using namespace mlir::opmath;

Expr Lanes::getMask(ImplicitLocOpBuilder &b) const {
  if (count)
    return getSteps(b).to<arith::IndexCastOp>(b.getI32Type()) <
           broadcast(count.to<arith::IndexCastOp>(b.getI32Type()), *this);
  SmallVector<bool> mask(width, false);
  std::fill_n(mask.begin(), active, true);
  return {b, arith::ConstantOp::create(b, b.getBoolVectorAttr(mask))};
}

Expr Lanes::getSteps(ImplicitLocOpBuilder &b) const {
  auto steps = llvm::to_vector(llvm::seq(width));
  return {b, arith::ConstantOp::create(b, b.getIndexVectorAttr(steps))};
}

Expr opmath::broadcast(Expr value, Lanes lanes) {
  if (lanes.isScalar() || isa<VectorType>(value.getType()))
    return value;
  // LLVM would move a narrow float through f32, by library calls.
  if (isNarrowFloat(value.getType()))
    return broadcast(value.bits(), lanes).bitcast(value.getType());
  ImplicitLocOpBuilder &b = value.getBuilder();
  return {b, b.createOrFold<vector::BroadcastOp>(lanes.getType(value.getType()),
                                                 value)};
}

Expr opmath::pickLanes(Expr first, Expr second, ArrayRef<int64_t> positions) {
  ImplicitLocOpBuilder &b = first.getBuilder();
  return {b, b.createOrFold<vector::ShuffleOp>(first, second, positions)};
}

Expr opmath::slice(Expr vector, int64_t start, int64_t count) {
  return pickLanes(vector, vector,
                   llvm::to_vector(llvm::seq(start, start + count)));
}

Expr opmath::concatenate(ArrayRef<Expr> parts) {
  if (parts.size() == 1)
    return parts.front();
  Expr low = concatenate(parts.take_front(parts.size() / 2));
  Expr high = concatenate(parts.drop_front(parts.size() / 2));
  return pickLanes(low, high, llvm::to_vector(llvm::seq(2 * low.getLanes())));
}

Expr opmath::takeEvery(Expr vector, int64_t start, int64_t step) {
  SmallVector<int64_t> positions;
  for (int64_t lane = start; lane < vector.getLanes(); lane += step)
    positions.push_back(lane);
  return pickLanes(vector, vector, positions);
}

Expr opmath::interleave(ArrayRef<Expr> parts) {
  Expr all = concatenate(parts);
  int64_t count = std::ssize(parts), lanes = parts.front().getLanes();
  return pickLanes(
      all, all,
      llvm::map_to_vector(llvm::seq(count * lanes), [&](int64_t lane) {
        return lane % count * lanes + lane / count;
      }));
}

Expr opmath::spread(Expr value, Expr model) {
  if (!isa<VectorType>(model.getType()))
    return value;
  if (!isa<VectorType>(value.getType()))
    return broadcast(value, Lanes::full(model.getLanes()));
  int64_t repeats = model.getLanes() / value.getLanes();
  return pickLanes(
      value, value,
      llvm::map_to_vector(llvm::seq(model.getLanes()),
                          [&](int64_t lane) { return lane / repeats; }));
}

Expr opmath::reinterpret(Expr vector, Type element) {
  ImplicitLocOpBuilder &b = vector.getBuilder();
  int64_t lanes =
      vector.getLanes() * vector.getWidth() / element.getIntOrFloatBitWidth();
  return {b, b.createOrFold<vector::BitCastOp>(VectorType::get(lanes, element),
                                               vector)};
}

Expr opmath::reduceLanes(Expr vector, function_ref<Expr(Expr, Expr)> combine) {
  for (int64_t half = vector.getLanes() / 2; half > 0; half /= 2)
    vector = combine(slice(vector, 0, half), slice(vector, half, half));
  ImplicitLocOpBuilder &b = vector.getBuilder();
  return {b, vector::ExtractOp::create(b, vector, 0)};
}

Expr opmath::sumEach(ArrayRef<Expr> vectors) {
  if (vectors.size() == 1)
    return vectors.front();
  size_t half = vectors.size() / 2;
  Expr both = concatenate(
      {sumEach(vectors.take_front(half)), sumEach(vectors.drop_front(half))});
  return takeEvery(both, 0, 2) + takeEvery(both, 1, 2);
}

Expr opmath::anyLane(Expr condition) {
  if (!isa<VectorType>(condition.getType()))
    return condition;
  ImplicitLocOpBuilder &b = condition.getBuilder();
  return {b,
          vector::ReductionOp::create(b, vector::CombiningKind::OR, condition)};
}

Expr opmath::callIntrinsic(const Twine &name, Type result,
                           ArrayRef<Expr> arguments) {
  ImplicitLocOpBuilder &b = arguments.front().getBuilder();
  auto call = LLVM::CallIntrinsicOp::create(
      b, result, b.getStringAttr(name), llvm::to_vector_of<Value>(arguments));
  return {b, call.getResult(0)};
}

Expr opmath::fence(Expr value) {
  return callIntrinsic("llvm.arithmetic.fence", value.getType(), value);
}

void opmath::transpose(MutableArrayRef<Expr> rows) {
  // Each round swaps one bit of the row number with that bit of the lane
  // number.
  int64_t size = std::ssize(rows);
  for (int64_t bit = 1; bit < size; bit *= 2) {
    SmallVector<int64_t> low, high;
    for (int64_t lane : llvm::seq(size)) {
      low.push_back(lane & bit ? size + lane - bit : lane);
      high.push_back(low.back() + bit);
    }
    for (int64_t row : llvm::seq(size)) {
      if (row & bit)
        continue;
      Expr first = rows[row], second = rows[row + bit];
      rows[row] = pickLanes(first, second, low);
      rows[row + bit] = pickLanes(first, second, high);
    }
  }
}

static Exprs toExprs(ImplicitLocOpBuilder &b, ValueRange values) {
  return llvm::map_to_vector<4>(values,
                                [&](Value value) { return Expr(b, value); });
}

/// Fills `block` with the ops of `body`. Unlike in a builder's callback, the
/// block is already attached to the module while `body` runs.
static void fillBlock(ImplicitLocOpBuilder &b, Block *block,
                      function_ref<Exprs()> body) {
  OpBuilder::InsertionGuard guard(b);
  block->clear();
  b.setInsertionPointToStart(block);
  scf::YieldOp::create(b, llvm::to_vector_of<Value>(body()));
}

Exprs opmath::emitLoop(Expr begin, Expr end, int64_t step,
                       ArrayRef<Expr> initial,
                       function_ref<Exprs(Expr, ArrayRef<Expr>)> body) {
  std::optional<int64_t> first = getConstantIntValue(Value(begin));
  std::optional<int64_t> last = getConstantIntValue(Value(end));
  if (first && last && *last - *first <= step)
    return *last > *first ? body(begin, initial) : Exprs(initial);

  ImplicitLocOpBuilder &b = begin.getBuilder();
  auto loop = scf::ForOp::create(b, begin, end, begin.like(step),
                                 llvm::to_vector_of<Value>(initial));
  fillBlock(b, loop.getBody(), [&] {
    return body({b, loop.getInductionVar()},
                toExprs(b, loop.getRegionIterArgs()));
  });
  return toExprs(b, loop.getResults());
}

void opmath::emitLoop(Expr begin, Expr end, int64_t step,
                      function_ref<void(Expr)> body) {
  emitLoop(begin, end, step, {}, [&](Expr position, ArrayRef<Expr>) {
    body(position);
    return Exprs();
  });
}

void opmath::emitVectorLoop(Expr begin, Expr end, const Size &size,
                            int64_t width,
                            function_ref<void(Expr, Lanes)> body) {
  if (!size.isStatic() && !size.isMultipleOf(width)) {
    Expr whole = end & -width;
    emitLoop(begin, whole, width,
             [&](Expr position) { body(position, Lanes::full(width)); });
    return emitIf(end > whole,
                  [&] { body(whole, {width, width, end - whole}); });
  }
  int64_t known = size.isStatic() ? size.get() : width;
  int64_t rest = known % width, whole = known - rest;
  if (whole > 0)
    emitLoop(begin, rest ? end.atMost(whole) : end, width,
             [&](Expr position) { body(position, Lanes::full(width)); });
  if (rest > 0)
    emitIf(end > whole, [&] { body(end.like(whole), {width, rest}); });
}

void opmath::emitIf(Expr condition, function_ref<void()> body) {
  if (std::optional<int64_t> known = getConstantIntValue(Value(condition))) {
    if (*known)
      body();
    return;
  }
  ImplicitLocOpBuilder &b = condition.getBuilder();
  fillBlock(b,
            scf::IfOp::create(b, Value(condition), /*withElseRegion=*/false)
                .thenBlock(),
            [&] {
              body();
              return Exprs();
            });
}

Expr opmath::emitIfElse(Expr condition, function_ref<Expr()> yes,
                        function_ref<Expr()> no) {
  ImplicitLocOpBuilder &b = condition.getBuilder();
  auto branch = scf::IfOp::create(b, condition.getType(), condition,
                                  /*withElseRegion=*/true);
  fillBlock(b, branch.thenBlock(), [&] { return Exprs{yes()}; });
  fillBlock(b, branch.elseBlock(), [&] { return Exprs{no()}; });
  branch.getResult(0).setType(branch.thenYield().getOperand(0).getType());
  return {b, branch.getResult(0)};
}

Exprs opmath::delinearize(Expr position, ArrayRef<Size> sizes) {
  Exprs coordinates(sizes.size());
  for (size_t dim = sizes.size(); dim-- > 0;) {
    Expr size = sizes[dim].emit(position.getBuilder());
    coordinates[dim] =
        dim == 0 ? position : position.apply<arith::RemUIOp>(size);
    position = position.apply<arith::DivUIOp>(size);
  }
  return coordinates;
}
