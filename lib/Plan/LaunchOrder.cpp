//===- LaunchOrder.cpp - Which launches can run together ------------------===//

#include "LaunchOrder.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "opmath/Plan/Kernels.h"

using namespace mlir;
using namespace mlir::opmath;
using plan::LaunchGroup;

/// The results of a group are all live at once, so a large group would cost
/// memory.
constexpr size_t kMaxGroupSize = 4;
/// How many groups a product may move back past, to join a product that shares
/// its input.
constexpr size_t kMaxGroupsPassed = 16;

/// Like Layout::of, but a part of a concatenation lies inside the whole.
static Layout getPlacement(Value value) {
  auto concat = value.hasOneUse()
                    ? dyn_cast<tensor::ConcatOp>(*value.user_begin())
                    : nullptr;
  if (!concat)
    return Layout::of(value);
  Layout layout = Layout::of(concat);
  int64_t dim = concat.getDim();
  for (Value part :
       concat.getInputs().take_front(value.use_begin()->getOperandNumber()))
    layout.offset += getSizes(part)[dim] * layout.strides[dim];
  return layout;
}

SmallVector<Layout, 0> plan::getPlacements(func::CallOp call) {
  SmallVector<Layout, 0> layouts;
  for (Value operand : call.getOperands())
    layouts.push_back(operand.getType().isIndex() ? Layout{operand, 0, {}}
                                                  : Layout::of(operand));
  llvm::append_range(layouts, llvm::map_range(call.getResults(), getPlacement));
  return layouts;
}

/// The arguments of its function whose memory `call` writes.
static SmallVector<Value> findUpdatedArguments(func::CallOp call) {
  SmallVector<Value> arguments;
  for (OpOperand &returned : call->getBlock()->getTerminator()->getOpOperands())
    if (Value argument = plan::findUpdated(returned);
        argument && Layout::of(returned.get()).owner.getDefiningOp() == call)
      arguments.push_back(argument);
  return arguments;
}

static bool reads(func::CallOp call, Value owner) {
  return llvm::any_of(call.getOperands(), [&](Value operand) {
    return !operand.getType().isIndex() && Layout::of(operand).owner == owner;
  });
}

/// Whether `call` reads a result of `group`, or updates an argument that
/// `group` reads. `updated` lists the arguments that `call` updates.
static bool dependsOn(func::CallOp call, ArrayRef<Value> updated,
                      const LaunchGroup &group) {
  return llvm::any_of(group, [&](func::CallOp earlier) {
    return llvm::any_of(earlier.getResults(),
                        [&](Value result) {
                          return reads(call, getPlacement(result).owner);
                        }) ||
           llvm::any_of(updated, [&](Value argument) {
             return reads(earlier, argument);
           });
  });
}

/// The memory that the product in `kernel` takes its left operand from, if any.
/// A prologue computes that operand from the kernel's first argument.
static Value findMultiplied(func::CallOp call, func::FuncOp kernel) {
  auto core = llvm::find_if(
      kernel.front(), [](Operation &op) { return plan::takesEpilogue(&op); });
  if (core == kernel.front().end())
    return nullptr;
  Value lhs = Layout::of(core->getOperand(0)).owner;
  if (lhs.getDefiningOp<linalg::GenericOp>())
    lhs = kernel.getArgument(0);
  auto argument = dyn_cast<BlockArgument>(lhs);
  return argument ? Layout::of(call.getOperand(argument.getArgNumber())).owner
                  : nullptr;
}

SmallVector<LaunchGroup>
plan::groupLaunches(ArrayRef<func::CallOp> calls,
                    function_ref<func::FuncOp(func::CallOp)> getKernel,
                    bool ordersChecks) {
  SmallVector<LaunchGroup> groups;
  auto findGroup = [&](func::CallOp call) -> LaunchGroup * {
    SmallVector<Value> updated = findUpdatedArguments(call);
    // A group of its own makes checks fail in order, and before any argument is
    // updated.
    if (groups.empty() ||
        (ordersChecks &&
         !(getChecks(getKernel(call)).empty() && updated.empty())))
      return nullptr;
    Value input = findMultiplied(call, getKernel(call));
    auto sharesInput = [&](func::CallOp other) {
      return input && findMultiplied(other, getKernel(other)) == input;
    };
    LaunchGroup *found = nullptr;
    for (LaunchGroup &group : llvm::reverse(
             MutableArrayRef(groups).take_back(input ? kMaxGroupsPassed : 1))) {
      if (dependsOn(call, updated, group))
        break;
      if (group.size() < kMaxGroupSize &&
          (&group == &groups.back() || llvm::any_of(group, sharesInput)))
        found = &group;
    }
    return found;
  };
  for (func::CallOp call : calls) {
    LaunchGroup *group = findGroup(call);
    (group ? *group : groups.emplace_back()).push_back(call);
  }
  return groups;
}
