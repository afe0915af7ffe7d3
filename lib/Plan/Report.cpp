//===- Report.cpp - Tell what became of each weight -----------------------===//

#include "opmath/Plan/Report.h"

#include "Audit.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Format.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Plan.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

static std::string describeType(Type type) {
  auto tensor = cast<RankedTensorType>(type);
  return llvm::formatv(
      "{0}[{1}]", tensor.getElementType(),
      llvm::join(llvm::map_range(tensor.getShape(),
                                 [](int64_t size) {
                                   return ShapedType::isStatic(size)
                                              ? std::to_string(size)
                                              : "?";
                                 }),
                 ", "));
}

static std::string describeFormat(const Format &format) {
  std::string text =
      describeType(RankedTensorType::get(format.shape, format.code));
  text += llvm::formatv(", packed in {0} bits", format.bits);
  if (format.hasTable)
    text += " with a table";
  constexpr std::array kNames = {"scale", "zero point", "offset", "scale",
                                 "offset"};
  for (Parameter which : format.getParameters())
    text +=
        llvm::formatv(", {0} {1} per {2}", format[which],
                      kNames[static_cast<int>(which)], format.getRowsOf(which));
  return text;
}

static std::string describeProduct(ProductOp op) {
  std::string text = llvm::formatv(
      "{0} of {1} by {2}", op.getWindow() ? "convolution" : "matmul",
      describeType(op.getLhs().getType()),
      op.getFormat() ? describeFormat(Format::of(op.getFormat()))
                     : describeType(op.getRhs().getType()));
  if (op.getRhs().getDefiningOp<GenerateOp>())
    text += ", decoded as it is read";
  if (op.getPicks())
    text += ", one matrix picked for each row";
  if (op.getGroups())
    text += ", rows sorted by group";
  if (Value scale = op.getScale())
    text += ", scales " + describeType(scale.getType());
  if (op.getZeroPoint())
    text += ", zero points";
  if (op.isBlockScaled())
    text += ", activations rounded in blocks";
  if (op.getLhsScale() || isa<IntegerType>(op.getType().getElementType()))
    text += ", in integers";
  return text;
}

static std::string describeWork(func::FuncOp kernel) {
  for (Operation &op : kernel.front())
    if (isKernelOp(&op))
      return TypeSwitch<Operation *, std::string>(&op)
          .Case(describeProduct)
          .Default([](Operation *core) {
            return core->getName().stripDialect().str();
          });
  bool reduces = llvm::any_of(
      kernel.getOps<linalg::GenericOp>(),
      [](linalg::GenericOp op) { return !op.isAllParallelLoops(); });
  return reduces ? "reduction" : "pointwise";
}

static void describeKernel(raw_ostream &stream, func::CallOp call,
                           func::FuncOp kernel) {
  stream << "  " << call.getCallee() << ": "
         << escapeText(getSourcePrefix(call.getLoc())) << describeWork(kernel)
         << " -> ";
  llvm::interleaveComma(call.getResultTypes(), stream,
                        [&](Type type) { stream << describeType(type); });

  llvm::MapVector<Type, int64_t> roundings;
  kernel.walk([&](arith::TruncFOp op) { ++roundings[op.getType()]; });
  stream << (roundings.empty() ? "; no roundings" : "; roundings: ");
  llvm::interleaveComma(roundings, stream, [&](auto entry) {
    stream << entry.second << " to " << entry.first;
  });
  stream << "\n";
}

/// What `use`, within `kernel`, does with a weight.
static std::string describeUse(OpOperand &use, StringRef kernel) {
  Operation *op = use.getOwner();
  if (isa<GenerateOp>(op) && !op->use_empty())
    return describeUse(*op->use_begin(), kernel);
  if (auto pack = dyn_cast<PackOp>(op))
    return llvm::formatv(
        "packed once into {0} bytes{1}", pack.getType().getNumElements(),
        pack.getFormat().getBits() == 4 ? ", two codes in each" : "");
  if (!isa<ProductOp, EmbeddingBagOp>(op) && !canBeGenerated(use))
    return llvm::formatv(
        "{0} by {1}", isa<tensor::ExtractOp>(op) ? "gathered" : "read", kernel);
  if (use.getOperandNumber() != 0 && !canBeGenerated(use))
    return llvm::formatv("a scale or zero point of {0}", kernel);
  return llvm::formatv("fused into {0}, {1}", kernel,
                       isa<ProductOp>(op)     ? "a matmul"
                       : isa<AttentionOp>(op) ? "attention"
                                              : "an embedding bag");
}

static void describeWeight(raw_ostream &stream, const WeightFate &weight,
                           SymbolTable &symbols) {
  SmallVector<std::string> uses;
  llvm::StringSet<> seen;
  for (OpOperand *reader : weight.readers)
    for (OpOperand *use : findInnerUses(*reader, symbols))
      if (std::string text = describeUse(
              *use, cast<func::CallOp>(reader->getOwner()).getCallee());
          seen.insert(text).second)
        uses.push_back(text);
  stream << "  " << escapeText(weight.name) << ": " << describeType(weight.type)
         << ", " << getTensorBytes(weight.type) << " bytes: ";
  if (weight.widening)
    stream << escapeText(getSourcePrefix(weight.widening->loc))
           << describeWidening(weight);
  else
    stream << (uses.empty() ? "not read" : llvm::join(uses, "; "));
  stream << "\n";
}

std::string plan::createReport(ModuleOp module) {
  std::string report;
  llvm::raw_string_ostream stream(report);
  SymbolTable symbols(module);
  for (func::FuncOp function : findEntries(module)) {
    SmallVector<WeightFate> weights = auditWeights(function, symbols);
    stream << "Weights of " << escapeText(function.getName())
           << (weights.empty() ? ": none\n" : ":\n");
    for (const WeightFate &weight : weights)
      describeWeight(stream, weight, symbols);
  }
  for (auto function : module.getOps<func::FuncOp>()) {
    if (function.isExternal() || function->hasAttr(kKernelAttrName))
      continue;
    stream << "Kernels of " << escapeText(function.getName())
           << ", with precision " << stringifyPrecision(getPrecision(function))
           << ":\n";
    function.walk([&](func::CallOp call) {
      describeKernel(stream, call,
                     symbols.lookup<func::FuncOp>(call.getCallee()));
    });
  }
  return report;
}
