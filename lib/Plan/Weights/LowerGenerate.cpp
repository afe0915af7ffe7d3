//===- LowerGenerate.cpp - Store what no kernel computes itself -----------===//

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Passes.h"
#include "opmath/Plan/Plan.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_LOWERGENERATEPASS
#include "opmath/Plan/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;
using plan::GenerateOp;

static Value createBitcast(ImplicitLocOpBuilder &b, Value tensor, Type type) {
  return tensor.getType() == type ? tensor
                                  : tensor::BitcastOp::create(b, type, tensor);
}

static Value createGeneric(GenerateOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  IRMapping mapping;
  for (auto [argument, tensor] :
       llvm::zip(op.getTensorArguments(), op.getTensors()))
    mapping.map(argument, createBitcast(b, tensor, argument.getType()));
  Value empty =
      tensor::EmptyOp::create(b, createSizes(b, op), op.getElement().getType());
  int64_t rank = op.getType().getRank();
  auto generic = linalg::GenericOp::create(
      b, empty.getType(), ValueRange(), empty, b.getMultiDimIdentityMap(rank),
      SmallVector(rank, utils::IteratorType::parallel),
      [&](OpBuilder &body, Location loc, ValueRange) {
        for (auto [dim, coordinate] : llvm::enumerate(op.getCoordinates()))
          mapping.map(Value(coordinate),
                      Value(linalg::IndexOp::create(body, loc, dim)));
        for (Operation &inner : op.getBody()->without_terminator())
          body.clone(inner, mapping);
        linalg::YieldOp::create(body, loc,
                                mapping.lookupOrDefault(op.getElement()));
      });
  return createBitcast(b, generic.getResult(0), op.getType());
}

namespace {
struct LowerGenerate : opmath::impl::LowerGeneratePassBase<LowerGenerate> {
  void runOnOperation() override {
    getOperation()->walk([](GenerateOp op) {
      if (!llvm::all_of(op->getUses(), plan::canBeGenerated))
        op.getResult().replaceUsesWithIf(createGeneric(op),
                                         std::not_fn(plan::canBeGenerated));
      if (op->use_empty())
        op.erase();
    });
  }
};
} // namespace
