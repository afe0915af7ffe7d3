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

namespace {
/// A format is long, and a weight's type appears several times.
struct FormatAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attribute, raw_ostream &name) const override {
    if (!isa<FormatAttr>(attribute))
      return AliasResult::NoAlias;
    name << "format";
    return AliasResult::FinalAlias;
  }
};
} // namespace

void PlanDialect::initialize() {
  addInterfaces<FormatAliases>();
  addAttributes<FormatAttr, SlotAttr>();
  addOperations<EntryOp, GenerateOp, LaunchOp, PackOp, ProductOp, ViewOp,
                YieldOp>();
}
