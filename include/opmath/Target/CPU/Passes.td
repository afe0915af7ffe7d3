//===- Passes.td - Code generation for CPUs -------------------------------===//

#ifndef OPMATH_TARGET_CPU_PASSES_TD
#define OPMATH_TARGET_CPU_PASSES_TD

include "mlir/Pass/PassBase.td"

class CPUPass<string name, string anchor> : Pass<name, anchor> {
  let options = [
    Option<"cpu", "cpu", "std::string", [{"native"}],
           "The processor, by its name in LLVM">,
  ];
}

def PrepareProductsPass : CPUPass<"opmath-cpu-prepare-products", ""> {
  let summary = "Give each matrix product all that its kernel reads";
  let description = [{
    Turns `opmath.fused_matmul` into `opmath_plan.product`, which also absorbs the
    dequantize of 8-bit activations and the unpacking of four-bit codes. A frozen weight
    gets an `opmath_plan.pack` where that pays, for the folder to move into `prepare`. The
    packed tensor's encoding, `#opmath_plan.format`, tells the kernel how to decode it.
    With `opmath.activations = "int8"`, a product with packed integers also gets the ops
    that round its left operand. A product of `opmath.windows` takes the image instead, and the
    attribute `window`.
  }];
  let dependentDialects = [
    "::mlir::opmath::OpmathDialect", "::mlir::opmath::plan::PlanDialect",
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect",
  ];
}

def PrepareSortsPass : Pass<"opmath-cpu-prepare-sorts"> {
  let summary = "Give each sort of long rows a kernel of its own";
  let description = [{
    Turns `opmath.argsort` into `opmath_plan.sort_rows` if its rows have more than 64 keys.
    Shorter rows are left to the lowering to linalg, which compares all pairs in vectors.
  }];
  let dependentDialects = ["::mlir::opmath::plan::PlanDialect"];
}

def ChooseSchedulesPass : CPUPass<"opmath-cpu-choose-schedules", "::mlir::func::FuncOp"> {
  let summary = "Give each product and each attention its schedules";
  let description = [{
    Writes `opmath_plan.schedules` on the core of each kernel. Schedules that are there
    already are kept, and one that does not fit its op or the processor is an error.
  }];
  let dependentDialects = ["::mlir::opmath::plan::PlanDialect"];
}

def EmitKernelsPass : CPUPass<"opmath-cpu-emit-kernels", "::mlir::func::FuncOp"> {
  let summary = "Tile and vectorize each kernel";
  let description = [{
    A kernel on tensors becomes loops over 1-D vectors. Its arguments are then a
    flat memref for each argument and result, scratch memory, a status word, and
    the range of tasks to run. A kernel that uses AMX is also told whether it may.
    An op with no schedules gets those of `--opmath-cpu-choose-schedules`.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::arith::ArithDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect",
  ];
}

def ExpandMathPass : CPUPass<"opmath-cpu-expand-math", "::mlir::ModuleOp"> {
  let summary = "Expand narrow floats and math functions into vector code";
  let description = [{
    Left to LLVM, each of these would be a library call for each lane.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::arith::ArithDialect",
    "::mlir::math::MathDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect",
  ];
}

def ConvertToLLVMPass : Pass<"opmath-cpu-convert-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Lower kernels to the LLVM dialect, with the runtime's signature";
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

#endif // OPMATH_TARGET_CPU_PASSES_TD
