//===- FourBitConstants.cpp - Store codes of four bits in a type of four --===//

#include "FourBitConstants.h"

#include "Lowering.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "opmath/Dialect/Queries.h"

using namespace mlir;
using namespace mlir::opmath;

/// The bytes of `value`, a tensor of 8-bit elements. Empty unless it is a
/// constant.
static ArrayRef<char> findLiteralBytes(Value value) {
  ElementsAttr elements;
  if (!matchPattern(value, m_Constant(&elements)))
    return {};
  ArrayRef<char> bytes = getRawBytes(elements);
  return std::ssize(bytes) == elements.getNumElements() ? bytes
                                                        : ArrayRef<char>();
}

/// The four bits that stand for `code`, an element of `from`, in `to`.
static std::optional<char> narrowCode(uint8_t code, Type from, Type to,
                                      bool isUnsigned) {
  if (auto real = dyn_cast<FloatType>(from)) {
    APFloat number(real.getFloatSemantics(), APInt(8, code));
    bool inexact = true;
    if (number.isFinite())
      number.convert(cast<FloatType>(to).getFloatSemantics(),
                     APFloat::rmNearestTiesToEven, &inexact);
    return inexact
               ? std::nullopt
               : std::optional<char>(number.bitcastToAPInt().getZExtValue());
  }
  bool fits = isUnsigned ? llvm::isUInt<4>(code)
                         : llvm::isInt<4>(static_cast<int8_t>(code));
  return fits ? std::optional<char>(code & 15) : std::nullopt;
}

/// Replaces `wide`, whose elements are `codes`, if four bits hold them all.
static linalg::GenericOp replaceByExtension(Value wide, ArrayRef<char> codes) {
  ImplicitLocOpBuilder b(wide.getLoc(), wide.getDefiningOp());
  RankedTensorType type = getTensorType(wide);
  Type element = type.getElementType();
  Type nibble =
      element.isFloat() ? Type(b.getType<Float4E2M1FNType>()) : b.getI4Type();
  bool isUnsigned = llvm::any_of(
      codes, [](char code) { return static_cast<int8_t>(code) >= 8; });
  std::array<std::optional<char>, 256> table;
  for (auto [code, entry] : llvm::enumerate(table))
    entry = narrowCode(code, element, nibble, isUnsigned);
  SmallVector<char> nibbles;
  for (char code : codes) {
    std::optional<char> entry = table[static_cast<uint8_t>(code)];
    if (!entry)
      return nullptr;
    nibbles.push_back(*entry);
  }

  GenericBuilder generic(b, type.getShape());
  generic.addInput(arith::ConstantOp::create(
      b, DenseElementsAttr::getFromRawBuffer(type.clone(nibble), nibbles)));
  Value extended = generic.build(element, [&](ArrayRef<Expr> x) {
    if (x[0].isFloat())
      return x[0].to<arith::ExtFOp>(element);
    return isUnsigned ? x[0].resizeUnsigned(8) : x[0].resize(8);
  });
  wide.replaceAllUsesWith(extended.getType() == type
                              ? extended
                              : BitcastOp::create(b, extended, element));
  return extended.getDefiningOp<linalg::GenericOp>();
}

static SmallVector<char> unpackCodes(UnpackOp op) {
  SmallVector<int8_t> table = getTableBytes(op.getValues());
  SmallVector<char> codes;
  for (char byte : findLiteralBytes(op.getSelf()))
    for (bool isHigh : {op.getHighFirst(), !op.getHighFirst()})
      codes.push_back(
          static_cast<char>(table[(byte >> (isHigh ? 4 : 0)) & 15]));
  return codes;
}

/// The source of `codes`, if `range` says that they have at most 16 values.
static Value findDeclared(Value codes, DenseI64ArrayAttr range) {
  if (!range || !getElementTypeOrSelf(codes).isInteger(8) ||
      range[1] - range[0] > 15)
    return nullptr;
  while (isa_and_nonnull<ReshapeOp, PermuteOp, ExpandOp, SliceOp>(
      codes.getDefiningOp()))
    codes = codes.getDefiningOp()->getOperand(0);
  return codes;
}

