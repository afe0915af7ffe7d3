//===- InlineCalls.cpp - Inline calls, and fold nothing -------------------===//

#include "Views.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Transforms/Passes.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_INLINECALLSPASS
#include "opmath/Transforms/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

/// Without a limit, functions that each call the next one twice would take all
/// memory.
constexpr int64_t kMaxInlinedOps = 1 << 20;
constexpr size_t kMaxCallDepth = 200;

static bool hasNarrowTensors(func::FuncOp function) {
  return function
      .walk([](Operation *op) {
        return WalkResult(
            failure(llvm::any_of(op->getOperandTypes(), isNarrowTensor)));
      })
      .wasInterrupted();
}

static bool mayCarryQuantizedWeight(func::CallOp call, func::FuncOp callee) {
  return hasNarrowTensors(callee) ||
         llvm::any_of(call.getOperands(), [](Value operand) {
           return isa<RankedTensorType>(operand.getType()) &&
                  isDecoded(operand);
         });
}

namespace {
/// Inlines calls by cloning. Upstream's inliner would refuse the ops of a
/// dialect that has no inliner interface, although any op in a function of one
/// block can be copied.
class CallInliner {
public:
  CallInliner(ModuleOp module, bool onlyQuantized)
      : module(module), onlyQuantized(onlyQuantized) {}

  LogicalResult run();

private:
  LogicalResult inlineCallsIn(func::FuncOp function);
  LogicalResult inlineCall(func::CallOp call, func::FuncOp callee);

  ModuleOp module;
  bool onlyQuantized;
  SymbolTableCollection symbols;
  /// The functions whose calls are being inlined, from the outermost.
  SetVector<func::FuncOp> callers;
  DenseSet<func::FuncOp> visited;
  SetVector<func::FuncOp> inlined;
  int64_t inlinedOps = 0;
};
} // namespace

LogicalResult CallInliner::inlineCall(func::CallOp call, func::FuncOp callee) {
  OpBuilder b(call);
  IRMapping mapping;
  mapping.map(callee.getArguments(), call.getOperands());
  for (Operation &op : callee.front().without_terminator())
    b.clone(op, mapping)->walk([&](Operation *copy) {
      copy->setLoc(CallSiteLoc::get(copy->getLoc(), call.getLoc()));
      // The sizes are formulas in the callee's arguments, and do not hold in
      // the caller.
      copy->removeDiscardableAttr(OpmathDialect::kSizesAttrName);
      ++inlinedOps;
    });
  if (inlinedOps > kMaxInlinedOps)
    return emitError(call.getLoc(),
                     "inlining makes more than 2^20 ops, which is the limit");
  call.replaceAllUsesWith(llvm::map_to_vector(
      callee.front().back().getOperands(),
      [&](Value result) { return mapping.lookup(result); }));
  call.erase();
  inlined.insert(callee);
  return success();
}

/// Callees come first, so that the calls within them are already inlined.
LogicalResult CallInliner::inlineCallsIn(func::FuncOp function) {
  callers.insert(function);
  SmallVector<func::CallOp> calls;
  function.walk([&](func::CallOp call) { calls.push_back(call); });
  for (func::CallOp call : calls) {
    auto callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(
        call, call.getCalleeAttr());
    if (!callee.getBody().hasOneBlock() ||
        !isa<func::ReturnOp>(callee.front().back()))
      continue;
    if (callers.contains(callee)) {
      if (onlyQuantized)
        continue;
      return emitError(call.getLoc(), "the call of '")
             << callee.getName() << "' is recursive, and cannot be inlined";
    }
    if (callers.size() == kMaxCallDepth)
      return emitError(call.getLoc(), "calls are nested more than ")
             << kMaxCallDepth << " deep, which is the limit";
    if (!visited.contains(callee) && failed(inlineCallsIn(callee)))
      return failure();
    if ((!onlyQuantized || mayCarryQuantizedWeight(call, callee)) &&
        failed(inlineCall(call, callee)))
      return failure();
  }
  visited.insert(callers.pop_back_val());
  return success();
}

LogicalResult CallInliner::run() {
  for (auto function : module.getOps<func::FuncOp>())
    if (!visited.contains(function) && failed(inlineCallsIn(function)))
      return failure();
  // A caller comes after its callees.
  for (func::FuncOp callee : llvm::reverse(inlined))
    if (callee.isPrivate() && callee.symbolKnownUseEmpty(module))
      callee.erase();
  return success();
}

namespace {
struct InlineCalls : opmath::impl::InlineCallsPassBase<InlineCalls> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(CallInliner(getOperation(), onlyQuantized).run()))
      signalPassFailure();
  }
};
} // namespace
