//===- PlanMemory.cpp - Place every tensor, and list the launches ---------===//

#include "LaunchOrder.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Passes.h"
#include "opmath/Plan/Plan.h"

#include <map>

namespace mlir::opmath {
#define GEN_PASS_DEF_PLANMEMORYPASS
#include "opmath/Plan/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;
using plan::getPlacements;
using plan::Memory;

namespace {
/// A first-fit allocator of offsets in the static workspace.
class Workspace {
public:
  int64_t allocate(int64_t bytes) {
    bytes = llvm::alignTo(std::max<int64_t>(bytes, 1), plan::kAlignment);
    int64_t start = 0;
    for (auto [begin, end] : live) {
      if (begin - start >= bytes)
        break;
      start = end;
    }
    live[start] = start + bytes;
    size = std::max(size, start + bytes);
    return start;
  }
  void release(int64_t start) { live.erase(start); }
  int64_t getSize() const { return size; }

private:
  std::map<int64_t, int64_t> live;
  int64_t size = 0;
};

/// Allocates the buffers whose size depends on the call. A free buffer is
/// reused only for a tensor of exactly the same size.
class DynamicBuffers {
public:
  /// Returns the buffer's number.
  int64_t allocate(const Size &bytes) {
    for (auto [number, buffer] : llvm::enumerate(buffers))
      if (buffer.bytes == bytes && !std::exchange(buffer.isLive, true))
        return number;
    buffers.push_back({bytes, size, true});
    size += bytes.ceilDiv(plan::kAlignment) * plan::kAlignment;
    return std::ssize(buffers) - 1;
  }
  void release(int64_t number) { buffers[number].isLive = false; }
  const Size &getOffset(int64_t number) const { return buffers[number].offset; }
  const Size &getSize() const { return size; }

private:
  struct Buffer {
    Size bytes, offset;
    bool isLive;
  };
  SmallVector<Buffer, 0> buffers;
  Size size;
};

/// Deduplicates kernels that differ only in their names and locations.
class KernelSet {
public:
  explicit KernelSet(ModuleOp module) : symbols(module) {}

  func::FuncOp lookup(func::CallOp call) {
    auto kernel = symbols.lookup<func::FuncOp>(call.getCallee());
    return kernel->hasAttr(plan::kKernelAttrName) ? kernel : nullptr;
  }

  /// If an earlier kernel is identical, erases `kernel` and returns the earlier
  /// one. Otherwise returns `kernel`.
  func::FuncOp merge(func::FuncOp kernel) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    StringAttr name = kernel.getNameAttr();
    kernel.setName("kernel");
    kernel->print(stream, OpPrintingFlags().useLocalScope().assumeVerified());
    kernel.setName(name);
    auto [entry, isNew] = byText.try_emplace(text, kernel);
    if (!isNew)
      symbols.erase(kernel);
    return entry->second;
  }

private:
  SymbolTable symbols;
  llvm::StringMap<func::FuncOp> byText;
};

class Planner {
public:
  Planner(func::FuncOp function, KernelSet &kernels, int64_t alignment,
          bool ordersChecks)
      : function(function), kernels(kernels), alignment(alignment),
        ordersChecks(ordersChecks), b(function.getLoc(), function) {}

  LogicalResult run();

private:
  struct Address {
    Memory memory;
    int64_t index, offset;
  };

  /// A group of launches that run together, or else one control-flow op.
  struct Step {
    plan::LaunchGroup launches;
    Operation *branch = nullptr;
  };

  void shareMemory(Operation *branch);
  Value findHome(Value owner) const;
  SetVector<Value> findHomes(const Step &step) const;
  SmallVector<Step> listSteps(Block &block);
  void addSteps(Block &block);
  void addBranch(Operation *op);
  Address getAddress(Value owner);
  plan::SlotAttr getSlot(const Layout &layout);
  int64_t getAlignment(const Layout &layout);
  void addLaunch(func::CallOp call, bool isConcurrent);
  void release(Value owner);

  func::FuncOp function;
  KernelSet &kernels;
  int64_t alignment;
  bool ordersChecks;
  ImplicitLocOpBuilder b;
  Workspace workspace;
  DynamicBuffers dynamicBuffers;
  /// Maps a tensor that control flow passes on to its *home*: the result of the
  /// control-flow op, whose memory it shares.
  DenseMap<Value, Value> homes;
  DenseMap<Value, Address> addresses;
  SmallVector<Attribute> constants;
};
} // namespace

/// For each check of `kernel`, its message with the source line.
static SmallVector<Attribute> getMessages(func::FuncOp kernel) {
  SmallVector<Attribute> checks;
  for (const plan::Check &check : plan::getChecks(kernel))
    checks.push_back(StringAttr::get(kernel.getContext(),
                                     plan::getSourcePrefix(check.op->getLoc()) +
                                         check.message));
  return checks;
}

