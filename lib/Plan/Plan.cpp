//===- Plan.cpp - Which kernels run, in what order, on what memory --------===//

#include "opmath/Plan/Plan.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "opmath/Dialect/Dialect.h"
#include "opmath/Support/Size.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::opmath;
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
  addAttributes<FormatAttr, ScheduleAttr, SlotAttr>();
  addOperations<EntryOp, GenerateOp, IfOp, LaunchOp, PackOp, SortRowsOp,
                ProductOp, ViewOp, WhileOp, YieldOp>();
  attachKernelInterfaces();
}

LogicalResult ViewOp::verify() {
  std::optional<Sizes> offset = parseSizesAttr(getOffset()),
                       strides = parseSizesAttr(getStrides());
  if (!offset || offset->size() != 1 || !strides ||
      std::ssize(*strides) != getType().getRank())
    return emitOpError("needs one offset, and a stride for each dimension");
  if (getType().getElementType() != getOwner().getType().getElementType())
    return emitOpError("must have the element type of its owner");
  return success();
}

static LogicalResult verifyHoldsSteps(Operation *op) {
  for (Region &region : op->getRegions())
    if (!llvm::all_of(region.front(), llvm::IsaPred<IfOp, LaunchOp, WhileOp>))
      return op->emitOpError("may hold only launches, branches and loops");
  return success();
}

LogicalResult EntryOp::verify() {
  int64_t inputs = getType().getNumInputs();
  size_t results = getType().getNumResults();
  if (getShapes().size() != inputs + results ||
      !llvm::all_of(getShapes(), [](Attribute shape) {
        return parseSizesAttr(shape).has_value();
      }))
    return emitOpError("needs the sizes of each argument and result");
  if (getUpdates().size() != results ||
      llvm::any_of(getUpdates(), [&](int64_t updated) {
        return updated < -1 || updated >= inputs;
      }))
    return emitOpError("must say which argument each result updates, or -1");
  if (getWorkspaceAttr().getInt() < 0)
    return emitOpError("has a negative workspace");
  if (!getNames().empty() && getNames().size() != inputs + results)
    return emitOpError("needs a name for each argument and result, or none");
  return verifyHoldsSteps(*this);
}

static LogicalResult verifySlot(Operation *op, SlotAttr slot) {
  auto entry = op->getParentOfType<EntryOp>();
  auto countBuffers = [&](Memory memory) -> int64_t {
    switch (memory) {
    case Memory::Input:
      return entry.getType().getNumInputs();
    case Memory::Output:
      return entry.getType().getNumResults();
    case Memory::Constant:
      return std::ssize(entry.getConstants());
    default:
      return 1;
    }
  };
  if (slot.getIndex() < 0 || slot.getIndex() >= countBuffers(slot.getMemory()))
    return op->emitOpError("has the slot ")
           << slot << ", but its entry has no such buffer";
  return success();
}

static LogicalResult verifyBranch(Operation *op, SlotAttr flag) {
  return success(succeeded(verifySlot(op, flag)) &&
                 succeeded(verifyHoldsSteps(op)));
}

LogicalResult IfOp::verify() { return verifyBranch(*this, getFlag()); }

LogicalResult WhileOp::verify() { return verifyBranch(*this, getFlag()); }

LogicalResult LaunchOp::verify() {
  for (auto slot : getSlots().getAsRange<SlotAttr>())
    if (failed(verifySlot(*this, slot)))
      return failure();
  if (getConcurrent() &&
      !isa_and_nonnull<LaunchOp>(getOperation()->getPrevNode()))
    return emitOpError("is concurrent, but no launch comes before it");
  return success();
}
