//===- Scalars.cpp - Have kernels compute the scalars that depend on data -===//

#include "Scalars.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Transforms/RegionUtils.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Layout.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

Value plan::boxScalar(ImplicitLocOpBuilder &b, Value scalar) {
  if (auto extract = scalar.getDefiningOp<tensor::ExtractOp>();
      extract && extract.getIndices().empty())
    return extract.getTensor();
  if (scalar.getType().isIndex())
    scalar = arith::IndexCastOp::create(b, b.getI64Type(), scalar);
  // Upstream would fold a tensor.from_elements with what reads it.
  Value empty =
      tensor::EmptyOp::create(b, ArrayRef<int64_t>(), scalar.getType());
  return linalg::GenericOp::create(
             b, empty.getType(), ValueRange(), empty,
             AffineMap::get(b.getContext()), ArrayRef<utils::IteratorType>(),
             [&](OpBuilder &body, Location loc, ValueRange) {
               linalg::YieldOp::create(body, loc, scalar);
             })
      .getResult(0);
}

Value plan::unboxScalar(ImplicitLocOpBuilder &b, Value box, Type type) {
  Value scalar = tensor::ExtractOp::create(b, box, ValueRange());
  return type.isIndex() ? arith::IndexCastOp::create(b, type, scalar) : scalar;
}

void plan::boxConditions(func::FuncOp function) {
  for (Block *block : getKernelBlocks(function))
    for (auto branch : block->getOps<scf::IfOp>()) {
      ImplicitLocOpBuilder b(branch.getLoc(), branch);
      branch.getConditionMutable().set(
          unboxScalar(b, boxScalar(b, branch.getCondition()), b.getI1Type()));
    }
}

//===----------------------------------------------------------------------===//
// Slices at computed offsets
//===----------------------------------------------------------------------===//

namespace {
/// A part of a tensor, with a static shape and static steps.
struct Window {
  static Window ofElement(ValueRange position) {
    SmallVector<int64_t> ones(position.size(), 1);
    return {getAsOpFoldResult(position), ones, ones};
  }
  static std::optional<Window> of(OffsetSizeAndStrideOpInterface slice) {
    if (!slice.getSizes().empty() || !slice.getStrides().empty() ||
        llvm::is_contained(slice.getStaticSizes(), 0))
      return std::nullopt;
    return Window{slice.getMixedOffsets(),
                  llvm::to_vector(slice.getStaticSizes()),
                  llvm::to_vector(slice.getStaticStrides())};
  }

  SmallVector<OpFoldResult> offsets;
  SmallVector<int64_t> shape, steps;
};
} // namespace

static Value createNumber(ImplicitLocOpBuilder &b, int64_t number) {
  return ConstantOp::create(
      b, getScalarTensorAttr(b.getI64IntegerAttr(number), b.getI64Type()));
}

/// The positions of `window` along `dim`, shaped to broadcast against the
/// positions along the rest of the first `rank` dimensions.
static Value createPositions(ImplicitLocOpBuilder &b, const Window &window,
                             int64_t dim, int64_t rank) {
  SmallVector<int64_t> shape(rank, 1);
  shape[dim] = window.shape[dim];
  Value positions =
      IotaOp::create(b, RankedTensorType::get(shape, b.getI64Type()), dim);
  if (window.steps[dim] != 1)
    positions = MulOp::create(b, positions, createNumber(b, window.steps[dim]));
  if (isZeroInteger(window.offsets[dim]))
    return positions;
  Value offset =
      getValueOrCreateConstantIndexOp(b, b.getLoc(), window.offsets[dim]);
  return AddOp::create(b, positions, boxScalar(b, offset));
}

static Value createGather(ImplicitLocOpBuilder &b, Value source,
                          const Window &window, ArrayRef<int64_t> shape) {
  int64_t rank = std::ssize(window.shape);
  auto indices = llvm::map_to_vector(llvm::seq(rank), [&](int64_t dim) {
    return createPositions(b, window, dim, rank);
  });
  return b.createOrFold<ReshapeOp>(getTensorType(source).clone(shape),
                                   GatherOp::create(b, source, indices));
}

/// Writes `source` into a window of `target`. The trailing dimensions that the
/// window covers in full become the scatter's rows.
static Value createScatter(ImplicitLocOpBuilder &b, Value source, Value target,
                           const Window &window) {
  RankedTensorType type = getTensorType(target);
  int64_t rank = type.getRank();
  while (rank > 1 && window.shape[rank - 1] == type.getDimSize(rank - 1) &&
         window.steps[rank - 1] == 1)
    --rank;
  Value rows = createPositions(b, window, 0, rank);
  for (int64_t dim : llvm::seq<int64_t>(1, rank))
    rows = AddOp::create(
        b, MulOp::create(b, rows, createNumber(b, type.getDimSize(dim))),
        createPositions(b, window, dim, rank));

  auto reshape = [&](Value tensor, ArrayRef<int64_t> shape) {
    return b.createOrFold<ReshapeOp>(getTensorType(tensor).clone(shape),
                                     tensor);
  };
  int64_t columns = computeProduct(type.getShape().drop_front(rank));
  int64_t count = getTensorType(rows).getNumElements();
  Value matrix = reshape(target, {type.getNumElements() / columns, columns});
  Value index = reshape(rows, count),
        updates = reshape(source, {count, columns});
  return reshape(
      ScatterOp::create(b, matrix, index, updates, ScatterMode::Replace),
      type.getShape());
}

