//===- LoopNest.cpp - Tile and vectorize a linalg.generic -----------------===//

#include "LoopNest.h"

#include "Payload.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Plan.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;
using linalg::GenericOp;

/// The elements of the vector loop that make one task.
constexpr int64_t kTaskElements = 4096;
/// A sum restarts from zero after this many terms, so that its error grows with
/// the logarithm of its length, as eager's does.
constexpr int64_t kCascadeTerms = 32;

/// A static loop of this size stays apart from a dynamic one, so that its tail
/// needs no mask.
constexpr int64_t kMinStaticRow = 16;

static bool isReduced(GenericOp op, OpOperand &output) {
  return !op.getMatchingIndexingMap(&output).isPermutation();
}

/// The op that adds an element to the partial result `output`, if that is all
/// that the body does with it.
static Operation *findCombiner(GenericOp op, OpOperand &output) {
  BlockArgument partial = op.getMatchingBlockArgument(&output);
  Operation *combiner =
      op.getMatchingYieldValue(&output)->get().getDefiningOp();
  bool combines = partial.hasOneUse() && *partial.user_begin() == combiner &&
                  combiner->hasOneUse() && combiner->getNumOperands() == 2;
  return combines && arith::getNeutralElement(combiner) ? combiner : nullptr;
}

LogicalResult LoopNest::verify(GenericOp op) {
  if (!llvm::all_of(op.getIndexingMapsArray(), isStridedMap))
    return op.emitOpError("has an indexing map that kernels do not support");
  for (OpOperand &output : op.getDpsInitsMutable())
    if (isReduced(op, output) &&
        (op.getMatchingIndexingMap(&output).getNumResults() !=
             op.getNumParallelLoops() ||
         !findCombiner(op, output)))
      return op.emitOpError("is not a reduction that kernels support");
  return Payload::verify(op);
}

int64_t LoopNest::estimateCost(GenericOp op, const Processor &cpu) {
  return Payload::estimateCost(op) *
         llvm::divideCeil(multiplyAll(getLoopSizes(op)).estimate(),
                          cpu.getVectorBytes() / 4);
}

LoopNest::LoopNest(Kernel &kernel, GenericOp op)
    : kernel(kernel), op(op), coordinates(op.getNumLoops(), kernel.index(0)) {
  for (auto [dim, size, iterator] :
       llvm::enumerate(getLoopSizes(op), op.getIteratorTypesArray()))
    loops.push_back({static_cast<unsigned>(dim),
                     size,
                     linalg::isReductionIterator(iterator),
                     {},
                     {},
                     {}});

  auto addAccess = [&](Value tensor, OpOperand &operand) {
    std::optional<Buffer> buffer =
        accesses.emplace_back(kernel.findBuffer(tensor));
    Sizes strides =
        getLoopStrides(op.getMatchingIndexingMap(&operand),
                       buffer ? ArrayRef(buffer->strides) : ArrayRef<Size>());
    for (auto [loop, stride] : llvm::zip(loops, strides))
      loop.strides.push_back(stride);
  };
  for (OpOperand &operand : op->getOpOperands())
    addAccess(operand.get(), operand);
  for (auto [index, output] : llvm::enumerate(op.getDpsInitsMutable())) {
    addAccess(op.getResult(index), output);
    if (isReduced(op, output))
      reductions.emplace_back(index, findCombiner(op, output));
  }

  vectorDim = getContiguousLoop(op, [&](OpOperand &operand) {
    unsigned access = operand.getOperandNumber() +
                      (op.isDpsInit(&operand) ? op.getNumResults() : 0);
    return accesses[access] ? accesses[access]->strides : Sizes();
  });
}

void LoopNest::restrict(unsigned dim, Expr begin, Expr end) {
  loops[dim].begin = begin;
  loops[dim].end = end;
}

void LoopNest::fix(unsigned dim, Expr position) {
  loops[dim].begin = position;
  if (vectorDim == dim)
    vectorDim = dim + 1 < loops.size()
                    ? std::optional<unsigned>(loops.size() - 1)
                    : std::nullopt;
}

void LoopNest::vectorizeAlong(std::optional<unsigned> dim, int64_t alignment) {
  vectorDim = dim;
  maxWidth = alignment;
}

const LoopNest::Loop *LoopNest::getVectorLoop() const {
  const Loop *found = llvm::find_if(
      loops, [&](const Loop &loop) { return loop.dim == vectorDim; });
  return found == loops.end() ? nullptr : found;
}

