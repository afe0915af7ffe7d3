//===- KernelInterface.cpp - What each kernel op tells the plan -----------===//

#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Plan.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

#include "opmath/Plan/Interfaces.cpp.inc"

namespace {
struct ProductModel
    : KernelOpInterface::ExternalModel<ProductModel, ProductOp> {
  bool canGenerate(Operation *op, OpOperand &operand) const {
    auto product = cast<ProductOp>(op);
    // Only a GPU's convolution computes its left operand, and marks it so.
    auto left = product.getLhs().getDefiningOp<GenerateOp>();
    return operand == product.getRhsMutable() ||
           (operand == product.getLhsMutable() && left &&
            left->hasAttr(product.getWindowAttrName()));
  }
  SmallVector<int64_t> getDenseDims(Operation *op, OpOperand &operand) const {
    auto product = cast<ProductOp>(op);
    if (operand == product.getLhsMutable())
      return {1};
    if (operand == product.getRhsMutable() && !product.getFormat())
      return {1, 2};
    return {};
  }
  bool takesEpilogue(Operation *) const { return true; }
};

struct PackModel : KernelOpInterface::ExternalModel<PackModel, PackOp> {
  bool canGenerate(Operation *, OpOperand &) const { return true; }
};

struct AttentionModel
    : KernelOpInterface::ExternalModel<AttentionModel, AttentionOp> {
  bool canGenerate(Operation *op, OpOperand &operand) const {
    auto attention = cast<AttentionOp>(op);
    return operand == attention.getKeyMutable() ||
           operand == attention.getValueMutable();
  }
  SmallVector<int64_t> getDenseDims(Operation *, OpOperand &) const {
    return {1};
  }
};

struct BagModel : KernelOpInterface::ExternalModel<BagModel, EmbeddingBagOp> {
  bool canGenerate(Operation *op, OpOperand &operand) const {
    return operand == cast<EmbeddingBagOp>(op).getTableMutable();
  }
  SmallVector<int64_t> getDenseDims(Operation *op, OpOperand &operand) const {
    if (operand == cast<EmbeddingBagOp>(op).getTableMutable())
      return {1};
    return {};
  }
  SmallVector<std::string> getCheckMessages(Operation *op) const {
    int64_t rows = cast<EmbeddingBagOp>(op).getTable().getType().getDimSize(0);
    return {EmbeddingBagOp::kOffsetsMessage.str(),
            llvm::formatv("index out of range for a table of {0} rows", rows)};
  }
};

struct ScatterModel
    : KernelOpInterface::ExternalModel<ScatterModel, ScatterOp> {
  bool canGenerate(Operation *op, OpOperand &operand) const {
    return operand == cast<ScatterOp>(op).getSourceMutable();
  }
  SmallVector<std::string> getCheckMessages(Operation *) const {
    return {"index out of range in a scatter"};
  }
};

struct ScanModel : KernelOpInterface::ExternalModel<ScanModel, ScanOp> {};

struct SortModel : KernelOpInterface::ExternalModel<SortModel, SortRowsOp> {
  SmallVector<int64_t> getDenseDims(Operation *, OpOperand &) const {
    return {1};
  }
};
} // namespace

void PlanDialect::attachKernelInterfaces() {
  MLIRContext &context = *getContext();
  ProductOp::attachInterface<ProductModel>(context);
  PackOp::attachInterface<PackModel>(context);
  AttentionOp::attachInterface<AttentionModel>(context);
  EmbeddingBagOp::attachInterface<BagModel>(context);
  ScatterOp::attachInterface<ScatterModel>(context);
  ScanOp::attachInterface<ScanModel>(context);
  SortRowsOp::attachInterface<SortModel>(context);
}
