//===- ResolveViews.cpp - Turn chains of views into strided windows -------===//

#include "Scalars.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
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
  Value empty =
      tensor::EmptyOp::create(b, createSizes(b, source), type.getElementType());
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
static std::optional<Sizes> getReshapedStrides(ArrayRef<Size> from,
                                               ArrayRef<Size> strides,
                                               ArrayRef<Size> to) {
  Sizes result(to.size(), 0);
  if (llvm::is_contained(from, 0))
    return result;
  // Walk outward, taking each new dimension from a run of evenly spaced
  // elements.
  Size runSize = 1, runStride = 1;
  int64_t next = std::ssize(from);
  for (int64_t dim : llvm::reverse(llvm::seq(std::ssize(to)))) {
    std::optional<Size> rest;
    while (!(rest = runSize.divide(to[dim]))) {
      if (next-- == 0)
        return std::nullopt;
      if (runSize == 1)
        runStride = strides[next];
      else if (from[next] != 1 && strides[next] != runSize * runStride)
        return std::nullopt;
      runSize *= from[next];
    }
    result[dim] = runStride;
    runSize = *rest;
    runStride *= to[dim];
  }
  return result;
}

static Layout getReshapeLayout(ImplicitLocOpBuilder &b, Value source,
                               ArrayRef<Size> shape) {
  Layout layout = Layout::of(source);
  Sizes from = getSizes(source);
  // Sizes that are spelt differently may not divide each other.
  std::optional<Sizes> strides =
      layout.strides == getDenseStrides(from)
          ? getDenseStrides(shape)
          : getReshapedStrides(from, layout.strides, shape);
  if (!strides)
    return {createCopy(b, source), 0, getDenseStrides(shape)};
  layout.strides = *strides;
  return layout;
}

static std::optional<Layout> getSliceLayout(tensor::ExtractSliceOp op) {
  Layout source = Layout::of(op.getSource());
  Layout layout{source.owner, source.offset, {}};
  llvm::SmallBitVector dropped = op.getDroppedDims();
  for (auto [dim, stride, first, gap] : llvm::enumerate(
           source.strides, op.getMixedOffsets(), op.getMixedStrides())) {
    std::optional<Size> start = findSize(first), step = findSize(gap);
    if (!start || !step)
      return std::nullopt;
    layout.offset += *start * stride;
    if (!dropped.test(dim))
      layout.strides.push_back(*step * stride);
  }
  return layout;
}

/// Whether `op` is worth running although it only copies: its result must be
/// dense anyway.
static bool isNeededCopy(linalg::GenericOp op) {
  return llvm::any_of(op->getUsers(),
                      llvm::IsaPred<func::ReturnOp, scf::YieldOp, scf::WhileOp,
                                    tensor::ConcatOp>);
}

static std::optional<Layout> getCopyLayout(linalg::GenericOp op) {
  if (!isCopy(op) || isNeededCopy(op) ||
      !isa<TensorType>(op.getInputs().front().getType()))
    return std::nullopt;
  Layout layout = Layout::of(op.getInputs().front());
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  layout.strides = applyPermutationMap<Size>(
      maps.back(), getLoopStrides(maps.front(), layout.strides));
  return layout;
}

static Layout getWindowLayout(ImplicitLocOpBuilder &b, AsStridedOp op) {
  Layout source = Layout::of(op.getSelf());
  if (!source.isWhole(getSizes(op.getSelf())))
    source.owner = createCopy(b, op.getSelf());
  return {source.owner, static_cast<int64_t>(op.getOffset()),
          toSizes(op.getStrides())};
}

static std::optional<Layout> getViewLayout(ImplicitLocOpBuilder &b,
                                           Operation *op) {
  return TypeSwitch<Operation *, std::optional<Layout>>(op)
      .Case<tensor::ExpandShapeOp, tensor::CollapseShapeOp>([&](auto reshape) {
        return getReshapeLayout(b, reshape.getSrc(), getSizes(reshape));
      })
      .Case([&](tensor::CastOp cast) { return Layout::of(cast.getSource()); })
      .Case([&](AsStridedOp window) { return getWindowLayout(b, window); })
      .Case(getSliceLayout)
      .Case(getCopyLayout)
      .Default(std::nullopt);
}

