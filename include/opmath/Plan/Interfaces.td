//===- Interfaces.td - What a plan's passes know of a kernel's core -------===//

#ifndef OPMATH_PLAN_INTERFACES_TD
#define OPMATH_PLAN_INTERFACES_TD

include "mlir/IR/Interfaces.td"

def Plan_KernelOpInterface : OpInterface<"KernelOpInterface"> {
  let cppNamespace = "::mlir::opmath::plan";
  let description = [{
    An op that is not lowered to linalg, because each target has a kernel of its own for it.
  }];
  let methods = [
    InterfaceMethod<"Whether the kernel can compute `operand` from an `opmath_plan.generate`.",
      "bool", "canGenerate", (ins "::mlir::OpOperand &":$operand), "", "return false;">,
    InterfaceMethod<[{
        The dimensions of `operand`, counted from the end, one of which must be dense in
        memory. Empty if any strides will do.
      }], "::llvm::SmallVector<int64_t>", "getDenseDims", (ins "::mlir::OpOperand &":$operand),
      "", "return {};">,
    InterfaceMethod<"A message for each way in which the kernel can reject its data.",
      "::llvm::SmallVector<std::string>", "getCheckMessages", (ins), "", "return {};">,
    InterfaceMethod<"Whether a pointwise reader of the result can join the kernel.",
      "bool", "takesEpilogue", (ins), "", "return false;">,
  ];
}

#endif // OPMATH_PLAN_INTERFACES_TD