void LoopNest::arrangeLoops() {
  llvm::sort(loops, [&](const Loop &a, const Loop &b) {
    auto key = [&](const Loop &loop) {
      return std::tuple(loop.isReduction, loop.dim == vectorDim,
                        -llvm::sum_of(loop.strides, Size()).estimate(),
                        loop.dim);
    };
    return key(a) < key(b);
  });

  // Two loops that walk all memory as one loop would become that loop.
  SmallVector<bool> isNamed(loops.size(), false);
  for (auto index : op.getBody()->getOps<linalg::IndexOp>())
    isNamed[index.getDim()] = true;
  for (size_t i = loops.size(); i-- > 1;) {
    Loop &outer = loops[i - 1], &inner = loops[i];
    if (outer.isReduction != inner.isReduction || outer.begin || inner.begin ||
        isNamed[outer.dim] || isNamed[inner.dim] ||
        (!outer.size.isStatic() && inner.size.isStatic() &&
         inner.size.get() >= kMinStaticRow) ||
        !llvm::equal(outer.strides, inner.strides,
                     [&](const Size &far, const Size &near) {
                       return far == near * inner.size;
                     }))
      continue;
    inner.size *= outer.size;
    loops.erase(&outer);
  }
  width = chooseWidth();
}

int64_t LoopNest::chooseWidth() const {
  const Loop *loop = getVectorLoop();
  if (!loop)
    return 0;
  // Several registers in flight hide the latency of a long chain. Gathers gain
  // nothing from that, and long bodies would run out of registers.
  GenericOp generic = op;
  int64_t cost = Payload::estimateCost(generic);
  int64_t registers = cost <= 64 ? 4 : 2;
  if (cost > 16)
    registers *= kernel.cpu.getVectorRegisters() / 16;
  if (cost > 160 ||
      llvm::any_of(loop->strides,
                   [](const Size &stride) { return stride.estimate() > 1; }) ||
      !loop->size.isStatic() ||
      !generic.getBody()->getOps<tensor::ExtractOp>().empty())
    registers = 1;
  auto needed = static_cast<int64_t>(llvm::PowerOf2Ceil(loop->size.estimate()));
  return std::min({registers * kernel.cpu.getVectorBytes() / 4,
                   std::max<int64_t>(needed, 4), maxWidth});
}

void LoopNest::emit() {
  arrangeLoops();
  emitParallel(0, Lanes::scalar());
}

void LoopNest::emitAsTasks() {
  arrangeLoops();
  int64_t chunk = reductions.empty() ? kTaskElements : width;
  Sizes counts;
  for (Loop &loop : loops)
    if (!loop.isReduction)
      counts.push_back(loop.dim == vectorDim ? loop.size.ceilDiv(chunk)
                                             : loop.size);
  Size tasks = multiplyAll(counts);
  kernel.setTasks(tasks, estimateCost(op, kernel.cpu) /
                             std::max<int64_t>(tasks.estimate(), 1));
  if (tasks == 0)
    return;

  emitLoop(kernel.getFirstTask(), kernel.getEndTask(), 1, [&](Expr task) {
    for (auto [loop, position] : llvm::zip(loops, delinearize(task, counts))) {
      if (loop.dim != vectorDim) {
        loop.begin = position;
      } else if (loop.size.ceilDiv(chunk) != 1) {
        loop.begin = position * chunk;
        loop.end = (loop.begin + chunk).atMost(kernel.index(loop.size));
      }
    }
    emitParallel(0, Lanes::scalar());
  });
}

void LoopNest::emitParallel(unsigned depth, Lanes lanes) {
  if (depth == loops.size()) {
    emitStep(lanes, {});
    return;
  }
  const Loop &loop = loops[depth];
  if (loop.isReduction)
    return storeReductions(lanes, emitReduction(depth, lanes));

  auto descend = [&](Expr position, Lanes inner) {
    coordinates[loop.dim] = position;
    emitParallel(depth + 1, inner);
  };
  if (loop.begin && !loop.end)
    return descend(loop.begin, lanes);
  Expr begin = loop.begin ? loop.begin : kernel.index(0);
  Expr end = loop.end ? loop.end : kernel.index(loop.size);
  if (loop.dim == vectorDim)
    emitVectorLoop(begin, end, loop.size, width, descend);
  else
    emitLoop(begin, end, 1, [&](Expr position) { descend(position, lanes); });
}

Exprs LoopNest::emitCascade(Expr begin, Expr end, int64_t count, int64_t step,
                            Lanes lanes,
                            function_ref<Exprs(Expr, ArrayRef<Expr>)> body) {
  bool rounds = llvm::any_of(reductions, [](auto reduction) {
    return isa<arith::AddFOp>(reduction.second);
  });
  if (!rounds || count <= kCascadeTerms)
    return emitLoop(begin, end, step, createIdentities(lanes), body);
  int64_t terms = kCascadeTerms;
  while (terms * kCascadeTerms < count)
    terms *= kCascadeTerms;
  return emitLoop(begin, end, terms * step, createIdentities(lanes),
                  [&](Expr first, ArrayRef<Expr> partials) {
                    Expr last = (first + terms * step).atMost(end);
                    return combine(partials, emitCascade(first, last, terms,
                                                         step, lanes, body));
                  });
}