static Value createWindow(ImplicitLocOpBuilder &b, const Layout &layout,
                          Value view) {
  RankedTensorType type = getTensorType(view);
  Value owner = layout.owner;
  RankedTensorType ownerType =
      getTensorType(owner).clone(type.getElementType());
  if (ownerType != owner.getType())
    owner = tensor::BitcastOp::create(b, ownerType, owner);
  auto window = plan::ViewOp::create(
      b, type, owner, getSizesAttr(b.getContext(), layout.offset),
      getSizesAttr(b.getContext(), layout.strides));
  setResultSizes(window, getSizes(view));
  return window;
}

/// Whether `use` is of all of a tensor that is computed in the user's block,
/// and so can be placed where the user wants it.
static bool isPlaceable(OpOperand &use) {
  Layout layout = Layout::of(use.get());
  Operation *op = layout.owner.getDefiningOp();
  return op && op->getBlock() == use.getOwner()->getBlock() &&
         (isa<linalg::GenericOp, tensor::ConcatOp>(op) ||
          plan::isKernelOp(op) || plan::isControlFlow(op)) &&
         layout.isWhole(getSizes(use.get()));
}

/// Whether no op but `reader` reads the memory of `value`.
static bool isReadOnlyBy(Value value, OpOperand &reader) {
  return llvm::all_of(value.getUses(), [&](OpOperand &use) {
    return &use == &reader ||
           (isa<plan::ViewOp, tensor::BitcastOp>(use.getOwner()) &&
            isReadOnlyBy(use.getOwner()->getResult(0), reader));
  });
}

static bool canScatterInPlace(ScatterOp op, BlockArgument argument) {
  Layout self = Layout::of(op.getSelf());
  return self.owner == argument && self.isWhole(getSizes(op)) &&
         isReadOnlyBy(argument, op.getSelfMutable());
}

/// Each result needs an owner of its own, which can live in the buffer of the
/// caller or the `scf` op. An argument is overwritten only after all that reads
/// it.
static void copyResults(ImplicitLocOpBuilder &b, Operation *op) {
  DenseSet<Value> taken;
  SmallVector<OpOperand *> updates;
  for (OpOperand &result : op->getOpOperands()) {
    Layout layout = Layout::of(result.get());
    bool isOwner = isPlaceable(result);
    BlockArgument updated = plan::findUpdated(result);
    if (result.get() == updated && isa<scf::YieldOp>(op))
      continue;
    auto scatter = layout.owner.getDefiningOp<ScatterOp>();
    if (!updated) {
      if (!isOwner || !taken.insert(layout.owner).second)
        result.set(createCopy(b, result.get()));
    } else if (isOwner && scatter && canScatterInPlace(scatter, updated) &&
               taken.insert(scatter).second) {
      scatter->setAttr(plan::kInPlaceAttrName, b.getUnitAttr());
    } else {
      if (isa<BlockArgument>(layout.owner))
        result.set(createCopy(b, result.get()));
      updates.push_back(&result);
    }
  }
  for (OpOperand *result : updates)
    result->set(createCopy(b, result->get()));
}

/// A loop overwrites the tensors that it starts with.
static void copyInits(ImplicitLocOpBuilder &b, scf::WhileOp op) {
  for (OpOperand &init : op->getOpOperands())
    if (!isPlaceable(init) || !isReadOnlyBy(Layout::of(init.get()).owner, init))
      init.set(createCopy(b, init.get()));
}

/// Each part is written straight into its place, so nothing else may read it.
static void copyParts(ImplicitLocOpBuilder &b, tensor::ConcatOp op) {
  for (OpOperand &part : op->getOpOperands())
    if (!part.get().getDefiningOp<linalg::GenericOp>() || !isPlaceable(part) ||
        !part.get().hasOneUse())
      part.set(createCopy(b, part.get()));
}

