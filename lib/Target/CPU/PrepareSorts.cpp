//===- PrepareSorts.cpp - Choose the sorts that get a kernel --------------===//

#include "mlir/IR/PatternMatch.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Plan/Plan.h"
#include "opmath/Target/CPU/Passes.h"

namespace mlir::opmath::cpu {
#define GEN_PASS_DEF_PREPARESORTSPASS
#include "opmath/Target/CPU/Passes.h.inc"
} // namespace mlir::opmath::cpu

using namespace mlir;
using namespace mlir::opmath;

namespace {
struct PrepareSorts : cpu::impl::PrepareSortsPassBase<PrepareSorts> {
  void runOnOperation() override {
    getOperation()->walk([](ArgsortOp op) {
      int64_t length = op.getKeys().getType().getShape().back();
      std::optional<Sizes> sizes = findSizes(op);
      if (length <= ArgsortOp::kShortRow ||
          length > plan::SortRowsOp::kMaxRowLength || !sizes ||
          llvm::is_contained(*sizes, 0))
        return;
      setResultSizes(IRRewriter(op).replaceOpWithNewOp<plan::SortRowsOp>(
                         op, op.getType(), op.getKeys()),
                     *sizes);
    });
  }
};
} // namespace
