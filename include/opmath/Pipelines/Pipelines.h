//===- Pipelines.h - The named pipelines, and registration ----------------===//

#ifndef OPMATH_PIPELINES_PIPELINES_H
#define OPMATH_PIPELINES_PIPELINES_H

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

namespace mlir::opmath {

struct ToLinalgOptions : PassPipelineOptions<ToLinalgOptions> {
  Option<std::string> precision{
      *this, "precision",
      llvm::cl::desc(
          "eager, fused or native. By default the module's, or else eager")};
  ListOption<std::string> exclude{
      *this, "exclude", llvm::cl::desc("Names of ops that are never folded")};
  ListOption<std::string> keep{
      *this, "keep",
      llvm::cl::desc("Names of ops to leave whole. A target, which must "
                     "compile them, only does not fold them")};
  Option<bool> keepCasts{
      *this, "keep-casts",
      llvm::cl::desc(
          "Whether kept ops are widened, and so stand between casts"),
      llvm::cl::init(true)};
  Option<bool> remarks{
      *this, "remarks",
      llvm::cl::desc("Say which ops are not folded or fused, and why")};
  Option<bool> expandWeights{
      *this, "expand-weights",
      llvm::cl::desc("Dequantize constant weights once, and keep the result")};
};

struct ToCPUOptions : ToLinalgOptions {
  Option<std::string> cpu{*this, "cpu",
                          llvm::cl::desc("The processor, by its name in LLVM"),
                          llvm::cl::init("native")};
};

struct ToNVVMOptions : ToLinalgOptions {
  Option<std::string> chip{*this, "chip",
                           llvm::cl::desc("sm_80, sm_89, sm_90 or sm_90a"),
                           llvm::cl::init("sm_80")};
  Option<bool> unaligned{
      *this, "unaligned",
      llvm::cl::desc("Allow tensors that do not start at a multiple of 16 "
                     "bytes, with slower code")};
};

/// `--opmath-to-linalg`.
void buildToLinalgPipeline(OpPassManager &manager,
                           const ToLinalgOptions &options);

/// `--opmath-to-cpu`.
void buildToCPUPipeline(OpPassManager &manager, const ToCPUOptions &options);

/// `--opmath-to-nvvm`.
void buildToNVVMPipeline(OpPassManager &manager, const ToNVVMOptions &options);

/// Adds our dialects, and those that our pipelines read or write.
void registerDialects(DialectRegistry &registry);

/// Makes our passes and pipelines known by name.
void registerPasses();

} // namespace mlir::opmath

#endif // OPMATH_PIPELINES_PIPELINES_H
