//===- Kernels.cpp - What each op means to a plan -------------------------===//

#include "opmath/Plan/Kernels.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Plan.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::opmath;

bool plan::isKernelOp(Operation *op) { return isa<KernelOpInterface>(op); }

bool plan::canBeGenerated(OpOperand &operand) {
  auto reader = dyn_cast<KernelOpInterface>(operand.getOwner());
  return reader && reader.canGenerate(operand);
}

bool plan::takesEpilogue(Operation *op) {
  auto core = dyn_cast_or_null<KernelOpInterface>(op);
  return core && core.takesEpilogue();
}

bool plan::isControlFlow(Operation *op) {
  return isa<scf::ForOp, scf::IfOp, scf::WhileOp>(op);
}

SmallVector<Block *> plan::getKernelBlocks(Operation *op) {
  SmallVector<Block *> blocks;
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      blocks.push_back(&block);
      for (Operation &inner : block)
        if (isControlFlow(&inner))
          llvm::append_range(blocks, getKernelBlocks(&inner));
    }
  return blocks;
}

bool plan::needsNoKernel(Operation *op) {
  // The runtime reads a flag itself.
  if (auto flag = dyn_cast<tensor::ExtractOp>(op))
    return flag.getIndices().empty() &&
           llvm::all_of(op->getUsers(),
                        llvm::IsaPred<scf::IfOp, scf::ConditionOp>);
  return isa<arith::ConstantOp, tensor::EmptyOp, tensor::BitcastOp,
             tensor::ConcatOp, ViewOp>(op) ||
         (op->getNumResults() == 1 && op->getNumRegions() == 0 &&
          isa<arith::ArithDialect>(op->getDialect()) &&
          op->getResult(0).getType().isIntOrIndex());
}

SmallVector<plan::Check> plan::getChecks(Operation *kernel) {
  SmallVector<Check> checks;
  kernel->walk([&](Operation *op) {
    if (auto guard = dyn_cast<GuardOp>(op))
      checks.push_back({op, guard.getMessage().str()});
    if (auto core = dyn_cast<KernelOpInterface>(op))
      for (const std::string &message : core.getCheckMessages())
        checks.push_back({op, message});
  });
  return checks;
}

std::string plan::getSourcePrefix(Location loc) {
  auto line = loc->findInstanceOf<FileLineColLoc>();
  if (!line)
    return "";
  return llvm::formatv("{0}:{1}: ", line.getFilename().getValue(),
                       line.getLine());
}

BlockArgument plan::findUpdated(OpOperand &returned) {
  Operation *owner = returned.getOwner();
  if (isa<scf::YieldOp>(owner) && isa<scf::WhileOp>(owner->getParentOp()))
    return owner->getBlock()->getArgument(returned.getOperandNumber());
  auto terminator = dyn_cast<func::ReturnOp>(owner);
  auto position =
      terminator
          ? terminator.getParentOp().getResultAttrOfType<IntegerAttr>(
                returned.getOperandNumber(), OpmathDialect::kUpdatesAttrName)
          : nullptr;
  return position ? terminator->getBlock()->getArgument(
                        position.getValue().getZExtValue())
                  : nullptr;
}

func::FuncOp plan::findPrepare(func::FuncOp function, SymbolTable &symbols) {
  auto name = function->getAttrOfType<FlatSymbolRefAttr>(
      OpmathDialect::kPrepareAttrName);
  return name ? symbols.lookup<func::FuncOp>(name.getAttr()) : nullptr;
}

StringRef plan::getArgumentName(BlockArgument argument) {
  auto function = cast<func::FuncOp>(argument.getOwner()->getParentOp());
  if (auto name = function.getArgAttrOfType<StringAttr>(
          argument.getArgNumber(), OpmathDialect::kNameAttrName))
    return name;
  auto location = dyn_cast<NameLoc>(argument.getLoc());
  return location ? location.getName().getValue() : "";
}
