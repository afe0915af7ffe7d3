//===- FuseKernels.cpp - Move kernels into the products that read them ----===//
//
// With few rows a product takes microseconds, so the pause between two kernels
// counts. This pass removes two kinds of pause: between the two products of a
// gate, and between a norm and its products.
//
//===----------------------------------------------------------------------===//

#include "../Common/Payload.h"
#include "../Common/Products.h"
#include "Schedules.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Target/NVVM/Passes.h"

namespace mlir::opmath::nvvm {
#define GEN_PASS_DEF_NVVMFUSEKERNELSPASS
#include "opmath/Target/NVVM/Passes.h.inc"
} // namespace mlir::opmath::nvvm

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;
using func::CallOp;
using linalg::GenericOp;

/// With more rows, the sums of two products do not fit in registers.
constexpr int64_t kMaxPairedRows = 64;
/// Up to this many rows, a product's kind of schedule does not depend on where
/// its activations lie.
constexpr int64_t kMaxPrologueRows = 8;
/// This leaves room for four blocks on a multiprocessor.
constexpr int64_t kMaxPrologueBytes = int64_t{24} * 1024;
/// Every block repeats a prologue. A large GPU does about this much of
/// Payload::estimateCost in the time that a separate kernel would take.
constexpr int64_t kMaxRepeatedWork = 200'000'000;

namespace {
/// A call, and the kernel that only it calls.
struct Launch {
  /// The operand that `argument` of the kernel stands for.
  Value getOperand(Value argument) {
    return call.getOperand(cast<BlockArgument>(argument).getArgNumber());
  }
  SmallVector<plan::ProductOp, 2> getProducts() {
    return llvm::to_vector<2>(kernel.getOps<plan::ProductOp>());
  }

  CallOp call;
  func::FuncOp kernel;
  KernelParts parts;
};

/// Where the readers of a call's results take them.
using Readings = llvm::MapVector<Operation *, SmallVector<unsigned>>;
} // namespace

static int64_t countRows(plan::ProductOp product) {
  return product.getType().getShape().end()[-2];
}

/// Finds the operands that are results of `producer`, or views from their
/// start. Returns nothing if any other op than a call has such an operand.
static Readings findReadings(CallOp producer) {
  Readings readings;
  SmallVector<Value> pending(producer.getResults());
  while (!pending.empty()) {
    for (OpOperand &use : pending.pop_back_val().getUses()) {
      Operation *user = use.getOwner();
      if (auto view = dyn_cast<plan::ViewOp>(user);
          view && Layout::of(view).offset == 0)
        pending.push_back(view);
      else if (isa<CallOp>(user) && user->getBlock() == producer->getBlock())
        readings[user].push_back(use.getOperandNumber());
      else
        return {};
    }
  }
  return readings;
}

/// Whether `call` reads an argument that its block overwrites. Such a call must
/// not move down.
static bool readsUpdated(CallOp call) {
  return llvm::any_of(
      call->getBlock()->getTerminator()->getOpOperands(),
      [&](OpOperand &returned) {
        Value updated = plan::findUpdated(returned);
        return updated && llvm::any_of(call.getOperands(), [&](Value operand) {
                 return Layout::of(operand).owner == updated;
               });
      });
}

/// Whether the same code could multiply the operands of both kernels.
static bool haveLikeProducts(Launch &first, Launch &second) {
  if (first.getProducts().size() != 1 || second.getProducts().size() != 1)
    return false;
  Operation *lhs = first.parts.core, *rhs = second.parts.core;
  auto areAlike = [&](Value left, Value right) {
    return isa<BlockArgument>(left) && isa<BlockArgument>(right) &&
           left.getType() == right.getType() &&
           Layout::of(first.getOperand(left)).strides ==
               Layout::of(second.getOperand(right)).strides;
  };
  return lhs->getAttrDictionary() == rhs->getAttrDictionary() &&
         lhs->getResultTypes() == rhs->getResultTypes() &&
         llvm::equal(lhs->getOperands(), rhs->getOperands(), areAlike);
}

/// The operand through which the epilogue of `launch` reads its product.
static OpOperand *findSums(Launch &launch) {
  Epilogue epilogue(launch.getProducts().front(), launch.parts.getEpilogue());
  return &*epilogue.operand.use_begin();
}

/// Whether `epilogue` can become a part of its reader, and keeps each of its
/// `sums` in its place.
static bool canBeInlined(GenericOp epilogue, OpOperand *sums) {
  return epilogue.getNumResults() == 1 && !epilogue.hasIndexSemantics() &&
         epilogue.getRegionOutputArgs().front().use_empty() &&
         getSizes(sums->get()) == getSizes(epilogue.getResult(0)) &&
         epilogue.getMatchingIndexingMap(sums) ==
             epilogue.getIndexingMapsArray().back();
}

