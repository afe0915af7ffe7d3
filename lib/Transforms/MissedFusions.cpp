//===- MissedFusions.cpp - Tell why a product reads a wide weight ---------===//

#include "MissedFusions.h"

#include "Views.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "opmath/Dialect/Queries.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::opmath;

/// Past this many ops, what a product reads is no longer the weight.
constexpr size_t kMaxUsesFollowed = 64;

static bool isProduct(Operation *op) {
  return isa<MatmulOp, FusedMatmulOp, EmbeddingBagOp>(op);
}

/// Whether `op` hands its operands to a callee, or into or out of a region.
static bool passesOn(Operation *op) {
  return isa<CallOpInterface, RegionBranchOpInterface>(op) ||
         (op->hasTrait<OpTrait::IsTerminator>() &&
          isa<RegionBranchOpInterface>(op->getParentOp()));
}

static bool isExactCast(Operation *op) {
  return isa<WidenOp, CastOp>(op) &&
         isExactConversion(getElementTypeOrSelf(op->getOperand(0)),
                           getElementTypeOrSelf(op->getResult(0)));
}

/// Why `product` has not absorbed `op`. `obstacle` is the first op between them
/// that a product cannot absorb, or null.
static std::string explain(DequantizeOp op, Operation *obstacle,
                           Operation *product) {
  if (Operation *kept = isKept(op) ? op : product; isKept(kept))
    return llvm::formatv("'{0}' is kept whole", kept->getName());
  if (isa_and_nonnull<ReshapeOp, PermuteOp, ExpandOp, SliceOp, AsStridedOp,
                      GatherOp>(obstacle))
    return llvm::formatv("it has not been sunk past '{0}', which takes "
                         "--opmath-sink-dequantize and a view of whole blocks",
                         obstacle->getName());
  if (obstacle)
    return llvm::formatv("'{0}' lies between it and the product",
                         obstacle->getName());
  if (op.mayWrap() &&
      op.getDifferenceElementType() != getElementTypeOrSelf(op.getSelf()))
    return "its difference wraps around in another type than that of its codes";
  if (isa<MatmulOp>(product))
    return "the product's operands differ in type: run --opmath-widen first";
  return "a product decodes only one operand, and that is the other";
}

static void explainMissedFusion(DequantizeOp op) {
  // Each op that reads the weight, with the first obstacle on the way to it.
  SmallVector<std::pair<Operation *, Operation *>> readers;
  for (Operation *user : op->getUsers())
    readers.emplace_back(user, nullptr);
  for (size_t next = 0; next < std::min(readers.size(), kMaxUsesFollowed);
       ++next) {
    auto [reader, obstacle] = readers[next];
    if (isProduct(reader)) {
      emitRemark(op.getLoc(), "not fused: ")
          .append(explain(op, obstacle, reader))
          .attachNote(reader->getLoc())
          .append("this reads the wide weight");
      return;
    }
    if (passesOn(reader)) {
      emitRemark(op.getLoc(), "not fused: '")
          << reader->getName() << "' passes the wide weight on";
      return;
    }
    for (Operation *user : reader->getUsers())
      readers.emplace_back(user,
                           obstacle || isExactCast(reader) ? obstacle : reader);
  }
}

void opmath::explainMissedFusions(Operation *root) {
  root->walk([](DequantizeOp op) {
    if (!isQuantizedHere(op.getSelf()))
      explainMissedFusion(op);
  });
}
