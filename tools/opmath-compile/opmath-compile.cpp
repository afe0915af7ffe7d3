//===- opmath-compile.cpp - Compile a file for a target -------------------===//

#include "mlir/IR/AsmState.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Support/FileUtilities.h"
#include "opmath/Pipelines/Pipelines.h"
#include "opmath/Plan/Report.h"
#include "opmath/Target/CPU/Emit.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
namespace cl = llvm::cl;

namespace {
enum class Target : uint8_t { CPU };
enum class Output : uint8_t { Artifact, LLVM, Assembly, Report };
} // namespace

static cl::OptionCategory category("opmath-compile options");
static cl::opt<std::string> inputPath(cl::Positional, cl::desc("<input.mlir>"),
                                      cl::init("-"), cl::cat(category));
static cl::opt<std::string>
    outputPath("o", cl::desc("The output file, or - for stdout"),
               cl::value_desc("path"), cl::Required, cl::cat(category));
static cl::opt<Target>
    target("target", cl::desc("What to compile for"), cl::init(Target::CPU),
           cl::values(clEnumValN(Target::CPU, "cpu", "This kind of processor")),
           cl::cat(category));
static cl::opt<std::string>
    processor("cpu", cl::desc("The processor, by its name in LLVM"),
              cl::init("native"), cl::cat(category));
static cl::opt<std::string> precision(
    "precision",
    cl::desc("eager, fused or native. By default the module's, or else eager"),
    cl::cat(category));
static cl::opt<bool> expandWeights(
    "expand-weights",
    cl::desc("Dequantize constant weights once, and keep the result"),
    cl::cat(category));
static cl::opt<Output> output(
    "emit", cl::desc("What to write"), cl::init(Output::Artifact),
    cl::values(clEnumValN(Output::Artifact, "artifact",
                          "An artifact for the runtime (default)"),
               clEnumValN(Output::LLVM, "llvm", "LLVM IR"),
               clEnumValN(Output::Assembly, "asm", "Assembly"),
               clEnumValN(Output::Report, "report",
                          "What became of each weight, and the kernels")),
    cl::cat(category));

static FailureOr<std::string>
compile(std::unique_ptr<llvm::MemoryBuffer> input) {
  DialectRegistry registry;
  opmath::registerDialects(registry);
  MLIRContext context(registry);
  context.printOpOnDiagnostic(false);

  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(input), llvm::SMLoc());
  SourceMgrDiagnosticHandler diagnostics(sources, &context);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return failure();

  auto manager = PassManager::on<ModuleOp>(&context);
  if (failed(applyPassManagerCLOptions(manager)))
    return failure();
  applyDefaultTimingPassManagerCLOptions(manager);
  opmath::ToCPUOptions options;
  options.precision = precision.getValue();
  options.cpu = processor.getValue();
  options.expandWeights = expandWeights.getValue();
  if (output == Output::Report)
    opmath::buildToCPUKernelsPipeline(manager, options);
  else
    opmath::buildToCPUPipeline(manager, options);
  if (failed(manager.run(*module)))
    return failure();

  switch (output.getValue()) {
  case Output::Artifact:
    return opmath::cpu::emit(*module, processor, opmath::cpu::Output::Artifact);
  case Output::LLVM:
    return opmath::cpu::emit(*module, processor, opmath::cpu::Output::LLVM);
  case Output::Assembly:
    return opmath::cpu::emit(*module, processor, opmath::cpu::Output::Assembly);
  case Output::Report:
    return opmath::plan::createReport(*module);
  }
  llvm_unreachable("unknown output");
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  llvm::setBugReportMsg(
      "opmath-compile crashed. Please report this, with its input.\n");
  registerAsmPrinterCLOptions();
  registerMLIRContextCLOptions();
  registerPassManagerCLOptions();
  registerDefaultTimingManagerCLOptions();
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv, "opmath's compiler\n");

  std::string problem;
  if (std::unique_ptr<llvm::MemoryBuffer> input =
          openInputFile(inputPath, &problem)) {
    FailureOr<std::string> contents = compile(std::move(input));
    if (failed(contents))
      return 1;
    // Writes a temporary file and renames it, so no half-written file is ever
    // seen.
    llvm::Error error =
        llvm::writeToOutput(outputPath, [&](raw_ostream &stream) {
          stream << *contents;
          return llvm::Error::success();
        });
    if (!error)
      return 0;
    problem = toString(std::move(error));
  }
  llvm::WithColor::error(llvm::errs(), "opmath-compile") << problem << "\n";
  return 1;
}
