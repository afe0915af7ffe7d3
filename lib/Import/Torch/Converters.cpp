//===- Converters.cpp - How each torch op is written in the dialect -------===//

#include "Converters.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "opmath/Dialect/Queries.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::torch;

Value Call::refuse(const Twine &reason) const {
  emitError(op->getLoc(), "cannot convert '")
      << op->getName() << "': " << reason;
  return nullptr;
}

Value Call::createNumber(TypedAttr number) const {
  return arith::ConstantOp::create(b, number);
}

Value Call::toTensor(Value operand, Type element) const {
  if (isa<TensorType>(operand.getType()))
    return b.convert(operand, element);
  if (Attribute number; matchPattern(operand, m_Constant(&number)))
    return b.constant(number, element);
  return b.convert(
      tensor::FromElementsOp::create(
          b, RankedTensorType::get({}, operand.getType()), operand),
      element);
}

Value Call::reduce(StringRef name, ValueRange operands,
                   ArrayRef<int64_t> dims) const {
  Value kept = b.compute(name, operands,
                         b.getNamedAttr("dim", b.getDenseI64ArrayAttr(dims)));
  return kept ? b.reshape(b.convert(kept, getElementType()),
                          getType().getShape())
              : nullptr;
}

std::optional<MixedShape> Call::getShape(ArrayRef<Value> sizes) const {
  MixedShape shape;
  for (auto [dim, size] : llvm::enumerate(getType().getShape())) {
    if (ShapedType::isStatic(size))
      shape.push_back(b.getIndexAttr(size));
    else if (dim < sizes.size() && sizes[dim].getType().isSignlessInteger(64))
      shape.push_back(
          arith::IndexCastOp::create(b, b.getIndexType(), sizes[dim])
              .getResult());
  }
  if (std::ssize(shape) != getType().getRank()) {
    refuse("it has a dynamic size that no argument gives");
    return std::nullopt;
  }
  return shape;
}

//===----------------------------------------------------------------------===//
// Arguments
//===----------------------------------------------------------------------===//

static bool isMadeBy(Value value, StringRef name) {
  Operation *op = value.getDefiningOp();
  return op && op->getName().getStringRef() == name;
}

bool torch::isNone(Value value) {
  return isMadeBy(value, "torch.constant.none");
}

std::optional<OperandRange> torch::getListItems(Value value) {
  if (!isMadeBy(value, "torch.prim.ListConstruct"))
    return std::nullopt;
  return value.getDefiningOp()->getOperands();
}

Attribute torch::getAttribute(Operation *op, StringRef name) {
  // The properties of an op that is not registered are one dictionary.
  auto properties =
      dyn_cast_or_null<DictionaryAttr>(op->getPropertiesAsAttribute());
  Attribute property = properties ? properties.get(name) : nullptr;
  return property ? property : op->getDiscardableAttr(name);
}

std::optional<double> torch::getNumber(Operand operand) {
  return isa<TensorType>(operand.getType()) ? std::nullopt
                                            : getSplatValue(operand);
}

bool torch::decode(Operation *, Value value, Tensor &tensor) {
  tensor = dyn_cast<Tensor>(value);
  return tensor != nullptr;
}

bool torch::decode(Operation *, Value value, Operand &operand) {
  operand = value;
  Type type = value.getType();
  return isa<RankedTensorType>(type) || type.isF64() ||
         type.isSignlessInteger(64) || type.isSignlessInteger(1);
}

bool torch::decode(Operation *op, Value value, Dim &dim) {
  Value first = op->getOperand(0);
  auto type = dyn_cast<RankedTensorType>(first.getType());
  if (!type || !decode(op, value, dim.position))
    return false;
  dim.position += dim.position < 0 ? type.getRank() : 0;
  return 0 <= dim.position && dim.position < type.getRank();
}

bool torch::decode(Operation *, Value value, int64_t &number) {
  IntegerAttr constant;
  if (!value.getType().isSignlessInteger(64) ||
      !matchPattern(value, m_Constant(&constant)))
    return false;
  number = constant.getInt();
  return true;
}

bool torch::decode(Operation *, Value value, double &number) {
  std::optional<double> constant = getNumber(value);
  number = constant.value_or(0);
  return constant.has_value();
}

bool torch::decode(Operation *, Value value, bool &flag) {
  flag = getNumber(value) != 0;
  return getNumber(value).has_value();
}

bool torch::decode(Operation *, Value value, StringRef &text) {
  auto constant = isMadeBy(value, "torch.constant.str")
                      ? dyn_cast_or_null<StringAttr>(
                            getAttribute(value.getDefiningOp(), "value"))
                      : nullptr;
  text = constant ? constant.getValue() : "";
  return constant != nullptr;
}

SmallVector<int64_t>
torch::getReducedDims(Tensor tensor,
                      const std::optional<SmallVector<Dim>> &dims) {
  return dims && !dims->empty()
             ? llvm::to_vector_of<int64_t>(*dims)
             : llvm::to_vector(llvm::seq(tensor.getType().getRank()));
}

//===----------------------------------------------------------------------===//
// Converters
//===----------------------------------------------------------------------===//

namespace {
/// An ATen op whose arguments are the operands of an op of ours.
struct TableRow {
  StringLiteral overload, name;
  /// For each operand, `t` if it must be a tensor.
  StringLiteral operands;
};
} // namespace

constexpr TableRow kTable[] = {
#include "opmath/Dialect/AtenOps.inc"
};

static Results convertByRow(const TableRow &row, Call &call) {
  if (call.op->getNumOperands() != row.operands.size())
    return {call.refuse("only the form with " + Twine(row.operands.size()) +
                        " arguments is supported")};
  for (auto [position, argument, kind] :
       llvm::enumerate(call.op->getOperands(), row.operands))
    if (Operand operand; !decode(call.op, argument, operand) ||
                         (kind == 't' && !isa<Tensor>(operand)))
      return {call.refuse("argument " + Twine(position) +
                          " is of a kind that is not supported")};
  return {call.b.compute(row.name, call.op->getOperands())};
}

Converters::Function Converters::find(StringRef overload) const {
  // Importers leave out `.default`.
  std::string whole = overload.str();
  if (overload.count('.') == 1)
    whole += ".default";
  for (StringRef name :
       {StringRef(whole), StringRef(whole).rsplit('.').first}) {
    if (Function function = functions.lookup(name))
      return function;
    for (const TableRow &row : kTable)
      if (row.overload == name)
        return [&row](Call &call) { return convertByRow(row, call); };
  }
  return nullptr;
}
