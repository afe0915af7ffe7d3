//===- Emit.cpp - From a lowered module to a file's contents --------------===//

#include "opmath/Target/CPU/Emit.h"

#include "../Common/Backend.h"
#include "Link.h"
#include "Processor.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Threading.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "opmath/Plan/Artifact.h"
#include "opmath/Plan/Plan.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

/// Kernels arrive vectorized and unrolled. What is left is to clean up, and to
/// hoist what is the same for all lanes. -O2 would take several times as long.
constexpr StringLiteral kOptimizations =
    "always-inline,function(early-cse,instcombine<no-verify-fixpoint>,"
    "simplifycfg,"
    "loop-mssa(loop-rotate,licm),early-cse<memssa>,instcombine<no-verify-"
    "fixpoint>,"
    "simplifycfg)";

static std::unique_ptr<llvm::Module> translate(ModuleOp module,
                                               const Processor &cpu,
                                               llvm::TargetMachine &machine,
                                               llvm::LLVMContext &context) {

  std::unique_ptr<llvm::Module> result =
      translateModuleToLLVMIR(module, context, "opmath");
  if (!result)
    return nullptr;
  result->setTargetTriple(machine.getTargetTriple());
  result->setDataLayout(machine.createDataLayout());
  for (llvm::Function &function : *result) {
    if (function.isDeclaration())
      continue;
    function.setDoesNotThrow();
    function.addFnAttr("target-features", machine.getTargetFeatureString());
    function.addFnAttr("tune-cpu", cpu.getName());
    function.addFnAttr("prefer-vector-width",
                       std::to_string(8 * cpu.getVectorBytes()));
  }
  return result;
}

/// Distributes the kernels of `module` round-robin over up to `count` modules.
static SmallVector<OwningOpRef<ModuleOp>> split(ModuleOp module, size_t count) {
  SmallVector<OwningOpRef<ModuleOp>> parts;
  parts.emplace_back(ModuleOp::create(module.getLoc()));
  SmallVector<Operation *> declarations;
  size_t kernels = 0;
  for (Operation &op : *module.getBody()) {
    auto function = dyn_cast<LLVM::LLVMFuncOp>(op);
    if (function && function.isExternal())
      declarations.push_back(&op);
    if (!function || function.isExternal())
      continue;
    // A kernel's body function follows its wrapper, and goes to the same
    // module.
    kernels += op.hasAttr(plan::kKernelAttrName) ? 1 : 0;
    size_t part = (std::max<size_t>(kernels, 1) - 1) % count;
    if (part == parts.size())
      parts.emplace_back(ModuleOp::create(module.getLoc()));
    parts[part]->push_back(op.clone());
  }
  for (OwningOpRef<ModuleOp> &part : parts)
    for (Operation *declaration : declarations)
      part->push_back(declaration->clone());
  return parts;
}

static LogicalResult generate(ModuleOp module, const Processor &cpu,
                              Output output, std::string &contents) {
  std::unique_ptr<llvm::TargetMachine> machine = cpu.createTargetMachine();
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> code =
      translate(module, cpu, *machine, context);
  if (!code)
    return failure();

  contents = runBackend(*code, *machine, kOptimizations, output);
  return success();
}

FailureOr<std::string> cpu::emit(ModuleOp module, StringRef name,
                                 Output output) {
  // The count is fixed, so that the artifact does not depend on the number of
  // threads.
  constexpr size_t kMaxObjects = 32;
  FailureOr<Processor> cpu = Processor::get(name, module.getLoc());
  if (failed(cpu))
    return failure();
  SmallVector<OwningOpRef<ModuleOp>> parts =
      split(module, output == Output::Artifact ? kMaxObjects : 1);
  std::vector<std::string> files(parts.size());
  if (failed(failableParallelForEachN(
          module.getContext(), 0, parts.size(), [&](size_t part) {
            return generate(*parts[part], *cpu, output, files[part]);
          })))
    return failure();
  if (output != Output::Artifact)
    return files.front();

  FailureOr<std::string> library = linkSharedLibrary(
      files, cpu->getArchitecture() == "aarch64", module.getLoc());
  if (failed(library))
    return failure();
  return plan::createArtifact(
      module, *library,
      llvm::json::Object{{"target", cpu->getArchitecture()},
                         {"features", llvm::json::Array(cpu->getFeatures())}});
}
