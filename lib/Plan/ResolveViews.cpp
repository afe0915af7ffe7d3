//===- ResolveViews.cpp - Turn chains of views into strided windows -------===//

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Passes.h"
#include "opmath/Plan/Plan.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_RESOLVEVIEWSPASS
#include "opmath/Plan/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

static Value createCopy(ImplicitLocOpBuilder &b, Value source) {
  RankedTensorType type = getTensorType(source);
  Value empty = tensor::EmptyOp::create(b, type, ValueRange());
  AffineMap identity = b.getMultiDimIdentityMap(type.getRank());
  return linalg::GenericOp::create(
             b, type, source, empty, ArrayRef{identity, identity},
             SmallVector(type.getRank(), utils::IteratorType::parallel),
             [](OpBuilder &body, Location loc, ValueRange elements) {
               linalg::YieldOp::create(body, loc, elements.front());
             })
      .getResult(0);
}

/// The strides with which a window of `from` reads as `to`, if there are any.
static std::optional<SmallVector<int64_t>>
getReshapedStrides(ArrayRef<int64_t> from, ArrayRef<int64_t> strides,
                   ArrayRef<int64_t> to) {
  SmallVector<int64_t> result(to.size(), 0);
  if (llvm::is_contained(from, 0))
    return result;
  // Walk outward, taking each new dimension from a run of evenly spaced
  // elements.
  int64_t runSize = 1, runStride = 1, next = std::ssize(from);
  for (int64_t dim : llvm::reverse(llvm::seq(std::ssize(to)))) {
    while (runSize % to[dim] != 0) {
      --next;
      if (runSize == 1)
        runStride = strides[next];
      else if (from[next] != 1 && strides[next] != runSize * runStride)
        return std::nullopt;
      runSize *= from[next];
    }
    result[dim] = runStride;
    runSize /= to[dim];
    runStride *= to[dim];
  }
  return result;
}

static Layout getReshapeLayout(ImplicitLocOpBuilder &b, Value source,
                               ArrayRef<int64_t> shape) {
  Layout layout = Layout::of(source);
  auto strides = getReshapedStrides(getTensorType(source).getShape(),
                                    layout.strides, shape);
  if (!strides)
    return {createCopy(b, source), 0, computeStrides(shape)};
  layout.strides = *strides;
  return layout;
}

static std::optional<Layout> getSliceLayout(tensor::ExtractSliceOp op) {
  if (op->getNumOperands() != 1)
    return std::nullopt;
  Layout source = Layout::of(op.getSource());
  Layout layout{source.owner, source.offset, {}};
  llvm::SmallBitVector dropped = op.getDroppedDims();
  for (auto [dim, stride, start, step] : llvm::enumerate(
           source.strides, op.getStaticOffsets(), op.getStaticStrides())) {
    layout.offset += start * stride;
    if (!dropped.test(dim))
      layout.strides.push_back(step * stride);
  }
  return layout;
}

/// Whether `op` is worth running although it only copies: its result must be
/// dense anyway.
static bool isNeededCopy(linalg::GenericOp op) {
  return llvm::any_of(op->getUsers(),
                      llvm::IsaPred<func::ReturnOp, tensor::ConcatOp>);
}

static std::optional<Layout> getCopyLayout(linalg::GenericOp op) {
  if (!isCopy(op) || isNeededCopy(op) ||
      !isa<TensorType>(op.getInputs().front().getType()))
    return std::nullopt;
  Layout layout = Layout::of(op.getInputs().front());
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  layout.strides = applyPermutationMap<int64_t>(
      maps.back(), getLoopStrides(maps.front(), layout.strides));
  return layout;
}

static Layout getWindowLayout(ImplicitLocOpBuilder &b, AsStridedOp op) {
  Layout source = Layout::of(op.getSelf());
  if (!source.isWhole(op.getSelf().getType().getShape()))
    source.owner = createCopy(b, op.getSelf());
  return {source.owner, static_cast<int64_t>(op.getOffset()),
          llvm::to_vector(op.getStrides())};
}

static std::optional<Layout> getViewLayout(ImplicitLocOpBuilder &b,
                                           Operation *op) {
  return TypeSwitch<Operation *, std::optional<Layout>>(op)
      .Case<tensor::ExpandShapeOp, tensor::CollapseShapeOp>([&](auto reshape) {
        return getReshapeLayout(b, reshape.getSrc(),
                                reshape.getType().getShape());
      })
      .Case([&](tensor::CastOp cast) { return Layout::of(cast.getSource()); })
      .Case([&](AsStridedOp window) { return getWindowLayout(b, window); })
      .Case(getSliceLayout)
      .Case(getCopyLayout)
      .Default(std::nullopt);
}

