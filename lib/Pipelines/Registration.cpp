//===- Registration.cpp - Make our dialects, passes and pipelines known ---===//

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/IR/TensorInferTypeOpInterfaceImpl.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "opmath/Conversion/Passes.h"
#include "opmath/Dialect/Dialect.h"
#include "opmath/Folding/Passes.h"
#include "opmath/Folding/Policies.h"
#include "opmath/Import/Passes.h"
#include "opmath/Pipelines/Pipelines.h"
#include "opmath/Plan/Passes.h"
#include "opmath/Plan/Plan.h"
#include "opmath/Target/CPU/Passes.h"
#include "opmath/Target/NVVM/Passes.h"
#include "opmath/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::opmath;

void opmath::registerDialects(DialectRegistry &registry) {
  registry.insert<OpmathDialect, plan::PlanDialect, affine::AffineDialect,
                  arith::ArithDialect, cf::ControlFlowDialect,
                  func::FuncDialect, linalg::LinalgDialect, LLVM::LLVMDialect,
                  math::MathDialect, memref::MemRefDialect, quant::QuantDialect,
                  scf::SCFDialect, tensor::TensorDialect, tosa::TosaDialect,
                  vector::VectorDialect>();
  registerFoldPolicyExternalModels(registry);
  func::registerInlinerExtension(registry);
  tensor::registerInferTypeOpInterfaceExternalModels(registry);
  registerBuiltinDialectTranslation(registry);
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
}

void opmath::registerPasses() {
  registerOpmathTransformsPasses();
  registerOpmathImportPasses();
  registerOpmathFoldingPasses();
  registerOpmathConversionPasses();
  registerOpmathPlanPasses();
  cpu::registerOpmathCPUPasses();
  nvvm::registerOpmathNVVMPasses();

  PassPipelineRegistration<ToLinalgOptions>(
      "opmath-to-linalg", "Lower to upstream's linalg on tensors",
      buildToLinalgPipeline);
  PassPipelineRegistration<ToCPUOptions>(
      "opmath-to-cpu",
      "Lower to kernels in the LLVM dialect, and a plan to launch them",
      buildToCPUPipeline);
  PassPipelineRegistration<ToNVVMOptions>(
      "opmath-to-nvvm",
      "Lower to kernels in the NVVM dialect, and a plan to launch them",
      buildToNVVMPipeline);
}
