//===- Dialect.cpp - The opmath dialect -----------------------------------===//

#include "opmath/Dialect/Dialect.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Support/Size.h"

using namespace mlir;
using namespace mlir::opmath;

#include "opmath/Dialect/Dialect.cpp.inc"
#include "opmath/Dialect/Enums.cpp.inc"

#define GET_OP_CLASSES
#include "opmath/Dialect/Ops.cpp.inc"

void OpmathDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "opmath/Dialect/Ops.cpp.inc"
      >();
  registerAttributes();
  registerComposites();
  registerInterfaces();
}

Operation *OpmathDialect::materializeConstant(OpBuilder &builder,
                                              Attribute value, Type type,
                                              Location loc) {
  auto elements = dyn_cast<ElementsAttr>(value);
  if (!elements || elements.getType() != type)
    return nullptr;
  return ConstantOp::create(builder, loc, elements);
}

/// `prepare` must take the first arguments of `op` and return the others.
static LogicalResult verifyPrepareAttr(Operation *op, Attribute value) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  auto name = dyn_cast<FlatSymbolRefAttr>(value);
  auto prepare =
      function && name
          ? SymbolTable::lookupNearestSymbolFrom<FunctionOpInterface>(op, name)
          : nullptr;
  if (!prepare || prepare.isExternal())
    return op->emitError("'opmath.prepare' must be on a function, and name "
                         "another that has a body");
  SmallVector<Type> types(prepare.getArgumentTypes());
  llvm::append_range(types, prepare.getResultTypes());
  if (prepare == function || !llvm::equal(types, function.getArgumentTypes()))
    return op->emitError("the arguments must be those of ")
           << name << ", followed by its results";
  return success();
}

static LogicalResult verifySizesAttr(Operation *op, Attribute value, Type type,
                                     FunctionOpInterface function) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  auto map = dyn_cast<AffineMapAttr>(value);
  std::optional<Sizes> sizes = parseSizesAttr(value);
  if (!function || !tensor || !sizes ||
      ArrayRef<int64_t>(toShape(*sizes)) != tensor.getShape() ||
      (map && map.getValue().getNumSymbols() >
                  llvm::count_if(function.getArgumentTypes(),
                                 llvm::IsaPred<IndexType>)))
    return op->emitError("'opmath.sizes' must be the shape of ")
           << type
           << ", in sums and products of the function's index arguments";
  return success();
}

static LogicalResult verifyRangeAttr(Operation *op, Attribute value,
                                     Type type) {
  auto range = dyn_cast<DenseI64ArrayAttr>(value);
  if (!type.isIndex() || !range || range.empty() || range.size() > 2 ||
      range[0] < 0 || !llvm::is_sorted(range.asArrayRef()))
    return op->emitError("'opmath.range' must be on an index, and have its "
                         "least value, from 0 up, and perhaps its greatest");
  return success();
}

/// `earlier` has the attributes of the preceding arguments, or results.
static LogicalResult verifyNameAttr(Operation *op, Attribute value,
                                    ArrayRef<Attribute> earlier) {
  auto name = dyn_cast<StringAttr>(value);
  if (!name || name.empty() || llvm::any_of(earlier, [&](Attribute others) {
        return cast<DictionaryAttr>(others).get(OpmathDialect::kNameAttrName) ==
               name;
      }))
    return op->emitError(
        "'opmath.name' must be a string that is neither empty nor repeated");
  return success();
}

static LogicalResult verifyBitsOfAttr(Operation *op, Attribute value,
                                      Type type) {
  auto held = dyn_cast<TypeAttr>(value);
  auto integer = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
  if (!held || !held.getValue().isIntOrFloat() || !integer ||
      integer.getWidth() < held.getValue().getIntOrFloatBitWidth())
    return op->emitError("'opmath.bits_of' must be a number's type, on "
                         "integers that are at least as wide");
  return success();
}

