//===- Sizes.cpp - What a tensor's dynamic sizes are ----------------------===//

#include "opmath/Dialect/Sizes.h"

#include "Windows.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "opmath/Dialect/Composites.h"
#include "opmath/Dialect/Ops.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::opmath;

using Found = std::optional<Size>;

static FunctionOpInterface getFunction(BlockArgument argument) {
  Block *block = argument.getOwner();
  return block->getParent()
             ? dyn_cast_or_null<FunctionOpInterface>(block->getParentOp())
             : nullptr;
}

Found opmath::findSize(OpFoldResult index) {
  if (std::optional<int64_t> number = getConstantIntValue(index))
    return *number;
  auto value = cast<Value>(index);
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    if (!getFunction(argument))
      return std::nullopt;
    return Size::symbol(llvm::count_if(
        argument.getOwner()->getArguments().take_front(argument.getArgNumber()),
        [](Value earlier) { return earlier.getType().isIndex(); }));
  }
  Operation *op = value.getDefiningOp();
  if (auto dim = dyn_cast<tensor::DimOp>(op))
    return dim.getConstantIndex()
               ? findSize(dim.getSource(), *dim.getConstantIndex())
               : std::nullopt;
  Sizes operands;
  for (Value operand : op->getOperands()) {
    Found size = operand.getType().isIndex() ? findSize(operand) : std::nullopt;
    if (!size)
      return std::nullopt;
    operands.push_back(*size);
  }
  return TypeSwitch<Operation *, Found>(op)
      .Case([&](arith::AddIOp) { return operands[0] + operands[1]; })
      .Case([&](arith::SubIOp) { return operands[0] - operands[1]; })
      .Case([&](arith::MulIOp) { return operands[0] * operands[1]; })
      .Case([&](arith::DivSIOp) { return operands[0].divide(operands[1]); })
      .Case([&](arith::DivUIOp) {
        const Size &divisor = operands[1];
        return divisor.isStatic() && divisor.get() > 0
                   ? operands[0].divide(divisor).value_or(
                         (operands[0] - divisor + 1).ceilDiv(divisor.get()))
                   : operands[0].divide(divisor);
      })
      .Case([&](affine::AffineApplyOp apply) {
        AffineMap map = apply.getAffineMap();
        return Size::evaluate(map.getResult(0), operands,
                              ArrayRef(operands).drop_front(map.getNumDims()));
      })
      .Default(std::nullopt);
}

static Found readAttribute(Attribute attribute, int64_t dim) {
  std::optional<Sizes> sizes = parseSizesAttr(attribute);
  return sizes && dim < std::ssize(*sizes) ? Found((*sizes)[dim])
                                           : std::nullopt;
}

/// A loop's recorded sizes are also those of the tensors that it carries.
static Found findArgumentSize(BlockArgument argument, int64_t dim) {
  unsigned position = argument.getArgNumber();
  if (FunctionOpInterface function = getFunction(argument))
    return readAttribute(
        function.getArgAttr(position, OpmathDialect::kSizesAttrName), dim);
  Block *block = argument.getOwner();
  Operation *loop = block->getParent() ? block->getParentOp() : nullptr;
  auto recorded =
      isa_and_nonnull<RegionBranchOpInterface>(loop)
          ? loop->getAttrOfType<ArrayAttr>(OpmathDialect::kSizesAttrName)
          : nullptr;
  return recorded && position < recorded.size()
             ? readAttribute(recorded[position], dim)
             : std::nullopt;
}

static Found addAll(ValueRange tensors, int64_t dim) {
  Size sum;
  for (Value tensor : tensors) {
    Found size = findSize(tensor, dim);
    if (!size)
      return std::nullopt;
    sum += *size;
  }
  return sum;
}

/// For an op that has operands of its result's dynamic dimensions, the
/// `position`th of which is wanted. Without them, it keeps those of its
/// operand.
static Found readOperands(Value self, ValueRange sizes, int64_t position) {
  if (!sizes.empty())
    return findSize(sizes[position]);
  for (auto [dim, size] : llvm::enumerate(getTensorType(self).getShape()))
    if (ShapedType::isDynamic(size) && position-- == 0)
      return findSize(self, dim);
  return std::nullopt;
}

/// The operand that has dimension `fromEnd` of `result`, counted from the end.
static Value findModel(OpResult result, int64_t fromEnd) {
  Operation *op = result.getOwner();
  if (isa<AttentionBackwardOp>(op))
    return op->getOperand(1 + result.getResultNumber());
  if (isa<MatmulOp, FusedMatmulOp>(op))
    return op->getOperand(fromEnd == 1 ? 1 : 0);
  if (isa<AddmmOp>(op))
    return op->getOperand(fromEnd == 1 ? 2 : 1);
  if (!isa<OpmathDialect>(op->getDialect()) && !isa<CastOpInterface>(op))
    return nullptr;
  for (Value operand : op->getOperands().drop_front(isa<GatherOp>(op) ? 1 : 0))
    if (auto type = dyn_cast<RankedTensorType>(operand.getType());
        type && type.getRank() >= fromEnd &&
        type.isDynamicDim(type.getRank() - fromEnd))
      return operand;
  return nullptr;
}