Exprs LoopNest::emitReduction(unsigned depth, Lanes lanes) {
  const Loop &loop = loops[depth];
  Expr zero = kernel.index(0), size = kernel.index(loop.size);
  // A dynamic sum gets three levels.
  auto countSteps = [&](int64_t step) {
    return loop.size.isStatic() ? loop.size.get() / step
                                : kCascadeTerms * kCascadeTerms + 1;
  };
  if (loop.dim != vectorDim) {
    const Loop *vectorLoop = getVectorLoop();
    Lanes shape = vectorLoop ? Lanes::full(width) : Lanes::scalar();
    return emitCascade(zero, size, countSteps(1), 1, shape,
                       [&](Expr position, ArrayRef<Expr> partials) {
                         coordinates[loop.dim] = position;
                         return depth + 1 == loops.size()
                                    ? emitStep(lanes, partials)
                                    : combine(partials,
                                              emitReduction(depth + 1, lanes));
                       });
  }

  lanes = Lanes::full(width);
  Expr whole = size & -width;
  Exprs partials = emitCascade(zero, whole, countSteps(width), width, lanes,
                               [&](Expr position, ArrayRef<Expr> partials) {
                                 coordinates[loop.dim] = position;
                                 return emitStep(lanes, partials);
                               });
  if (loop.size.isMultipleOf(width))
    return partials;
  coordinates[loop.dim] = whole;
  if (loop.size.isStatic())
    lanes.active = loop.size.get() % width;
  else
    lanes.count = size - whole;
  Exprs last = emitStep(lanes, partials);
  for (auto [updated, kept] : llvm::zip(last, partials))
    updated = lanes.getMask(kernel.b).select(updated, kept);
  return last;
}

Exprs LoopNest::emitStep(Lanes lanes, ArrayRef<Expr> partials) {
  Exprs arguments(op->getNumOperands());
  for (auto [reduction, partial] : llvm::zip(reductions, partials))
    arguments[op.getNumDpsInputs() + reduction.first] = partial;
  for (auto [access, argument] : llvm::enumerate(arguments))
    if (!argument && !op.getBody()->getArgument(access).use_empty())
      argument = load(access, lanes);

  for (const Buffer &buffer : prefetched)
    for (int64_t lane = 0; lane < lanes.active;
         lane += plan::kAlignment / getElementBytes(buffer.element))
      buffer.prefetch(buffer.offset + coordinates[*vectorDim] + lane);

  Exprs results =
      Payload(kernel, lanes, coordinates, vectorDim).emit(op, arguments);
  Exprs updated;
  for (auto [index, output] : llvm::enumerate(op.getDpsInitsMutable())) {
    if (isReduced(op, output))
      updated.push_back(results[index]);
    else
      store(index, results[index], lanes);
  }
  return updated;
}

void LoopNest::storeReductions(Lanes lanes, ArrayRef<Expr> partials) {
  for (auto [reduction, partial] : llvm::zip(reductions, partials)) {
    auto [result, combiner] = reduction;
    auto apply = [&](Expr lhs, Expr rhs) {
      return Payload::emitElementwise(combiner, {lhs, rhs});
    };
    Expr total = partial;
    if (lanes.isScalar() && vectorDim)
      total = reduceLanes(total, apply);
    Expr initial = broadcast(load(op.getNumDpsInputs() + result, lanes), lanes);
    store(result, apply(initial, total), lanes);
  }
}

Exprs LoopNest::createIdentities(Lanes lanes) {
  return llvm::map_to_vector<4>(reductions, [&](auto reduction) {
    TypedAttr identity = *arith::getNeutralElement(reduction.second);
    return broadcast({kernel.b, arith::ConstantOp::create(kernel.b, identity)},
                     lanes);
  });
}

Exprs LoopNest::combine(ArrayRef<Expr> lhs, ArrayRef<Expr> rhs) {
  Exprs results;
  for (auto [reduction, left, right] : llvm::zip(reductions, lhs, rhs))
    results.push_back(
        Payload::emitElementwise(reduction.second, {left, right}));
  return results;
}

Expr LoopNest::locate(unsigned access) {
  Expr position = accesses[access]->offset;
  for (const Loop &loop : loops)
    if (loop.strides[access] != 0)
      position =
          position + coordinates[loop.dim] * kernel.index(loop.strides[access]);
  return position;
}

Expr LoopNest::load(unsigned access, Lanes lanes) {
  Value operand = op->getOperand(access);
  if (!isa<TensorType>(operand.getType()))
    return kernel.rematerialize(operand);
  // A tensor.empty may hold anything.
  if (!accesses[access])
    return Expr::constant(kernel.b, getElementTypeOrSelf(operand), 0);
  Size stride = lanes.isScalar() ? 0 : getVectorLoop()->strides[access];
  return accesses[access]->load(locate(access), lanes, stride);
}

void LoopNest::store(unsigned result, Expr value, Lanes lanes) {
  unsigned access = op->getNumOperands() + result;
  if (!accesses[access])
    return;
  Size stride = lanes.isScalar() ? 0 : getVectorLoop()->strides[access];
  accesses[access]->store(value, locate(access), lanes, stride);
}
