//===- opmath-opt.cpp - Run passes on a file, as mlir-opt does ------------===//

#include "OutputFile.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "opmath/Import/Passes.h"
#include "opmath/Pipelines/Compile.h"
#include "opmath/Pipelines/Pipelines.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;

static void registerUpstream(DialectRegistry &registry) {
#ifdef OPMATH_SELF_CONTAINED
  // All of upstream would double the size of the wheel.
  registerTransformsPasses();
#else
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllPasses();
#endif
}

static int fail(const std::string &problem) {
  llvm::WithColor::error(llvm::errs(), "opmath-opt") << problem << "\n";
  return 1;
}

int main(int argc, char **argv) {
  DialectRegistry registry;
  registerUpstream(registry);
  opmath::registerDialects(registry);
  opmath::registerOpaqueTorchDialect(registry);
  opmath::registerPasses();
  auto [inputPath, outputPath] = registerAndParseCLIOptions(
      argc, argv, "opmath's pass driver\n", registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(
        MlirOptMain(argc, argv, inputPath, outputPath, registry));

  llvm::InitLLVM init(argc, argv);
  if (auto problem =
          opmath::checkSuffix(outputPath, "MLIR", {".mlir", ".mlirbc"}))
    return fail(*problem);
  if (opmath::hasSuffix(outputPath, ".mlirbc"))
    config.emitBytecode(true);
  std::string problem;
  std::unique_ptr<llvm::MemoryBuffer> input =
      openInputFile(inputPath, &problem);
  if (!input)
    return fail(problem);
  if (llvm::Error error =
          opmath::prepareSource(std::move(input)).moveInto(input))
    return fail(toString(std::move(error)));
  if (outputPath == "-")
    return asMainReturnCode(
        MlirOptMain(llvm::outs(), std::move(input), registry, config));
  std::string output;
  llvm::raw_string_ostream stream(output);
  if (failed(MlirOptMain(stream, std::move(input), registry, config)))
    return 1;
  if (auto problem = opmath::writeOutputFile(outputPath, output))
    return fail(*problem);
  return 0;
}