Found opmath::findSize(Value tensor, int64_t dim) {
  // A loop, since a model's every layer may pass the size on.
  while (getTensorType(tensor).isDynamicDim(dim)) {
    if (auto argument = dyn_cast<BlockArgument>(tensor))
      return findArgumentSize(argument, dim);
    auto result = cast<OpResult>(tensor);
    Operation *op = result.getOwner();
    if (auto recorded =
            op->getAttrOfType<ArrayAttr>(OpmathDialect::kSizesAttrName))
      return readAttribute(recorded[result.getResultNumber()], dim);
    if (auto derived = opmath::detail::deriveWindowedSize(op, dim)) {
      Found size = findSize(derived->source, derived->dim);
      return size ? Found((*size * derived->factor + derived->addend)
                              .ceilDiv(derived->divisor))
                  : std::nullopt;
    }

    RankedTensorType type = getTensorType(tensor);
    int64_t position = type.getDynamicDimIndex(dim),
            fromEnd = type.getRank() - dim;
    Value next;
    Found found =
        TypeSwitch<Operation *, Found>(op)
            .Case([&](tensor::EmptyOp op) {
              return findSize(op.getDynamicSize(dim));
            })
            .Case([&](tensor::ExpandShapeOp op) {
              return findSize(op.getMixedOutputShape()[dim]);
            })
            .Case([&](tensor::ExtractSliceOp op) {
              return findSize(op.getSizes()[position]);
            })
            .Case([&](tensor::CollapseShapeOp op) -> Found {
              std::optional<Sizes> sizes = findSizes(op.getSrc());
              ReassociationIndices group = op.getReassociationIndices()[dim];
              return sizes ? Found(multiplyAll(ArrayRef(*sizes).slice(
                                 group.front(), group.size())))
                           : std::nullopt;
            })
            .Case<tensor::ConcatOp, CatOp>([&](auto op) {
              return addAll(
                  op->getOperands().take_front(std::cmp_equal(op.getDim(), dim)
                                                   ? op->getNumOperands()
                                                   : 1),
                  dim);
            })
            .Case<ReshapeOp, ExpandOp, AsStridedOp>([&](auto op) {
              return readOperands(op.getSelf(), op.getSizes(), position);
            })
            .Case<IotaOp, OverlapAddOp>(
                [&](auto op) { return findSize(op.getSizes()[position]); })
            .Case([&](PermuteOp op) {
              return findSize(op.getSelf(), op.getDims()[dim]);
            })
            .Case([&](EmbeddingBagOp op) {
              Found offsets = findSize(op.getOffsets(), 0);
              return offsets ? Found(*offsets - 1) : std::nullopt;
            })
            .Default([&](Operation *) {
              auto destination = dyn_cast<DestinationStyleOpInterface>(op);
              next = destination ? destination.getTiedOpOperand(result)->get()
                                 : findModel(result, fromEnd);
              return std::nullopt;
            });
    if (!next || !isa<RankedTensorType>(next.getType()))
      return found;
    tensor = next;
    dim = getTensorType(next).getRank() - fromEnd;
  }
  return getTensorType(tensor).getDimSize(dim);
}

std::optional<Sizes> opmath::findSizes(Value tensor) {
  Sizes sizes;
  for (int64_t dim : llvm::seq(getTensorType(tensor).getRank())) {
    Found size = findSize(tensor, dim);
    if (!size)
      return std::nullopt;
    sizes.push_back(*size);
  }
  return sizes;
}

Sizes opmath::getSizes(Value tensor) {
  std::optional<Sizes> sizes = findSizes(tensor);
  if (!sizes)
    llvm::reportFatalInternalError("a dynamic size was lost");
  return *sizes;
}

OpFoldResult opmath::createSize(ImplicitLocOpBuilder &b, Value tensor,
                                int64_t dim) {
  Found size = findSize(tensor, dim);
  // A type that says `?` must keep saying so.
  if (size && (!size->isStatic() || !getTensorType(tensor).isDynamicDim(dim)))
    return size->emitOrFold(b);
  return tensor::DimOp::create(b, tensor, dim).getResult();
}

SmallVector<OpFoldResult> opmath::createSizes(ImplicitLocOpBuilder &b,
                                              Value tensor) {
  return llvm::map_to_vector(
      llvm::seq(getTensorType(tensor).getRank()),
      [&](int64_t dim) { return createSize(b, tensor, dim); });
}

void opmath::setResultSizes(Operation *op, ArrayRef<Sizes> sizes) {
  if (llvm::all_of(op->getResults(), [](Value result) {
        return getTensorType(result).hasStaticShape();
      }))
    return;
  MLIRContext *context = op->getContext();
  op->setAttr(OpmathDialect::kSizesAttrName,
              ArrayAttr::get(
                  context, llvm::map_to_vector(sizes, [&](const Sizes &shape) {
                    return getSizesAttr(context, shape);
                  })));
}

