//===- opmath-compile.cpp - Compile a file for a target -------------------===//

#include "OutputFile.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Support/Timing.h"
#include "opmath/Pipelines/Compile.h"
#include "opmath/Pipelines/Pipelines.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
namespace cl = llvm::cl;

static const opmath::CompileOptions defaults;

static cl::OptionCategory category("opmath-compile options");
static cl::opt<std::string> inputPath(cl::Positional, cl::desc("<input.mlir>"),
                                      cl::init("-"), cl::cat(category));
static cl::opt<std::string>
    outputPath("o", cl::desc("The output file, or - for stdout"),
               cl::value_desc("path"), cl::Required, cl::cat(category));
static cl::opt<std::string>
    target("target", cl::desc("cpu, sm_80, sm_89, sm_90 or sm_90a"),
           cl::init(defaults.target), cl::cat(category));
static cl::opt<std::string> libdevice(
    "libdevice",
    cl::desc("For a GPU: libdevice.10.bc. By default that of the CUDA Toolkit"),
    cl::value_desc("path"), cl::cat(category));
static cl::opt<bool>
    unaligned("unaligned",
              cl::desc("For a GPU: allow tensors that do not start at a "
                       "multiple of 16 bytes, with slower code"),
              cl::cat(category));
static cl::opt<std::string>
    processor("cpu", cl::desc("The processor, by its name in LLVM"),
              cl::init(defaults.cpu), cl::cat(category));
static cl::opt<std::string> precision(
    "precision",
    cl::desc("eager, fused or native. By default the module's, or else eager"),
    cl::cat(category));
static cl::opt<bool> expandWeights(
    "expand-weights",
    cl::desc("Dequantize constant weights once, and keep the result"),
    cl::cat(category));
static cl::opt<bool>
    storePrepared("store-prepared",
                  cl::desc("For opmath.export: run --opmath-store-prepared"),
                  cl::Hidden, cl::cat(category));
static cl::opt<std::string>
    output("emit",
           cl::desc("What to write: artifact (default), llvm, asm, or report, "
                    "which tells what became of each weight"),
           cl::init(defaults.emit), cl::cat(category));

static int fail(const std::string &problem) {
  llvm::WithColor::error(llvm::errs(), "opmath-compile") << problem << "\n";
  return 1;
}

static std::optional<std::string> checkOutputPath() {
  if (output == "artifact")
    return opmath::checkSuffix(outputPath, "an artifact", {".opmath"});
  if (output == "llvm")
    return opmath::checkSuffix(outputPath, "LLVM IR", {".ll"});
  if (output == "asm")
    return opmath::checkSuffix(outputPath, "assembly", {".s", ".ptx"});
  return opmath::checkSuffix(outputPath, "a report", {});
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  llvm::setBugReportMsg(
      "opmath-compile crashed. Please report this, with its input.\n");
  opmath::registerPasses(); // For --mlir-print-ir-after.
  registerAsmPrinterCLOptions();
  registerMLIRContextCLOptions();
  registerPassManagerCLOptions();
  registerDefaultTimingManagerCLOptions();
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv, "opmath's compiler\n");
  if (auto problem = checkOutputPath())
    return fail(*problem);

  std::string problem;
  std::unique_ptr<llvm::MemoryBuffer> input =
      openInputFile(inputPath, &problem);
  if (!input)
    return fail(problem);
  MLIRContext context;
  opmath::CompileOptions options{.target = target,
                                 .emit = output,
                                 .cpu = processor,
                                 .precision = precision,
                                 .libdevice = libdevice,
                                 .expandWeights = expandWeights,
                                 .unaligned = unaligned,
                                 .storePrepared = storePrepared,
                                 .usesCommandLine = true};
  FailureOr<std::string> contents =
      opmath::compile(std::move(input), options, context, llvm::errs());
  if (failed(contents))
    return 1;
  if (auto problem = opmath::writeOutputFile(outputPath, *contents))
    return fail(*problem);
  return 0;
}