/// Drops the symbols that `kernel` does not use, and returns their positions.
/// Then kernels that differ only in which symbols they use become equal.
static BitVector dropUnusedSymbols(func::FuncOp kernel) {
  BitVector unused(kernel.getNumArguments());
  unsigned count = 0;
  for (; count < unused.size() && kernel.getArgumentTypes()[count].isIndex();
       ++count)
    unused[count] = kernel.getArgument(count).use_empty();
  if (unused.none())
    return unused;
  AttrTypeWalker walker;
  walker.addWalk([&](AffineMapAttr map) {
    for (unsigned symbol :
         llvm::seq(std::min(count, map.getValue().getNumSymbols())))
      if (map.getValue().isFunctionOfSymbol(symbol))
        unused.reset(symbol);
  });
  kernel.walk([&](Operation *op) { walker.walk(op->getAttrDictionary()); });

  Sizes renamed;
  for (unsigned symbol = 0, kept = 0; symbol < count; ++symbol)
    renamed.push_back(unused[symbol] ? 0 : Size::symbol(kept++));
  AttrTypeReplacer replacer;
  replacer.addReplacement(
      [&](AffineMapAttr map) -> std::pair<Attribute, WalkResult> {
        if (map.getValue().getNumSymbols() == 0)
          return {map, WalkResult::skip()};
        Sizes sizes;
        for (AffineExpr expr : map.getValue().getResults())
          sizes.push_back(Size::evaluate(expr, {}, renamed).value_or(0));
        return {getSizesAttr(map.getContext(), sizes), WalkResult::skip()};
      });
  replacer.recursivelyReplaceElementsIn(kernel);
  (void)kernel.eraseArguments(unused);
  return unused;
}

/// The tensor that `op`, a branch or a loop, tests. Null unless it is in the
/// form that --opmath-normalize-control-flow gives it.
static Value findFlag(Operation *op) {
  auto getTested = [](Value condition) -> Value {
    auto element = condition.getDefiningOp<tensor::ExtractOp>();
    return element ? element.getTensor() : nullptr;
  };
  if (!llvm::all_of(op->getResultTypes(), llvm::IsaPred<RankedTensorType>))
    return nullptr;
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return branch.elseBlock() ? getTested(branch.getCondition()) : nullptr;
  auto loop = dyn_cast<scf::WhileOp>(op);
  if (!loop || loop.getNumResults() == 0 ||
      !llvm::equal(loop.getBeforeArguments(),
                   loop.getConditionOp().getArgs()) ||
      getTested(loop.getConditionOp().getCondition()) !=
          loop.getBeforeArguments().front())
    return nullptr;
  return loop.getResult(0);
}

void Planner::shareMemory(Operation *branch) {
  auto share = [&](ValueRange tensors) {
    for (auto [tensor, result] : llvm::zip(tensors, branch->getResults()))
      homes[Layout::of(tensor).owner] = result;
  };
  if (auto loop = dyn_cast<scf::WhileOp>(branch)) {
    share(loop.getInits());
    share(loop.getAfterArguments());
    share(loop.getYieldOp().getOperands());
    return;
  }
  for (Region &region : branch->getRegions())
    share(region.front().back().getOperands());
}

Value Planner::findHome(Value owner) const {
  while (Value home = homes.lookup(owner))
    owner = home;
  return owner;
}

Planner::Address Planner::getAddress(Value owner) {
  owner = findHome(owner);
  auto [entry, isNew] = addresses.try_emplace(owner);
  if (!isNew)
    return entry->second;
  if (ElementsAttr value; matchPattern(owner, m_Constant(&value))) {
    entry->second = {Memory::Constant, std::ssize(constants), 0};
    constants.push_back(value);
  } else if (!getTensorType(owner).hasStaticShape()) {
    Size bytes = multiplyAll(getSizes(owner)) *
                 getElementBytes(getElementTypeOrSelf(owner));
    entry->second = {Memory::DynamicWorkspace, dynamicBuffers.allocate(bytes),
                     0};
  } else {
    entry->second = {Memory::Workspace, 0,
                     workspace.allocate(getTensorBytes(owner.getType()))};
  }
  return entry->second;
}

plan::SlotAttr Planner::getSlot(const Layout &layout) {
  Address address = getAddress(layout.owner);
  Size offset = address.offset;
  if (layout.offset != 0)
    offset +=
        layout.offset * getElementBytes(getElementTypeOrSelf(layout.owner));
  if (address.memory == Memory::DynamicWorkspace)
    offset += dynamicBuffers.getOffset(std::exchange(address.index, 0));
  return b.getAttr<plan::SlotAttr>(
      address.memory, address.index, offset.isStatic() ? offset.get() : 0,
      dyn_cast<AffineMapAttr>(getSizesAttr(b.getContext(), offset)));
}

