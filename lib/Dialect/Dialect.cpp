//===- Dialect.cpp - The opmath dialect -----------------------------------===//

#include "opmath/Dialect/Dialect.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "opmath/Dialect/Ops.h"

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
  registerComposites();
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

LogicalResult OpmathDialect::verifyOperationAttribute(Operation *op,
                                                      NamedAttribute attr) {
  if (attr.getName() == kPrepareAttrName)
    return verifyPrepareAttr(op, attr.getValue());
  if (attr.getName() != kPrecisionAttrName)
    return op->emitError("unknown attribute ") << attr.getName();
  auto name = dyn_cast<StringAttr>(attr.getValue());
  if (!isa<ModuleOp>(op) || !name || !symbolizePrecision(name))
    return op->emitError("'opmath.precision' must be on a module, and be "
                         "\"eager\", \"fused\" or \"native\"");
  return success();
}

LogicalResult OpmathDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                      unsigned,
                                                      NamedAttribute attr) {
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
