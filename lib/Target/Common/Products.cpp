//===- Products.cpp - Give each product what its kernel reads -------------===//

#include "Products.h"

#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/RegionUtils.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Schedule.h"
#include "opmath/Plan/Weights/Cone.h"
#include "opmath/Plan/Weights/Generator.h"
#include "opmath/Plan/Weights/Packing.h"

using namespace mlir;
using namespace mlir::opmath;
using plan::ProductOp;

/// Kernels sum in 32 or 64 bits.
static Type getSumType(Type element) {
  if (element.getIntOrFloatBitWidth() == 64)
    return element;
  Builder b(element.getContext());
  return isa<FloatType>(element) ? Type(b.getF32Type()) : b.getI32Type();
}

/// `zeroPoint` as elements of `codeType`, if it is sure to fit. Otherwise null.
static Value narrowZeroPoint(ImplicitLocOpBuilder &b, Value zeroPoint,
                             Type codeType) {
  if (getElementTypeOrSelf(zeroPoint) == codeType)
    return zeroPoint;
  std::optional<double> value = getSplatValue(zeroPoint);
  double least = codeType.isUnsignedInteger() ? 0 : -128;
  if (!value || *value != std::clamp(std::trunc(*value), least, least + 255))
    return nullptr;
  return ConstantOp::create(
      b, getScalarTensorAttr(b.getF64FloatAttr(*value), codeType)
             .resizeSplat(getTensorType(zeroPoint).clone(codeType)));
}

WindowsOp opmath::findWindows(ProductOp op) {
  auto reshape = op.getLhs().getDefiningOp<ReshapeOp>();
  auto windows =
      reshape ? reshape.getSelf().getDefiningOp<WindowsOp>() : nullptr;
  if (!windows || op.getPicks() || !findSizes(windows) ||
      llvm::is_contained(windows.getType().getShape(), 0))
    return nullptr;
  int64_t channels = windows.getType().getShape().back();
  return ShapedType::isStatic(channels) &&
                 reshape.getType().getShape().back() ==
                     windows.getWindow().countTaps() * channels
             ? windows
             : nullptr;
}

/// The dequantize that gives the left operand of `op`. It may lie before
/// windows that are padded with zeros, if it has one scale.
static DequantizeOp findLeftDequantize(ProductOp op) {
  WindowsOp windows = findWindows(op);
  if (!windows)
    return op.getLhs().getDefiningOp<DequantizeOp>();
  auto dequantize = windows.getImage().getDefiningOp<DequantizeOp>();
  return dequantize && dequantize.getScale().getType().getRank() == 0 &&
                 getSplatValue(windows.getFill()) == 0
             ? dequantize
             : nullptr;
}

/// The left operand of `op`, made of `codes` instead of their dequantized
/// values. `zeroPoint` may be null.
static Value rebuildOnCodes(ImplicitLocOpBuilder &b, ProductOp op, Value codes,
                            Value zeroPoint) {
  WindowsOp windows = findWindows(op);
  if (!windows)
    return codes;
  Value fill =
      zeroPoint ? zeroPoint : createConstantLike(b, b.getLoc(), codes, 0);
  auto reshape = op.getLhs().getDefiningOp<ReshapeOp>();
  return ReshapeOp::create(
      b, reshape.getType().clone(getElementTypeOrSelf(codes)),
      WindowsOp::create(b, codes, fill, windows.getWindow()),
      reshape.getSizes());
}

/// Reads the codes of quantized activations, if integers can sum their
/// products, or if both operands are 8-bit floats and the target `takesFloat8`.
static void absorbDequantize(ImplicitLocOpBuilder &b, ProductOp op,
                             bool takesFloat8) {
  DequantizeOp dequantize = findLeftDequantize(op);
  Weight weight = Weight::of(op);
  if (!dequantize ||
      ShapedType::isDynamicShape(ArrayRef(weight.shape).take_back(2)) ||
      !op.getType().getElementType().isF32() || dequantize.mayWrap() ||
      (weight.hasGroups() && weight.getGroupSize() % plan::kNibbleRows != 0))
    return;
  Value codes = dequantize.getSelf(), zeroPoint = dequantize.getZeroPoint();
  Type codeType = getElementTypeOrSelf(codes);
  bool areIntegers = codeType.isInteger(8) && weight.codeType.isInteger(8),
       areFloats = takesFloat8 && codeType.isFloat(8) &&
                   weight.codeType.isFloat(8) && !zeroPoint &&
                   !weight.zeroPoint;
  if (!(areIntegers || areFloats) ||
      getBlockSizes(codes, dequantize.getScale()).back() !=
          getTensorType(codes).getShape().back())
    return;

  bool isShifted = zeroPoint && getSplatValue(zeroPoint) != 0;
  zeroPoint = isShifted ? narrowZeroPoint(b, zeroPoint, codeType) : nullptr;
  if (isShifted && !zeroPoint)
    return;
  if (weight.zeroPoint &&
      !getElementTypeOrSelf(weight.zeroPoint).isInteger(8)) {
    Value narrow = narrowZeroPoint(b, weight.zeroPoint, weight.codeType);
    if (!narrow)
      return;
    op.getZeroPointMutable().assign(narrow);
  }

  op.getLhsMutable().set(rebuildOnCodes(b, op, codes, zeroPoint));
  op.getLhsScaleMutable().assign(dequantize.getScale());
  if (zeroPoint)
    op.getLhsZeroPointMutable().assign(zeroPoint);
}

