//===- NormalizeControlFlow.cpp - Control flow that the runtime can follow ===//

#include "Scalars.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_NORMALIZECONTROLFLOWPASS
#include "opmath/Plan/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

/// Normalizing a loop duplicates its condition, so each loop nested in
/// another's condition doubles the code.
constexpr int64_t kMaxNestedConditions = 8;

static SmallVector<Value> boxAll(ImplicitLocOpBuilder &b, ValueRange values) {
  return llvm::map_to_vector(values, [&](Value value) {
    return isa<TensorType>(value.getType()) ? value : boxScalar(b, value);
  });
}

static SmallVector<Value> unboxAll(ImplicitLocOpBuilder &b, ValueRange boxes,
                                   TypeRange types) {
  SmallVector<Value> values;
  for (auto [box, type] : llvm::zip(boxes, types))
    values.push_back(box.getType() == type ? box : unboxScalar(b, box, type));
  return values;
}

/// Copies the ops of `block`, and returns what its terminator would take.
static SmallVector<Value> cloneBody(OpBuilder &b, Block &block,
                                    ValueRange arguments) {
  IRMapping mapping;
  mapping.map(block.getArguments(), arguments);
  for (Operation &op : block.without_terminator())
    b.clone(op, mapping);
  return llvm::map_to_vector(block.back().getOperands(), [&](Value value) {
    return mapping.lookupOrDefault(value);
  });
}

/// Creates a loop that replaces `state` with `step(state)` while the state's
/// first value is true. Returns the final state.
static SmallVector<Value>
createLoop(ImplicitLocOpBuilder &b, ValueRange state,
           function_ref<SmallVector<Value>(ValueRange)> step) {
  SmallVector<Value> boxes = boxAll(b, state);
  // `b` is also the builder of the regions.
  auto loop = scf::WhileOp::create(
      b, ValueRange(boxes).getTypes(), boxes,
      [&](OpBuilder &, Location, ValueRange carried) {
        scf::ConditionOp::create(b, unboxScalar(b, carried[0], b.getI1Type()),
                                 carried);
      },
      [&](OpBuilder &, Location, ValueRange carried) {
        scf::YieldOp::create(
            b, boxAll(b, step(unboxAll(b, carried, state.getTypes()))));
      });
  return unboxAll(b, loop.getResults(), state.getTypes());
}

static SmallVector<Value> normalize(ImplicitLocOpBuilder &b, scf::ForOp op) {
  auto createState = [&](Value counter, ValueRange carried) {
    SmallVector<Value> state = {Expr(b, counter)
                                    .compare(op.getUnsignedCmp()
                                                 ? arith::CmpIPredicate::ult
                                                 : arith::CmpIPredicate::slt,
                                             op.getUpperBound()),
                                counter};
    llvm::append_range(state, carried);
    return state;
  };
  SmallVector<Value> last = createLoop(
      b, createState(op.getLowerBound(), op.getInitArgs()),
      [&](ValueRange state) {
        SmallVector<Value> carried =
            cloneBody(b, *op.getBody(), state.drop_front());
        return createState(Expr(b, state[1]) + op.getStep(), carried);
      });
  return llvm::to_vector(llvm::drop_begin(last, 2));
}

/// The condition is computed before the loop, and again at the end of its body.
static SmallVector<Value> normalize(ImplicitLocOpBuilder &b, scf::WhileOp op) {
  Block &condition = *op.getBeforeBody();
  SmallVector<Value> last = createLoop(
      b, cloneBody(b, condition, op.getInits()), [&](ValueRange state) {
        return cloneBody(b, condition,
                         cloneBody(b, *op.getAfterBody(), state.drop_front()));
      });
  return llvm::to_vector(llvm::drop_begin(last));
}

static SmallVector<Value> normalize(ImplicitLocOpBuilder &b, scf::IfOp op) {
  auto copy = [&](Region &region) {
    return [&](OpBuilder &, Location) {
      scf::YieldOp::create(
          b, region.empty() ? SmallVector<Value>()
                            : boxAll(b, cloneBody(b, region.front(), {})));
    };
  };
  auto boxed = scf::IfOp::create(b, op.getCondition(), copy(op.getThenRegion()),
                                 copy(op.getElseRegion()));
  return unboxAll(b, boxed.getResults(), op.getResultTypes());
}

static LogicalResult verifyCanNormalize(Operation *op) {
  for (Type type :
       llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
    if (!isa<RankedTensorType>(type) && !type.isSignlessIntOrIndexOrFloat())
      return op->emitOpError("carries a value of type ")
             << type << ", and code generation takes only tensors and numbers";
  int64_t conditions = 0;
  for (Region *region = op->getParentRegion(); region;
       region = region->getParentRegion())
    if (isa<scf::WhileOp>(region->getParentOp()) &&
        region->getRegionNumber() == 0)
      ++conditions;
  if (conditions > kMaxNestedConditions)
    return op->emitOpError("is within the conditions of more than ")
           << kMaxNestedConditions << " loops, which is the limit";
  return success();
}

/// Records the result sizes of control flow. A loop's tensors keep their
/// initial sizes, and a branch has the sizes of its first region.
/// --opmath-require-sizes adds the checks for that.
static void recordSizes(Block &block) {
  auto record = [](Operation *op, ValueRange models) {
    SmallVector<Sizes> shapes;
    for (Value model : models)
      if (std::optional<Sizes> sizes = findSizes(model))
        shapes.push_back(*sizes);
    if (shapes.size() == models.size())
      setResultSizes(op, shapes);
  };
  for (Operation &op : block) {
    if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      record(loop, loop.getInits());
      recordSizes(*loop.getAfterBody());
    } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
      recordSizes(*branch.thenBlock());
      recordSizes(*branch.elseBlock());
      record(branch, branch.thenYield().getOperands());
    }
  }
}

namespace {
struct NormalizeControlFlow
    : opmath::impl::NormalizeControlFlowPassBase<NormalizeControlFlow> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!function.getBody().hasOneBlock())
      return;
    SmallVector<Operation *> ops;
    for (Block *block : getKernelBlocks(function))
      llvm::copy_if(llvm::make_pointer_range(*block), std::back_inserter(ops),
                    isControlFlow);
    if (!llvm::all_of(ops, [](Operation *op) {
          return succeeded(verifyCanNormalize(op));
        }))
      return signalPassFailure();

    // Inner ops come first, since outer ones are rebuilt from copies.
    for (Operation *op : llvm::reverse(ops)) {
      ImplicitLocOpBuilder b(op->getLoc(), op);
      TypeSwitch<Operation *>(op).Case<scf::ForOp, scf::IfOp, scf::WhileOp>(
          [&](auto old) { op->replaceAllUsesWith(normalize(b, old)); });
      op->erase();
    }
    moveScalarsIntoKernels(function);
    recordSizes(function.front());
  }
};
} // namespace
