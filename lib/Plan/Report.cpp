//===- Report.cpp - Tell what became of each weight -----------------------===//

#include "opmath/Plan/Report.h"

#include "Weights.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Kernels.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Plan.h"
#include "llvm/ADT/MapVector.h"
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

static std::string describeProduct(ProductOp op) {
  std::string text =
      llvm::formatv("matmul of {0} by {1}", describeType(op.getLhs().getType()),
                    describeType(op.getRhs().getType()));
  if (op.getTable())
    text += ", two codes in each byte";
  if (Value scale = op.getScale())
    text += ", scales " + describeType(scale.getType());
  if (op.getZeroPoint())
    text += ", zero points";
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

static void describeWeight(raw_ostream &stream, const WeightFate &weight) {
  stream << "  " << escapeText(weight.name) << ": " << describeType(weight.type)
         << ", " << getTensorBytes(weight.type) << " bytes: ";
  if (weight.widening)
    stream << escapeText(getSourcePrefix(weight.widening->loc))
           << describeWidening(weight);
  else
    stream << (weight.uses.empty() ? "not read"
                                   : llvm::join(weight.uses, "; "));
  stream << "\n";
}

std::string plan::createReport(ModuleOp module) {
  std::string report;
  llvm::raw_string_ostream stream(report);
  SymbolTable symbols(module);
  for (func::FuncOp function : findEntries(module)) {
    SmallVector<WeightFate> weights = traceWeights(function, symbols);
    stream << "Weights of " << escapeText(function.getName())
           << (weights.empty() ? ": none\n" : ":\n");
    for (const WeightFate &weight : weights)
      describeWeight(stream, weight);
  }
  for (auto function : module.getOps<func::FuncOp>()) {
    if (function.isExternal() || function->hasAttr(kKernelAttrName))
      continue;
    stream << "Kernels of " << escapeText(function.getName())
           << ", with precision " << stringifyPrecision(getPrecision(function))
           << ":\n";
    for (auto call : function.getOps<func::CallOp>())
      describeKernel(stream, call,
                     symbols.lookup<func::FuncOp>(call.getCallee()));
  }
  return report;
}
