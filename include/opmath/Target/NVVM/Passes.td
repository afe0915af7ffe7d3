//===- Passes.td - Code generation for NVIDIA GPUs ------------------------===//

#ifndef OPMATH_TARGET_NVVM_PASSES_TD
#define OPMATH_TARGET_NVVM_PASSES_TD

include "mlir/Pass/PassBase.td"

def NVVMPrepareProductsPass : Pass<"opmath-nvvm-prepare-products"> {
  let summary = "Give each matrix product all that its kernel reads";
  let description = [{
    As `--opmath-cpu-prepare-products`, but a frozen weight is packed only if its codes are
    narrower than a byte, or must be computed. Kernels read any other as fast in place.
  }];
  let dependentDialects = [
    "::mlir::opmath::OpmathDialect", "::mlir::opmath::plan::PlanDialect",
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect",
  ];
}

def NVVMFuseKernelsPass : Pass<"opmath-nvvm-fuse-kernels", "::mlir::ModuleOp"> {
  let summary = "Move outlined kernels into the products of few rows that read them";
  let description = [{
    Two products of the same types share a kernel if one epilogue reads both, as in a gate. A
    kernel of generics, such as a norm, becomes the *prologue* of the products whose activations
    it computes. Every block repeats a prologue, so it is fused only where that is little work.
    Kernels with dynamic sizes, or with schedules, stay as they are.
  }];
  let options = [Option<"chip", "chip", "std::string", [{"sm_80"}], "sm_80, sm_89, sm_90 or sm_90a">];
  let dependentDialects = [
    "::mlir::opmath::plan::PlanDialect", "::mlir::arith::ArithDialect",
    "::mlir::gpu::GPUDialect", "::mlir::memref::MemRefDialect",
  ];
}

def NVVMChooseSchedulesPass : Pass<"opmath-nvvm-choose-schedules", "::mlir::func::FuncOp"> {
  let summary = "Give each product and each attention its schedules";
  let description = [{
    As `--opmath-cpu-choose-schedules`.
  }];
  let options = [Option<"chip", "chip", "std::string", [{"sm_80"}], "sm_80, sm_89, sm_90 or sm_90a">];
  let dependentDialects = [
    "::mlir::opmath::plan::PlanDialect", "::mlir::arith::ArithDialect",
    "::mlir::gpu::GPUDialect", "::mlir::memref::MemRefDialect",
  ];
}

def NVVMSplitSchedulesPass : Pass<"opmath-nvvm-split-schedules", "::mlir::ModuleOp"> {
  let summary = "Give each schedule a kernel of its own";
  let description = [{
    Schedules differ in their threads, registers and shared memory, which are fixed for a kernel. So
    a kernel with several becomes one for each, with an `opmath_plan.condition` on the rows. The
    runtime launches only the one whose condition holds.
  }];
}

def NVVMEmitKernelsPass : Pass<"opmath-nvvm-emit-kernels", "::mlir::func::FuncOp"> {
  let summary = "Spread each kernel over blocks and threads";
  let description = [{
    A kernel on tensors becomes the code of one thread, in the gpu dialect. Its arguments are then
    a flat memref for each argument and result, and a status word. An op with no schedules gets those
    of `--opmath-nvvm-choose-schedules`. Of several, it gets the last, which takes any call.
  }];
  let options = [Option<"chip", "chip", "std::string", [{"sm_80"}], "sm_80, sm_89, sm_90 or sm_90a">];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
    "::mlir::NVVM::NVVMDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::gpu::GPUDialect",
    "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::nvgpu::NVGPUDialect",
    "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect",
  ];
}

def NVVMMergeLaunchesPass : Pass<"opmath-nvvm-merge-launches", "::mlir::ModuleOp"> {
  let summary = "Run concurrent launches as one kernel";
  let description = [{
    Emitted kernels that run concurrently, such as the products that share an input, become the
    parts of one kernel, each with a range of its blocks. They must have static sizes and blocks of
    the same shape.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect", "::mlir::scf::SCFDialect",
  ];
}

def NVVMConvertToLLVMPass : Pass<"opmath-nvvm-convert-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Gather the kernels in a `gpu.module`, and lower them to the NVVM dialect";
  let description = [{
    Casts of 8-bit floats become integer arithmetic, and transcendental functions become calls
    into libdevice. A kernel whose tensors are static and small enough gets 32-bit indices.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
    "::mlir::NVVM::NVVMDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect",
    "::mlir::gpu::GPUDialect",
    "::mlir::math::MathDialect",
    "::mlir::vector::VectorDialect",
  ];
}

#endif // OPMATH_TARGET_NVVM_PASSES_TD
