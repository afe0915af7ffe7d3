//===- KernelParts.cpp - What a kernel on tensors computes ----------------===//

#include "KernelParts.h"

#include "Nest.h"
#include "Payload.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Plan.h"

using namespace mlir;
using namespace mlir::opmath;

bool opmath::isKernelOnTensors(func::FuncOp function) {
  return function->hasAttr(plan::kKernelAttrName) && !function.isExternal() &&
         !function->hasAttr(plan::kTasksAttrName);
}

Sizes opmath::getKernelStrides(Value tensor) {
  Attribute strides;
  if (auto argument = dyn_cast<BlockArgument>(tensor))
    strides = cast<func::FuncOp>(argument.getOwner()->getParentOp())
                  .getArgAttr(argument.getArgNumber(), plan::kStridesAttrName);
  return parseSizesAttr(strides).value_or(getDenseStrides(getSizes(tensor)));
}

FailureOr<KernelParts> KernelParts::of(func::FuncOp kernel) {
  Block &body = kernel.front();
  auto core =
      llvm::find_if(body, [](Operation &op) { return plan::isKernelOp(&op); });
  KernelParts parts{core == body.end() ? nullptr : &*core,
                    llvm::to_vector(body.getOps<linalg::GenericOp>())};
  for (linalg::GenericOp op : parts.generics)
    if (failed(Nest::verify(op)))
      return failure();
  for (auto generate : body.getOps<plan::GenerateOp>())
    if (failed(Payload::verify(*generate.getBody())))
      return failure();
  if (!parts.core && parts.generics.empty())
    return kernel.emitOpError("is a kernel with nothing to compute");
  return parts;
}

ArrayRef<linalg::GenericOp> KernelParts::getPrologue() const {
  return ArrayRef(generics).take_while(
      [&](linalg::GenericOp op) { return op->isBeforeInBlock(core); });
}

linalg::GenericOp KernelParts::getEpilogue() const {
  return getPrologue().size() < generics.size() ? generics.back() : nullptr;
}