/// Whether the product of `first` can join that of `second`, whose `operands`
/// are its result. One epilogue must then read both products at the same place.
static bool canPair(Launch &first, Launch &second,
                    ArrayRef<unsigned> operands) {
  if (!haveLikeProducts(first, second) || operands.size() != 1 ||
      countRows(first.getProducts().front()) > kMaxPairedRows)
    return false;
  GenericOp own = first.parts.getEpilogue(),
            shared = second.parts.getEpilogue();
  Value read = second.kernel.getArgument(operands.front()),
        source = second.getOperand(read);
  if (!shared || !read.hasOneUse() || *read.user_begin() != shared)
    return false;
  OpOperand *use = &*read.use_begin(), *sums = findSums(second);
  return shared.isDpsInput(use) && getSizes(read) == getSizes(sums->get()) &&
         shared.getMatchingIndexingMap(use) ==
             shared.getMatchingIndexingMap(sums) &&
         (own ? source.getDefiningOp() == first.call &&
                    canBeInlined(own, findSums(first))
              : Layout::of(source).isWhole(getSizes(source)));
}

/// Inlines the epilogue of a pair's first product into that of the second.
static void joinEpilogues(func::FuncOp kernel) {
  auto generics = llvm::to_vector(kernel.getOps<GenericOp>());
  if (generics.size() == 1)
    return;
  IRRewriter rewriter(generics[1]);
  Operation *joined =
      linalg::fuseElementwiseOps(rewriter, &*generics[0]->use_begin())->fusedOp;
  rewriter.replaceOp(generics[1], joined);
  rewriter.eraseOp(generics[0]);
}

/// Whether `use` is of the activations of a product, or an input of a prologue.
static bool isActivations(OpOperand &use, const KernelParts &parts) {
  if (auto product = dyn_cast<plan::ProductOp>(use.getOwner()))
    return !llvm::is_contained<Value>({product.getRhs(), product.getScale(),
                                       product.getZeroPoint(),
                                       product.getPicks(), product.getGroups()},
                                      use.get());
  auto generic = dyn_cast<GenericOp>(use.getOwner());
  return generic && generic->isBeforeInBlock(parts.core) &&
         generic.isDpsInput(&use);
}

static int64_t countResultBytes(ArrayRef<GenericOp> ops) {
  int64_t bytes = 0;
  for (GenericOp op : ops)
    for (Type type : op.getResultTypes())
      bytes += getTensorBytes(type);
  return bytes;
}

static int64_t estimateWork(ArrayRef<GenericOp> ops) {
  int64_t work = 0;
  for (GenericOp op : ops)
    work += multiplyAll(getLoopSizes(op)).get() * Payload::estimateCost(op);
  return work;
}

/// Puts a copy of the body of `producer` at the start of `consumer`.
static void absorb(Launch &producer, Launch &consumer) {
  func::FuncOp kernel = consumer.kernel;
  Block &body = kernel.front();
  auto b = OpBuilder::atBlockBegin(&body);
  // The producer's operands come first, since a launch's first operand tells
  // which products share their input.
  SetVector<Value> operands(llvm::from_range, producer.call.getOperands());
  for (Value operand : consumer.call.getOperands())
    if (Layout::of(operand).owner.getDefiningOp() != producer.call)
      operands.insert(operand);
  unsigned replaced = body.getNumArguments();
  IRMapping inside;
  for (Value operand : operands)
    inside.map(operand, body.addArgument(operand.getType(), operand.getLoc()));

  Block &source = producer.kernel.front();
  for (BlockArgument argument : source.getArguments())
    inside.map(argument, inside.lookup(producer.getOperand(argument)));
  for (Operation &op : source.without_terminator())
    b.clone(op, inside);
  for (auto [result, returned] :
       llvm::zip(producer.call.getResults(), source.back().getOperands()))
    inside.map(result, inside.lookup(returned));
  for (auto [operand, argument] :
       llvm::zip(consumer.call.getOperands(), body.getArguments())) {
    if (!inside.contains(operand))
      b.clone(*operand.getDefiningOp(), inside);
    argument.replaceAllUsesWith(inside.lookup(operand));
  }

  body.eraseArguments(0, replaced);
  kernel.setFunctionType(
      b.getFunctionType(body.getArgumentTypes(), kernel.getResultTypes()));
  consumer.call->setOperands(operands.getArrayRef());
  if (producer.parts.core)
    joinEpilogues(kernel);
}

namespace {
class Fuser {
public:
  Fuser(ModuleOp module, Chip chip)
      : module(module), symbols(tables.getSymbolTable(module)),
        users(tables, module), chip(chip) {}

