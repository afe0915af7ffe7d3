//===- Emit.cpp - From a lowered module to a file's contents --------------===//

#include "opmath/Target/NVVM/Emit.h"

#include "../Common/Backend.h"
#include "Chip.h"
#include "Libdevice.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "opmath/Plan/Artifact.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

/// The first PTX version with conversions of 8-bit floats. CUDA 12.1 reads it.
constexpr StringLiteral kPTXVersion = "+ptx81";
/// The default pipeline inlines libdevice and answers its questions about the
/// chip.
constexpr StringLiteral kOptimizations =
    "function(instcombine<no-verify-fixpoint>,scalarize-masked-mem-intrin),"
    "default<O2>";

static bool initializeTarget() {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  return true;
}

static std::unique_ptr<llvm::TargetMachine>
createTargetMachine(StringRef chip) {
  [[maybe_unused]] static const bool initialized = initializeTarget();
  llvm::Triple triple("nvptx64-nvidia-cuda");
  std::string error;
  llvm::TargetOptions options;
  // In strict mode each PTX operation names its rounding, which keeps ptxas
  // from fusing them too.
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(
      llvm::TargetRegistry::lookupTarget(triple, error)
          ->createTargetMachine(triple, chip, kPTXVersion, options,
                                std::nullopt));
}

/// The lanes of a warp must run a wgmma together, so LLVM must not copy it into
/// the arms of a branch. MLIR cannot say that of inline assembly.
static void markAssemblyConvergent(llvm::Module &code) {
  for (llvm::Function &function : code)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *call = dyn_cast<llvm::CallInst>(&instruction);
          call && call->isInlineAsm() && call->mayHaveSideEffects())
        call->setConvergent();
}

FailureOr<std::string> nvvm::emit(ModuleOp module, StringRef chip,
                                  StringRef libdevice, Output output) {
  FailureOr<Chip> known = Chip::get(chip, module.getLoc());
  if (failed(known))
    return failure();
  auto kernels = module.getOps<gpu::GPUModuleOp>();
  if (!llvm::hasSingleElement(kernels))
    return emitError(module.getLoc(),
                     "expected one gpu.module, as --opmath-to-nvvm makes");

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> code =
      translateModuleToLLVMIR(*kernels.begin(), context, "opmath");
  if (!code)
    return failure();
  markAssemblyConvergent(*code);
  // A jump table is a load from constant memory, where a test is enough.
  for (llvm::Function &function : *code)
    function.addFnAttr("no-jump-tables", "true");
  std::unique_ptr<llvm::TargetMachine> machine = createTargetMachine(chip);
  code->setTargetTriple(machine->getTargetTriple());
  code->setDataLayout(machine->createDataLayout());
  if (failed(linkLibdevice(*code, libdevice, module.getLoc())))
    return failure();
  std::string text =
      runBackend(*code, *machine, kOptimizations,
                 output == Output::LLVM ? output : Output::Assembly);
  if (output != Output::Artifact)
    return text;
  llvm::json::Object needs{{"target", "cuda"},
                           {"capability", known->capability}};
  if (known->isExact)
    needs["exact"] = true;
  return plan::createArtifact(module, text, std::move(needs));
}
