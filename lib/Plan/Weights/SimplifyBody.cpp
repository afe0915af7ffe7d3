//===- SimplifyBody.cpp - Clean up the body of a generate -----------------===//

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/CSE.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Weights/Body.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

/// A simpler value that equals the result of `op`, or null.
static Value findReplacement(OpBuilder &b, Operation *op,
                             BodyAnalysis &analysis) {
  auto findConstant = [&](Value value) {
    return analysis.getRange(value).getConstantValue();
  };
  if (auto guard = dyn_cast<GuardOp>(op))
    return findConstant(guard.getCondition()) == APInt(1, 1) ? guard.getValue()
                                                             : Value();
  Value result = op->getResult(0);
  if (result.getType().isIntOrIndex())
    if (std::optional<APInt> number = findConstant(result))
      return arith::ConstantOp::create(
          b, op->getLoc(), b.getIntegerAttr(result.getType(), *number));
  SmallVector<Value> folded;
  return succeeded(b.tryFold(op, folded)) && !folded.empty() ? folded.front()
                                                             : Value();
}

static void foldOps(GenerateOp generate) {
  BodyAnalysis analysis(generate);
  generate.getBody()->walk([&](Operation *op) {
    if (op->getNumResults() != 1 || op->getNumRegions() != 0 ||
        op->hasTrait<OpTrait::ConstantLike>())
      return;
    OpBuilder b(op);
    if (Value simpler = findReplacement(b, op, analysis))
      op->getResult(0).replaceAllUsesWith(simpler);
  });
}

/// Whether `yes` and `no` are the same operation on different operands, and one
/// op on selected operands is no slower. Loads from large tensors are not
/// shared, since each address may be simple where their selection is not.
static bool canShare(Operation *yes, Operation *no) {
  if (!yes || !no || yes->getName() != no->getName() ||
      yes->getNumRegions() != 0 || yes->getNumOperands() == 0 ||
      yes->getAttrDictionary() != no->getAttrDictionary() ||
      yes->getOperandTypes() != no->getOperandTypes() ||
      isa<arith::DivUIOp, arith::RemUIOp, arith::DivSIOp, arith::RemSIOp>(yes))
    return false;
  return !isa<tensor::ExtractOp>(yes) ||
         (yes->getOperand(0) == no->getOperand(0) &&
          countElements(yes->getOperand(0).getType()) <= kMaxTableEntries);
}

/// Rewrites `condition ? f(a) : f(b)` as `f(condition ? a : b)`. The parts of a
/// concatenation then share one table and one scale.
static Value
createSharedSelect(OpBuilder &b, Value condition, Value yes, Value no,
                   DenseMap<std::pair<Value, Value>, Value> &done) {
  if (yes == no)
    return yes;
  if (Value known = done.lookup({yes, no}))
    return known;
  Operation *first = yes.getDefiningOp(), *second = no.getDefiningOp();
  if (!canShare(first, second))
    return done[{yes, no}] =
               arith::SelectOp::create(b, yes.getLoc(), condition, yes, no);
  SmallVector<Value> operands;
  for (auto [one, other] :
       llvm::zip(first->getOperands(), second->getOperands()))
    operands.push_back(createSharedSelect(b, condition, one, other, done));
  return done[{yes, no}] =
             clone(b, first, yes.getType(), operands)->getResult(0);
}

static void shareBranches(GenerateOp generate) {
  for (auto select :
       llvm::to_vector(generate.getBody()->getOps<arith::SelectOp>())) {
    Value yes = select.getTrueValue(), no = select.getFalseValue();
    if (!isa<FloatType>(select.getType()) &&
        !yes.getDefiningOp<tensor::ExtractOp>())
      continue;
    OpBuilder b(select);
    DenseMap<std::pair<Value, Value>, Value> done;
    select.replaceAllUsesWith(
        createSharedSelect(b, select.getCondition(), yes, no, done));
  }
}

static void eraseDuplicateAndDeadOps(GenerateOp generate) {
  IRRewriter rewriter(generate.getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, generate);
  generate.getBody()->walk<WalkOrder::PostOrder, ReverseIterator>(
      [](Operation *op) {
        if (isOpTriviallyDead(op))
          op->erase();
      });
}

void plan::simplifyBody(GenerateOp op) {
  for (auto step : {foldOps, shareBranches, foldOps}) {
    step(op);
    eraseDuplicateAndDeadOps(op);
  }
  for (unsigned number : llvm::reverse(llvm::seq(op.getNumOperands()))) {
    BlockArgument argument = op.getTensorArguments()[number];
    if (!argument.use_empty())
      continue;
    op.getBody()->eraseArgument(argument.getArgNumber());
    op.getTensorsMutable().erase(number);
  }
}
