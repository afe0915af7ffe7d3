//===- Plan.cpp - Which kernels run, in what order, on what memory --------===//

#include "opmath/Plan/Plan.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::opmath::plan;

#include "opmath/Plan/Dialect.cpp.inc"
#include "opmath/Plan/Enums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "opmath/Plan/Attributes.cpp.inc"

#define GET_OP_CLASSES
#include "opmath/Plan/Ops.cpp.inc"

void PlanDialect::initialize() {
  addAttributes<SlotAttr>();
  addOperations<EntryOp, LaunchOp, PackOp, ProductOp, ViewOp>();
}
