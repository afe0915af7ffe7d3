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
  addOperations<EntryOp, GenerateOp, LaunchOp, PackOp, ProductOp, ViewOp,
                YieldOp>();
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
  if (!llvm::all_of(getLaunches().front(), llvm::IsaPred<LaunchOp>))
    return emitOpError("may hold only launches");
  return success();
}

LogicalResult LaunchOp::verify() {
  EntryOp entry = getParentOp();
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
  for (auto slot : getSlots().getAsRange<SlotAttr>())
    if (slot.getIndex() < 0 ||
        slot.getIndex() >= countBuffers(slot.getMemory()))
      return emitOpError("has the slot ")
             << slot << ", but its entry has no such buffer";
  if (getConcurrent() && !getOperation()->getPrevNode())
    return emitOpError("is concurrent, but no launch comes before it");
  return success();
}