int64_t Planner::getAlignment(const Layout &layout) {
  int64_t element = getElementBytes(getElementTypeOrSelf(layout.owner));
  Memory memory = getAddress(layout.owner).memory;
  int64_t bytes = memory == Memory::Input || memory == Memory::Output
                      ? alignment
                      : runtime::kVectorAlignment;
  while (bytes > 1 && !(layout.offset * element).isMultipleOf(bytes))
    bytes /= 2;
  return std::max(bytes, element);
}

void Planner::addLaunch(func::CallOp call, bool isConcurrent) {
  func::FuncOp kernel = kernels.lookup(call);
  SmallVector<Attribute> slots;
  int64_t numArguments = call.getNumOperands();
  for (auto [position, layout] : llvm::enumerate(getPlacements(call))) {
    int64_t index = position;
    slots.push_back(getSlot(layout));
    if (layout.owner.getType().isIndex())
      continue;
    auto set = [&](StringRef name, Attribute value) {
      if (index < numArguments)
        kernel.setArgAttr(index, name, value);
      else
        kernel.setResultAttr(index - numArguments, name, value);
    };
    set(plan::kStridesAttrName, getSizesAttr(b.getContext(), layout.strides));
    if (alignment != 0)
      set(plan::kAlignmentAttrName, b.getI64IntegerAttr(getAlignment(layout)));
  }
  BitVector dropped = dropUnusedSymbols(kernel);
  for (unsigned position : llvm::reverse(llvm::seq(dropped.size())))
    if (dropped[position])
      slots.erase(slots.begin() + position);
  ArrayAttr checks = b.getArrayAttr(getMessages(kernel));
  plan::LaunchOp::create(
      b, call.getLoc(), FlatSymbolRefAttr::get(kernels.merge(kernel)),
      b.getArrayAttr(slots), checks, isConcurrent ? b.getUnitAttr() : nullptr);
}

void Planner::release(Value owner) {
  Address address = getAddress(owner);
  if (address.memory == Memory::Workspace)
    workspace.release(address.offset);
  if (address.memory == Memory::DynamicWorkspace)
    dynamicBuffers.release(address.index);
}

static SmallVector<StringRef> listNames(func::FuncOp function) {
  SmallVector<StringRef> names =
      llvm::map_to_vector(function.getArguments(), plan::getArgumentName);
  for (unsigned number : llvm::seq(function.getNumResults())) {
    auto name = function.getResultAttrOfType<StringAttr>(
        number, OpmathDialect::kNameAttrName);
    names.push_back(name ? name.getValue() : "");
  }
  return names;
}

static SmallVector<Type> listHeldTypes(func::FuncOp function) {
  return llvm::map_to_vector(
      llvm::seq(function.getNumArguments()), [&](unsigned number) -> Type {
        auto held = function.getArgAttrOfType<TypeAttr>(
            number, OpmathDialect::kBitsOfAttrName);
        return held ? held.getValue() : NoneType::get(function.getContext());
      });
}

static ArrayAttr listRecipes(func::FuncOp function) {
  SmallVector<Attribute> recipes = llvm::map_to_vector(
      llvm::seq(function.getNumResults()), [&](unsigned number) {
        return function.getResultAttr(number, plan::kRecipeAttrName);
      });
  return recipes.empty() || llvm::is_contained(recipes, Attribute())
             ? nullptr
             : ArrayAttr::get(function.getContext(), recipes);
}

/// The buffers that `step` reads or writes.
SetVector<Value> Planner::findHomes(const Step &step) const {
  SetVector<Value> used;
  auto add = [&](Operation *op) {
    if (auto call = dyn_cast<func::CallOp>(op))
      for (const Layout &layout : getPlacements(call))
        used.insert(findHome(layout.owner));
    else if (plan::isControlFlow(op))
      used.insert(findHome(Layout::of(findFlag(op)).owner));
  };
  llvm::for_each(step.launches, add);
  if (step.branch)
    step.branch->walk(add);
  return used;
}

SmallVector<Planner::Step> Planner::listSteps(Block &block) {
  SmallVector<Step> steps;
  SmallVector<func::CallOp> calls;
  for (Operation &op : block) {
    if (auto call = dyn_cast<func::CallOp>(op))
      calls.push_back(call);
    if (!plan::isControlFlow(&op) && &op != &block.back())
      continue;
    for (plan::LaunchGroup &group : plan::groupLaunches(
             calls, [&](func::CallOp call) { return kernels.lookup(call); },
             ordersChecks))
      steps.push_back({std::move(group)});
    calls.clear();
    if (plan::isControlFlow(&op))
      steps.push_back({{}, &op});
  }
  return steps;
}

