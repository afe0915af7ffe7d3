//===- Warpgroups.cpp - wgmma, and warps with different roles -------------===//

#include "Warpgroups.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::nvvm;

static StringRef getPTXName(Type type) {
  if (isa<IntegerType>(type))
    return type.isUnsignedInteger() ? "u8" : "s8";
  if (type.getIntOrFloatBitWidth() == 8)
    return isa<Float8E4M3FNType>(type) ? "e4m3" : "e5m2";
  return type.isF16() ? "f16" : "bf16";
}

namespace {
/// The operands of inline assembly whose results are sums.
class AssemblyOperands {
public:
  /// `sums` is empty, or has the initial values of the results.
  AssemblyOperands(Type type, int64_t count, ArrayRef<Expr> sums)
      : results(count, type), operands(sums),
        constraints(count, type.isF32() ? "=f" : "=r") {
    for (size_t number : llvm::seq(sums.size()))
      constraints.push_back(std::to_string(number));
  }

  /// Both functions return the operands' names in the assembly text.
  static std::string name(size_t first, size_t count) {
    std::string names =
        llvm::join(llvm::map_range(llvm::seq(first, first + count),
                                   [](size_t number) {
                                     return "$" + std::to_string(number);
                                   }),
                   ", ");
    return count == 1 ? names : "{" + names + "}";
  }
  std::string add(ArrayRef<Expr> values) {
    for (Expr value : values)
      constraints.emplace_back(value.getWidth() == 64 ? "l" : "r");
    llvm::append_range(operands, values);
    return name(constraints.size() - values.size(), values.size());
  }
  Exprs emit(ImplicitLocOpBuilder &b, const Twine &text) const {
    return emitAssembly(b, text, llvm::join(constraints, ","), results,
                        operands);
  }

private:
  SmallVector<Type> results;
  Exprs operands;
  SmallVector<std::string> constraints;
};
} // namespace

/// All steps form one piece of assembly. If LLVM put a write to an operand
/// between two steps, ptxas would serialize them.
Exprs WgmmaProduct::start(ArrayRef<Expr> sums) const {
  ImplicitLocOpBuilder &b = right.front().getBuilder();
  bool isFloat = isa<FloatType>(leftType);
  int64_t bits = leftType.getIntOrFloatBitWidth(), count = columns / 2;
  AssemblyOperands operands(isFloat ? Type(b.getF32Type()) : b.getI32Type(),
                            std::ssize(left) * count, sums);
  std::string text = "wgmma.fence.sync.aligned;\n";
  for (auto [step, descriptor] : llvm::enumerate(right)) {
    std::string rightName = operands.add(descriptor);
    for (auto [block, steps] : llvm::enumerate(left)) {
      text += llvm::formatv(
          "wgmma.mma_async.sync.aligned.m64n{}k{}.{}.{}.{} {}, {}, {}, {}",
          columns, 256 / bits, isFloat ? "f32" : "s32", getPTXName(leftType),
          getPTXName(rightType), AssemblyOperands::name(block * count, count),
          operands.add(steps[step]), rightName,
          /*adds=*/step > 0 || !sums.empty() ? 1 : 0);
      // The signs of both operands, and whether each is transposed.
      if (isFloat)
        text += ", 1, 1";
      if (bits == 16 && steps[step].size() == 1)
        text += ", 0";
      if (bits == 16)
        text += isRightTransposed ? ", 1" : ", 0";
      text += ";\n";
    }
  }
  return operands.emit(b, text + "wgmma.commit_group.sync.aligned;");
}

Exprs nvvm::awaitProducts(Kernel &kernel, int64_t pending,
                          ArrayRef<Expr> sums) {
  // The sums pass through the wait, so that nothing reads them before it.
  Type type = sums.empty() ? kernel.b.getF32Type() : sums.front().getType();
  return AssemblyOperands(type, std::ssize(sums), sums)
      .emit(kernel.b, "wgmma.wait_group.sync.aligned " + Twine(pending) + ";");
}

void WarpRoles::emit(Kernel &kernel, function_ref<void()> produce,
                     function_ref<void(Expr)> consume) const {
  // Three warpgroups start with 168 registers for each thread, and 40 + 2 * 232
  // is the same total.
  constexpr int kProducerRegisters = 40, kConsumerRegisters = 232;
  ImplicitLocOpBuilder &b = kernel.b;
  // A shuffle tells ptxas that all lanes of a warp agree.
  Expr own = (kernel.getThread() >> 7).to<arith::IndexCastOp>(b.getI32Type());
  Expr group = Expr(b, gpu::ShuffleOp::create(b, own, 0, kWarpLanes,
                                              gpu::ShuffleMode::IDX)
                           .getShuffleResult())
                   .to<arith::IndexCastUIOp>(b.getIndexType());
  auto branch =
      scf::IfOp::create(b, Value(group < groups), /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  if (movesRegisters())
    NVVM::SetMaxRegisterOp::create(b, kConsumerRegisters,
                                   NVVM::SetMaxRegisterAction::increase);
  consume(groups == 1 ? kernel.index(0) : group);

  b.setInsertionPointToStart(branch.elseBlock());
  if (movesRegisters())
    NVVM::SetMaxRegisterOp::create(b, kProducerRegisters,
                                   NVVM::SetMaxRegisterAction::decrease);
  emitIf(kernel.getThread().equals(groups * kWarpgroupThreads), produce);
}

void nvvm::emitWarpgroupBarrier(Expr group) {
  ImplicitLocOpBuilder &b = group.getBuilder();
  // Barrier 0 is the block's.
  Expr number = (group + 1).to<arith::IndexCastOp>(b.getI32Type());
  emitAssembly(b, "bar.sync $0, " + Twine(kWarpgroupThreads) + ";", "r", {},
               number);
}

void nvvm::emitTaskLoop(Kernel &kernel, const Size &count,
                        ArrayRef<Expr> initial,
                        function_ref<Exprs(Expr, ArrayRef<Expr>)> body) {
  kernel.makePersistent();
  Expr blocks(kernel.b, gpu::GridDimOp::create(kernel.b, gpu::Dimension::x));
  auto getTask = [&](Expr round) {
    Expr own = kernel.getBlock();
    return round * blocks + (round & 1).equals(0).select(own, blocks - 1 - own);
  };
  Expr whole = kernel.index(count).apply<arith::DivUIOp>(blocks);
  Expr rounds = (getTask(whole) < kernel.index(count)).select(whole + 1, whole);
  emitLoop(kernel.index(0), rounds, 1, initial,
           [&](Expr round, ArrayRef<Expr> carried) {
             return body(getTask(round), carried);
           });
}

std::pair<Expr, Expr> nvvm::placeInBands(Expr task, const Size &outer,
                                         const Size &inner, int64_t band) {
  if (inner.isStatic() && inner.get() <= band) {
    Exprs place = delinearize(task, {outer, inner});
    return {place[0], place[1]};
  }
  Exprs place = delinearize(task, {inner.ceilDiv(band), outer * band});
  Expr first = place[0] * band;
  Expr width = inner.isMultipleOf(band)
                   ? first.like(band)
                   : (inner.emit(task.getBuilder()) - first).atMost(band);
  return {place[1].apply<arith::DivUIOp>(width),
          first + place[1].apply<arith::RemUIOp>(width)};
}
