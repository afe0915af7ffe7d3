//===- DigestPrepared.cpp - Identify what prepare computes ----------------===//

#include "mlir/IR/IRMapping.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Passes.h"
#include "opmath/Plan/Plan.h"
#include "opmath/Plan/Weights/Body.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SHA256.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_DIGESTPREPAREDPASS
#include "opmath/Plan/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

/// Copies the ops that compute `result` into a function of their own, in an
/// order that depends on those ops alone. `sources` receives the original
/// positions of the new function's arguments.
static OwningOpRef<func::FuncOp> isolate(Value result,
                                         SmallVectorImpl<int64_t> &sources) {
  OpBuilder b(result.getContext());
  auto recipe = func::FuncOp::create(result.getLoc(), "recipe",
                                     b.getFunctionType({}, result.getType()));
  b.setInsertionPointToStart(recipe.addEntryBlock());
  IRMapping copies;
  for (SmallVector<Value> pending = {result}; !pending.empty();) {
    Value value = pending.back();
    size_t depth = pending.size();
    if (copies.contains(value)) {
      pending.pop_back();
    } else if (auto argument = dyn_cast<BlockArgument>(value)) {
      sources.push_back(argument.getArgNumber());
      (void)recipe.insertArgument(recipe.getNumArguments(), value.getType(), {},
                                  value.getLoc());
      copies.map(value, recipe.getArguments().back());
    } else {
      llvm::copy_if(getInputs(value.getDefiningOp()),
                    std::back_inserter(pending),
                    [&](Value input) { return !copies.contains(input); });
      if (pending.size() == depth)
        b.clone(*value.getDefiningOp(), copies);
    }
  }
  func::ReturnOp::create(b, result.getLoc(), copies.lookup(result));
  return recipe;
}

static DictionaryAttr describeRecipe(Value result) {
  SmallVector<int64_t> sources;
  std::string text;
  llvm::raw_string_ostream stream(text);
  isolate(result, sources)
      ->print(stream,
              OpPrintingFlags().printGenericOpForm().enableDebugInfo(false));
  Builder b(result.getContext());
  std::string digest =
      llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(text)));
  return b.getDictionaryAttr(
      {b.getNamedAttr("digest", b.getStringAttr(digest)),
       b.getNamedAttr("inputs", b.getDenseI64ArrayAttr(sources))});
}

namespace {
struct DigestPrepared : opmath::impl::DigestPreparedPassBase<DigestPrepared> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (func::FuncOp prepare = findPrepare(function, symbols);
          prepare && prepare.getBody().hasOneBlock())
        for (OpOperand &result : prepare.front().back().getOpOperands())
          prepare.setResultAttr(result.getOperandNumber(), kRecipeAttrName,
                                describeRecipe(result.get()));
  }
};
} // namespace
