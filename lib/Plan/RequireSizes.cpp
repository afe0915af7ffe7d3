//===- RequireSizes.cpp - List what a call's dynamic sizes must satisfy ---===//

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Passes.h"
#include "opmath/Plan/Plan.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_REQUIRESIZESPASS
#include "opmath/Plan/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

namespace {
/// Counted from the end, so that operands of different ranks line up.
struct Dim {
  Value tensor;
  int64_t fromEnd;
};

class Requirements {
public:
  void addRanges(func::FuncOp function);
  void add(Operation *op);
  SmallVector<Attribute> getList() const {
    return llvm::to_vector(llvm::make_second_range(byCondition));
  }

private:
  /// `relation` is "==" or "<=".
  void require(const Size &lhs, StringRef relation, const Size &rhs,
               const Twine &message);
  void bound(const Size &lhs, const Size &rhs);
  void boundSlice(tensor::ExtractSliceOp op);
  void boundWindow(AsStridedOp op);
  /// Requires that `image`, whose channels come last, has some windows.
  void boundImage(Value image, WindowAttr window);
  void equate(std::optional<Size> lhs, std::optional<Size> rhs);
  void equate(Dim lhs, Dim rhs);
  /// As in broadcasting: a static 1 fits any size.
  void align(ValueRange values,
             function_ref<bool(int64_t)> isAligned = nullptr);

  Operation *current = nullptr;
  /// The first op that needs a condition gives its message.
  llvm::MapVector<std::pair<Attribute, StringRef>, Attribute> byCondition;
};
} // namespace

static std::optional<Size> findSize(Dim dim) {
  return findSize(dim.tensor,
                  getTensorType(dim.tensor).getRank() - dim.fromEnd);
}

static std::optional<Size> findCount(Value tensor) {
  std::optional<Sizes> sizes = findSizes(tensor);
  return sizes ? std::optional(multiplyAll(*sizes)) : std::nullopt;
}

void Requirements::require(const Size &lhs, StringRef relation, const Size &rhs,
                           const Twine &message) {
  Size slack = rhs - lhs;
  if (slack == 0 || (relation == "<=" && slack.isStatic() && slack.get() > 0))
    return;
  Builder b(current);
  Attribute sizes = getSizesAttr(b.getContext(), {lhs, rhs});
  byCondition.try_emplace(
      {sizes, relation},
      b.getArrayAttr({sizes, b.getStringAttr(relation),
                      b.getStringAttr(plan::getSourcePrefix(current->getLoc()) +
                                      message)}));
}

void Requirements::bound(const Size &lhs, const Size &rhs) {
  require(lhs, "<=", rhs,
          "'" + current->getName().getStringRef() + "' is out of bounds");
}

void Requirements::boundSlice(tensor::ExtractSliceOp op) {
  for (auto [dim, offset, size, stride] : llvm::enumerate(
           op.getMixedOffsets(), op.getMixedSizes(), op.getMixedStrides())) {
    std::optional<Size> first = findSize(offset), count = findSize(size),
                        step = findSize(stride),
                        extent =
                            findSize(op.getSource(), static_cast<int64_t>(dim));
    if (!first || !count || !step || !extent)
      continue;
    Size last = *first + (*count - 1) * *step;
    bound(0, *count);
    bound(0, *first);
    bound(last + 1, *extent);
    if (!step->isStatic() || step->get() < 0) {
      bound(0, last);
      bound(*first + 1, *extent);
    }
  }
}

void Requirements::boundWindow(AsStridedOp op) {
  std::optional<Sizes> sizes = findSizes(op);
  std::optional<Size> count = findCount(op.getSelf());
  if (!sizes || !count)
    return;
  Size last = static_cast<int64_t>(op.getOffset());
  for (auto [size, stride] : llvm::zip(*sizes, op.getStrides())) {
    bound(0, size);
    last += (size - 1) * stride;
  }
  bound(last + 1, *count);
}

void Requirements::boundImage(Value image, WindowAttr window) {
  for (int64_t dim : llvm::seq(window.getRank()))
    if (std::optional<Size> size = findSize(image, 1 + dim))
      require(std::max<int64_t>(1 - window.getSurplus(dim), 1), "<=", *size,
              "the input is smaller than the window");
}

void Requirements::equate(std::optional<Size> lhs, std::optional<Size> rhs) {
  // A size that is not known is refused later.
  if (lhs && rhs)
    require(*lhs, "==", *rhs,
            "the sizes of '" + current->getName().getStringRef() +
                "' do not match");
}

void Requirements::equate(Dim lhs, Dim rhs) {
  equate(findSize(lhs), findSize(rhs));
}

void Requirements::align(ValueRange values,
                         function_ref<bool(int64_t)> isAligned) {
  DenseMap<int64_t, Value> first;
  for (Value value : values) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    for (int64_t fromEnd = 1; type && fromEnd <= type.getRank(); ++fromEnd) {
      if (type.getShape().end()[-fromEnd] == 1 ||
          (isAligned && !isAligned(fromEnd)))
        continue;
      auto [model, isFirst] = first.try_emplace(fromEnd, value);
      if (!isFirst)
        equate(Dim{model->second, fromEnd}, Dim{value, fromEnd});
    }
  }
}

