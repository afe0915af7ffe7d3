//===- RaiseUnpack.cpp - Recognize the unpacking of four-bit codes --------===//
//
// Programs spell unpacking with dozens of bit operations, and no two alike. So
// this pass matches only the outline, two values from each byte, and evaluates
// the ops on all 256 bytes to see what they compute.
//
//===----------------------------------------------------------------------===//

#include "HostEvaluator.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "opmath/Dialect/Composites.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Folding/Passes.h"

namespace mlir::opmath {
#define GEN_PASS_DEF_RAISEUNPACKPASS
#include "opmath/Folding/Passes.h.inc"
} // namespace mlir::opmath

using namespace mlir;
using namespace mlir::opmath;

constexpr unsigned kMaxDepth = 8;

namespace {
/// A value that is a function of `bytes` alone, with two elements for each.
struct Candidate {
  Value bytes, value;
};
} // namespace

static bool isElementwise(Operation *op) {
  return (isPointwise(op) || isa<ReshapeOp>(op)) && !isKept(op);
}

/// Whether `value` is one literal number, perhaps converted or broadcast.
static bool isUniform(Value value) {
  while (isa_and_nonnull<CastOp, BitcastOp, ExpandOp, ReshapeOp>(
      value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return getSplatValue(value).has_value();
}

/// The tensor that `value` is computed from, element by element.
static Value findSource(Value value, unsigned depth = 0) {
  Operation *op = value.getDefiningOp();
  if (!op || !isElementwise(op) || depth == kMaxDepth)
    return value;
  Value source;
  for (Value operand : op->getOperands()) {
    if (isUniform(operand))
      continue;
    Value found =
        isa<TensorType>(operand.getType()) &&
                (isa<ReshapeOp>(op) || getTensorType(operand).getShape() ==
                                           getTensorType(value).getShape())
            ? findSource(operand, depth + 1)
            : nullptr;
    if (!found || (source && found != source))
      return value;
    source = found;
  }
  // Other ops may have made the bytes, and those are no part of unpacking.
  return source && getTensorType(source).getElementType().isInteger(8) ? source
                                                                       : value;
}

/// Returns the source bytes if `op` interleaves two elementwise functions of
/// them. Otherwise returns null.
static Value findBytes(CatOp op) {
  RankedTensorType type = op.getType();
  if (op.getTensors().size() != 2 || !type.hasStaticShape() ||
      type.getNumElements() == 0 || type.getRank() < 2 ||
      std::cmp_not_equal(op.getDim() + 1, type.getRank()) ||
      type.getShape().back() != 2 ||
      op.getTensors()[0].getType() != op.getTensors()[1].getType())
    return nullptr;
  Value bytes = findSource(op.getTensors()[0]);
  return getElementTypeOrSelf(bytes).isInteger(8) &&
                 getTensorType(bytes).hasStaticShape() &&
                 bytes == findSource(op.getTensors()[1])
             ? bytes
             : nullptr;
}

/// Returns the values that are computed from `pairs` alone, and that other ops
/// use.
static SmallVector<Value> findExits(CatOp pairs) {
  SetVector<Value> region;
  region.insert(pairs);
  for (Operation *op = pairs->getNextNode(); op; op = op->getNextNode()) {
    auto isInside = [&](Value operand) { return region.contains(operand); };
    if (llvm::any_of(op->getOperands(), isInside) && isElementwise(op) &&
        getTensorType(op->getResult(0)).hasStaticShape() &&
        getTensorType(op->getResult(0)).getNumElements() ==
            pairs.getType().getNumElements() &&
        llvm::all_of(op->getOperands(), [&](Value operand) {
          return isInside(operand) || isUniform(operand);
        }))
      region.insert(op->getResult(0));
  }
  return llvm::filter_to_vector(region, [&](Value value) {
    return llvm::any_of(value.getUsers(), [&](Operation *user) {
      return user->getNumResults() != 1 || !region.contains(user->getResult(0));
    });
  });
}

/// Clones the ops that compute `value`, reshaped to have one row for each of
/// the 256 bytes that `mapping` starts with.
static Value cloneOnTable(ImplicitLocOpBuilder &b, Value value,
                          IRMapping &mapping) {
  if (Value done = mapping.lookupOrNull(value))
    return done;
  Operation *op = value.getDefiningOp();
  Value result;
  if (isUniform(value)) {
    // Type promotion depends only on whether a tensor has rank 0, so keep that.
    auto type = dyn_cast<RankedTensorType>(value.getType());
    if (op->getNumOperands() == 1)
      result = cloneOnTable(b, op->getOperand(0), mapping);
    if (!type) {
      result = b.clone(*op)->getResult(0);
    } else {
      type = type.clone(SmallVector<int64_t>(type.getRank() == 0 ? 0 : 2, 1));
      if (SplatElementsAttr splat; matchPattern(value, m_Constant(&splat)))
        result = ConstantOp::create(b, splat.resizeSplat(type));
      else if (isa<ExpandOp, ReshapeOp>(op))
        result = ReshapeOp::create(b, type, result);
      else
        result = mlir::clone(b, op, type, result)->getResult(0);
    }
  } else {
    SmallVector<Value> operands;
    int64_t columns = 1;
    for (Value operand : op->getOperands()) {
      operands.push_back(cloneOnTable(b, operand, mapping));
      if (!isUniform(operand))
        columns = getTensorType(operands.back()).getDimSize(1);
    }
    result =
        isa<CatOp>(op)
            ? Value(CatOp::create(b, operands, 1))
            : mlir::clone(b, op, getTensorType(value).clone({256, columns}),
                          operands)
                  ->getResult(0);
  }
  mapping.map(value, result);
  return result;
}

/// For each candidate, the two f64 values of each byte.
static FailureOr<SmallVector<ElementsAttr>>
tabulate(ModuleOp original, ArrayRef<Candidate> candidates) {
  ImplicitLocOpBuilder b(original.getLoc(), original.getContext());
  OwningOpRef<ModuleOp> module = original.cloneWithoutRegions();
  b.createBlock(&module->getBodyRegion());
  auto function = func::FuncOp::create(b, "tables", b.getFunctionType({}, {}));
  b.setInsertionPointToStart(function.addEntryBlock());

  Value all =
      IotaOp::create(b, RankedTensorType::get({256, 1}, b.getI64Type()), 0);
  SmallVector<Value> tables;
  for (const Candidate &candidate : candidates) {
    IRMapping mapping;
    mapping.map(candidate.bytes,
                CastOp::create(b, all, getElementTypeOrSelf(candidate.bytes))
                    .getResult());
    tables.push_back(CastOp::create(
        b, cloneOnTable(b, candidate.value, mapping), b.getF64Type()));
  }
  func::ReturnOp::create(b, tables);
  function.setFunctionType(
      b.getFunctionType({}, ValueRange(tables).getTypes()));
  return HostEvaluator().evaluate(*module);
}

/// `values` as 8-bit integers or floats, if either holds them all. Else null.
static DenseElementsAttr narrowTable(Builder &b, ArrayRef<double> values) {
  for (Type type : {Type(b.getI8Type()), Type(b.getType<Float8E4M3FNType>())}) {
    SmallVector<Attribute> entries;
    for (double value : values) {
      auto entry = getScalarTensorAttr(b.getF64FloatAttr(value), type)
                       .getSplatValue<Attribute>();
      double held = type.isInteger()
                        ? static_cast<double>(cast<IntegerAttr>(entry).getInt())
                        : cast<FloatAttr>(entry).getValueAsDouble();
      if (held == value && std::signbit(held) == std::signbit(value))
        entries.push_back(entry);
    }
    if (entries.size() == values.size())
      return DenseElementsAttr::get(RankedTensorType::get(16, type), entries);
  }
  return nullptr;
}

static void replaceIfUnpacking(Candidate candidate, ElementsAttr table) {
  auto results = llvm::to_vector(table.getValues<double>());
  // Byte `17 * i` has `i` in both halves, and each byte has two results.
  auto values = llvm::map_to_vector(llvm::seq<size_t>(16),
                                    [&](size_t i) { return results[34 * i]; });
  auto matches = [&](unsigned low) {
    return llvm::all_of(llvm::seq(256U), [&](size_t byte) {
      return llvm::bit_cast<uint64_t>(results[2 * byte + low]) ==
                 llvm::bit_cast<uint64_t>(values[byte & 15]) &&
             llvm::bit_cast<uint64_t>(results[2 * byte + 1 - low]) ==
                 llvm::bit_cast<uint64_t>(values[byte >> 4]);
    });
  };
  Operation *last = candidate.value.getDefiningOp();
  ImplicitLocOpBuilder b(last->getLoc(), last);
  DenseElementsAttr narrow = narrowTable(b, values);
  if (!narrow || !(matches(0) || matches(1)) ||
      getTensorType(candidate.bytes).getRank() == 0)
    return;

  SmallVector<int64_t> shape(getTensorType(candidate.bytes).getShape());
  shape.back() *= 2;
  RankedTensorType type = getTensorType(candidate.value);
  Value codes =
      UnpackOp::create(b, RankedTensorType::get(shape, narrow.getElementType()),
                       candidate.bytes, narrow, /*high_first=*/!matches(0));
  codes = b.createOrFold<ReshapeOp>(type.clone(narrow.getElementType()), codes);
  candidate.value.replaceAllUsesWith(
      b.createOrFold<CastOp>(codes, type.getElementType()));
}

namespace {
struct RaiseUnpack : opmath::impl::RaiseUnpackPassBase<RaiseUnpack> {
  void getDependentDialects(DialectRegistry &registry) const override {
    HostEvaluator::buildPipeline().getDependentDialects(registry);
  }

  void runOnOperation() override {
    SmallVector<Candidate> candidates;
    getOperation().walk([&](CatOp op) {
      if (Value bytes = findBytes(op))
        for (Value value : findExits(op))
          candidates.push_back({bytes, value});
    });
    if (candidates.empty())
      return markAllAnalysesPreserved();

    FailureOr<SmallVector<ElementsAttr>> tables =
        tabulate(getOperation(), candidates);
    if (failed(tables))
      return signalPassFailure();
    for (auto [candidate, table] : llvm::zip(candidates, *tables))
      replaceIfUnpacking(candidate, table);
  }
};
} // namespace
