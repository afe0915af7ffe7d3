//===- Audit.cpp - Count the bytes that are made from weights -------------===//
//
// The audit compares each buffer of the finished plan with the data that it is
// made from. It does not look at what a kernel computes, or at a weight's
// element type, so it finds a widening however it is spelt.
//
//===----------------------------------------------------------------------===//

#include "Audit.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Passes.h"
#include "opmath/Plan/Plan.h"
#include "opmath/Plan/Weights/Cone.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_WARNWIDENEDPASS
#include "opmath/Plan/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

/// The growth from one bit to 64. A buffer that grows more is a broadcast, such
/// as a mask, and no decoded weight.
constexpr int64_t kMaxDecodingGrowth = 64;

namespace {
/// The data that a buffer is made from.
struct Origin {
  void add(Value source, int64_t read) {
    int64_t &total = sources[source];
    total = std::min(total + read, getTensorBytes(source.getType()));
  }
  int64_t countBytes() const {
    return llvm::sum_of(llvm::make_second_range(sources), int64_t{0});
  }

  /// The bytes that are read of each argument, literal or activation.
  llvm::MapVector<Value, int64_t> sources;
  /// Whether all sources are weights or literals.
  bool isStored = true;
};

class Audit {
public:
  Audit(func::FuncOp function, SymbolTable &symbols)
      : function(function), prepare(findPrepare(function, symbols)),
        symbols(symbols) {}

  SmallVector<WeightFate> run();

private:
  Value findOwner(Value tensor);
  bool isWeight(Value owner) {
    return isWeightArgument(owner) &&
           owner.getParentBlock() == &function.front();
  }
  void trace(Operation *op);
  bool isPlainFloatInput(Value source);
  bool isReadAsWeight(Value buffer);
  bool isParameterOf(Operation *reader, Value buffer);
  void judge(Value buffer, const Origin &origin);
  WeightFate &getFate(BlockArgument argument);

  func::FuncOp function, prepare;
  SymbolTable &symbols;
  llvm::MapVector<Operation *, Origin> origins;
  /// For each buffer, the operands of calls and returns that use it or a view
  /// of it.
  DenseMap<Value, SmallVector<OpOperand *>> readers;
  std::map<unsigned, WeightFate> fates;
};
} // namespace

SmallVector<OpOperand *> plan::findInnerUses(OpOperand &operand,
                                             SymbolTable &symbols) {
  auto call = dyn_cast<func::CallOp>(operand.getOwner());
  auto kernel = call ? symbols.lookup<func::FuncOp>(call.getCallee()) : nullptr;
  if (!kernel || kernel.isExternal())
    return {};
  return llvm::to_vector(llvm::make_pointer_range(
      kernel.getArgument(operand.getOperandNumber()).getUses()));
}

/// Returns the buffer that `tensor` lies in. An argument of `prepare` resolves
/// to the function's own argument, and a prepared argument of the function
/// resolves to what `prepare` returns for it.
Value Audit::findOwner(Value tensor) {
  Value owner = Layout::of(tensor).owner;
  auto argument = dyn_cast<BlockArgument>(owner);
  if (!argument || !prepare ||
      !isa<func::FuncOp>(argument.getOwner()->getParentOp()))
    return owner;
  unsigned position = argument.getArgNumber();
  return position < prepare.getNumArguments()
             ? function.getArgument(position)
             : findOwner(prepare.front().back().getOperand(
                   position - prepare.getNumArguments()));
}

WeightFate &Audit::getFate(BlockArgument argument) {
  WeightFate &fate = fates[argument.getArgNumber()];
  auto name = dyn_cast<NameLoc>(argument.getLoc());
  fate.name = name ? name.getName().str()
                   : "argument " + std::to_string(argument.getArgNumber());
  fate.type = getTensorType(argument);
  return fate;
}

void Audit::trace(Operation *op) {
  Origin origin;
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<RankedTensorType>(operand.get().getType())) {
      origin.isStored = false;
      continue;
    }
    Value owner = findOwner(operand.get());
    readers[owner].push_back(&operand);
    Origin read = origins.lookup(owner.getDefiningOp());
    if (read.sources.empty() || !read.isStored) {
      read = {{}, isWeight(owner) || owner.getDefiningOp<arith::ConstantOp>()};
      read.add(owner, getTensorBytes(operand.get().getType()));
    }
    origin.isStored &= read.isStored;
    for (auto [source, bytes] : read.sources) {
      origin.add(source, bytes);
      if (isWeight(source) && isa<func::CallOp>(op))
        getFate(cast<BlockArgument>(source)).readers.push_back(&operand);
    }
  }
  origins[op] = std::move(origin);
}

/// Whether `source` has wide floats and is no weight. Any other input may be a
/// quantized matrix, such as a key-value cache.
bool Audit::isPlainFloatInput(Value source) {
  auto type = dyn_cast<FloatType>(getTensorType(source).getElementType());
  return !isWeight(source) && type && type.getWidth() >= 16;
}

bool Audit::isReadAsWeight(Value buffer) {
  return llvm::any_of(readers.lookup(buffer), [&](OpOperand *reader) {
    return llvm::any_of(findInnerUses(*reader, symbols),
                        [](OpOperand *use) { return canBeGenerated(*use); });
  });
}

