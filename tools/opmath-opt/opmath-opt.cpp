//===- opmath-opt.cpp - Run passes on a file, as mlir-opt does ------------===//

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "opmath/Pipelines/Pipelines.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::registerAllPasses();
  mlir::opmath::registerDialects(registry);
  mlir::opmath::registerPasses();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "opmath's pass driver\n", registry));
}