SmallVector<linalg::GenericOp> opmath::createFourBitConstants(Operation *root) {
  SetVector<Value> candidates;
  root->walk([&](Operation *op) {
    if (isKept(op))
      return;
    if (isa<UnpackOp>(op))
      candidates.insert(op->getResult(0));
    if (auto reader = dyn_cast<DequantizeOp>(op))
      candidates.insert(
          findDeclared(reader.getSelf(), reader.getCodeRangeAttr()));
    if (auto reader = dyn_cast<FusedMatmulOp>(op))
      candidates.insert(
          findDeclared(reader.getRhs(), reader.getCodeRangeAttr()));
  });
  candidates.remove(Value());

  SmallVector<linalg::GenericOp> extensions;
  SetVector<Operation *> replaced;
  for (Value wide : candidates) {
    auto unpack = wide.getDefiningOp<UnpackOp>();
    SmallVector<char> codes =
        unpack ? unpackCodes(unpack) : llvm::to_vector(findLiteralBytes(wide));
    linalg::GenericOp extension =
        codes.empty() ? nullptr : replaceByExtension(wide, codes);
    if (!extension)
      continue;
    extensions.push_back(extension);
    if (unpack) {
      replaced.insert(unpack.getSelf().getDefiningOp());
      unpack.erase();
    } else {
      replaced.insert(wide.getDefiningOp());
    }
  }
  for (Operation *constant : replaced)
    if (constant->use_empty())
      constant->erase();
  return extensions;
}

/// What `op` would give for `narrow` in place of its first operand, if it only
/// moves elements. Otherwise null.
static Value cloneMoveOn(Operation *op, Value narrow) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  bool isCopy = generic && generic.isSingleInputOutput() &&
                generic.getBody()->front().hasTrait<OpTrait::IsTerminator>() &&
                generic.getBody()->front().getOperand(0) ==
                    generic.getBody()->getArgument(0);
  if (!isCopy && !isa<tensor::ExpandShapeOp, tensor::CollapseShapeOp,
                      tensor::ExtractSliceOp>(op))
    return nullptr;
  Type element = getElementTypeOrSelf(narrow);
  RankedTensorType type = getTensorType(op->getResult(0)).clone(element);
  if (!type.hasStaticShape())
    return nullptr;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Value output =
      isCopy ? tensor::EmptyOp::create(b, type, ValueRange()) : Value();
  Operation *copy = b.clone(*op);
  copy->setOperand(0, narrow);
  copy->getResult(0).setType(type);
  if (isCopy) {
    copy->setOperand(1, output);
    for (Value argument : copy->getRegion(0).getArguments())
      argument.setType(element);
  }
  return copy->getResult(0);
}

/// `extend` is the scalar op that makes an element of `wide` from one of
/// `narrow`.
static void readNarrow(Value wide, Value narrow, Operation &extend) {
  for (OpOperand &use : llvm::make_early_inc_range(wide.getUses())) {
    Operation *user = use.getOwner();
    if (Value moved =
            use.getOperandNumber() == 0 ? cloneMoveOn(user, narrow) : nullptr) {
      readNarrow(user->getResult(0), moved, extend);
      for (Operation *op : {user, moved.getDefiningOp()})
        if (op->use_empty())
          op->erase();
    } else if (auto reader = dyn_cast<linalg::GenericOp>(user);
               reader && reader.isDpsInput(&use)) {
      BlockArgument element = reader.getMatchingBlockArgument(&use);
      Operation *extended =
          OpBuilder::atBlockBegin(reader.getBody()).clone(extend);
      element.replaceAllUsesWith(extended->getResult(0));
      extended->setOperand(0, element);
      element.setType(getElementTypeOrSelf(narrow));
      use.set(narrow);
    }
  }
}

void opmath::sinkIntoReaders(linalg::GenericOp extension) {
  readNarrow(extension.getResult(0), extension.getInputs().front(),
             extension.getBody()->front());
  if (extension->use_empty())
    extension.erase();
}
