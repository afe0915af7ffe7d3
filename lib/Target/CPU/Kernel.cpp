//===- Kernel.cpp - A kernel under construction, and its memory -----------===//

#include "Kernel.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Plan.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

/// The vector instructions that repay waking another thread: some microseconds.
constexpr int64_t kThreadCost = 16384;

static Type getStorageType(Type element) {
  if (element.isInteger(1) || element.isUnsignedInteger() ||
      isNarrowFloat(element))
    return IntegerType::get(element.getContext(), 8 * getElementBytes(element));
  return element;
}

static Expr fromStorage(Expr stored, Type element) {
  return element.isInteger(1) ? stored.differs(0)
                              : stored.bitcast(getSignlessType(element));
}

static Expr toStorage(Expr value) {
  Type element = value.getElementType();
  return element.isInteger(1) ? value.resizeUnsigned(8)
                              : value.bitcast(getStorageType(element));
}

Expr Buffer::locate(ArrayRef<Expr> coordinates) const {
  Expr position = offset;
  for (auto [coordinate, stride] : llvm::zip_equal(coordinates, strides)) {
    if (isa<VectorType>(coordinate.getType()))
      position = broadcast(position, Lanes::full(coordinate.getLanes()));
    Expr step =
        coordinate * spread(stride.emit(offset.getBuilder()), coordinate);
    if (isa<VectorType>(position.getType()))
      step = broadcast(step, Lanes::full(position.getLanes()));
    position = position + step;
  }
  return position;
}

Expr Buffer::load(Expr position, Lanes lanes, const Size &stride) const {
  ImplicitLocOpBuilder &b = position.getBuilder();
  Value at = position;
  if (lanes.isScalar() || stride == 0)
    return fromStorage({b, memref::LoadOp::create(b, memref, at)}, element);
  auto type = cast<VectorType>(lanes.getType(getStorageType(element)));
  Value stored;
  if (stride != 1)
    stored = vector::GatherOp::create(
        b, type, memref, at,
        lanes.getSteps(b) * broadcast(stride.emit(b), lanes), lanes.getMask(b),
        Expr::constant(b, type, 0));
  else if (lanes.isPartial())
    stored = vector::MaskedLoadOp::create(b, type, memref, at, lanes.getMask(b),
                                          Expr::constant(b, type, 0));
  else
    stored = vector::LoadOp::create(b, type, memref, at);
  return fromStorage({b, stored}, element);
}

Expr Buffer::gather(Expr positions, Lanes lanes) const {
  if (!isa<VectorType>(positions.getType()))
    return load(positions, Lanes::scalar());
  ImplicitLocOpBuilder &b = positions.getBuilder();
  auto type = cast<VectorType>(lanes.getType(getStorageType(element)));
  Value zero = Expr::index(b, 0);
  return fromStorage({b, vector::GatherOp::create(b, type, memref, zero,
                                                  positions, lanes.getMask(b),
                                                  Expr::constant(b, type, 0))},
                     element);
}

/// Stores the first `count` lanes, in whole vectors of falling size. A masked
/// store would be no faster, and LLVM 22 writes too many bytes for one that
/// truncates a single lane.
static void storePieces(Value memref, Expr position, Expr vector,
                        int64_t count) {
  for (int64_t start = 0, size = vector.getLanes(); start < count; size /= 2) {
    if (start + size > count)
      continue;
    vector::StoreOp::create(position.getBuilder(), slice(vector, start, size),
                            memref, Value(position + start));
    start += size;
  }
}

void Buffer::store(Expr value, Expr position, Lanes lanes,
                   const Size &stride) const {
  ImplicitLocOpBuilder &b = position.getBuilder();
  Value at = position;
  Value stored = broadcast(toStorage(value), lanes);
  if (lanes.isScalar())
    memref::StoreOp::create(b, stored, memref, at);
  else if (stride != 1)
    vector::ScatterOp::create(b, Type(), memref, at,
                              lanes.getSteps(b) *
                                  broadcast(stride.emit(b), lanes),
                              lanes.getMask(b), stored);
  else if (lanes.count)
    vector::MaskedStoreOp::create(b, memref, at, lanes.getMask(b), stored);
  else
    storePieces(memref, position, {b, stored}, lanes.active);
}

void Buffer::prefetch(Expr position, bool isFar) const {
  memref::PrefetchOp::create(position.getBuilder(), memref,
                             ValueRange(position),
                             /*isWrite=*/false, /*localityHint=*/isFar ? 2 : 3,
                             /*isDataCache=*/true);
}