  LogicalResult run();

private:
  std::optional<Launch> findLaunch(Operation *op);
  std::optional<int64_t> countStreamingBlocks(Launch &launch);
  bool canBePrologue(Launch &producer, const Readings &readings);
  void fuseAll(function_ref<bool(Launch &, const Readings &)> canFuse);

  ModuleOp module;
  SymbolTableCollection tables;
  SymbolTable &symbols;
  SymbolUserMap users;
  Chip chip;
  bool hasFailed = false;
};
} // namespace

/// Returns nullopt for a kernel that must stay as it is: one with dynamic
/// sizes, a schedule of the user's, or several callers.
std::optional<Launch> Fuser::findLaunch(Operation *op) {
  auto call = cast<CallOp>(op);
  auto kernel = symbols.lookup<func::FuncOp>(call.getCallee());
  if (hasFailed || !isKernelOnTensors(kernel) ||
      users.getUsers(kernel).size() != 1 ||
      llvm::any_of(kernel.getArgumentTypes(), llvm::IsaPred<IndexType>))
    return std::nullopt;
  FailureOr<KernelParts> parts = KernelParts::of(kernel);
  hasFailed = failed(parts);
  if (hasFailed ||
      (parts->core && parts->core->hasAttr(plan::kSchedulesAttrName)))
    return std::nullopt;
  return Launch{call, kernel, *parts};
}

/// Returns nullopt unless the product of `launch` will get a stream schedule.
std::optional<int64_t> Fuser::countStreamingBlocks(Launch &launch) {
  OwningOpRef<func::FuncOp> copy = launch.kernel.clone();
  for (auto [number, operand] : llvm::enumerate(launch.call.getOperands()))
    copy->setArgAttr(
        number, plan::kStridesAttrName,
        getSizesAttr(module.getContext(), Layout::of(operand).strides));
  hasFailed = failed(completeSchedules(*copy, chip));
  plan::ProductOp product = *copy->getOps<plan::ProductOp>().begin();
  plan::Schedules schedules = plan::getSchedules(product);
  if (schedules.empty() || schedules[0].kind != plan::ScheduleKind::Stream)
    return std::nullopt;
  return llvm::divideCeil(countElements(product.getType()) / countRows(product),
                          schedules[0].tileN) *
         schedules[0].countBlocks();
}

bool Fuser::canBePrologue(Launch &producer, const Readings &readings) {
  ArrayRef<GenericOp> added = producer.parts.generics;
  if (producer.parts.core)
    return false;
  int64_t spareBytes = kMaxPrologueBytes - countResultBytes(added), repeats = 0;
  for (const auto &[call, operands] : readings) {
    std::optional<Launch> reader = findLaunch(call);
    if (!reader || reader->getProducts().empty() ||
        countRows(reader->getProducts().front()) > kMaxPrologueRows ||
        countResultBytes(reader->parts.getPrologue()) > spareBytes)
      return false;
    for (unsigned operand : operands)
      for (OpOperand &use : reader->kernel.getArgument(operand).getUses())
        if (!isActivations(use, reader->parts))
          return false;
    std::optional<int64_t> blocks = countStreamingBlocks(*reader);
    if (!blocks)
      return false;
    repeats += *blocks;
  }
  return repeats * estimateWork(added) <= kMaxRepeatedWork;
}

/// Moves each kernel that `canFuse` accepts into all kernels that read its
/// results. The last comes first, so that a prologue can grow by its producers.
void Fuser::fuseAll(function_ref<bool(Launch &, const Readings &)> canFuse) {
  SmallVector<CallOp> calls;
  module.walk([&](CallOp call) { calls.push_back(call); });
  for (CallOp call : llvm::reverse(calls)) {
    Readings readings = findReadings(call);
    if (readings.empty())
      continue;
    std::optional<Launch> producer = findLaunch(call);
    if (!producer || readsUpdated(call) || !canFuse(*producer, readings))
      continue;
    for (Operation *reader : readings.keys())
      if (std::optional<Launch> consumer = findLaunch(reader))
        absorb(*producer, *consumer);
    for (Operation *view : llvm::to_vector(call->getUsers()))
      view->erase();
    call.erase();
    symbols.erase(producer->kernel);
  }
}

LogicalResult Fuser::run() {
  fuseAll([&](Launch &first, const Readings &readings) {
    std::optional<Launch> second = findLaunch(readings.front().first);
    return readings.size() == 1 && second &&
           canPair(first, *second, readings.front().second);
  });
  fuseAll(std::bind_front(&Fuser::canBePrologue, this));
  return failure(hasFailed);
}

namespace {
struct FuseKernels : nvvm::impl::NVVMFuseKernelsPassBase<FuseKernels> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Chip> known = Chip::get(chip, getOperation().getLoc());
    if (failed(known) || failed(Fuser(getOperation(), *known).run()))
      signalPassFailure();
  }
};
} // namespace