/// The type with the shape that the operands of `op` give its results, or null.
static ShapedType inferShape(Operation *op) {
  if (isa_and_nonnull<OpmathDialect>(op->getDialect()) &&
      op->hasTrait<OpTrait::SameOperandsAndResultShape>())
    return getTensorType(op->getOperand(0));
  SmallVector<Type> types;
  if (!op->hasTrait<AcceptsRefinedShape>() ||
      failed(cast<InferTypeOpInterface>(op).inferReturnTypes(
          op->getContext(), std::nullopt, op->getOperands(),
          op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
          op->getRegions(), types)))
    return {};
  return cast<ShapedType>(types[0]);
}

LogicalResult opmath::refineResultShape(RewriterBase &rewriter, Operation *op) {
  bool isRefined = false;
  for (Value result : op->getResults()) {
    auto declared = dyn_cast<RankedTensorType>(result.getType());
    ShapedType inferred =
        declared && !declared.hasStaticShape() ? inferShape(op) : nullptr;
    if (!inferred)
      continue;
    SmallVector<int64_t> shape(declared.getShape());
    for (auto [size, known] : llvm::zip(shape, inferred.getShape()))
      size = ShapedType::isDynamic(size) ? known : size;
    if (declared.getShape() == ArrayRef(shape))
      continue;
    rewriter.modifyOpInPlace(op,
                             [&] { result.setType(declared.clone(shape)); });
    rewriter.setInsertionPointAfter(op);
    auto back =
        tensor::CastOp::create(rewriter, op->getLoc(), declared, result);
    rewriter.replaceAllUsesExcept(result, back, back);
    isRefined = true;
  }
  return success(isRefined);
}

void opmath::refineResultShapes(Operation *root) {
  IRRewriter rewriter(root->getContext());
  root->walk([&](Operation *op) { (void)refineResultShape(rewriter, op); });
}

/// Dynamic dimension `dim` of `result`. Unlike findSize, this looks no further
/// than the operands. Null if they do not tell.
static Value reifyDim(ImplicitLocOpBuilder &b, OpResult result, int64_t dim) {
  Operation *op = result.getOwner();
  RankedTensorType type = getTensorType(result);
  int64_t position = type.getDynamicDimIndex(dim),
          fromEnd = type.getRank() - dim;
  auto getDim = [&](Value tensor, int64_t which) {
    return Expr(b, b.createOrFold<tensor::DimOp>(tensor, which));
  };
  if (auto derived = opmath::detail::deriveWindowedSize(op, dim))
    return (getDim(derived->source, derived->dim) * derived->factor +
            derived->addend)
        .apply<arith::CeilDivSIOp>(derived->divisor);
  return TypeSwitch<Operation *, Value>(op)
      .Case<ReshapeOp, ExpandOp, AsStridedOp>([&](auto view) -> Value {
        if (!view.getSizes().empty())
          return view.getSizes()[position];
        RankedTensorType source = view.getSelf().getType();
        auto dynamicDims = llvm::filter_to_vector(
            llvm::seq(source.getRank()),
            [&](int64_t other) { return source.isDynamicDim(other); });
        return getDim(view.getSelf(), dynamicDims[position]);
      })
      .Case<IotaOp, OverlapAddOp>(
          [&](auto sized) { return sized.getSizes()[position]; })
      .Case([&](PermuteOp permute) {
        return getDim(permute.getSelf(), permute.getDims()[dim]);
      })
      .Case([&](SliceOp slice) {
        return std::cmp_equal(slice.getDim(), dim)
                   ? Expr::index(b, inferShape(op).getDimSize(dim))
                   : getDim(slice.getSelf(), dim);
      })
      .Case([&](CatOp cat) {
        Expr size = getDim(cat.getTensors().front(), dim);
        if (std::cmp_equal(cat.getDim(), dim))
          for (Value part : cat.getTensors().drop_front())
            size = size + getDim(part, dim);
        return size;
      })
      .Case([&](EmbeddingBagOp bag) { return getDim(bag.getOffsets(), 0) - 1; })
      .Default([&](Operation *) -> Value {
        if (ShapedType inferred = inferShape(op);
            inferred && !inferred.isDynamicDim(dim))
          return Expr::index(b, inferred.getDimSize(dim));
        Value model = findModel(result, fromEnd);
        if (!model)
          return nullptr;
        return getDim(model, getTensorType(model).getRank() - fromEnd);
      });
}

LogicalResult
opmath::detail::reifyResultShapes(OpBuilder &builder, Operation *op,
                                  ReifiedRankedShapedTypeDims &shapes) {
  ImplicitLocOpBuilder b(op->getLoc(), builder);
  for (OpResult result : op->getResults()) {
    auto type = dyn_cast<RankedTensorType>(result.getType());
    if (!type)
      return failure();
    SmallVector<OpFoldResult> &sizes = shapes.emplace_back();
    for (auto [dim, size] : llvm::enumerate(type.getShape()))
      if (ShapedType::isStatic(size))
        sizes.push_back(b.getIndexAttr(size));
      else if (Value value = reifyDim(b, result, dim))
        sizes.push_back(value);
      else
        return failure();
  }
  return success();
}
