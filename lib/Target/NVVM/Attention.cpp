//===- Attention.cpp - What all kernels of attention share ----------------===//

#include "Attention.h"

#include "../Common/Numerics.h"
#include "Schedules.h"
#include "TensorCores.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Interfaces/Promotion.h"

#include <numbers>

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

Attention::Attention(Kernel &kernel, AttentionOp op)
    : kernel(kernel), op(op), element(op.getType().getElementType()),
      type(getComputeType(element)), queries(kernel, op.getQuery()),
      keys(kernel, op.getKey()), values(kernel, op.getValue()) {
  // A positive scale does not change which score is the greatest.
  double scale = op.getScale().convertToDouble();
  if (element != type && !op.getMask() && scale > 0 && scale <= 1)
    deferredScale = scale;
}

bool Attention::suitsTensorCores() const {
  auto fits = [&](const Matrix *matrix) {
    return matrix->units.element == element && matrix->sizeK % 16 == 0 &&
           matrix->sizeK > 0 && matrix->sizeK <= kMaxHeadDim;
  };
  return element.getIntOrFloatBitWidth() == 16 &&
         llvm::all_of(std::array{&queries, &keys, &values}, fits);
}

int64_t Attention::countSharingHeads() const {
  ArrayRef<int64_t> batch =
      getTensorType(op->getResult(0)).getShape().drop_back(2);
  unsigned last = batch.size() - 1;
  return !batch.empty() && ShapedType::isStatic(batch.back()) &&
                 keys.isSharedAlong(last) && values.isSharedAlong(last)
             ? batch.back()
             : 1;
}

int64_t Attention::chooseWidth(const Matrix &matrix) {
  return matrix.isDense()
             ? fitWidth(128 / matrix.getCodeBits(), matrix.sizeK, matrix.units)
             : 1;
}

int64_t Attention::countRowLanes() const {
  return std::min(
      ceilToPowerOfTwo(std::max(keys.sizeK / chooseWidth(keys),
                                values.sizeK / chooseWidth(values))),
      kWarpLanes);
}

Sizes Attention::countTiles(int64_t tileQueries) const {
  Sizes counts = getSizes(op->getResult(0));
  counts.pop_back();
  counts.back() = counts.back().ceilDiv(tileQueries);
  return counts;
}

void Attention::setBatch(ArrayRef<Expr> batch) {
  for (Matrix *matrix : {&queries, &keys, &values})
    matrix->setBatch(batch);
}

Expr Attention::countKeys(Expr end) const {
  Expr count = kernel.index(keys.rows);
  return AttentionOp(op).getCausal() ? count.atMost(end) : count;
}

Expr Attention::score(Expr product, const Query &query, Expr key,
                      bool isAtEdge) {
  Expr result = product * (op.getScale().convertToDouble() / deferredScale);
  if (Value mask = op.getMask()) {
    Exprs coordinates = query.batch;
    coordinates.append({query.position.atMost(kernel.index(queries.rows - 1)),
                        key.atMost(kernel.index(keys.rows - 1))});
    for (auto [coordinate, size] :
         llvm::zip(coordinates, getTensorType(mask).getShape()))
      coordinate = size == 1 ? kernel.index(0) : coordinate;
    Buffer buffer = kernel.getBuffer(mask);
    result = result + convertElement(buffer.load(buffer.locate(coordinates),
                                                 Lanes::scalar()),
                                     buffer.element, type);
  }
  return isAtEdge
             ? (key < countKeys(query.position + 1)).select(result, -INFINITY)
             : result;
}

Expr Attention::weigh(Expr score, Expr maxScore) const {
  if (element == type)
    return weighScore(score, maxScore, element);
  // The approximate instruction is accurate enough for a result that is rounded
  // to 16 bits.
  Expr exponent =
      shiftScore(score, maxScore) * (deferredScale * std::numbers::log2e);
  return emitAssembly(kernel.b, "ex2.approx.ftz.f32 $0, $1;", "=f,f", type,
                      exponent, /*isPure=*/true)
      .front();
}