static bool isIndexable(Value tensor) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  return type && type.getRank() > 0 &&
         isSupportedElement(type.getElementType()) &&
         !llvm::is_contained(type.getShape(), 0);
}

/// Returns a replacement for `op` if it indexes a tensor in a way that no view
/// can. Otherwise returns null.
static Value lowerIndexing(Operation *op, bool isComputed) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  auto canScatterInto = [](Value target) {
    return isIndexable(target) && getTensorType(target).hasStaticShape();
  };
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](tensor::ExtractSliceOp slice) -> Value {
        std::optional<Window> window = Window::of(slice);
        if (!window || !isComputed || !isIndexable(slice.getSource()))
          return nullptr;
        return createGather(b, slice.getSource(), *window,
                            slice.getType().getShape());
      })
      .Case([&](tensor::ExtractOp element) -> Value {
        if (!isIndexable(element.getTensor()))
          return nullptr;
        Value box = createGather(b, element.getTensor(),
                                 Window::ofElement(element.getIndices()), {});
        return unboxScalar(b, box, element.getType());
      })
      .Case([&](tensor::InsertSliceOp slice) -> Value {
        std::optional<Window> window = Window::of(slice);
        if (!window || !canScatterInto(slice.getDest()))
          return nullptr;
        return createScatter(b, slice.getSource(), slice.getDest(), *window);
      })
      .Case([&](tensor::InsertOp element) -> Value {
        if (!canScatterInto(element.getDest()))
          return nullptr;
        return createScatter(b, boxScalar(b, element.getScalar()),
                             element.getDest(),
                             Window::ofElement(element.getIndices()));
      })
      .Case([&](tensor::FromElementsOp box) -> Value {
        if (!isComputed || box.getType().getRank() != 0 ||
            box.getType().getElementType().isIndex())
          return nullptr;
        return boxScalar(b, box.getElements().front());
      })
      .Default(Value());
}

//===----------------------------------------------------------------------===//
// Scalars that depend on data
//===----------------------------------------------------------------------===//

/// The ops outside linalg's bodies that compute scalars from tensors' elements,
/// each after those that it uses.
static SetVector<Operation *> findComputedScalars(func::FuncOp function) {
  SetVector<Operation *> ops;
  for (Block *block : getKernelBlocks(function))
    for (Operation &op : *block)
      if (op.getNumRegions() == 0 && op.getNumResults() != 0 &&
          llvm::none_of(op.getResultTypes(), llvm::IsaPred<ShapedType>) &&
          (isa<tensor::ExtractOp>(op) ||
           llvm::any_of(op.getOperands(), [&](Value operand) {
             return ops.contains(operand.getDefiningOp());
           })))
        ops.insert(&op);
  return ops;
}

/// Gives the body of `op` its own copy of each of `computed` that it needs.
static void sinkScalars(linalg::GenericOp op,
                        const SetVector<Operation *> &computed) {
  SetVector<Value> needed;
  getUsedValuesDefinedAbove(op.getRegion(), needed);
  for (Operation *scalar : llvm::reverse(computed)) {
    if (llvm::none_of(scalar->getResults(),
                      [&](Value result) { return needed.contains(result); }))
      continue;
    needed.insert_range(scalar->getOperands());
    Operation *copy = OpBuilder::atBlockBegin(op.getBody()).clone(*scalar);
    for (auto [outer, inner] :
         llvm::zip(scalar->getResults(), copy->getResults()))
      replaceAllUsesInRegionWith(outer, inner, op.getRegion());
  }
}

void plan::moveScalarsIntoKernels(func::FuncOp function) {
  SetVector<Operation *> computed = findComputedScalars(function);
  SmallVector<std::pair<Operation *, bool>> ops;
  for (Block *block : getKernelBlocks(function))
    for (Operation &op : *block)
      ops.emplace_back(&op, llvm::any_of(op.getOperands(), [&](Value operand) {
        return computed.contains(operand.getDefiningOp());
      }));
  for (auto [op, isComputed] : ops)
    if (Value replacement = lowerIndexing(op, isComputed)) {
      op->getResult(0).replaceAllUsesWith(replacement);
      op->erase();
    }
  boxConditions(function);

  computed = findComputedScalars(function);
  for (Block *block : getKernelBlocks(function))
    for (auto op : block->getOps<linalg::GenericOp>())
      sinkScalars(op, computed);
  for (Operation *op : llvm::reverse(computed))
    if (isOpTriviallyDead(op))
      op->erase();
}