LogicalResult OpmathDialect::verifyRegionResultAttribute(Operation *op,
                                                         unsigned,
                                                         unsigned index,
                                                         NamedAttribute attr) {
  auto function = cast<FunctionOpInterface>(op);
  if (attr.getName() == kNameAttrName)
    return verifyNameAttr(
        op, attr.getValue(),
        function.getAllResultAttrs().getValue().take_front(index));
  if (attr.getName() != kUpdatesAttrName)
    return op->emitError("unknown result attribute ") << attr.getName();
  auto position = dyn_cast<IntegerAttr>(attr.getValue());
  uint64_t number = position ? position.getValue().getLimitedValue() : -1;
  if (number >= function.getNumArguments() ||
      function.getArgumentTypes()[number] != function.getResultTypes()[index] ||
      function.getArgAttr(number, kFrozenAttrName) ||
      llvm::any_of(llvm::seq(index), [&](unsigned earlier) {
        auto other = function.getResultAttrOfType<IntegerAttr>(
            earlier, kUpdatesAttrName);
        return other && other.getValue().getLimitedValue() == number;
      }))
    return op->emitError(
        "'opmath.updates' must name an argument of the same type, "
        "which is not frozen and which no other result updates");
  return success();
}

LogicalResult OpmathDialect::verifyOperationAttribute(Operation *op,
                                                      NamedAttribute attr) {
  if (attr.getName() == kPrepareAttrName)
    return verifyPrepareAttr(op, attr.getValue());
  if (attr.getName() == kSizesAttrName) {
    auto shapes = dyn_cast<ArrayAttr>(attr.getValue());
    if (!shapes || shapes.size() != op->getNumResults())
      return op->emitError("'opmath.sizes' must have a shape for each result");
    for (auto [shape, type] : llvm::zip(shapes, op->getResultTypes()))
      if (failed(verifySizesAttr(op, shape, type,
                                 op->getParentOfType<FunctionOpInterface>())))
        return failure();
    return success();
  }
  if (attr.getName() == kKeepAttrName) {
    if (!isa<UnitAttr>(attr.getValue()))
      return op->emitError("'opmath.keep' takes no value");
    return success();
  }
  if (attr.getName() == kExcludedAttrName) {
    if (!isa<StringAttr>(attr.getValue()))
      return op->emitError("'opmath.excluded' must be the name of an op");
    return success();
  }
  if (attr.getName() == kActivationsAttrName) {
    auto name = dyn_cast<StringAttr>(attr.getValue());
    if (!isa<ModuleOp>(op) || !name || (name != "keep" && name != "int8"))
      return op->emitError("'opmath.activations' must be on a module, and be "
                           "\"keep\" or \"int8\"");
    return success();
  }
  if (attr.getName() != kPrecisionAttrName)
    return op->emitError("unknown attribute ") << attr.getName();
  auto name = dyn_cast<StringAttr>(attr.getValue());
  if (!isa<ModuleOp>(op) || !name || !symbolizePrecision(name))
    return op->emitError("'opmath.precision' must be on a module, and be "
                         "\"eager\", \"fused\" or \"native\"");
  return success();
}

LogicalResult OpmathDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                      unsigned index,
                                                      NamedAttribute attr) {
  auto function = cast<FunctionOpInterface>(op);
  if (attr.getName() == kSizesAttrName)
    return verifySizesAttr(op, attr.getValue(),
                           function.getArgumentTypes()[index], function);
  if (attr.getName() == kRangeAttrName)
    return verifyRangeAttr(op, attr.getValue(),
                           function.getArgumentTypes()[index]);
  if (attr.getName() == kNameAttrName)
    return verifyNameAttr(
        op, attr.getValue(),
        function.getAllArgAttrs().getValue().take_front(index));
  if (attr.getName() == kBitsOfAttrName)
    return verifyBitsOfAttr(op, attr.getValue(),
                            function.getArgumentTypes()[index]);
  if (attr.getName() != kFrozenAttrName)
    return op->emitError("unknown argument attribute ") << attr.getName();
  if (!isa<UnitAttr>(attr.getValue()))
    return op->emitError("'opmath.frozen' takes no value");
  return success();
}

Precision opmath::getPrecision(Operation *op) {
  for (; op; op = op->getParentOp())
    if (auto name = dyn_cast_or_null<StringAttr>(
            op->getDiscardableAttr(OpmathDialect::kPrecisionAttrName)))
      return symbolizePrecision(name).value_or(Precision::Eager);
  return Precision::Eager;
}
