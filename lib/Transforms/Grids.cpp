//===- Grids.cpp - What views do to a grid of scales ----------------------===//

#include "Grids.h"

#include "Views.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Queries.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::opmath;

/// The smallest block worth keeping. Smaller blocks have about as many bytes of
/// scales as of codes.
constexpr int64_t kMinBlock = 4;

Value opmath::refineGrid(ImplicitLocOpBuilder &b, Value grid,
                         ArrayRef<int64_t> counts) {
  grid = createWithRank(b, grid, std::ssize(counts));
  RankedTensorType type = getTensorType(grid);
  if (type.getShape() == counts)
    return grid;
  SmallVector<int64_t> before, after;
  for (auto [size, count] : llvm::zip(type.getShape(), counts)) {
    before.append({size, 1});
    after.append({size, count / size});
  }
  grid = b.createOrFold<ReshapeOp>(type.clone(before), grid);
  grid = b.createOrFold<ExpandOp>(type.clone(after), grid);
  return b.createOrFold<ReshapeOp>(type.clone(counts), grid);
}

void opmath::alignGrids(ImplicitLocOpBuilder &b, ArrayRef<Value *> grids,
                        int64_t rank) {
  auto given = llvm::filter_to_vector(grids, [](Value *grid) { return *grid; });
  SmallVector<int64_t> counts(rank, 1);
  for (Value *grid : given)
    for (auto [count, size] :
         llvm::zip(llvm::reverse(counts),
                   llvm::reverse(getTensorType(*grid).getShape())))
      count = std::lcm(count, size);
  for (Value *grid : given)
    *grid = refineGrid(b, *grid, counts);
}

/// Refines the grid of `data` to `blocks`, and then applies `view`.
static GridView afterRefining(Value data, ArrayRef<int64_t> blocks,
                              const GridView &view) {
  SmallVector<int64_t> counts;
  for (auto [size, block] : llvm::zip(getTensorType(data).getShape(), blocks))
    counts.push_back(size / block);
  return [=](ImplicitLocOpBuilder &b, Value grid) {
    return view(b, refineGrid(b, grid, counts));
  };
}

static Value keepGrid(ImplicitLocOpBuilder &, Value grid) { return grid; }

static GridView viewBlocks(PermuteOp op, ArrayRef<int64_t> blocks) {
  return [=](ImplicitLocOpBuilder &b, Value grid) mutable {
    return b.createOrFold<PermuteOp>(grid, op.getDims());
  };
}

static GridView viewBlocks(ExpandOp op, ArrayRef<int64_t> blocks) {
  return [=](ImplicitLocOpBuilder &b, Value grid) mutable {
    return createWithRank(b, grid, op.getType().getRank());
  };
}

static GridView viewBlocks(SliceOp op, ArrayRef<int64_t> oldBlocks) {
  int64_t dim = op.getDim(), start = op.getStart(), end = op.getEnd();
  int64_t step = op.getStep(), old = oldBlocks[dim];
  if (old == op.getSelf().getType().getDimSize(dim))
    return keepGrid;
  if (start / old == (end - 1) / old)
    return [=](ImplicitLocOpBuilder &b, Value grid) {
      return b.createOrFold<SliceOp>(grid, dim, start / old, start / old + 1,
                                     1);
    };
  // A step that divides the blocks takes as many elements from each.
  int64_t span = op.getType().getDimSize(dim) * step;
  if (old % step == 0 && start % old < step && span % old == 0)
    return [=](ImplicitLocOpBuilder &b, Value grid) {
      return b.createOrFold<SliceOp>(grid, dim, start / old,
                                     (start + span) / old, 1);
    };

  SmallVector<int64_t> blocks(oldBlocks);
  int64_t block = blocks[dim] =
      step == 1 ? std::gcd(old, std::gcd(start, end)) : 1;
  if (block != old && ShapedType::getNumElements(blocks) < kMinBlock)
    return {};
  return afterRefining(op.getSelf(), blocks,
                       [=](ImplicitLocOpBuilder &b, Value grid) {
                         return b.createOrFold<SliceOp>(
                             grid, dim, start / block, end / block, step);
                       });
}

/// Row-major order is a sequence of factors, along each of which the scale
/// either varies or does not. The reshape regroups the factors, and each new
/// dimension must take its varying ones first.
static GridView regroupBlocks(ReshapeOp op, ArrayRef<int64_t> blocks) {
  struct Factor {
    int64_t size;
    bool varies;
  };
  SmallVector<Factor> factors;
  for (auto [size, block] :
       llvm::zip(op.getSelf().getType().getShape(), blocks)) {
    for (Factor factor : {Factor{size / block, true}, Factor{block, false}}) {
      if (!factors.empty() && factors.back().varies == factor.varies)
        factors.back().size *= factor.size;
      else if (factor.size != 1)
        factors.push_back(factor);
    }
  }

  SmallVector<int64_t> shape;
  Factor *next = factors.begin();
  for (int64_t size : op.getType().getShape()) {
    int64_t count = 1;
    for (bool inBlock = false; size != 1;) {
      int64_t taken = std::min(size, next->size);
      if (size % taken || next->size % taken || (next->varies && inBlock))
        return {};
      count *= next->varies ? taken : 1;
      inBlock = !next->varies;
      size /= taken;
      next->size /= taken;
      if (next->size == 1)
        ++next;
    }
    shape.push_back(count);
  }
  return [=](ImplicitLocOpBuilder &b, Value grid) {
    return b.createOrFold<ReshapeOp>(getTensorType(grid).clone(shape), grid);
  };
}

