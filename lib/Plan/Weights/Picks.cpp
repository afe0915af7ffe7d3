//===- Picks.cpp - Products whose rows choose their matrix ----------------===//

#include "opmath/Dialect/Sizes.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Weights/Body.h"
#include "opmath/Plan/Weights/Cone.h"
#include "opmath/Plan/Weights/Generator.h"
#include "opmath/Plan/Weights/Packing.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

/// A kernel scans all the picks once for each matrix, so their number is
/// limited.
constexpr uint64_t kMaxPickedMatrices = 1024;

/// The one index through which the elements of `rhs` depend on their batch.
static Value findPick(GenerateOp rhs, BodyAnalysis &analysis) {
  for (Value index : rhs.getBody()->getOps<arith::IndexCastOp>())
    if (index.getType().isIndex() && analysis.getRun(index, 1) == 0 &&
        analysis.getRun(index, 2) == 0 &&
        (analysis.getRun(index, 0) != 0 || rhs.getType().getDimSize(0) == 1) &&
        analysis.getRunWithout(rhs.getElement(), 0, index) == 0 &&
        analysis.getRange(index).umax().ult(kMaxPickedMatrices))
      return index;
  return nullptr;
}

void plan::extractPicks(ProductOp op) {
  auto rhs = op.getRhs().getDefiningOp<GenerateOp>();
  ArrayRef<int64_t> lhs = op.getLhs().getType().getShape();
  if (!rhs || lhs.size() != 3 || lhs[1] != 1 || op.getScale() ||
      op.getLhsScale() ||
      lhs[2] * rhs.getType().getDimSize(2) < kMinPickedElements)
    return;
  BodyAnalysis analysis(rhs);
  Value pick = findPick(rhs, analysis);
  if (!pick)
    return;

  ImplicitLocOpBuilder b(rhs.getLoc(), op);
  Sizes sizes = getSizes(rhs);
  Generator picks(b, sizes.front());
  IRMapping ofPicks;
  ofPicks.map(Value(rhs.getCoordinates()[0]),
              Value(picks.emit(picks.coordinates[0])));
  op.getPicksMutable().assign(picks.finish(
      picks.copy(rhs, pick, ofPicks).to<arith::IndexCastOp>(b.getI32Type()),
      b.getI32Type()));

  sizes.front() = analysis.getRange(pick).umax().getSExtValue() + 1;
  Generator matrices(b, sizes);
  IRMapping ofMatrices;
  auto replaced = llvm::to_vector_of<Value>(rhs.getCoordinates());
  replaced.front() = pick;
  for (auto [value, index] : llvm::zip(replaced, matrices.coordinates))
    ofMatrices.map(value, Value(matrices.emit(index)));
  op.getRhsMutable().set(
      matrices.finish(matrices.copy(rhs, rhs.getElement(), ofMatrices),
                      rhs.getType().getElementType()));
}
