//===- ConstantAnalysis.cpp - Which constant values to store --------------===//

#include "ConstantAnalysis.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Plan.h"
#include "opmath/Plan/Weights/Body.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::opmath;

/// Limits the tensors that are evaluated early, so that a short program cannot
/// keep the compiler busy for long.
constexpr int64_t kMaxWorkBytes = int64_t{1} << 26;
/// The growth from four bits to 64, the most that decoding a constant needs.
constexpr int64_t kMaxExpansion = 16;

static bool isSplat(Value value) {
  SplatElementsAttr elements;
  return matchPattern(value, m_Constant(&elements));
}

static FoldPolicy getPolicy(Operation *op) {
  if (auto policy = dyn_cast<FoldPolicyOpInterface>(op))
    return policy.getFoldPolicy();
  return widensNarrowTensor(op) ? FoldPolicy::Protect : FoldPolicy::Store;
}

/// Whether `op` gives static tensors, and has only the dialect's elements.
static bool hasPlainTypes(Operation *op) {
  auto isPlain = [](Type type) {
    auto tensor = dyn_cast<TensorType>(type);
    return (!tensor || tensor.hasStaticShape()) &&
           isSupportedElement(getElementTypeOrSelf(type));
  };
  return llvm::all_of(op->getOperandTypes(), isPlain) &&
         llvm::all_of(op->getResultTypes(), isPlain) &&
         llvm::all_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

/// Whether `op` is control flow whose regions the folder looks into.
static bool isFollowedInto(Operation *op) {
  return isa<RegionBranchOpInterface>(op) &&
         !op->hasTrait<OpTrait::IsIsolatedFromAbove>() &&
         llvm::all_of(op->getRegions(), [](Region &region) {
           return region.empty() || region.hasOneBlock();
         });
}

SmallVector<Operation *> opmath::listOpsInOrder(Block &block) {
  SmallVector<Operation *> ops;
  block.walk<WalkOrder::PreOrder>([&](Operation *op) {
    ops.push_back(op);
    return isFollowedInto(op) ? WalkResult::advance() : WalkResult::skip();
  });
  return ops;
}

static int64_t getBytes(ValueRange values) {
  int64_t bytes = 0;
  for (Type type : values.getTypes())
    if (auto tensor = dyn_cast<RankedTensorType>(type);
        tensor && tensor.hasStaticShape() &&
        isSupportedElement(tensor.getElementType()))
      bytes += getTensorBytes(tensor);
  return bytes;
}

/// A generated tensor takes no memory.
static int64_t getWorkBytes(ValueRange values) {
  return getBytes(llvm::filter_to_vector(values, [](Value value) {
    return !value.getDefiningOp<plan::GenerateOp>();
  }));
}

ConstantAnalysis::ConstantAnalysis(Block &block, ValueRange knownValues,
                                   const Evaluator &evaluator,
                                   const FoldConstantsPassOptions &options)
    : evaluator(evaluator), options(options) {
  for (Value value : knownValues)
    constants[value].sources.insert(value);
  SmallVector<Operation *> ops = listOpsInOrder(block);
  for (Operation *op : ops)
    visit(op);

  // Visit the ops backward, so that an op that stays has demanded its operands
  // before their definitions are reached.
  for (Operation *op : llvm::reverse(ops)) {
    for (Value result : op->getResults())
      if (demanded.contains(result))
        demand(result);
    if (isFollowedInto(op))
      demanded.insert_range(op->getOperands());
    else if (op->getNumResults() == 0 || !constants.contains(op->getResult(0)))
      demanded.insert_range(plan::getInputs(op));
  }
}

/// Returns why `op` may not be evaluated early, or an empty string.
std::string ConstantAnalysis::findObstacle(Operation *op,
                                           FoldPolicy policy) const {
  if (llvm::is_contained(options.exclude, op->getName().getStringRef()))
    return "it is excluded by name";
  if (auto origin =
          op->getAttrOfType<StringAttr>(OpmathDialect::kExcludedAttrName))
    return llvm::formatv("it is part of '{0}', which is excluded by name",
                         origin.getValue());
  if (isKept(op))
    return "it is marked 'opmath.keep'";
  if (policy == FoldPolicy::Keep)
    return "its fold policy forbids evaluating it";
  if (hasPlainTypes(op) && evaluator.canEvaluate(op))
    return "";
  return policy == FoldPolicy::Protect ? "its fold policy protects it"
                                       : "the folder cannot compile it";
}

void ConstantAnalysis::visit(Operation *op) {
  if (op->hasTrait<OpTrait::ConstantLike>()) {
    constants[op->getResult(0)].sources.insert(op->getResult(0));
    return;
  }
  if (op->getNumResults() == 0 || isFollowedInto(op) ||
      !isMemoryEffectFree(op) ||
      !llvm::all_of(op->getOperands(),
                    [&](Value value) { return constants.contains(value); }))
    return;

  FoldPolicy policy = getPolicy(op);
  if (std::string obstacle = findObstacle(op, policy); !obstacle.empty()) {
    kept.emplace_back(op, obstacle);
    return;
  }

  Constant result;
  for (Value operand : op->getOperands()) {
    const Constant &constant = constants.at(operand);
    result.sources.insert_range(constant.sources);
    result.protectedBytes =
        std::max(result.protectedBytes, constant.protectedBytes);
  }
  int64_t sourceBytes = 0;
  for (Value source : result.sources)
    sourceBytes += isSplat(source) ? 0 : getBytes(source);
  if (std::max(getWorkBytes(op->getOperands()),
               getWorkBytes(op->getResults())) >
      std::max(kMaxWorkBytes, kMaxExpansion * sourceBytes)) {
    kept.emplace_back(op, "it is too large to evaluate early");
    return;
  }
  // Promotion can also widen codes, with no op of its own.
  bool readsCodes =
      options.expand && llvm::any_of(op->getOperandTypes(), [](Type type) {
        Type element = getElementTypeOrSelf(type);
        return element.isInteger(8) || element.isFloat(8);
      });
  if ((policy == FoldPolicy::Protect || readsCodes) && !result.protectedBytes)
    result.protectedBytes = getBytes(op->getOperands());
  for (Value value : op->getResults())
    constants[value] = result;
}

bool ConstantAnalysis::isTooLarge(Value value, const Constant &constant) {
  int64_t bytes = getBytes(value);
  Operation *op = value.getDefiningOp();
  // A packed weight is always stored: its format was already chosen for its
  // size.
  if (isa<plan::PackOp>(op))
    return false;
  if (constant.protectedBytes)
    return !options.expand && bytes > *constant.protectedBytes;
  int64_t sourceBytes = getBytes(constant.sources.getArrayRef());
  if (bytes <= std::max(sourceBytes, options.smallBytes))
    return false;
  kept.emplace_back(op, llvm::formatv("it would turn {0} bytes into {1}",
                                      sourceBytes, bytes));
  return true;
}

void ConstantAnalysis::demand(Value value) {
  auto found = constants.find(value);
  if (found == constants.end() || found->second.sources.contains(value))
    return;
  Operation *op = value.getDefiningOp();
  FoldPolicy policy = getPolicy(op);
  if (policy == FoldPolicy::Protect && options.expand)
    policy = FoldPolicy::Store;
  if (policy == FoldPolicy::Protect)
    kept.emplace_back(
        op,
        llvm::formatv("its fold policy protects {0} bytes from becoming {1}",
                      getBytes(op->getOperands()), getBytes(value)));
  if (policy == FoldPolicy::Store && !isTooLarge(value, found->second))
    toStore.insert(value);
  else
    demanded.insert_range(op->getOperands());
}
