//===- KernelBuilder.cpp - A kernel under construction --------------------===//

#include "KernelBuilder.h"

#include "Payload.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Plan.h"

using namespace mlir;
using namespace mlir::opmath;

KernelBuilder::KernelBuilder(func::FuncOp function)
    : b(function.getLoc(), function.getContext()), function(function),
      body(b.createBlock(&function.getBody(), function.getBody().end())) {
  Block &original = function.front();
  for (BlockArgument argument : original.getArguments()) {
    if (argument.getType().isIndex())
      body->addArgument(argument.getType(), b.getLoc());
    else
      buffers[argument] = addArgument(
          argument, function.getArgAttrDict(argument.getArgNumber()));
  }
  for (auto [index, result] : llvm::enumerate(original.back().getOperands()))
    buffers[result] = addArgument(result, function.getResultAttrDict(index));
  for (auto [position, check] : llvm::enumerate(plan::getChecks(function)))
    checkNumbers.try_emplace(check.op, position + 1);
}

void KernelBuilder::addStatusArgument() {
  status = body->addArgument(MemRefType::get({}, b.getI32Type()), b.getLoc());
}

Expr KernelBuilder::rematerialize(Value scalar) {
  if (auto symbol = dyn_cast<BlockArgument>(scalar))
    return {b, body->getArgument(symbol.getArgNumber())};
  Operation *op = scalar.getDefiningOp();
  IRMapping mapping;
  for (Value operand : op->getOperands())
    mapping.map(operand, Value(rematerialize(operand)));
  return {b, b.clone(*op, mapping)->getResult(0)};
}

Buffer KernelBuilder::addArgument(Value tensor, DictionaryAttr attributes) {
  if (!attributes)
    attributes = b.getDictionaryAttr({});
  auto alignment = attributes.getAs<IntegerAttr>(plan::kAlignmentAttrName);
  Sizes sizes = getSizes(tensor);
  Sizes steps = parseSizesAttr(attributes.get(plan::kStridesAttrName))
                    .value_or(getDenseStrides(sizes));
  Size span = 1;
  for (auto [size, stride] : llvm::zip(sizes, steps))
    span += size == 0 ? 0 : (size - 1) * stride;
  Type element = getElementTypeOrSelf(tensor);
  // Only a static memref is passed as a bare pointer, so an estimate serves as
  // the size. Nothing relies on that size.
  return {body->addArgument(
              MemRefType::get(span.estimate(), getStorageType(element)),
              b.getLoc()),
          element, index(0), steps, alignment ? alignment.getInt() : 0};
}

std::optional<Buffer> KernelBuilder::findBuffer(Value tensor) const {
  auto found = buffers.find(tensor);
  return found == buffers.end() ? std::nullopt : std::optional(found->second);
}

Expr KernelBuilder::read(Value tensor, ArrayRef<Expr> coordinates, unsigned dim,
                         Lanes lanes) {
  Type element = getSignlessType(getElementTypeOrSelf(tensor));
  // A tensor.empty may hold anything.
  Expr elements = Expr::constant(b, element, 0);
  if (auto generate = tensor.getDefiningOp<plan::GenerateOp>())
    elements = Payload(*this, lanes, coordinates, dim).emit(generate);
  else if (std::optional<Buffer> buffer = findBuffer(tensor))
    elements =
        buffer->load(buffer->locate(coordinates), lanes, buffer->strides[dim]);
  elements = broadcast(elements, lanes);
  return lanes.isPartial()
             ? lanes.getMask(b).select(elements.bits(), 0).bitcast(element)
             : elements;
}

Expr KernelBuilder::lookUp(const Buffer &table, Expr first, int64_t,
                           Expr indices, Lanes lanes) {
  return table.gather(spread(first, indices) + indices, lanes);
}

void KernelBuilder::reportIf(Expr failed, Operation *op, unsigned number) {
  emitIf(anyLane(failed), [&] {
    memref::StoreOp::create(
        b, Expr::constant(b, b.getI32Type(), checkNumbers.at(op) + number),
        status);
  });
}

void KernelBuilder::replaceBody() {
  func::ReturnOp::create(b);
  function.front().erase();
  function.removeArgAttrsAttr();
  function.removeResAttrsAttr();
  function.setFunctionType(b.getFunctionType(body->getArgumentTypes(), {}));
  // No kernel writes what it, or another thread, reads through another
  // argument.
  for (BlockArgument argument : body->getArguments())
    if (isa<MemRefType>(argument.getType()))
      function.setArgAttr(argument.getArgNumber(),
                          LLVM::LLVMDialect::getNoAliasAttrName(),
                          b.getUnitAttr());
}