/// Signed four-bit codes wrap around only with absurd zero points. So a frozen
/// weight has those refused, and its codes can be packed as they are.
static LogicalResult ruleOutWrapping(ImplicitLocOpBuilder &b, ProductOp op,
                                     ArrayRef<int64_t> range) {
  Value zeroPoint = op.getZeroPoint();
  if (range.empty() || range[0] < -16 || range[1] > 15 ||
      !getElementTypeOrSelf(op.getRhs()).isSignlessInteger(8) ||
      !getElementTypeOrSelf(zeroPoint).isSignlessInteger(8) ||
      !plan::countFrozenBytes(op->getOperands().drop_front()))
    return failure();
  auto constant = [&](int64_t number) {
    return ConstantOp::create(
        b, getScalarTensorAttr(b.getI64IntegerAttr(number), b.getI8Type()));
  };
  Value isInRange = BitwiseAndOp::create(
      b,
      GeOp::create(b, zeroPoint,
                   constant(std::max<int64_t>(range[1] - 127, -128))),
      LeOp::create(b, zeroPoint,
                   constant(std::min<int64_t>(range[0] + 128, 127))));
  op.getZeroPointMutable().assign(
      CheckOp::create(b, isInRange, zeroPoint,
                      "a zero point is so far outside the range of its codes "
                      "that their difference wraps around"));
  return success();
}

/// Has the kernel take the difference of codes and zero points in the codes'
/// type, as part of reading them.
static void generateDifference(ImplicitLocOpBuilder &b, ProductOp op) {
  Value codes = op.getRhs(), zeroPoint = op.getZeroPoint();
  Type type = getElementTypeOrSelf(codes);
  plan::Generator generator(b, getSizes(codes));
  Expr code = generator.trace(codes, generator.coordinates);
  Expr zero = generator.traceParameter(zeroPoint, codes, generator.coordinates);
  op.getRhsMutable().set(generator.finish(
      code - convertElement(zero, getElementTypeOrSelf(zeroPoint), type),
      type));
  op.getZeroPointMutable().clear();
}

Size opmath::getSummedSize(ProductOp op) {
  return getSizes(op.getLhs()).back() *
         (op.getWindow() ? op.getWindowAttr().countTaps() : 1);
}

bool opmath::isReadInPlace(ProductOp product) {
  // A reshape of a slice may need a copy, as when blocks hold their own scales.
  bool isReshaped = false;
  Operation *op = product.getRhs().getDefiningOp();
  for (; plan::isView(op); op = op->getOperand(0).getDefiningOp()) {
    if (isReshaped && isa<SliceOp, AsStridedOp>(op))
      return false;
    isReshaped |= isa<ReshapeOp>(op);
  }
  return !isa_and_nonnull<plan::GenerateOp>(op);
}

static bool multipliesPlainFloats(FusedMatmulOp op) {
  return op->getNumOperands() == 2 &&
         !op.getRhs().getDefiningOp<plan::GenerateOp>() &&
         isa<FloatType>(op.getType().getElementType());
}

LogicalResult opmath::prepareProducts(Operation *root,
                                      ChoosePacking choosePacking,
                                      ProductSupport support) {
  root->walk([&](FusedMatmulOp op) {
    std::optional<Sizes> sizes = findSizes(op);
    ArrayRef<int64_t> matrix = op.getRhs().getType().getShape().take_back(2);
    if (!sizes || op.getLhs().getType().getShape().back() != matrix.front() ||
        (ShapedType::isDynamicShape(matrix) &&
         !(support.dynamicWeights && multipliesPlainFloats(op))))
      return;
    ImplicitLocOpBuilder b(op.getLoc(), op);
    Type element = op.getType().getElementType();
    auto product = ProductOp::create(
        b, op.getType().clone(getSumType(element)), op.getLhs(), op.getRhs(),
        op.getScale(), op.getZeroPoint(), /*lhs_scale=*/Value(),
        /*lhs_zero_point=*/Value(), /*picks=*/Value(), /*groups=*/Value(),
        op.getMayRoundAttr());
    op.replaceAllUsesWith(b.createOrFold<CastOp>(product, element));
    b.setInsertionPoint(product);
    setResultSizes(product, *sizes);
    plan::setSchedules(product, plan::getSchedules(op));
    ArrayRef<int64_t> range = op.getCodeRange().value_or(ArrayRef<int64_t>());
    if (op.getWraps() && op.getZeroPoint() &&
        failed(ruleOutWrapping(b, product, range))) {
      generateDifference(b, product);
      range = {};
    }
    absorbDequantize(b, product, support.float8Activations);
    plan::extractPicks(product);
    plan::packWeight(product, range,
                     [&](plan::Format &format, int64_t storedBytes) {
                       return choosePacking(product, format, storedBytes);
                     });
    op.erase();
  });
  IRRewriter rewriter(root->getContext());
  (void)runRegionDCE(rewriter, root->getRegions());
  WalkResult result = root->walk([](FusedMatmulOp op) -> WalkResult {
    if (op->hasAttr(plan::kSchedulesAttrName))
      return op.emitOpError("takes no schedule: with these dynamic sizes it is "
                            "a plain reduction");
    return success();
  });
  return failure(result.wasInterrupted());
}

Epilogue::Epilogue(ProductOp product, linalg::GenericOp op) {
  OpOperand *use = &*product->use_begin();
  if (use->getOwner() != op)
    use = &*use->getOwner()->use_begin();
  operand = use->get();
  ArrayRef<int64_t> shape = product.getType().getShape();
  AffineMap map = op.getMatchingIndexingMap(use);
  unsigned dim = 0;
  for (auto [position, size] :
       llvm::enumerate(getTensorType(operand).getShape())) {
    if (size == 1)
      continue;
    while (shape[dim] == 1)
      ++dim;
    dims.push_back(
        {dim++, static_cast<unsigned>(position), map.getDimPosition(position)});
  }
}
