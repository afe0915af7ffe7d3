//===- SplitReductions.cpp - Give long reductions work for many threads ---===//

#include "mlir/IR/PatternMatch.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_SPLITREDUCTIONSPASS
#include "opmath/Plan/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

constexpr int64_t kMinElements = 1 << 17;
constexpr int64_t kMinParts = 8, kMaxParts = 64;
/// With more results than these, threads can share those. Adjacent results are
/// computed in one vector, so it takes more of them.
constexpr int64_t kMaxRows = 3, kMaxColumns = 256;

static int64_t countParts(int64_t size) {
  // A divisor leaves no rest, whose slicing would keep the producer from
  // fusing.
  for (int64_t parts = kMaxParts; parts >= kMinParts; --parts)
    if (size % parts == 0)
      return parts;
  return std::min(size, kMaxParts);
}

template <typename OpTy>
static void split(OpTy op) {
  RankedTensorType type = getTensorType(op.getSelf());
  ArrayRef<int64_t> dims = op.getDim();
  if (!type.hasStaticShape() || type.getNumElements() < kMinElements ||
      op.getType().getNumElements() >
          (llvm::is_contained(dims, type.getRank() - 1) ? kMaxRows
                                                        : kMaxColumns))
    return;

  // The outermost dimension that is long enough keeps each part in one piece.
  int64_t dim = *llvm::min_element(dims, [&](int64_t a, int64_t b) {
    auto key = [&](int64_t d) {
      return std::pair(-std::min(type.getDimSize(d), kMinParts), d);
    };
    return key(a) < key(b);
  });
  int64_t size = type.getDimSize(dim), parts = countParts(size),
          head = size - size % parts;

  ImplicitLocOpBuilder b(op.getLoc(), op);
  SmallVector<int64_t> shape(type.getShape());
  shape[dim] = head / parts;
  shape.insert(shape.begin() + dim, parts);
  Value pieces =
      ReshapeOp::create(b, type.clone(shape),
                        b.createOrFold<SliceOp>(op.getSelf(), dim, 0, head, 1));
  Value partials =
      OpTy::create(b, pieces, llvm::map_to_vector(dims, [&](int64_t d) {
                     return d < dim ? d : d + 1;
                   }));

  shape.assign(op.getType().getShape().begin(), op.getType().getShape().end());
  shape[dim] = parts;
  partials =
      ReshapeOp::create(b, getTensorType(partials).clone(shape), partials);
  if (head != size) {
    Value rest = OpTy::create(
        b, SliceOp::create(b, op.getSelf(), dim, head, size, 1), dims);
    partials = CatOp::create(b, ValueRange{partials, rest}, dim);
  }
  op.getSelfMutable().set(partials);
}

namespace {
struct SplitReductions
    : opmath::impl::SplitReductionsPassBase<SplitReductions> {
  void runOnOperation() override {
    getOperation()->walk([](Operation *op) {
      TypeSwitch<Operation *>(op).Case<SumOp, ProdOp, AmaxOp, AminOp>(
          [](auto reduction) { split(reduction); });
    });
  }
};
} // namespace