Expr Attention::advance(RunningSoftmax &softmax, MutableArrayRef<Expr> scores,
                        int64_t lanes) const {
  auto takeGreater = [](Expr lhs, Expr rhs) {
    return lhs.apply<arith::MaximumFOp>(rhs);
  };
  Expr maxScore = kernel.combineLanes(
      takeGreater(softmax.maxScore,
                  reduceLanes(makeVector(scores), takeGreater)),
      lanes, takeGreater);
  Expr decay = weigh(softmax.maxScore, maxScore);
  for (Expr &score : scores)
    score = weigh(score, maxScore);
  softmax = {maxScore, softmax.total.fma(decay, reduceLanes(makeVector(scores),
                                                            std::plus()))};
  return decay;
}

void Attention::store(Expr sums, Expr total, const Query &query, Expr column) {
  Buffer result = kernel.getBuffer(op).along(query.batch.size() + 1);
  Exprs coordinates = query.batch;
  coordinates.append({query.position, column});
  Expr means = element == type
                   ? divideByTotal(sums, total)
                   : sums * spread(divideByTotal(constant(1), total), sums);
  result.store(convertElement(means, type, element), result.locate(coordinates),
               Lanes::full(sums.getLanes()), result.strides.back());
}

Exprs Attention::startSoftmaxes() const {
  return {constant(-INFINITY), constant(0), constant(-INFINITY), constant(0)};
}

Attention::Weights Attention::advanceBoth(MutableArrayRef<Expr> softmaxes,
                                          ArrayRef<Expr> products,
                                          const ForBothQueries<Query> &own,
                                          Expr firstKey, bool isAtEdge) {
  // For each of the two queries, a lane has two keys of every eight.
  ForBothQueries<Exprs> scores;
  Expr ownKey = firstKey + (kernel.getLane() & 3) * 2;
  for (auto [i, product] : llvm::enumerate(products))
    scores[i % 4 / 2].push_back(
        score(product, own[i % 4 / 2], ownKey + (i / 4 * 8 + i % 2), isAtEdge));
  Weights weights;
  Exprs decays;
  for (int64_t half : {0, 1}) {
    RunningSoftmax softmax{softmaxes[2 * half], softmaxes[2 * half + 1]};
    decays.append(2, advance(softmax, scores[half], 4));
    softmaxes[2 * half] = softmax.maxScore;
    softmaxes[2 * half + 1] = softmax.total;
    for (size_t i = 0; i < scores[half].size(); i += 2)
      weights.pairs[half].append(toWords(convertElement(
          makeVector(ArrayRef(scores[half]).slice(i, 2)), type, element)));
  }
  weights.decay = makeVector(decays);
  return weights;
}

void Attention::storeBoth(ArrayRef<Expr> softmaxes, ArrayRef<Expr> sums,
                          const ForBothQueries<Query> &own) {
  for (int64_t half : {0, 1}) {
    Expr total = kernel.combineLanes(softmaxes[2 * half + 1], 4, std::plus());
    emitIf(own[half].position < kernel.index(queries.rows), [&] {
      for (auto [number, four] : llvm::enumerate(sums))
        store(slice(four, 2 * half, 2), total, own[half],
              (kernel.getLane() & 3) * 2 + number * kMmaN);
    });
  }
}

Exprs Attention::readWords(function_ref<Expr(Expr)> load) const {
  Exprs words;
  for (int64_t k = 0; k < keys.sizeK; k += 4 * getSpan())
    words.append(toWords(load((kernel.getLane() & 3) * getSpan() + k)));
  return words;
}

void nvvm::emitAttention(Kernel &kernel, AttentionOp op) {
  if (llvm::is_contained(op.getType().getShape(), 0))
    return;
  Attention attention(kernel, op);
  plan::Schedule schedule = plan::getSchedules(op).back();
  if (schedule.kind == plan::ScheduleKind::Stream)
    emitStreamedAttention(attention, schedule);
  else if (schedule.kind == plan::ScheduleKind::Staged)
    emitStagedAttention(attention, schedule);
  else
    emitSpecializedAttention(attention, schedule);
}