Kernel::Kernel(func::FuncOp function, const Processor &cpu)
    : b(function.getLoc(), function.getContext()), cpu(cpu), function(function),
      body(b.createBlock(&function.getBody(), function.getBody().end())) {
  Block &original = function.front();
  for (BlockArgument argument : original.getArguments()) {
    if (argument.getType().isIndex())
      body->addArgument(argument.getType(), b.getLoc());
    else
      buffers[argument] =
          addArgument(argument, function.getArgAttr(argument.getArgNumber(),
                                                    plan::kStridesAttrName));
  }
  for (auto [index, result] : llvm::enumerate(original.back().getOperands()))
    buffers[result] = addArgument(
        result, function.getResultAttr(index, plan::kStridesAttrName));

  Location loc = b.getLoc();
  scratch = body->addArgument(MemRefType::get(0, b.getI8Type()), loc);
  status = body->addArgument(MemRefType::get({}, b.getI32Type()), loc);
  firstTask = {b, body->addArgument(b.getIndexType(), loc)};
  endTask = {b, body->addArgument(b.getIndexType(), loc)};

  for (auto [position, check] : llvm::enumerate(plan::getChecks(function)))
    checkNumbers.try_emplace(check.op, position + 1);
}

Expr Kernel::rematerialize(Value scalar) {
  if (auto symbol = dyn_cast<BlockArgument>(scalar))
    return {b, body->getArgument(symbol.getArgNumber())};
  Operation *op = scalar.getDefiningOp();
  IRMapping mapping;
  for (Value operand : op->getOperands())
    mapping.map(operand, Value(rematerialize(operand)));
  return {b, b.clone(*op, mapping)->getResult(0)};
}

Buffer Kernel::addArgument(Value tensor, Attribute strides) {
  Sizes sizes = getSizes(tensor);
  Sizes steps = parseSizesAttr(strides).value_or(getDenseStrides(sizes));
  Size span = 1;
  for (auto [size, stride] : llvm::zip(sizes, steps))
    span += size == 0 ? 0 : (size - 1) * stride;
  Type element = getElementTypeOrSelf(tensor);
  // Only a static memref is passed as a bare pointer. Nothing relies on its
  // size.
  return {body->addArgument(
              MemRefType::get(span.estimate(), getStorageType(element)),
              b.getLoc()),
          element, index(0), steps};
}

std::optional<Buffer> Kernel::findBuffer(Value tensor) const {
  auto found = buffers.find(tensor);
  return found == buffers.end() ? std::nullopt : std::optional(found->second);
}

Buffer Kernel::getBuffer(Value tensor) {
  if (!buffers.contains(tensor)) {
    // Its elements may be anything, so all its rows can be the same.
    RankedTensorType type = getTensorType(tensor);
    SmallVector<int64_t> shape(type.getShape());
    llvm::replace(shape, ShapedType::kDynamic, int64_t{1});
    Buffer buffer = allocateScratch(type.getElementType(), shape);
    for (auto [size, stride] : llvm::zip(shape, buffer.strides))
      stride = size == 1 ? 0 : stride;
    setBuffer(tensor, buffer);
  }
  return buffers.at(tensor);
}

Buffer Kernel::allocateScratch(Type element, ArrayRef<int64_t> shape) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(body);
  int64_t count = ShapedType::getNumElements(shape);
  Value view =
      memref::ViewOp::create(b, MemRefType::get(count, getStorageType(element)),
                             scratch, index(scratchBytes), ValueRange());
  scratchBytes +=
      llvm::alignTo(count * getElementBytes(element), plan::kAlignment);
  return {view, element, index(0), getDenseStrides(toSizes(shape))};
}

void Kernel::setTasks(const Size &count, int64_t cost) {
  function->setAttr(plan::kTasksAttrName, getSizesAttr(b.getContext(), count));
  function->setAttr(plan::kGrainAttrName,
                    b.getI64IntegerAttr(llvm::divideCeil(
                        kThreadCost, std::max<int64_t>(cost, 1))));
}

void Kernel::reportIf(Expr failed, Operation *op, unsigned number) {
  emitIf(anyLane(failed), [&] {
    memref::StoreOp::create(
        b, Expr::constant(b, b.getI32Type(), checkNumbers.at(op) + number),
        status);
  });
}

void Kernel::finish() {
  func::ReturnOp::create(b);
  scratch.setType(MemRefType::get(scratchBytes, b.getI8Type()));
  function.front().erase();
  function.removeArgAttrsAttr();
  function.removeResAttrsAttr();
  function.setFunctionType(b.getFunctionType(body->getArgumentTypes(), {}));
  function->setAttr(plan::kScratchAttrName, b.getI64IntegerAttr(scratchBytes));
  // No kernel writes what it, or another thread, reads through another
  // argument.
  for (BlockArgument argument : body->getArguments().drop_back(2))
    if (!argument.getType().isIndex())
      function.setArgAttr(argument.getArgNumber(),
                          LLVM::LLVMDialect::getNoAliasAttrName(),
                          b.getUnitAttr());
}
