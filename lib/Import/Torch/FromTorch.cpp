//===- FromTorch.cpp - Turn torch-mlir's dialect into ours ----------------===//

#include "Converters.h"
#include "Types.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "opmath/Import/Passes.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_FROMTORCHPASS
#include "opmath/Import/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::torch;

static bool isTorchOp(Operation *op) {
  return op->getName().getDialectNamespace() == "torch";
}

/// Returns the name of the overload that `op` calls, such as `aten.add.Tensor`.
static StringRef getOverload(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (name == "torch.operator")
    if (auto wrapped = dyn_cast_or_null<StringAttr>(getAttribute(op, "name")))
      name = wrapped.getValue();
  name.consume_front("torch.");
  return name;
}

/// Whether the op `name` can be dropped: it only builds an argument that
/// converters read in place, or asserts what tracing has checked.
static bool needsNoConversion(StringRef name) {
  return llvm::is_contained<StringRef>(
      {"aten._assert_tensor_metadata", "bind_symbolic_shape", "constant.device",
       "constant.none", "constant.str", "prim.ListConstruct", "symbolic_int"},
      name);
}

static bool givesList(StringRef name) {
  return name.starts_with("aten.split") || name == "aten.chunk" ||
         name == "aten.unbind.int";
}

static void convertTypes(ModuleOp module) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](Type type) {
    Type converted = isTorchType(type) ? convertType(type) : nullptr;
    return converted ? converted : type;
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/false,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
  module.walk([&](FunctionOpInterface function) {
    function.setType(replacer.replace(function.getFunctionType()));
  });
}

static Value convertLiteral(Call &call) {
  auto value = dyn_cast_or_null<ElementsAttr>(getAttribute(call.op, "value"));
  RankedTensorType type = call.getType();
  Type element = value ? value.getElementType() : nullptr;
  if (element && element.isSignedInteger())
    element = call.b.getIntegerType(element.getIntOrFloatBitWidth());
  if (value && value.getShapedType().clone(element) == type) {
    if (auto dense = dyn_cast<DenseElementsAttr>(value))
      return ConstantOp::create(call.b, dense.bitcast(element));
    if (auto resource = dyn_cast<DenseResourceElementsAttr>(value))
      return ConstantOp::create(call.b, DenseResourceElementsAttr::get(
                                            type, resource.getRawHandle()));
  }
  return call.refuse("its value is no dense tensor of its type");
}

/// Converts an op whose result is a Python number.
static Value convertNumber(Call &call, StringRef name) {
  TensorBuilder &b = call.b;
  Operation *op = call.op;
  Type type = op->getResult(0).getType();
  if (name.starts_with("constant.")) {
    auto value = dyn_cast_or_null<TypedAttr>(getAttribute(op, "value"));
    return value && value.getType() == type
               ? call.createNumber(value)
               : call.refuse("its value is not of its type");
  }
  if (Dim dim; (name == "aten.size.int" || name == "aten.sym_size.int") &&
               op->getNumOperands() == 2 && decode(op, op->getOperand(1), dim))
    return b.createOrFold<arith::IndexCastOp>(
        b.getI64Type(), b.createOrFold<tensor::DimOp>(op->getOperand(0), dim));
  if (name == "aten.Int.bool" &&
      op->getOperandTypes() == TypeRange(b.getI1Type()))
    return b.createOrFold<arith::ExtUIOp>(b.getI64Type(), op->getOperand(0));
  if (op->getOperandTypes() == TypeRange{b.getI64Type(), b.getI64Type()}) {
    Expr lhs(b, op->getOperand(0));
    if (name == "aten.add.int")
      return lhs + op->getOperand(1);
    if (name == "aten.sub.int")
      return lhs - op->getOperand(1);
    if (name == "aten.mul.int")
      return lhs * op->getOperand(1);
  }
  return call.refuse("opmath does not know it");
}

/// The items that `op` takes from a list.
static Results unpackList(Call &call, StringRef name) {
  Operation *op = call.op;
  std::optional<OperandRange> items = op->getNumOperands() == 0
                                          ? std::nullopt
                                          : getListItems(op->getOperand(0));
  if (items && name == "prim.ListUnpack")
    return llvm::to_vector(*items);
  if (int64_t position = 0; items && op->getNumOperands() == 2 &&
                            decode(op, op->getOperand(1), position) &&
                            -std::ssize(*items) <= position &&
                            position < std::ssize(*items))
    return {(*items)[position < 0 ? position + std::ssize(*items) : position]};
  return {call.refuse("it reads no item of a known list")};
}

