//===- Nest.cpp - The loops and the memory of a linalg.generic ------------===//

#include "Nest.h"

#include "Payload.h"
#include "opmath/Plan/Layout.h"

using namespace mlir;
using namespace mlir::opmath;
using linalg::GenericOp;

/// A sum restarts from zero after this many terms, so that its error grows with
/// the logarithm of its length, as eager's does.
constexpr int64_t kCascadeTerms = 32;

/// A static loop of this size stays apart from a dynamic one, so that its tail
/// needs no mask.
constexpr int64_t kMinStaticRow = 16;

static bool isReduced(GenericOp op, OpOperand &output) {
  return !op.getMatchingIndexingMap(&output).isPermutation();
}

/// Returns the op that combines an element with the partial result `output`.
/// Returns null if the body does anything else with that partial result.
static Operation *findCombiner(GenericOp op, OpOperand &output) {
  BlockArgument partial = op.getMatchingBlockArgument(&output);
  Operation *combiner =
      op.getMatchingYieldValue(&output)->get().getDefiningOp();
  bool combines = partial.hasOneUse() && *partial.user_begin() == combiner &&
                  combiner->hasOneUse() && combiner->getNumOperands() == 2;
  return combines && arith::getNeutralElement(combiner) ? combiner : nullptr;
}

LogicalResult Nest::verify(GenericOp op) {
  if (!llvm::all_of(op.getIndexingMapsArray(), isStridedMap))
    return op.emitOpError("has an indexing map that kernels do not support");
  for (OpOperand &output : op.getDpsInitsMutable())
    if (isReduced(op, output) &&
        (op.getMatchingIndexingMap(&output).getNumResults() !=
             op.getNumParallelLoops() ||
         !findCombiner(op, output)))
      return op.emitOpError("is not a reduction that kernels support");
  return Payload::verify(*op.getBody());
}

Nest::Nest(KernelBuilder &kernel, GenericOp op)
    : op(op), coordinates(op.getNumLoops(), kernel.index(0)), kernel(kernel) {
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

void Nest::fix(unsigned dim, Expr position) {
  loops[dim].begin = position;
  if (vectorDim == dim)
    vectorDim = dim + 1 < loops.size()
                    ? std::optional<unsigned>(loops.size() - 1)
                    : std::nullopt;
}

const Nest::Loop *Nest::getVectorLoop() const {
  const Loop *found = llvm::find_if(
      loops, [&](const Loop &loop) { return loop.dim == vectorDim; });
  return found == loops.end() ? nullptr : found;
}

bool Nest::isAcross(unsigned access) const {
  const Size &stride = getVectorLoop()->strides[access];
  return stride != 0 && stride != 1;
}

const Nest::Loop *Nest::findTransposedLoop() const {
  constexpr int64_t kMinSize = 16;
  const Loop *along = getVectorLoop();
  if (!along || along->size.estimate() < kMinSize)
    return nullptr;
  auto gathered =
      llvm::filter_to_vector(llvm::seq<unsigned>(accesses.size()),
                             [&](unsigned access) { return isAcross(access); });
  GenericOp generic = op;
  for (const Loop &loop : loops)
    if (!gathered.empty() && loop.size.estimate() >= kMinSize &&
        llvm::all_of(gathered, [&](unsigned access) {
          return access < generic.getNumDpsInputs() &&
                 loop.strides[access] == 1 &&
                 llvm::count(generic->getOperands(),
                             generic->getOperand(access)) == 1;
        }))
      return &loop;
  return nullptr;
}

void Nest::arrangeLoops() {
  llvm::sort(loops, [&](const Loop &a, const Loop &b) {
    auto key = [&](const Loop &loop) {
      return std::tuple(loop.isReduction, loop.dim == vectorDim,
                        -llvm::sum_of(loop.strides, Size()).estimate(),
                        loop.dim);
    };
    return key(a) < key(b);
  });

  // Merge adjacent loops that walk every buffer as a single loop would.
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
}

Exprs Nest::emitCascade(Expr begin, Expr end, int64_t count, int64_t step,
                        Lanes lanes,
                        function_ref<Exprs(Expr, ArrayRef<Expr>)> body) {
  // A dynamic sum gets three levels.
  if (count < 0)
    count = kCascadeTerms * kCascadeTerms + 1;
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

Exprs Nest::emitStep(Lanes lanes, ArrayRef<Expr> partials) {
  Exprs arguments(op->getNumOperands());
  for (auto [reduction, partial] : llvm::zip(reductions, partials))
    arguments[op.getNumDpsInputs() + reduction.first] = partial;
  for (auto [access, argument] : llvm::enumerate(arguments))
    if (!argument && !op.getBody()->getArgument(access).use_empty())
      argument = load(access, lanes);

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

void Nest::storeReductions(Lanes lanes, ArrayRef<Expr> partials) {
  for (auto [reduction, partial] : llvm::zip(reductions, partials)) {
    auto [result, combiner] = reduction;
    auto apply = [&](Expr lhs, Expr rhs) {
      return Payload::emitElementwise(combiner, {lhs, rhs});
    };
    Expr total = partial;
    if (lanes.isScalar() && isa<VectorType>(total.getType()))
      total = reduceLanes(total, apply);
    Expr initial = broadcast(load(op.getNumDpsInputs() + result, lanes), lanes);
    store(result, apply(initial, total), lanes);
  }
}

Exprs Nest::createIdentities(Lanes lanes) {
  return llvm::map_to_vector<4>(reductions, [&](auto reduction) {
    TypedAttr identity = *arith::getNeutralElement(reduction.second);
    return broadcast({kernel.b, arith::ConstantOp::create(kernel.b, identity)},
                     lanes);
  });
}

Exprs Nest::combine(ArrayRef<Expr> lhs, ArrayRef<Expr> rhs) {
  Exprs results;
  for (auto [reduction, left, right] : llvm::zip(reductions, lhs, rhs))
    results.push_back(
        Payload::emitElementwise(reduction.second, {left, right}));
  return results;
}

Expr Nest::locate(unsigned access) {
  Expr position = accesses[access]->offset;
  for (const Loop &loop : loops)
    if (loop.strides[access] != 0)
      position =
          position + coordinates[loop.dim] * kernel.index(loop.strides[access]);
  return position;
}

Buffer Nest::getMemory(unsigned access) const {
  Buffer buffer = *accesses[access];
  const Loop *vectorLoop = getVectorLoop();
  buffer.strides.clear();
  for (const Loop &loop : loops)
    buffer.strides.push_back(loop.size == 1 ? 0 : loop.strides[access]);
  return vectorLoop ? buffer.along(vectorLoop - loops.begin()) : buffer;
}

Expr Nest::load(unsigned access, Lanes lanes) {
  Value operand = op->getOperand(access);
  if (Expr value = given.lookup(operand))
    return value;
  if (!isa<TensorType>(operand.getType()))
    return kernel.rematerialize(operand);
  // A tensor.empty may hold anything.
  if (!accesses[access])
    return Expr::constant(kernel.b, getElementTypeOrSelf(operand), 0);
  Size stride = lanes.isScalar() ? 0 : getVectorLoop()->strides[access];
  return getMemory(access).load(locate(access), lanes, stride);
}

void Nest::store(unsigned result, Expr value, Lanes lanes) {
  unsigned access = op->getNumOperands() + result;
  if (!accesses[access])
    return;
  Size stride = lanes.isScalar() ? 0 : getVectorLoop()->strides[access];
  getMemory(access).store(value, locate(access), lanes, stride);
}
