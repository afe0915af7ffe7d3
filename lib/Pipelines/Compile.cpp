//===- Compile.cpp - From a source file to what opmath-compile writes -----===//

#include "opmath/Pipelines/Compile.h"

#include "Kernels.h"
#include "mlir/Parser/Parser.h"
#include "opmath/Plan/Report.h"
#include "opmath/Target/CPU/Emit.h"
#include "opmath/Target/NVVM/Emit.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::opmath;

static LogicalResult checkChoice(StringRef name, StringRef value,
                                 ArrayRef<StringRef> choices,
                                 raw_ostream &messages) {
  if (llvm::is_contained(choices, value))
    return success();
  messages << "error: unknown " << name << " '" << value << "': opmath has "
           << llvm::join(choices, ", ") << "\n";
  return failure();
}

static void addPipeline(PassManager &manager, const CompileOptions &options) {
  ToCPUOptions forCPU;
  ToNVVMOptions forGPU;
  for (ToLinalgOptions *shared :
       std::array<ToLinalgOptions *, 2>{&forCPU, &forGPU}) {
    shared->precision = options.precision;
    shared->expandWeights = options.expandWeights;
  }
  forCPU.cpu = options.cpu;
  forGPU.chip = options.target;
  forGPU.unaligned = options.unaligned;
  PipelineOverrides overrides{options.emit == "report", options.storePrepared};
  if (options.target == "cpu")
    buildCPUPipeline(manager, forCPU, overrides);
  else
    buildNVVMPipeline(manager, forGPU, overrides);
}

static FailureOr<std::string> compileModule(ModuleOp module,
                                            const CompileOptions &options) {
  auto manager = PassManager::on<ModuleOp>(module.getContext());
  if (options.usesCommandLine) {
    if (failed(applyPassManagerCLOptions(manager)))
      return failure();
    applyDefaultTimingPassManagerCLOptions(manager);
  }
  addPipeline(manager, options);
  if (failed(manager.run(module)))
    return failure();
  if (options.emit == "report")
    return plan::createReport(module);
  Output output = llvm::StringSwitch<Output>(options.emit)
                      .Case("llvm", Output::LLVM)
                      .Case("asm", Output::Assembly)
                      .Default(Output::Artifact);
  return options.target == "cpu"
             ? cpu::emit(module, options.cpu, output)
             : nvvm::emit(module, options.target, options.libdevice, output);
}

FailureOr<std::string>
opmath::compile(std::unique_ptr<llvm::MemoryBuffer> source,
                const CompileOptions &options, MLIRContext &context,
                raw_ostream &messages) {
  if (failed(checkChoice("target", options.target,
                         {"cpu", "sm_80", "sm_89", "sm_90", "sm_90a"},
                         messages)) ||
      failed(checkChoice("output", options.emit,
                         {"artifact", "llvm", "asm", "report"}, messages)))
    return failure();
  if (llvm::Error error = prepareSource(std::move(source)).moveInto(source)) {
    messages << "error: " << toString(std::move(error)) << "\n";
    return failure();
  }
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);

  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(source), llvm::SMLoc());
  SourceMgrDiagnosticHandler diagnostics(sources, &context, messages);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return failure();
  return compileModule(*module, options);
}
