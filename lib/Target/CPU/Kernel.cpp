//===- Kernel.cpp - A kernel under construction, and its memory -----------===//

#include "Kernel.h"

#include "LookUp.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Plan.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::cpu;

/// The vector instructions that repay waking another thread: some microseconds.
constexpr int64_t kThreadCost = 16384;

Kernel::Kernel(func::FuncOp function, const Processor &cpu)
    : KernelBuilder(function), cpu(cpu) {
  Location loc = b.getLoc();
  scratch = body->addArgument(MemRefType::get(0, b.getI8Type()), loc);
  addStatusArgument();
  firstTask = {b, body->addArgument(b.getIndexType(), loc)};
  endTask = {b, body->addArgument(b.getIndexType(), loc)};
}

Buffer Kernel::getBuffer(Value tensor) {
  if (!findBuffer(tensor)) {
    // The contents of a tensor.empty are unspecified, so its dynamic dimensions
    // can share one row.
    RankedTensorType type = getTensorType(tensor);
    SmallVector<int64_t> shape(type.getShape());
    llvm::replace(shape, ShapedType::kDynamic, int64_t{1});
    Buffer buffer = allocateScratch(type.getElementType(), shape);
    for (auto [size, stride] : llvm::zip(shape, buffer.strides))
      stride = size == 1 ? 0 : stride;
    setBuffer(tensor, buffer);
  }
  return *findBuffer(tensor);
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

Expr Kernel::lookUp(const Buffer &table, Expr first, int64_t count,
                    Expr indices, Lanes lanes) {
  if (count < 2 || count > getMaxRegisterEntries(cpu) ||
      table.element.isInteger(1) || getElementBytes(table.element) > 4)
    return KernelBuilder::lookUp(table, first, count, indices, lanes);
  return lookUpInRegisters(
      table.load(first,
                 {static_cast<int64_t>(llvm::PowerOf2Ceil(count)), count}),
      indices.to<arith::IndexCastOp>(b.getI32Type()), cpu);
}

void Kernel::setTasks(const Size &count, int64_t cost) {
  function->setAttr(plan::kTasksAttrName, getSizesAttr(b.getContext(), count));
  function->setAttr(plan::kGrainAttrName,
                    b.getI64IntegerAttr(llvm::divideCeil(
                        kThreadCost, std::max<int64_t>(cost, 1))));
}

void Kernel::setStreams(Value weight, int64_t streams, int64_t streamBytes) {
  if (auto argument = dyn_cast<BlockArgument>(weight))
    function->setAttr(plan::kPrefetchAttrName,
                      b.getDenseI64ArrayAttr(
                          {argument.getArgNumber(), streams, streamBytes}));
}

/// Adds the argument on first use, after the status word, so that only kernels
/// with AMX have it.
Expr Kernel::getMayUseAMX() {
  if (!mayUseAMX)
    mayUseAMX = {b, body->insertArgument(body->getNumArguments() - 2,
                                         b.getI32Type(), b.getLoc())};
  return mayUseAMX.differs(0);
}

void Kernel::emitFirstFit(ArrayRef<plan::Schedule> schedules, Expr rows,
                          function_ref<void(const plan::Schedule &)> emit) {
  Expr isLeft = Expr::constant(b, b.getI1Type(), 1);
  for (const plan::Schedule &schedule : schedules) {
    Expr fits = schedule.maxRows ? isLeft & (rows <= schedule.maxRows) : isLeft;
    if (schedule.usesMatrixUnit)
      fits = fits & getMayUseAMX();
    emitIf(fits, [&] { emit(schedule); });
    isLeft = isLeft & ~fits;
  }
}

void Kernel::finish() {
  scratch.setType(MemRefType::get(scratchBytes, b.getI8Type()));
  function->setAttr(plan::kScratchAttrName, b.getI64IntegerAttr(scratchBytes));
  replaceBody();
}

/// Passes `value` through empty inline assembly, which LLVM cannot see into.
/// The assembly also reads `others`.
static Expr makeOpaque(Expr value, StringRef constraints,
                       ValueRange others = {}) {
  ImplicitLocOpBuilder &b = value.getBuilder();
  SmallVector<Value> operands = {value};
  llvm::append_range(operands, others);
  auto assembly = LLVM::InlineAsmOp::create(
      b, value.getType(), operands, "", constraints,
      /*has_side_effects=*/false, /*is_align_stack=*/false,
      LLVM::TailCallKind::None, LLVM::AsmDialectAttr(), ArrayAttr());
  return {b, assembly.getResult(0)};
}

Expr cpu::pinToRegister(Expr value) {
  // On AArch64 too, "x" is a class of vector registers.
  return makeOpaque(value, value.getLanes() * value.getWidth() == 512 ? "=v,0"
                                                                      : "=x,0");
}

Expr cpu::pinToIteration(Expr index, Expr iteration) {
  Type word = index.getBuilder().getI64Type();
  Expr position = index.to<arith::IndexCastOp>(word);
  Value counter = iteration.to<arith::IndexCastOp>(word);
  return makeOpaque(position, "=r,0,r", counter)
      .to<arith::IndexCastOp>(index.getType());
}
