//===- OutlineKernels.cpp - Group ops into kernels ------------------------===//

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Passes.h"
#include "opmath/Plan/Plan.h"

#include <deque>

namespace mlir::opmath {
#define GEN_PASS_DEF_OUTLINEKERNELSPASS
#include "opmath/Plan/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;
using linalg::GenericOp;

/// Longer rows do not stay in cache from one op to the next.
constexpr int64_t kMaxRowElements = 1 << 16;

namespace {
struct Kernel {
  bool contains(Operation *op) const { return llvm::is_contained(ops, op); }

  SmallVector<Operation *> ops;
  /// The sizes of the leading loops that all ops share, if it can run by rows.
  std::optional<Sizes> rows;
};
} // namespace

/// A target that limits the bytes of a row needs to know them.
static bool isShortRow(ArrayRef<Size> row, int64_t maxRowBytes) {
  Size count = multiplyAll(row);
  return (count.isStatic() || maxRowBytes == 0) &&
         count.estimate() <= kMaxRowElements;
}

/// The row loops of a reduction over trailing, contiguous loops.
static std::optional<Sizes> getRows(GenericOp op, int64_t maxRowBytes) {
  SmallVector<utils::IteratorType> iterators = op.getIteratorTypesArray();
  std::optional<unsigned> contiguous = getContiguousLoop(
      op, [](OpOperand &operand) { return Layout::of(operand.get()).strides; });
  if (!contiguous || linalg::isParallelIterator(iterators[*contiguous]) ||
      !std::ranges::is_partitioned(iterators, linalg::isParallelIterator))
    return std::nullopt;
  Sizes sizes = getLoopSizes(op);
  ArrayRef<Size> row = ArrayRef(sizes).take_back(op.getNumReductionLoops());
  if (!isShortRow(row, maxRowBytes))
    return std::nullopt;
  return Sizes(ArrayRef(sizes).drop_back(row.size()));
}

/// Whether `map` starts with the first `count` loops, and has them nowhere
/// else.
static bool startsWithRows(AffineMap map, unsigned count) {
  return map.getNumResults() >= count &&
         llvm::all_of(llvm::enumerate(map.getResults()), [&](auto entry) {
           auto loop = dyn_cast<AffineDimExpr>(entry.value());
           bool isRow = loop && loop.getPosition() < count;
           return entry.index() < count
                      ? isRow && loop.getPosition() == entry.index()
                      : !isRow;
         });
}

/// Whether the kernel can move down to `op`, and `op` reads the kernel's
/// results only as operands that `isAligned`.
static bool canJoin(const Kernel &kernel, GenericOp op,
                    function_ref<bool(OpOperand &)> isAligned) {
  for (Operation *member : kernel.ops) {
    for (OpOperand &use : member->getUses()) {
      Operation *user = op->getBlock()->findAncestorOpInBlock(*use.getOwner());
      if (user == op
              ? use.getOwner() != op || op.isDpsInit(&use) || !isAligned(use)
              : !kernel.contains(user) && user->isBeforeInBlock(op))
        return false;
    }
  }
  return true;
}

/// Whether `view` only adds or drops dimensions of size 1, of a tensor that has
/// no other user.
static bool isSqueeze(plan::ViewOp view) {
  auto squeeze = [](Value value) {
    return llvm::filter_to_vector<4>(
        getSizes(value), [](const Size &size) { return size != 1; });
  };
  return view.getOwner().hasOneUse() &&
         squeeze(view) == squeeze(view.getOwner()) &&
         Layout::of(view).isWhole(getSizes(view));
}

/// Whether `op` alone reads `product`, and each element of it once.
static bool canBeEpilogue(Value product, GenericOp op) {
  if (!op.isAllParallelLoops() || !llvm::all_equal(product.getUsers()))
    return false;
  AffineMap map = op.getMatchingIndexingMap(&*product.use_begin());
  return map.isPermutation() &&
         llvm::all_of(product.getUses(), [&](OpOperand &use) {
           return op.isDpsInput(&use) && op.getMatchingIndexingMap(&use) == map;
         });
}

/// Of one row of all that the kernel's ops make.
static int64_t countRowBytes(const Kernel &kernel) {
  int64_t bytes = 0;
  for (Operation *op : kernel.ops)
    for (Value result : op->getResults()) {
      RankedTensorType type = getTensorType(result);
      bytes += llvm::alignTo(
          getTensorBytes(type.clone(type.getShape().take_back(std::max<int64_t>(
              type.getRank() - std::ssize(*kernel.rows), 0)))),
          plan::kAlignment);
    }
  return bytes;
}

static bool canShareRows(const Kernel &kernel, GenericOp op,
                         int64_t maxRowBytes) {
  if (!kernel.rows || (maxRowBytes != 0 && countRowBytes(kernel) > maxRowBytes))
    return false;
  unsigned count = kernel.rows->size();
  Sizes sizes = getLoopSizes(op);
  SmallVector<utils::IteratorType> iterators = op.getIteratorTypesArray();
  if (sizes.size() < count ||
      !llvm::equal(ArrayRef(sizes).take_front(count), *kernel.rows) ||
      !llvm::all_of(ArrayRef(iterators).take_front(count),
                    linalg::isParallelIterator) ||
      !isShortRow(ArrayRef(sizes).drop_front(count), maxRowBytes))
    return false;
  return canJoin(kernel, op, [&](OpOperand &use) {
    auto result = cast<OpResult>(use.get());
    auto producer = cast<GenericOp>(result.getOwner());
    return startsWithRows(op.getMatchingIndexingMap(&use), count) &&
           startsWithRows(producer.getIndexingMapMatchingResult(result), count);
  });
}

static bool isEmpty(Operation *op) {
  return llvm::all_of(op->getResults(), [](Value result) {
    return countElements(result.getType()) == 0;
  });
}

/// What a kernel clones instead of taking as an argument.
static bool isRematerialized(Value value) {
  return value.getDefiningOp<tensor::EmptyOp>() ||
         !isa<TensorType>(value.getType());
}

static void rematerialize(OpBuilder &b, Value value, IRMapping &mapping) {
  if (mapping.contains(value))
    return;
  for (Value operand : value.getDefiningOp()->getOperands())
    rematerialize(b, operand, mapping);
  b.clone(*value.getDefiningOp(), mapping);
}

static bool dependsOnSymbols(Value value) {
  if (!isa<TensorType>(value.getType()))
    return !matchPattern(value, m_Constant());
  Layout layout = Layout::of(value);
  return !getTensorType(value).hasStaticShape() ||
         !llvm::all_of(layout.strides, std::mem_fn(&Size::isStatic));
}

/// The kernel that `op` can join, if there is one.
static Kernel *findHost(GenericOp op,
                        const DenseMap<Operation *, Kernel *> &kernelOf,
                        int64_t maxRowBytes) {
  // An update must not share a kernel with what reads the old value.
  if (isEmpty(op) || llvm::any_of(op->getUses(), plan::findUpdated))
    return nullptr;
  for (Value operand : llvm::reverse(op->getOperands())) {
    auto view = operand.getDefiningOp<plan::ViewOp>();
    Operation *producer =
        (view && isSqueeze(view) ? view.getOwner() : operand).getDefiningOp();
    Kernel *kernel = kernelOf.lookup(producer);
    if (!kernel)
      continue;
    if (plan::takesEpilogue(producer) && canBeEpilogue(operand, op)) {
      if (view)
        kernel->ops.push_back(view);
      return kernel;
    }
    if (canShareRows(*kernel, op, maxRowBytes))
      return kernel;
  }
  return nullptr;
}

/// Gives `kernel` its own copy of each generate that `op` reads.
static void adoptGenerates(Kernel &kernel, Operation *op) {
  for (OpOperand &operand : op->getOpOperands()) {
    auto generate = operand.get().getDefiningOp<plan::GenerateOp>();
    if (!generate)
      continue;
    kernel.ops.push_back(OpBuilder(op).clone(*generate));
    operand.set(kernel.ops.back()->getResult(0));
    if (generate->use_empty())
      generate.erase();
  }
}

static FailureOr<std::deque<Kernel>> findKernels(Block &body,
                                                 int64_t maxRowBytes) {
  std::deque<Kernel> kernels;
  DenseMap<Operation *, Kernel *> kernelOf;
  for (Operation &op : body.without_terminator()) {
    if (plan::needsNoKernel(&op) || plan::isControlFlow(&op) ||
        (isa<plan::GenerateOp>(op) && !op.use_empty() &&
         llvm::all_of(op.getUses(), plan::canBeGenerated)))
      continue;
    if (!(isa<GenericOp>(op) || plan::isKernelOp(&op)) ||
        op.getNumResults() == 0)
      return op.emitOpError("is not supported by code generation");

    auto generic = dyn_cast<GenericOp>(op);
    Kernel *kernel =
        generic ? findHost(generic, kernelOf, maxRowBytes) : nullptr;
    if (!kernel) {
      kernel = &kernels.emplace_back();
      if (generic)
        kernel->rows = getRows(generic, maxRowBytes);
    }
    adoptGenerates(*kernel, &op);
    kernel->ops.push_back(&op);
    kernelOf[&op] = kernel;
  }
  return kernels;
}

/// Scratch memory is static, so such a tensor becomes a result of its kernel.
static bool hasDynamicRows(const Kernel &kernel, Value tensor) {
  ArrayRef<int64_t> shape = getTensorType(tensor).getShape();
  return kernel.rows && shape.size() > kernel.rows->size() &&
         ShapedType::isDynamicShape(shape.drop_front(kernel.rows->size()));
}

static void outline(const Kernel &kernel, SymbolTable &symbols,
                    func::FuncOp caller, unsigned number) {
  SetVector<Value> used;
  SmallVector<Value> results;
  auto leaves = [&](Value result) {
    return llvm::any_of(result.getUsers(), [&](Operation *user) {
      return !kernel.contains(user);
    });
  };
  for (Operation *op : kernel.ops) {
    used.insert_range(op->getOperands());
    getUsedValuesDefinedAbove(op->getRegions(), used);
    for (Value result : op->getResults())
      if (leaves(result) ||
          (!result.use_empty() && hasDynamicRows(kernel, result)))
        results.push_back(result);
  }
  used.remove_if(
      [&](Value value) { return kernel.contains(value.getDefiningOp()); });
  SmallVector<Value> arguments;
  // A part of a concatenation is written with the strides of the whole.
  if (llvm::any_of(used, dependsOnSymbols) ||
      llvm::any_of(results, [](Value result) {
        return dependsOnSymbols(result) ||
               llvm::any_of(result.getUsers(), llvm::IsaPred<tensor::ConcatOp>);
      }))
    llvm::copy_if(caller.getArguments(), std::back_inserter(arguments),
                  [](Value argument) { return argument.getType().isIndex(); });
  llvm::copy_if(used, std::back_inserter(arguments),
                std::not_fn(isRematerialized));

  Operation *core =
      *llvm::find_if_not(kernel.ops, llvm::IsaPred<plan::GenerateOp>);
  ImplicitLocOpBuilder b(core->getLoc(), caller.getContext());
  auto function =
      func::FuncOp::create(b, ("kernel_" + Twine(number)).str(),
                           b.getFunctionType(ValueRange(arguments).getTypes(),
                                             ValueRange(results).getTypes()));
  function.setPrivate();
  function->setAttr(plan::kKernelAttrName, b.getUnitAttr());
  for (auto [position, argument] : llvm::enumerate(arguments))
    if (auto type = dyn_cast<TensorType>(argument.getType());
        type && !type.hasStaticShape())
      function.setArgAttr(position, OpmathDialect::kSizesAttrName,
                          getSizesAttr(b.getContext(), getSizes(argument)));
  for (auto [position, result] : llvm::enumerate(results))
    if (!leaves(result))
      function.setResultAttr(position, plan::kTemporaryAttrName,
                             b.getUnitAttr());
  symbols.insert(function, caller->getIterator());

  b.setInsertionPointToStart(function.addEntryBlock());
  IRMapping mapping;
  mapping.map(arguments, function.getArguments());
  for (Value value : llvm::make_filter_range(used, isRematerialized))
    rematerialize(b, value, mapping);
  for (Operation *op : kernel.ops)
    b.clone(*op, mapping);
  func::ReturnOp::create(b, llvm::map_to_vector(results, [&](Value result) {
                           return mapping.lookup(result);
                         }));

  b.setInsertionPoint(kernel.ops.back());
  auto call = func::CallOp::create(b, function, arguments);
  setResultSizes(call, llvm::map_to_vector(results, getSizes));
  for (auto [before, after] : llvm::zip(results, call.getResults()))
    before.replaceUsesWithIf(after, [&](OpOperand &use) {
      return !kernel.contains(use.getOwner());
    });
  for (Operation *op : llvm::reverse(kernel.ops))
    op->erase();
}

namespace {
struct OutlineKernels : opmath::impl::OutlineKernelsPassBase<OutlineKernels> {
  using Base::Base;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    unsigned count = 0;
    for (auto function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (function.isExternal() || function->hasAttr(plan::kKernelAttrName))
        continue;
      for (Block *block : plan::getKernelBlocks(function)) {
        FailureOr<std::deque<Kernel>> kernels =
            findKernels(*block, maxRowBytes);
        if (failed(kernels))
          return signalPassFailure();
        for (const Kernel &kernel : *kernels)
          outline(kernel, symbols, function, count++);
      }
    }
  }
};
} // namespace
