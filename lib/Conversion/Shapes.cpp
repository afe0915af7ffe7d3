//===- Shapes.cpp - Lowering of constants and views -----------------------===//

#include "Lowering.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::opmath;

static Expr copyElement(ArrayRef<Expr> x) { return x[0]; }

static Value lowerConstant(ImplicitLocOpBuilder &b, ConstantOp op,
                           ConstantOp::Adaptor) {
  ElementsAttr value = op.getValue();
  auto type = cast<ShapedType>(getSignlessType(op.getType()));
  if (auto dense = dyn_cast<DenseElementsAttr>(value))
    value = dense.bitcast(type.getElementType());
  else if (auto resource = dyn_cast<DenseResourceElementsAttr>(value))
    value = DenseResourceElementsAttr::get(type, resource.getRawHandle());
  else if (auto sparse = dyn_cast<SparseElementsAttr>(value))
    value = SparseElementsAttr::get(
        type, sparse.getIndices(),
        sparse.getValues().bitcast(type.getElementType()));
  return arith::ConstantOp::materialize(b, value, type, b.getLoc());
}

static Value lowerExpand(ImplicitLocOpBuilder &b, ExpandOp op,
                         ExpandOp::Adaptor adaptor) {
  GenericBuilder generic(b, op.getType().getShape(), op.getSizes());
  generic.addInput(adaptor.getSelf());
  return generic.build(op.getType().getElementType(), copyElement);
}

static Value lowerPermute(ImplicitLocOpBuilder &b, PermuteOp op,
                          PermuteOp::Adaptor adaptor) {
  GenericBuilder generic(b, op.getType().getShape());
  generic.addInput(adaptor.getSelf(), invertPermutationVector(op.getDims()));
  return generic.build(op.getType().getElementType(), copyElement);
}

static Value lowerSlice(ImplicitLocOpBuilder &b, SliceOp op,
                        SliceOp::Adaptor adaptor) {
  int64_t rank = op.getType().getRank(), dim = op.getDim();
  SmallVector<OpFoldResult> offsets(rank, b.getIndexAttr(0));
  SmallVector<OpFoldResult> steps(rank, b.getIndexAttr(1));
  SmallVector<OpFoldResult> sizes = createSizes(b, adaptor.getSelf());
  sizes[dim] = b.getIndexAttr(op.getType().getDimSize(dim));
  if (llvm::is_contained(op.getType().getShape(), 0)) {
    return tensor::EmptyOp::create(b, sizes,
                                   getElementTypeOrSelf(adaptor.getSelf()));
  }
  offsets[dim] = b.getIndexAttr(op.getStart());
  steps[dim] = b.getIndexAttr(op.getStep());
  return tensor::ExtractSliceOp::create(b, adaptor.getSelf(), offsets, sizes,
                                        steps);
}

static Value lowerAsStrided(ImplicitLocOpBuilder &b, AsStridedOp op,
                            AsStridedOp::Adaptor adaptor) {
  RankedTensorType type = op.getSelf().getType();
  Value flat = type.hasStaticShape()
                   ? createReshape(b, adaptor.getSelf(), type.getNumElements())
                   : b.createOrFold<tensor::CollapseShapeOp>(
                         adaptor.getSelf(),
                         ArrayRef<ReassociationIndices>{
                             llvm::to_vector<2>(llvm::seq(type.getRank()))});
  GenericBuilder generic(b, op.getType().getShape(), op.getSizes());
  return generic.build(op.getType().getElementType(), [&](ArrayRef<Expr>) {
    Expr position = Expr::index(b, op.getOffset());
    for (auto [loop, stride] : llvm::enumerate(op.getStrides()))
      position = position + Expr(b, linalg::IndexOp::create(b, loop)) * stride;
    return Expr(b, tensor::ExtractOp::create(b, flat, ValueRange(position)));
  });
}

void opmath::populateShapeLowerings(Lowerings &lowerings) {
  lowerings.add<ConstantOp>(lowerConstant);
  lowerings.add<ExpandOp>(lowerExpand);
  lowerings.add<PermuteOp>(lowerPermute);
  lowerings.add<SliceOp>(lowerSlice);
  lowerings.add<AsStridedOp>(lowerAsStrided);
  lowerings.add<ReshapeOp>([](auto &b, auto op, auto adaptor) {
    return createReshape(b, adaptor.getSelf(), op.getType().getShape(),
                         op.getSizes());
  });
  lowerings.add<CatOp>([](auto &b, auto op, auto adaptor) {
    return tensor::ConcatOp::create(b, getSignlessType(op.getType()),
                                    op.getDim(), adaptor.getTensors());
  });
}
