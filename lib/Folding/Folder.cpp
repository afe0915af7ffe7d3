//===- Folder.cpp - Evaluate constant work early --------------------------===//

#include "opmath/Folding/Folder.h"

#include "ConstantAnalysis.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Weights/Body.h"
#include "opmath/Transforms/Rewriting.h"

using namespace mlir;
using namespace mlir::opmath;

/// Clones the ops of `block` that `values` need, and returns the clones'
/// values.
static SmallVector<Value> cloneSlice(OpBuilder &b, Block &block,
                                     ArrayRef<Value> values,
                                     IRMapping &mapping) {
  DenseSet<Value> needed(llvm::from_range, values);
  SmallVector<Operation *> slice;
  SmallVector<Operation *> ops = listOpsInOrder(block);
  for (Operation *op : llvm::reverse(ops)) {
    if (llvm::none_of(op->getResults(),
                      [&](Value result) { return needed.contains(result); }))
      continue;
    slice.push_back(op);
    needed.insert_range(plan::getInputs(op));
  }
  for (Operation *op : llvm::reverse(slice))
    b.clone(*op, mapping);
  return llvm::map_to_vector(
      values, [&](Value value) { return mapping.lookup(value); });
}

static void eraseDeadOps(Block &block) {
  SmallVector<Operation *> ops = listOpsInOrder(block);
  for (Operation *op : llvm::reverse(ops))
    if (isOpTriviallyDead(op))
      op->erase();
}

static LogicalResult foldLiterals(func::FuncOp function, ArrayRef<Value> values,
                                  const Evaluator &evaluator) {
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

  FailureOr<SmallVector<ElementsAttr>> results = evaluator.evaluate(*module);
  if (failed(results))
    return failure();
  if (!results->empty() &&
      !llvm::equal(*results, values, [](ElementsAttr result, Value value) {
        return result && result.getType() == value.getType();
      }))
    return emitError(function.getLoc(),
                     "the evaluator gave constants of the wrong types");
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

static LogicalResult foldFunction(func::FuncOp function, SymbolTable &symbols,
                                  const Evaluator &evaluator,
                                  const FoldConstantsPassOptions &options) {
  Block &body = function.front();
  ConstantAnalysis literals(body, {}, evaluator, options);
  if (!literals.getValuesToStore().empty() &&
      failed(foldLiterals(function, literals.getValuesToStore(), evaluator)))
    return failure();
  eraseDeadOps(body);

  // A function that is called in the module must keep its signature.
  SmallVector<Value> frozen;
  for (BlockArgument argument : body.getArguments())
    if (function.getArgAttr(argument.getArgNumber(),
                            OpmathDialect::kFrozenAttrName))
      frozen.push_back(argument);
  if (!frozen.empty() && !function.symbolKnownUseEmpty(symbols.getOp()))
    frozen.clear();

  ConstantAnalysis weights(body, frozen, evaluator, options);
  if (options.remarks)
    for (const auto &[op, reason] : weights.getKeptOps())
      emitRemark(op->getLoc(), "kept '") << op->getName() << "': " << reason;
  if (!options.prepare || frozen.empty() || weights.getValuesToStore().empty())
    return success();
  func::FuncOp existing = plan::findPrepare(function, symbols);
  moveToPrepare(function,
                existing ? existing : createPrepare(function, symbols),
                weights.getValuesToStore());
  eraseDeadOps(body);
  return success();
}

LogicalResult opmath::foldConstants(ModuleOp module, const Evaluator &evaluator,
                                    const FoldConstantsPassOptions &options) {
  if (failed(verifyOpNames(module, "exclude", options.exclude)))
    return failure();
  SymbolTable symbols(module);
  for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
    if (function.getBody().hasOneBlock() &&
        failed(foldFunction(function, symbols, evaluator, options)))
      return failure();
  return success();
}