void Planner::addSteps(Block &block) {
  SmallVector<Step> steps = listSteps(block);
  DenseMap<Value, const Step *> lastUser;
  for (const Step &step : steps)
    for (Value home : findHomes(step))
      lastUser[home] = &step;
  for (const Step &step : steps) {
    for (func::CallOp call : step.launches)
      addLaunch(call, /*isConcurrent=*/call != step.launches.front());
    if (step.branch)
      addBranch(step.branch);
    // What is defined outside a loop must outlive all its iterations.
    for (Value home : findHomes(step))
      if (lastUser[home] == &step && home.getParentBlock() == &block)
        release(home);
  }
}

void Planner::addBranch(Operation *op) {
  plan::SlotAttr flag = getSlot(Layout::of(findFlag(op)));
  auto fill = [&](Region &planned, Block &block) {
    OpBuilder::InsertionGuard guard(b);
    b.createBlock(&planned);
    addSteps(block);
  };
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return fill(plan::WhileOp::create(b, op->getLoc(), flag).getBodyRegion(),
                *loop.getAfterBody());
  auto planned = plan::IfOp::create(b, op->getLoc(), flag);
  for (auto [region, source] :
       llvm::zip(planned->getRegions(), op->getRegions()))
    fill(region, source.front());
}

LogicalResult Planner::run() {
  for (Block *block : plan::getKernelBlocks(function))
    for (Operation &op : block->without_terminator()) {
      auto call = dyn_cast<func::CallOp>(op);
      if (plan::isControlFlow(&op) && findFlag(&op))
        shareMemory(&op);
      else if (plan::isControlFlow(&op))
        return op.emitOpError(
            "cannot be planned: run --opmath-normalize-control-flow first");
      else if (call ? !kernels.lookup(call) : !plan::needsNoKernel(&op))
        return op.emitOpError(
            "is in no kernel: run --opmath-outline-kernels first");
    }

  Block &body = function.front();
  for (auto [index, argument] : llvm::enumerate(body.getArguments()))
    addresses[argument] = {Memory::Input, static_cast<int64_t>(index), 0};
  SmallVector<int64_t> updates;
  for (OpOperand &result : body.back().getOpOperands()) {
    BlockArgument updated = plan::findUpdated(result);
    updates.push_back(updated ? int64_t{updated.getArgNumber()} : -1);
    addresses[Layout::of(result.get()).owner] =
        updated ? Address{Memory::Input, updates.back(), 0}
                : Address{Memory::Output, result.getOperandNumber(), 0};
  }
  SmallVector<Attribute> shapes;
  for (ValueRange values :
       {ValueRange(body.getArguments()), ValueRange(body.back().getOperands())})
    for (Value value : values)
      shapes.push_back(getSizesAttr(b.getContext(), value.getType().isIndex()
                                                        ? Sizes()
                                                        : getSizes(value)));

  auto entry = plan::EntryOp::create(
      b, function.getName(), function.getFunctionType(), 0, AffineMapAttr(),
      b.getArrayAttr(shapes), updates, b.getArrayAttr({}),
      function->getAttrOfType<FlatSymbolRefAttr>(
          OpmathDialect::kPrepareAttrName),
      b.getStrArrayAttr(listNames(function)),
      b.getTypeArrayAttr(listHeldTypes(function)), listRecipes(function));
  b.createBlock(&entry.getLaunches());
  addSteps(body);
  if (alignment != 0)
    entry->setAttr(plan::kAlignmentAttrName, b.getI64IntegerAttr(alignment));
  if (Attribute requirements = function->getAttr(plan::kRequirementsAttrName))
    entry->setAttr(plan::kRequirementsAttrName, requirements);
  entry.setWorkspace(workspace.getSize());
  entry.setMoreWorkspaceAttr(dyn_cast<AffineMapAttr>(
      getSizesAttr(b.getContext(), dynamicBuffers.getSize())));
  entry.setConstantsAttr(b.getArrayAttr(constants));
  function.erase();
  return success();
}

namespace {
struct PlanMemory : opmath::impl::PlanMemoryPassBase<PlanMemory> {
  using Base::Base;

  void runOnOperation() override {
    KernelSet kernels(getOperation());
    auto functions = llvm::filter_to_vector(
        getOperation().getOps<func::FuncOp>(), [](func::FuncOp function) {
          return !function.isExternal() &&
                 !function->hasAttr(plan::kKernelAttrName);
        });
    for (func::FuncOp function : functions)
      if (failed(Planner(function, kernels, alignment, ordersChecks).run()))
        return signalPassFailure();
  }
};
} // namespace