/// Kernels read a matrix along one of `dims`, which count from the end.
static void makeDense(ImplicitLocOpBuilder &b, OpOperand &matrix,
                      ArrayRef<int64_t> dims) {
  if (!dims.empty() && !matrix.get().getDefiningOp<plan::GenerateOp>() &&
      llvm::none_of(dims, [&](int64_t dim) {
        return getTensorType(matrix.get()).getShape().end()[-dim] == 1 ||
               Layout::of(matrix.get()).strides.end()[-dim] == 1;
      }))
    matrix.set(createCopy(b, matrix.get()));
}

/// A tensor that `op` reads in a loop of its body, as a stencil does once for
/// each tap, is worth a copy that vectors can be loaded from.
static void makeRepeatedReadsDense(ImplicitLocOpBuilder &b,
                                   linalg::GenericOp op) {
  op.walk([&](tensor::ExtractOp read) {
    if (isa<scf::ForOp>(read->getParentOp()) && !read.getIndices().empty())
      if (auto last = read.getIndices().back().getDefiningOp<linalg::IndexOp>();
          last && last.getDim() + 1 == op.getNumLoops())
        makeDense(b, read.getTensorMutable(), {1});
  });
}

/// A fill that is read as a tensor becomes a broadcast constant.
static void resolveFill(ImplicitLocOpBuilder &b, linalg::FillOp op) {
  TypedAttr value;
  if (!matchPattern(op.value(), m_Constant(&value)))
    return;
  Value filled = op.getResult(0);
  RankedTensorType type = getTensorType(filled);
  Value element = arith::ConstantOp::create(
      b, DenseElementsAttr::get(type.clone(ArrayRef<int64_t>()),
                                static_cast<Attribute>(value)));
  filled.replaceAllUsesWith(
      createWindow(b, {element, 0, Sizes(type.getRank(), 0)}, filled));
}

/// A splat needs the memory of one element.
static void resolveSplat(ImplicitLocOpBuilder &b, arith::ConstantOp op) {
  auto splat = dyn_cast<SplatElementsAttr>(op.getValue());
  if (!splat || !isa<TensorType>(op.getType()) || splat.getNumElements() <= 1)
    return;
  RankedTensorType type = getTensorType(op);
  Value element = arith::ConstantOp::create(
      b, splat.resizeSplat(type.clone(ArrayRef<int64_t>())));
  op.replaceAllUsesWith(
      createWindow(b, {element, 0, Sizes(type.getRank(), 0)}, op));
}

static void resolveViews(Block &body) {
  for (auto fill : body.getOps<linalg::FillOp>()) {
    ImplicitLocOpBuilder b(fill.getLoc(), fill);
    resolveFill(b, fill);
  }
  for (Operation &op : llvm::make_early_inc_range(body)) {
    ImplicitLocOpBuilder b(op.getLoc(), &op);
    if (std::optional<Layout> layout = getViewLayout(b, &op)) {
      Value view = op.getResult(0);
      view.replaceAllUsesWith(createWindow(b, *layout, view));
      op.erase();
      continue;
    }
    TypeSwitch<Operation *>(&op)
        .Case([&](arith::ConstantOp op) { resolveSplat(b, op); })
        .Case([&](plan::KernelOpInterface op) {
          for (OpOperand &operand : op->getOpOperands())
            makeDense(b, operand, op.getDenseDims(operand));
        })
        .Case([&](linalg::GenericOp op) { makeRepeatedReadsDense(b, op); })
        .Case([&](tensor::ConcatOp op) { copyParts(b, op); })
        .Case([&](scf::WhileOp op) { copyInits(b, op); })
        .Case<func::ReturnOp, scf::YieldOp>(
            [&](auto op) { copyResults(b, op); });
  }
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
                      llvm::IsaPred<RankedTensorType, IndexType>) ||
        llvm::any_of(function.getResultTypes(), llvm::IsaPred<IndexType>)) {
      emitError(function.getLoc(), "code generation needs a function of one "
                                   "block, from tensors to tensors");
      return signalPassFailure();
    }

    // Folding may have made a condition a constant.
    plan::boxConditions(function);
    SmallVector<Block *> blocks = plan::getKernelBlocks(function);
    for (Block *block : blocks)
      resolveViews(*block);
    for (Block *block : llvm::reverse(blocks))
      for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*block)))
        if (isOpTriviallyDead(&op))
          op.erase();
  }
};
} // namespace