static GridView viewBlocks(ReshapeOp op, ArrayRef<int64_t> oldBlocks) {
  if (GridView view = regroupBlocks(op, oldBlocks))
    return view;
  // Otherwise blocks must lie within the rows, both the old and the new.
  SmallVector<int64_t> blocks(oldBlocks.size(), 1);
  blocks.back() = std::gcd(oldBlocks.back(), op.getType().getShape().back());
  GridView view = regroupBlocks(op, blocks);
  return view && blocks.back() >= kMinBlock
             ? afterRefining(op.getSelf(), blocks, view)
             : nullptr;
}

/// The block of each of `indices`, which are those of dimension `dim`.
static Value findBlocks(ImplicitLocOpBuilder &b, GatherOp op, int64_t dim,
                        int64_t block) {
  auto constant = [&](int64_t number) {
    return ConstantOp::create(
        b, getScalarTensorAttr(b.getI64IntegerAttr(number), b.getI64Type()));
  };
  Value indices = op.getIndices()[dim];
  int64_t size = op.getSelf().getType().getDimSize(dim);
  if (block == size)
    return constant(0);
  if (block == 1)
    return indices;

  // A dimension that is passed through whole keeps its blocks.
  auto iota = indices.getDefiningOp<IotaOp>();
  int64_t fromEnd = iota ? iota.getType().getRank() - iota.getDim() : 0;
  auto variesAlong = [&](Value other) {
    RankedTensorType type = getTensorType(other);
    return type.getRank() >= fromEnd && type.getShape().end()[-fromEnd] != 1;
  };
  if (!iota || iota.getType().getShape().end()[-fromEnd] != size ||
      llvm::count_if(op.getIndices(), variesAlong) != 1)
    return TruncDivideOp::create(b, indices, constant(block));
  SmallVector<int64_t> shape(iota.getType().getShape());
  shape.end()[-fromEnd] = size / block;
  return IotaOp::create(b, iota.getType().clone(shape), iota.getDim());
}

static GridView viewBlocks(GatherOp op, ArrayRef<int64_t> blocks) {
  return [op, blocks = llvm::to_vector(blocks)](ImplicitLocOpBuilder &b,
                                                Value grid) mutable {
    SmallVector<Value> indices;
    for (auto [dim, block] : llvm::enumerate(blocks))
      indices.push_back(findBlocks(b, op, dim, block));
    return createWithRank(b, GatherOp::create(b, grid, indices),
                          op.getType().getRank());
  };
}

static GridView viewBlocks(AsStridedOp, ArrayRef<int64_t>) { return {}; }

/// Handles views of activations, which have dynamic sizes, and blocks that lie
/// within their rows.
static GridView viewRows(Operation *view, Value grid) {
  if (auto permute = dyn_cast<PermuteOp>(view))
    return viewBlocks(permute, {});
  auto op = dyn_cast<ReshapeOp>(view);
  ArrayRef<int64_t> from = getTensorType(view->getOperand(0)).getShape();
  ArrayRef<int64_t> counts = getTensorType(grid).getShape();
  if (!op || op.getType().getRank() == 0 ||
      ShapedType::isDynamic(from.back()) ||
      op.getType().getShape().back() != from.back() ||
      counts.drop_back() != from.drop_back())
    return {};
  SmallVector<int64_t> shape(op.getType().getShape());
  shape.back() = counts.back();
  return [=](ImplicitLocOpBuilder &b, Value each) mutable {
    return b.createOrFold<ReshapeOp>(getTensorType(each).clone(shape), each,
                                     op.getSizes());
  };
}

GridView opmath::getGridView(Operation *view, Value grid) {
  return TypeSwitch<Operation *, GridView>(view)
      .Case<PermuteOp, ExpandOp, SliceOp, ReshapeOp, GatherOp, AsStridedOp>(
          [&](auto op) -> GridView {
            if (llvm::is_contained(op.getType().getShape(), 0))
              return {};
            if (getTensorType(grid).getRank() == 0)
              return keepGrid;
            if (!op.getSelf().getType().hasStaticShape() ||
                (isa<ReshapeOp>(view) && !op.getType().hasStaticShape()))
              return viewRows(view, grid);
            return viewBlocks(op, getBlockSizes(op.getSelf(), grid));
          })
      .Default(GridView());
}
