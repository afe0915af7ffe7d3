//===- FoldConstants.cpp - Evaluate constant work early -------------------===//

#include "ConstantAnalysis.h"
#include "Evaluator.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Folding/Passes.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Weights/Body.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_FOLDCONSTANTSPASS
#include "opmath/Folding/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

/// Clones the ops of `block` that `values` need, and returns the clones'
/// values.
static SmallVector<Value> cloneSlice(OpBuilder &b, Block &block,
                                     ArrayRef<Value> values,
                                     IRMapping &mapping) {
  DenseSet<Value> needed(llvm::from_range, values);
  SmallVector<Operation *> slice;
  for (Operation &op : llvm::reverse(block)) {
    if (llvm::none_of(op.getResults(),
                      [&](Value result) { return needed.contains(result); }))
      continue;
    slice.push_back(&op);
    needed.insert_range(plan::getInputs(&op));
  }
  for (Operation *op : llvm::reverse(slice))
    b.clone(*op, mapping);
  return llvm::map_to_vector(
      values, [&](Value value) { return mapping.lookup(value); });
}

static void eraseDeadOps(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (isOpTriviallyDead(&op))
      op.erase();
}

static LogicalResult foldLiterals(func::FuncOp function,
                                  ArrayRef<Value> values) {
  ImplicitLocOpBuilder b(function.getLoc(), function.getContext());
  OwningOpRef<ModuleOp> module = ModuleOp::create(b.getLoc());
  module.get()->setAttr(
      OpmathDialect::kPrecisionAttrName,
      b.getStringAttr(stringifyPrecision(getPrecision(function))));
  b.setInsertionPointToStart(module->getBody());
  auto constants = func::FuncOp::create(
      b, "constants", b.getFunctionType({}, ValueRange(values).getTypes()));
  b.setInsertionPointToStart(constants.addEntryBlock());
  IRMapping mapping;
  func::ReturnOp::create(b, cloneSlice(b, function.front(), values, mapping));

  FailureOr<SmallVector<ElementsAttr>> results = evaluate(*module);
  if (failed(results))
    return failure();
  for (auto [folded, result] : llvm::zip(values, *results)) {
    Value value = folded;
    b.setInsertionPointAfterValue(value);
    // The op's own dialect knows best what its constants look like.
    Operation *constant =
        value.getDefiningOp()->getDialect()->materializeConstant(
            b, result, value.getType(), value.getLoc());
    if (!constant)
      constant = ConstantOp::create(b, value.getLoc(), result);
    value.replaceAllUsesWith(constant->getResult(0));
  }
  return success();
}

static func::FuncOp createPrepare(func::FuncOp function, SymbolTable &symbols) {
  ImplicitLocOpBuilder b(function.getLoc(), function.getContext());
  auto prepare = func::FuncOp::create(
      b, "prepare", b.getFunctionType(function.getArgumentTypes(), {}));
  for (unsigned position : llvm::seq(function.getNumArguments()))
    if (Attribute sizes =
            function.getArgAttr(position, OpmathDialect::kSizesAttrName))
      prepare.setArgAttr(position, OpmathDialect::kSizesAttrName, sizes);
  StringAttr name = symbols.insert(prepare, std::next(function->getIterator()));
  function->setAttr(OpmathDialect::kPrepareAttrName,
                    FlatSymbolRefAttr::get(name));
  b.setInsertionPointToStart(prepare.addEntryBlock());
  func::ReturnOp::create(b);
  return prepare;
}

/// Has `prepare` compute `values`, and `function` take them as arguments.
static void moveToPrepare(func::FuncOp function, func::FuncOp prepare,
                          ArrayRef<Value> values) {
  auto terminator = cast<func::ReturnOp>(prepare.front().getTerminator());
  SmallVector<Value> known = llvm::to_vector_of<Value>(prepare.getArguments());
  llvm::append_range(known, terminator.getOperands());
  IRMapping mapping;
  mapping.map(function.getArguments(), known);

  OpBuilder b(terminator);
  terminator.getOperandsMutable().append(
      cloneSlice(b, function.front(), values, mapping));
  prepare.setFunctionType(b.getFunctionType(prepare.getArgumentTypes(),
                                            terminator.getOperandTypes()));

  DictionaryAttr frozen = b.getDictionaryAttr(
      b.getNamedAttr(OpmathDialect::kFrozenAttrName, b.getUnitAttr()));
  for (Value value : values) {
    (void)function.insertArgument(function.getNumArguments(), value.getType(),
                                  frozen, value.getLoc());
    value.replaceAllUsesWith(function.getArguments().back());
  }
}

namespace {
struct FoldConstants : opmath::impl::FoldConstantsPassBase<FoldConstants> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    buildEvaluationPipeline().getDependentDialects(registry);
  }

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto function : llvm::to_vector(getOperation().getOps<func::FuncOp>()))
      if (function.getBody().hasOneBlock() && failed(fold(function, symbols)))
        return signalPassFailure();
  }

  LogicalResult fold(func::FuncOp function, SymbolTable &symbols) {
    Block &body = function.front();
    FoldLimits limits{exclude, smallBytes, expand};
    ConstantAnalysis literals(body, {}, limits);
    if (!literals.getValuesToStore().empty() &&
        failed(foldLiterals(function, literals.getValuesToStore())))
      return failure();
    eraseDeadOps(body);

    // A function that is called in the module must keep its signature.
    SmallVector<Value> frozen;
    for (BlockArgument argument : body.getArguments())
      if (function.getArgAttr(argument.getArgNumber(),
                              OpmathDialect::kFrozenAttrName))
        frozen.push_back(argument);
    if (!frozen.empty() && !function.symbolKnownUseEmpty(getOperation()))
      frozen.clear();

    ConstantAnalysis weights(body, frozen, limits);
    if (remarks)
      for (const auto &[op, reason] : weights.getKeptOps())
        emitRemark(op->getLoc(), "kept '") << op->getName() << "': " << reason;
    if (!prepare || frozen.empty() || weights.getValuesToStore().empty())
      return success();
    func::FuncOp existing = plan::findPrepare(function, symbols);
    moveToPrepare(function,
                  existing ? existing : createPrepare(function, symbols),
                  weights.getValuesToStore());
    eraseDeadOps(body);
    return success();
  }
};
} // namespace
