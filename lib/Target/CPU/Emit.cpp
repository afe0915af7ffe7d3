//===- Emit.cpp - From a lowered module to a file's contents --------------===//

#include "opmath/Target/CPU/Emit.h"

#include "Link.h"
#include "Processor.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "opmath/Plan/Artifact.h"
#include "opmath/Plan/Plan.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"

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

static void optimize(llvm::Module &module, llvm::TargetMachine &machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(components);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, components, modules);

  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, kOptimizations));
  passes.run(module, modules);
}

static std::unique_ptr<llvm::Module> translate(ModuleOp module,
                                               const Processor &cpu,
                                               llvm::TargetMachine &machine,
                                               llvm::LLVMContext &context) {
  OwningOpRef<ModuleOp> code = module.clone();
  for (auto entry : llvm::make_early_inc_range(code->getOps<plan::EntryOp>()))
    entry.erase();
  std::unique_ptr<llvm::Module> result =
      translateModuleToLLVMIR(*code, context, "opmath");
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

FailureOr<std::string> cpu::emit(ModuleOp module, StringRef name,
                                 Output output) {
  FailureOr<Processor> cpu = Processor::get(name, module.getLoc());
  if (failed(cpu))
    return failure();
  std::unique_ptr<llvm::TargetMachine> machine = cpu->createTargetMachine();
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> code =
      translate(module, *cpu, *machine, context);
  if (!code)
    return failure();
  optimize(*code, *machine);

  SmallString<0> contents;
  llvm::raw_svector_ostream stream(contents);
  if (output == Output::LLVM) {
    code->print(stream, nullptr);
  } else {
    llvm::legacy::PassManager passes;
    machine->addPassesToEmitFile(passes, stream, nullptr,
                                 output == Output::Assembly
                                     ? llvm::CodeGenFileType::AssemblyFile
                                     : llvm::CodeGenFileType::ObjectFile);
    passes.run(*code);
  }
  if (output != Output::Artifact)
    return std::string(contents);

  FailureOr<std::string> library = linkSharedLibrary(contents, module.getLoc());
  if (failed(library))
    return failure();
  return plan::createArtifact(module, *library, cpu->getFeatures());
}
