//===- Raiser.cpp - Translate upstream's ops into ours --------------------===//

#include "Raiser.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "opmath/Dialect/Queries.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::opmath;

/// Limits the recursion. No decoding has a longer chain of ops, so earlier ops
/// are left as they are.
constexpr unsigned kMaxDepth = 64;

Type opmath::getHoldingType(Type element) {
  Builder b(element.getContext());
  if (element.isSignlessInteger(4))
    return b.getI8Type();
  if (isa<Float4E2M1FNType>(element))
    return b.getType<Float8E4M3FNType>();
  if (isa<Float8E8M0FNUType>(element))
    return b.getF32Type();
  return isSupportedElement(element) ? element : nullptr;
}

Value opmath::skipBroadcast(TensorBuilder &b, Value tensor) {
  if (auto expand = tensor.getDefiningOp<ExpandOp>())
    return expand.getSelf();
  SplatElementsAttr splat;
  if (!matchPattern(tensor, m_Constant(&splat)) || splat.getNumElements() <= 1)
    return tensor;
  return ConstantOp::create(
      b, splat.resizeSplat(splat.getType().clone(ArrayRef<int64_t>())));
}

static bool hasHoldingType(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return (tensor ? !tensor.getEncoding() : type.isIntOrFloat()) &&
         getHoldingType(getElementTypeOrSelf(type));
}

static linalg::LinalgOp getEnclosingLinalgOp(Value value) {
  return dyn_cast_or_null<linalg::LinalgOp>(
      value.getParentBlock()->getParentOp());
}

/// Broadcasts `tensor`, the translation of `op`, to the shape of that op's
/// result.
static Value broadcastTo(TensorBuilder &b, Value tensor, Operation *op) {
  RankedTensorType type = getTensorType(op->getResult(0));
  if (succeeded(verifyCompatibleShape(getTensorType(tensor).getShape(),
                                      type.getShape())) &&
      !llvm::is_contained(getTensorType(tensor).getShape(), 1))
    return tensor::CastOp::create(b, type.clone(getElementTypeOrSelf(tensor)),
                                  tensor);
  if (type.hasStaticShape())
    return getTensorType(tensor).hasStaticShape()
               ? b.expand(tensor, getAsIndexOpFoldResult(b.getContext(),
                                                         type.getShape()))
               : nullptr;
  // Only pointwise ops are translated with dynamic sizes. Their last operand
  // has them.
  Value model = op->getOperands().back();
  if (getTensorType(model).getShape() != type.getShape())
    return nullptr;
  for (auto [own, wanted] :
       llvm::zip(llvm::reverse(getTensorType(tensor).getShape()),
                 llvm::reverse(type.getShape())))
    if (own != 1 && own != wanted)
      return nullptr;
  return b.expand(tensor, b.getShape(model));
}

Value Raiser::translate(Value value, Signedness signedness) {
  linalg::LinalgOp enclosing = getEnclosingLinalgOp(value);
  Operation *op = value.getDefiningOp();
  OpBuilder::InsertionGuard guard(b);
  if (enclosing && !op) {
    b.setInsertionPoint(enclosing);
    return raiseLinalgElement(*this, cast<BlockArgument>(value), signedness);
  }
  if (!op || op->getNumResults() != 1 || isKept(op) || depth == kMaxDepth)
    return nullptr;

  llvm::SaveAndRestore deeper(depth, depth + 1);
  Location outer = b.getLoc();
  b.setLoc(op->getLoc());
  b.setInsertionPoint(enclosing ? enclosing : op);
  auto type = dyn_cast<RankedTensorType>(value.getType());
  Value result;
  if (TypedAttr constant; matchPattern(value, m_Constant(&constant))) {
    bool isOurs = type && isSupportedElement(type.getElementType()) &&
                  isa<ConstantOp, arith::ConstantOp>(op);
    result = isOurs ? nullptr : raiseConstant(b, constant, signedness);
  } else if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    result = raiseLinalg(*this, structured, signedness);
  } else if (type || enclosing) {
    auto *raise = llvm::StringSwitch<decltype(raiseArith) *>(
                      op->getName().getDialectNamespace())
                      .Case("arith", raiseArith)
                      .Case("quant", raiseQuant)
                      .Case("tensor", raiseView)
                      .Case("tosa", raiseTosa)
                      .Default(nullptr);
    result = raise ? raise(*this, op, signedness) : nullptr;
  }
  if (result && type && getTensorType(result).getShape() != type.getShape())
    result = broadcastTo(b, result, op);
  b.setLoc(outer);
  return result;
}

Value Raiser::readUntranslated(Value value, Signedness signedness) {
  if (getEnclosingLinalgOp(value))
    return nullptr;
  Type element = getElementTypeOrSelf(value), held = getHoldingType(element);
  if (!isa<TensorType>(value.getType()))
    value = tensor::FromElementsOp::create(
        b, RankedTensorType::get({}, element), value);
  if (held == element)
    return value;
  Type type = getTensorType(value).clone(held);
  if (element.isFloat())
    return arith::ExtFOp::create(b, type, value);
  if (signedness == Signedness::Unsigned)
    return arith::ExtUIOp::create(b, type, value);
  return arith::ExtSIOp::create(b, type, value);
}

Value Raiser::read(Value value, Signedness signedness) {
  if (!hasHoldingType(value.getType()))
    return nullptr;
  if (!getElementTypeOrSelf(value).isInteger(4))
    signedness = Signedness::Signed;
  std::pair key(value, signedness);
  if (!translations.contains(key)) {
    Value translation = translate(value, signedness);
    translations[key] = translation;
  }
  Value translation = translations[key];
  return translation ? translation : readUntranslated(value, signedness);
}

Value Raiser::run() {
  Value original = root->getResult(0);
  Value result = isSupportedElement(getElementTypeOrSelf(original)) &&
                         hasHoldingType(original.getType())
                     ? translate(original, Signedness::Signed)
                     : nullptr;
  if (!result) {
    for (Operation *op : llvm::reverse(created))
      op->erase();
    return nullptr;
  }
  // Keep the uses of a linalg.fill: it names the identity of the reductions
  // that start from it.
  for (auto [key, translation] : translations)
    if (translation && translation.getType() == key.first.getType() &&
        !key.first.getDefiningOp<linalg::FillOp>())
      key.first.replaceAllUsesWith(translation);
  original.replaceAllUsesWith(result);
  return result;
}