static Value createWindow(ImplicitLocOpBuilder &b, const Layout &layout,
                          RankedTensorType type) {
  Value owner = layout.owner;
  RankedTensorType ownerType =
      getTensorType(owner).clone(type.getElementType());
  if (ownerType != owner.getType())
    owner = tensor::BitcastOp::create(b, ownerType, owner);
  return AsStridedOp::create(b, type, owner, layout.offset, layout.strides);
}

static bool isComputed(Value value) {
  Operation *op = value.getDefiningOp();
  return op &&
         (isa<linalg::GenericOp, tensor::ConcatOp>(op) || plan::isKernelOp(op));
}

/// Each result needs an owner of its own, which can live in the caller's
/// buffer.
static void copyResults(ImplicitLocOpBuilder &b, func::ReturnOp op) {
  DenseSet<Value> taken;
  for (OpOperand &result : op->getOpOperands()) {
    Layout layout = Layout::of(result.get());
    if (!isComputed(layout.owner) ||
        !layout.isWhole(getTensorType(result.get()).getShape()) ||
        !taken.insert(layout.owner).second)
      result.set(createCopy(b, result.get()));
  }
}

/// Each part is written straight into its place, so nothing else may read it.
static void copyParts(ImplicitLocOpBuilder &b, tensor::ConcatOp op) {
  for (OpOperand &part : op->getOpOperands())
    if (!part.get().getDefiningOp<linalg::GenericOp>() ||
        !part.get().hasOneUse())
      part.set(createCopy(b, part.get()));
}

/// Kernels read a matrix along one of `dims`, which count from the end.
static void makeDense(ImplicitLocOpBuilder &b, OpOperand &matrix,
                      ArrayRef<int64_t> dims) {
  if (llvm::none_of(dims, [&](int64_t dim) {
        return getTensorType(matrix.get()).getShape().end()[-dim] == 1 ||
               Layout::of(matrix.get()).strides.end()[-dim] == 1;
      }))
    matrix.set(createCopy(b, matrix.get()));
}

/// A fill that is read as a tensor becomes a broadcast constant.
static void resolveFill(ImplicitLocOpBuilder &b, linalg::FillOp op) {
  TypedAttr value;
  if (!matchPattern(op.value(), m_Constant(&value)))
    return;
  auto type = getTensorType(op.getResult(0));
  Value constant = arith::ConstantOp::create(
      b, DenseElementsAttr::get(type, static_cast<Attribute>(value)));
  op.getResult(0).replaceAllUsesWith(constant);
}

/// A splat needs the memory of one element.
static void resolveSplat(ImplicitLocOpBuilder &b, arith::ConstantOp op) {
  auto splat = dyn_cast<SplatElementsAttr>(op.getValue());
  if (!splat || !isa<TensorType>(op.getType()) || splat.getNumElements() <= 1)
    return;
  RankedTensorType type = getTensorType(op);
  Value element = arith::ConstantOp::create(
      b, splat.resizeSplat(type.clone(ArrayRef<int64_t>())));
  op.replaceAllUsesWith(createWindow(
      b, {element, 0, SmallVector<int64_t>(type.getRank(), 0)}, type));
}

namespace {
struct ResolveViews : opmath::impl::ResolveViewsPassBase<ResolveViews> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (function.isExternal())
      return;
    if (!function.getBody().hasOneBlock() ||
        !llvm::all_of(llvm::concat<const Type>(function.getArgumentTypes(),
                                               function.getResultTypes()),
                      llvm::IsaPred<RankedTensorType>)) {
      emitError(function.getLoc(), "code generation needs a function of one "
                                   "block, from tensors to tensors");
      return signalPassFailure();
    }

    Block &body = function.front();
    for (auto fill : body.getOps<linalg::FillOp>()) {
      ImplicitLocOpBuilder b(fill.getLoc(), fill);
      resolveFill(b, fill);
    }
    for (Operation &op : llvm::make_early_inc_range(body)) {
      ImplicitLocOpBuilder b(op.getLoc(), &op);
      if (std::optional<Layout> layout = getViewLayout(b, &op)) {
        Value view = op.getResult(0);
        view.replaceAllUsesWith(createWindow(b, *layout, getTensorType(view)));
        op.erase();
        continue;
      }
      TypeSwitch<Operation *>(&op)
          .Case([&](arith::ConstantOp op) { resolveSplat(b, op); })
          .Case([&](plan::ProductOp op) {
            makeDense(b, op.getLhsMutable(), {1});
            makeDense(b, op.getRhsMutable(), {1, 2});
          })
          .Case([&](plan::PackOp op) {
            makeDense(b, op.getRhsMutable(), {1, 2});
          })
          .Case([&](EmbeddingBagOp op) {
            makeDense(b, op.getTableMutable(), {1});
          })
          .Case([&](tensor::ConcatOp op) { copyParts(b, op); })
          .Case([&](func::ReturnOp op) { copyResults(b, op); });
    }
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
      if (isOpTriviallyDead(&op))
        op.erase();
  }
};
} // namespace
