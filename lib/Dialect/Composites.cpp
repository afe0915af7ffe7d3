//===- Composites.cpp - The ops that have a decomposition -----------------===//

#include "opmath/Dialect/Composites.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::opmath;

#define GET_OP_CLASSES
#include "opmath/Dialect/Composites.cpp.inc"

void OpmathDialect::registerComposites() {
  addOperations<
#define GET_OP_LIST
#include "opmath/Dialect/Composites.cpp.inc"
      >();
}