void Requirements::addRanges(func::FuncOp function) {
  current = function;
  for (BlockArgument argument : function.getArguments()) {
    auto range = function.getArgAttrOfType<DenseI64ArrayAttr>(
        argument.getArgNumber(), OpmathDialect::kRangeAttrName);
    if (std::optional<Size> size = range ? findSize(argument) : std::nullopt) {
      require(range[0], "<=", *size, "a size is below its range");
      if (range.size() == 2)
        require(*size, "<=", range[1], "a size is above its range");
    }
  }
}

void Requirements::add(Operation *op) {
  current = op;
  // Its offsets may be dynamic although its types are not.
  if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op))
    return boundSlice(slice);

  SmallVector<Value> all(op->getOperands());
  llvm::append_range(all, op->getResults());
  if (llvm::none_of(all, [](Value value) {
        auto type = dyn_cast<RankedTensorType>(value.getType());
        return type && !type.hasStaticShape();
      }))
    return;

  Value result = all.back();
  auto isBatch = [](int64_t fromEnd) { return fromEnd > 2; };
  auto addGrid = [&](Value data, ValueRange grids) {
    for (Value grid : grids)
      align({data, grid}, [&](int64_t fromEnd) {
        ArrayRef<int64_t> shape = getTensorType(grid).getShape();
        return fromEnd <= std::ssize(shape) &&
               ShapedType::isDynamic(shape.end()[-fromEnd]);
      });
  };
  TypeSwitch<Operation *>(op)
      .Case<MatmulOp, FusedMatmulOp>([&](auto) {
        for (int64_t fromEnd :
             llvm::seq_inclusive<int64_t>(2, getTensorType(result).getRank())) {
          equate(Dim{all[0], fromEnd}, Dim{result, fromEnd});
          int64_t shared = isBatch(fromEnd) ? fromEnd : 1;
          equate(Dim{all[1], shared}, Dim{result, shared});
        }
        equate(Dim{all[0], 1}, Dim{all[1], 2});
        addGrid(all[1], op->getOperands().drop_front(2));
      })
      .Case<QuantizeOp, DequantizeOp>(
          [&](auto) { addGrid(all[0], op->getOperands().drop_front()); })
      .Case([&](AttentionOp attention) {
        align(all, isBatch);
        equate(Dim{attention.getKey(), 2}, Dim{attention.getValue(), 2});
        if (Value mask = attention.getMask()) {
          equate(Dim{mask, 1}, Dim{attention.getKey(), 2});
          align({attention.getQuery(), mask},
                [](int64_t fromEnd) { return fromEnd == 2; });
        }
      })
      .Case([&](CatOp cat) {
        int64_t rank = cat.getType().getRank(), joined = rank - cat.getDim();
        std::optional<Size> total = 0;
        for (Value part : cat.getTensors()) {
          for (int64_t fromEnd : llvm::seq_inclusive<int64_t>(1, rank))
            if (fromEnd != joined)
              equate(Dim{part, fromEnd}, Dim{result, fromEnd});
          std::optional<Size> size = findSize(Dim{part, joined});
          total = total && size ? std::optional(*total + *size) : std::nullopt;
        }
        equate(total, findSize(Dim{result, joined}));
      })
      .Case([&](ReshapeOp) { equate(findCount(all[0]), findCount(result)); })
      .Case([&](AsStridedOp window) { boundWindow(window); })
      .Case<WindowsOp, StencilOp>([&](auto sliding) {
        boundImage(sliding.getImage(), sliding.getWindow());
      })
      .Case([&](OverlapAddOp sum) {
        int64_t rank = sum.getWindow().getRank();
        equate(findSize(sum.getParts(), 0), findSize(sum, 0));
        equate(Dim{sum.getParts(), 1}, Dim{sum, 1});
        for (int64_t dim : llvm::seq_inclusive<int64_t>(1, rank))
          for (Value tensor : {Value(sum.getParts()), result})
            if (std::optional<Size> size = findSize(tensor, dim))
              bound(1, *size);
      })
      .Case([&](GatherOp) { align(ValueRange(all).drop_front()); })
      .Case([&](ScatterOp scatter) {
        equate(Dim{scatter.getIndex(), 1}, Dim{scatter.getSource(), 2});
      })
      .Case([&](EmbeddingBagOp bag) {
        if (bag.getWeights())
          align({bag.getIndices(), bag.getWeights()});
      })
      .Case([&](func::ReturnOp) {
        for (OpOperand &returned : op->getOpOperands())
          if (Value updated = plan::findUpdated(returned))
            align({updated, returned.get()});
      })
      .Case([&](scf::YieldOp yield) {
        for (auto [given, wanted] :
             llvm::zip(yield.getOperands(), op->getParentOp()->getResults()))
          align({wanted, given});
      })
      .Default([&](Operation *) {
        if (isPointwise(op) || isa<OpmathOpInterface, CheckOp, ExpandOp>(op))
          align(all);
      });
}

namespace {
struct RequireSizes : opmath::impl::RequireSizesPassBase<RequireSizes> {
  void runOnOperation() override {
    Requirements requirements;
    requirements.addRanges(getOperation());
    getOperation()->walk([&](Operation *op) { requirements.add(op); });
    Builder b(&getContext());
    if (SmallVector<Attribute> list = requirements.getList(); !list.empty())
      getOperation()->setAttr(plan::kRequirementsAttrName,
                              b.getArrayAttr(list));
  }
};
} // namespace