static Results convertOp(Call &call, const Converters &converters) {
  Operation *op = call.op;
  StringRef name = getOverload(op);
  if (name == "prim.ListUnpack" || name == "aten.__getitem__.t")
    return unpackList(call, name);
  Type type = op->getNumResults() == 0 ? nullptr : op->getResult(0).getType();
  if (type && op->getNumResults() == 1 && type.isIntOrFloat())
    return {convertNumber(call, name)};

  Converters::Function convert = converters.find(name);
  if (name == "vtensor.literal")
    convert = [](Call &literal) { return Results{convertLiteral(literal)}; };
  if (!convert || !type || name.ends_with(".out") || name.ends_with("_out"))
    return {call.refuse("opmath does not know it. Have it decomposed first, as "
                        "by torch.export's run_decompositions")};
  if (givesList(name) == isa<RankedTensorType>(type)) {
    op->emitError("cannot convert a result of type ") << type;
    return {};
  }
  Results results = convert(call);
  if (!givesList(name) || llvm::is_contained(results, Value()))
    return results;
  OperationState list(op->getLoc(), "torch.prim.ListConstruct", results, type);
  return {call.b.insert(Operation::create(list))->getResult(0)};
}

/// Replaces `op` with `results`. Reports an error if their types do not match
/// the types that `op` declares.
static LogicalResult replace(Operation *op, ValueRange results,
                             TensorBuilder &b) {
  for (OpResult old : op->getResults()) {
    if (old.getResultNumber() >= results.size()) {
      if (old.use_empty())
        continue;
      return emitError(op->getLoc(), "cannot convert result ")
             << old.getResultNumber() << " of '" << op->getName() << "'";
    }
    Value result = results[old.getResultNumber()];
    if (result.getType() != old.getType()) {
      if (!tensor::CastOp::areCastCompatible(result.getType(), old.getType()))
        return emitError(op->getLoc(), "'")
               << op->getName() << "' declares the result " << old.getType()
               << ", but its arguments give " << result.getType();
      result = tensor::CastOp::create(b, old.getType(), result);
    }
    old.replaceAllUsesWith(result);
  }
  op->erase();
  return success();
}

/// Verifies the ops between `before` and `op`. Converters trust the types that
/// an op declares, so their output is checked before the next converter builds
/// on it.
static LogicalResult verifyCreated(Operation *before, Operation *op) {
  for (Operation *created = op->getPrevNode(); created != before;
       created = created->getPrevNode())
    if (!isTorchOp(created) && failed(verify(created)))
      return failure();
  return success();
}

static LogicalResult convertAll(ModuleOp module) {
  Converters converters;
  addPointwiseConverters(converters);
  addProductConverters(converters);
  addQuantizationConverters(converters);
  addReductionConverters(converters);
  addShapeConverters(converters);

  SmallVector<Operation *> ops;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isTorchOp(op))
      return WalkResult::advance();
    if (!needsNoConversion(getOverload(op)))
      ops.push_back(op);
    return WalkResult::skip();
  });
  for (Operation *op : ops) {
    TensorBuilder b(op->getLoc(), op);
    Call call{b, op};
    Operation *before = op->getPrevNode();
    Results results = convertOp(call, converters);
    if (results.empty() || llvm::is_contained(results, Value()) ||
        failed(verifyCreated(before, op)) || failed(replace(op, results, b)))
      return failure();
  }
  return success();
}

/// Erases what only converters read, and reports anything of `torch` that is
/// left.
static LogicalResult eraseLeftovers(ModuleOp module) {
  WalkResult result = module.walk<WalkOrder::PostOrder, ReverseIterator>(
      [](Operation *op) -> WalkResult {
        if (isTorchOp(op) ? op->use_empty() : isOpTriviallyDead(op)) {
          op->erase();
          return success();
        }
        if (isTorchOp(op))
          return op->emitOpError("gives a value that no converted op can take");
        return success();
      });
  return failure(result.wasInterrupted());
}

/// Each argument must have a type that can be converted.
static LogicalResult verifySignatures(ModuleOp module) {
  WalkResult result =
      module.walk([](FunctionOpInterface function) -> WalkResult {
        for (Type type : llvm::concat<const Type>(function.getArgumentTypes(),
                                                  function.getResultTypes()))
          if (isTorchType(type))
            return emitError(function.getLoc(), "cannot convert the type ")
                   << type
                   << ": it must be a number, or a value tensor of known "
                      "rank with elements that the dialect has";
        return success();
      });
  return failure(result.wasInterrupted());
}

namespace {
struct FromTorch : opmath::impl::FromTorchPassBase<FromTorch> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    convertTypes(module);
    if (failed(verifySignatures(module)) || failed(convertAll(module)) ||
        failed(eraseLeftovers(module)))
      signalPassFailure();
  }
};
} // namespace
