//===- StorePrepared.cpp - Let an artifact hold prepared weights ----------===//

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/RegionUtils.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Passes.h"
#include "opmath/Plan/Weights/Body.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_STOREPREPAREDPASS
#include "opmath/Plan/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

namespace {
/// The results of `prepare` that have the same weight as their largest source.
struct PreparedWeight {
  SmallVector<unsigned> results;
  SetVector<Value> sources;
};
} // namespace

static SetVector<Value> findArguments(Value value) {
  SetVector<Value> values;
  values.insert(value);
  for (size_t next = 0; next < values.size(); ++next)
    if (Operation *op = values[next].getDefiningOp())
      values.insert_range(getInputs(op));
  values.remove_if([](Value found) {
    return !isa<BlockArgument>(found) || !isa<TensorType>(found.getType());
  });
  return values;
}

/// For each result of `prepare` that should be stored, the weight that it takes
/// the place of. Null for the others.
static SmallVector<BlockArgument> chooseStored(func::FuncOp function,
                                               func::FuncOp prepare) {
  auto getBytes = [](Value value) { return getTensorBytes(value.getType()); };
  OperandRange results = prepare.front().back().getOperands();
  llvm::MapVector<unsigned, PreparedWeight> weights;
  for (auto [number, result] : llvm::enumerate(results)) {
    SetVector<Value> sources = findArguments(result);
    if (sources.empty())
      continue;
    Value largest = *std::ranges::max_element(sources, {}, getBytes);
    PreparedWeight &weight =
        weights[cast<BlockArgument>(largest).getArgNumber()];
    weight.results.push_back(number);
    weight.sources.insert_range(sources);
  }

  SmallVector<BlockArgument> replaced(results.size());
  for (const auto &[position, weight] : weights) {
    int64_t before = llvm::sum_of(llvm::map_range(weight.sources, getBytes)),
            after = 0;
    for (unsigned number : weight.results)
      after += getBytes(results[number]);
    BlockArgument argument = function.getArgument(position);
    if (argument.use_empty() && isa<NameLoc>(argument.getLoc()) &&
        static_cast<double>(after) < kMaxGrowth * static_cast<double>(before))
      for (unsigned number : weight.results)
        replaced[number] = argument;
  }
  return replaced;
}

static void eraseResults(func::FuncOp function, const BitVector &erased) {
  function.front().back().eraseOperands(erased);
  (void)function.eraseResults(erased);
  IRRewriter rewriter(function.getContext());
  (void)runRegionDCE(rewriter, function.getBody());
}

static BitVector findUnusedArguments(func::FuncOp function) {
  BitVector unused;
  for (Value argument : function.getArguments())
    unused.push_back(argument.use_empty());
  return unused;
}

/// Returns a name that derives from the name of `weight`, and that no argument
/// of `function` has.
static Location createName(func::FuncOp function, Value weight) {
  std::string name =
      cast<NameLoc>(weight.getLoc()).getName().str() + ".prepared";
  while (llvm::is_contained(
      llvm::map_range(function.getArguments(), getArgumentName), name))
    name += "'";
  return NameLoc::get(StringAttr::get(function.getContext(), name));
}

/// Erases arguments, and renumbers each `opmath.updates` so that it still names
/// the same argument.
static void eraseArguments(func::FuncOp function, const BitVector &erased) {
  auto updated =
      llvm::map_to_vector(function.front().back().getOpOperands(), findUpdated);
  (void)function.eraseArguments(erased);
  for (auto [number, argument] : llvm::enumerate(updated))
    if (argument)
      function.setResultAttr(
          number, OpmathDialect::kUpdatesAttrName,
          Builder(function).getI64IntegerAttr(argument.getArgNumber()));
}

static void storePrepared(func::FuncOp function, func::FuncOp prepare,
                          SymbolTable &symbols) {
  SmallVector<BlockArgument> replaced = chooseStored(function, prepare);
  BitVector isStored;
  for (Value weight : replaced)
    isStored.push_back(weight != nullptr);
  if (isStored.none())
    return;

  func::FuncOp store = prepare.clone();
  store.setName("store");
  symbols.insert(store);
  for (auto [own, named] :
       llvm::zip(store.getArguments(), function.getArguments()))
    own.setLoc(named.getLoc());
  eraseResults(store, BitVector(isStored).flip());
  eraseResults(prepare, isStored);
  unsigned count = prepare.getNumArguments();
  BitVector isDropped = findUnusedArguments(store).flip();
  (void)store.eraseArguments(findUnusedArguments(store));
  isDropped &= findUnusedArguments(prepare);
  isDropped &= findUnusedArguments(function);

  // A stored value becomes a weight, which comes before what is still prepared.
  auto prepared = llvm::to_vector(function.getArguments().drop_front(count));
  for (unsigned number : isStored.set_bits()) {
    Value value = prepared[number];
    Location name = createName(function, replaced[number]);
    unsigned position = prepare.getNumArguments();
    (void)prepare.insertArgument(position, value.getType(), {}, name);
    (void)function.insertArgument(
        position, value.getType(),
        function.getArgAttrDict(prepared[number].getArgNumber()), name);
    value.replaceAllUsesWith(function.getArgument(position));
  }
  isDropped.resize(prepare.getNumArguments());
  (void)prepare.eraseArguments(isDropped);
  isDropped.resize(function.getNumArguments());
  for (unsigned number : isStored.set_bits())
    isDropped.set(prepared[number].getArgNumber());
  eraseArguments(function, isDropped);

  if (prepare.getNumResults() == 0) {
    function->removeAttr(OpmathDialect::kPrepareAttrName);
    symbols.erase(prepare);
  }
}

namespace {
struct StorePrepared : opmath::impl::StorePreparedPassBase<StorePrepared> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    auto function = symbols.lookup<func::FuncOp>("main");
    func::FuncOp prepare = function ? findPrepare(function, symbols) : nullptr;
    if (prepare && function.getBody().hasOneBlock() &&
        prepare.getBody().hasOneBlock())
      storePrepared(function, prepare, symbols);
  }
};
} // namespace