/// Whether `buffer` is only a parameter, such as a scale: `reader` also takes
/// other weights that are at least as large.
bool Audit::isParameterOf(Operation *reader, Value buffer) {
  const Origin &own = origins[buffer.getDefiningOp()];
  int64_t others = 0;
  for (auto [source, bytes] : origins[reader].sources)
    if (isWeight(source) && !own.sources.contains(source))
      others += bytes;
  return isa<func::CallOp>(reader) &&
         others >= getTensorBytes(buffer.getType());
}

void Audit::judge(Value buffer, const Origin &origin) {
  int64_t bytes = getTensorBytes(buffer.getType()),
          stored = origin.countBytes();
  if (bytes == 0 ||
      static_cast<double>(bytes) < kMaxGrowth * static_cast<double>(stored) ||
      bytes > kMaxDecodingGrowth * stored)
    return;
  Value largest = llvm::max_element(origin.sources, llvm::less_second())->first;
  auto weight = dyn_cast<BlockArgument>(largest);
  Operation *op = buffer.getDefiningOp();
  SmallVector<OpOperand *> uses = readers.lookup(buffer);
  bool isMatrix = isReadAsWeight(buffer);
  // The result of a product is an activation, however it is read.
  auto call = dyn_cast<func::CallOp>(op);
  bool isActivation =
      !origin.isStored &&
      (!isMatrix || isPlainFloatInput(largest) ||
       (call &&
        llvm::any_of(symbols.lookup<func::FuncOp>(call.getCallee()).front(),
                     [](Operation &inner) { return isKernelOp(&inner); })));
  if (!weight || weight.getOwner() != &function.front() || isActivation ||
      bytes <= kSmallBytes ||
      (!isMatrix && llvm::all_of(uses, [&](OpOperand *use) {
        return isParameterOf(use->getOwner(), buffer);
      })))
    return;

  bool isOnce = op->getParentOp() == prepare;
  bool isResult = llvm::any_of(uses, [](OpOperand *use) {
    return isa<func::ReturnOp>(use->getOwner());
  });
  StringRef reason =
      isMatrix   ? "what lies between it and its reader cannot be computed one "
                   "element at a time"
      : isResult ? "the wide form is a result, for the caller or for an op "
                   "that runs in PyTorch"
                 : "kernels that cannot decode it read the wide form";
  std::optional<WeightFate::Widening> &widening = getFate(weight).widening;
  // Do not report a buffer that derives from a copy that the user asked for.
  if (!widening || !widening->isRequested)
    widening = {op->getLoc(), bytes, reason, isOnce, isOnce && isResult};
}

SmallVector<WeightFate> Audit::run() {
  for (BlockArgument argument : function.getArguments().take_front(
           (prepare ? prepare : function).getNumArguments()))
    if (isWeight(argument) && isa<RankedTensorType>(argument.getType()))
      getFate(argument);
  for (func::FuncOp part : {prepare, function})
    if (part)
      part.walk([&](Operation *op) {
        if (isa<func::CallOp, func::ReturnOp, scf::YieldOp, tensor::ConcatOp>(
                op))
          trace(op);
      });
  for (const auto &[op, origin] : origins)
    for (Value buffer : op->getResults())
      judge(buffer, origin);
  return llvm::to_vector(llvm::make_second_range(fates));
}

SmallVector<WeightFate> plan::auditWeights(func::FuncOp function,
                                           SymbolTable &symbols) {
  return Audit(function, symbols).run();
}

SmallVector<func::FuncOp> plan::findEntries(ModuleOp module) {
  SymbolTable symbols(module);
  DenseSet<Operation *> helpers;
  for (auto function : module.getOps<func::FuncOp>())
    helpers.insert(findPrepare(function, symbols));
  return llvm::filter_to_vector(
      module.getOps<func::FuncOp>(), [&](func::FuncOp function) {
        return !function.isExternal() && !function->hasAttr(kKernelAttrName) &&
               !helpers.contains(function);
      });
}

std::string plan::escapeText(StringRef text) {
  std::string escaped;
  for (unsigned char byte : text) {
    if (byte < ' ' || byte == 0x7f)
      escaped += "\\" + llvm::utohexstr(byte, /*LowerCase=*/false, 2);
    else
      escaped += static_cast<char>(byte);
  }
  return escaped;
}

std::string plan::describeWidening(const WeightFate &weight) {
  const WeightFate::Widening &widening = *weight.widening;
  if (widening.isRequested)
    return llvm::formatv("expanded once into {0} bytes, as asked",
                         widening.bytes);
  return llvm::formatv(
      "widened into {0} bytes {1}, because {2}", widening.bytes,
      widening.isOnce ? "once" : "on each call", widening.reason);
}

namespace {
struct WarnWidened : opmath::impl::WarnWidenedPassBase<WarnWidened> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (func::FuncOp function : findEntries(getOperation()))
      for (const WeightFate &weight : auditWeights(function, symbols))
        if (weight.widening && !weight.widening->isRequested)
          emitWarning(weight.widening->loc, "weight '")
              << escapeText(weight.name) << "' is " << describeWidening(weight);
    markAllAnalysesPreserved();
  }
};
} // namespace
