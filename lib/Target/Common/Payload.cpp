//===- Payload.cpp - Vectorize the body of a linalg.generic ---------------===//

#include "Payload.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::opmath;

static bool isVector(Expr value) { return isa<VectorType>(value.getType()); }

/// A load may fetch this many times as many elements as there are lanes, before
/// a gather is cheaper.
constexpr int64_t kMaxSpanFactor = 4;
/// A loop this short, such as over the taps of a small stencil, is unrolled.
constexpr int64_t kMaxUnrolledTurns = 3;

LogicalResult Payload::verify(Block &body) {
  for (Operation &inner : body.without_terminator()) {
    if (auto loop = dyn_cast<scf::ForOp>(inner);
        loop && loop.getNumResults() == 1 && loop.getStaticTripCount() &&
        loop.getConstantStep() == 1) {
      if (failed(verify(*loop.getBody())))
        return failure();
      continue;
    }
    if (isa<arith::ConstantOp, linalg::IndexOp, tensor::ExtractOp, GuardOp>(
            inner))
      continue;
    if (!isa<arith::ArithDialect, math::MathDialect>(inner.getDialect()) ||
        !inner.hasTrait<OpTrait::Vectorizable>() || inner.getNumResults() != 1)
      return inner.emitOpError("is not supported in a kernel");
  }
  return success();
}

static int64_t estimateBlockCost(Block &body) {
  int64_t cost = 0;
  for (Operation &inner : body.without_terminator()) {
    // Most of a loop's ops compute positions, once for all lanes.
    if (auto loop = dyn_cast<scf::ForOp>(inner))
      cost += static_cast<int64_t>(loop.getStaticTripCount()->getZExtValue()) *
              std::max<int64_t>(estimateBlockCost(*loop.getBody()) / 2, 1);
    else if (isa<math::MathDialect>(inner.getDialect()) &&
             !isa<math::AbsFOp, math::FmaOp, math::CopySignOp,
                  math::RoundEvenOp>(inner))
      cost += 16;
    else
      cost += isa<arith::TruncFOp, arith::DivFOp>(inner) ? 4 : 1;
  }
  return cost;
}

int64_t Payload::estimateCost(linalg::GenericOp op) {
  return op->getNumOperands() + estimateBlockCost(*op.getBody());
}

Expr Payload::emitElementwise(Operation *op, ArrayRef<Expr> operands) {
  ImplicitLocOpBuilder &b = operands.front().getBuilder();
  Type type = op->getResult(0).getType();
  if (auto vector = dyn_cast<VectorType>(operands.front().getType()))
    type = vector.clone(type);
  return {b, mlir::clone(b, op, type, llvm::to_vector_of<Value>(operands))
                 ->getResult(0)};
}

Expr Payload::lookup(Value value) {
  Expr &found = values[value];
  if (!found)
    found = kernel.rematerialize(value);
  return found;
}

std::optional<LanePattern> Payload::findPattern(Value value) {
  if (auto known = patterns.find(value); known != patterns.end())
    return known->second;
  if (isVector(lookup(value)))
    return std::nullopt;
  return LanePattern::uniform(lookup(value), lanes.width);
}

Expr Payload::emitByPattern(Operation *op) {
  auto isPosition = [](Type type) {
    return type.isIndex() || type.isInteger(64);
  };
  if (lanes.isScalar() || !llvm::all_of(op->getResultTypes(), isPosition) ||
      !llvm::all_of(op->getOperandTypes(), isPosition))
    return {};
  SmallVector<LanePattern> operands;
  for (Value operand : op->getOperands()) {
    std::optional<LanePattern> pattern = findPattern(operand);
    if (!pattern)
      return {};
    operands.push_back(*pattern);
  }
  std::optional<LanePattern> result = LanePattern::apply(op, operands);
  if (!result)
    return {};
  patterns.try_emplace(op->getResult(0), *result);
  return result->emit();
}

/// Null if the elements lie too far apart.
Expr Payload::loadByPattern(Buffer buffer, tensor::ExtractOp op,
                            ArrayRef<LanePattern> indices) {
  Exprs corner;
  Sizes distances(lanes.width, 0);
  for (auto [index, stride] : llvm::zip(indices, buffer.strides)) {
    corner.push_back(index.base);
    for (auto [distance, offset] : llvm::zip(distances, index.offsets))
      distance += stride * offset;
  }
  Size step = distances.size() > 1 ? distances[1] : 0;
  if (llvm::all_of(llvm::enumerate(distances), [&](auto entry) {
        return entry.value() == step * static_cast<int64_t>(entry.index());
      })) {
    for (auto [dim, index] : llvm::enumerate(op.getIndices()))
      if (index == vectorCoordinate && buffer.strides[dim] == step)
        buffer = buffer.along(dim);
    return buffer.load(buffer.locate(corner), lanes, step);
  }
  if (lanes.count || !llvm::all_of(distances, std::mem_fn(&Size::isStatic)))
    return {};

  SmallVector<int64_t> picks(lanes.width, 0);
  for (int64_t lane : llvm::seq(lanes.active))
    picks[lane] = distances[lane].get();
  int64_t span = *llvm::max_element(picks) + 1;
  if (span > kMaxSpanFactor * lanes.width)
    return {};
  Expr elements =
      buffer.load(buffer.locate(corner),
                  {static_cast<int64_t>(llvm::PowerOf2Ceil(span)), span});
  return pickLanes(elements.bits(), elements.bits(), picks)
      .bitcast(elements.getElementType());
}

Expr Payload::emitExtract(tensor::ExtractOp op) {
  std::optional<Buffer> buffer = kernel.findBuffer(op.getTensor());
  if (!buffer)
    return Expr::constant(kernel.b, op.getType(), 0);
  Exprs indices;
  SmallVector<LanePattern> regular;
  for (Value index : op.getIndices()) {
    indices.push_back(lookup(index));
    if (std::optional<LanePattern> pattern = findPattern(index))
      regular.push_back(*pattern);
  }
  if (regular.size() == indices.size())
    if (Expr elements = loadByPattern(*buffer, op, regular))
      return elements;
  // A table has one index that varies, along its dense, last dimension.
  int64_t entries = op.getTensor().getType().getShape().back();
  if (llvm::none_of(ArrayRef(indices).drop_back(), isVector) &&
      ShapedType::isStatic(entries) && buffer->strides.back() == 1) {
    Expr entry = std::exchange(indices.back(), kernel.index(0));
    return kernel.lookUp(*buffer, buffer->locate(indices), entries, entry,
                         lanes);
  }
  return buffer->gather(buffer->locate(indices), lanes);
}

/// A guard puts 0 for a bad index, which a dynamic tensor may not have either.
Expr Payload::emitCheckedExtract(tensor::ExtractOp op) {
  if (op.getTensor().getType().hasStaticShape() ||
      op->getParentOfType<plan::GenerateOp>() ||
      op->getBlock()->getOps<GuardOp>().empty())
    return emitExtract(op);
  // What the branch would define first must outlive it.
  for (Value index : op.getIndices())
    lookup(index);
  Type type;
  Expr bits = emitIfElse(
      kernel.index(multiplyAll(getSizes(op.getTensor()))) > 0,
      [&] {
        Expr read = emitExtract(op).bits();
        type = read.getType();
        return read;
      },
      [&] { return Expr::constant(kernel.b, type, 0); });
  return bits.bitcast(op.getType());
}

Expr Payload::emitCoordinate(Value value, unsigned dim) {
  if (dim != vectorLoop || lanes.isScalar())
    return coordinates[dim];
  vectorCoordinate = value;
  auto pattern =
      LanePattern::consecutive(coordinates[dim], alignment, lanes.width);
  patterns.try_emplace(value, pattern);
  return broadcast(pattern.emit(), lanes);
}

Expr Payload::emitFold(scf::ForOp op) {
  auto emitTurn = [&](Expr position, ArrayRef<Expr> carried) -> Exprs {
    // What the loop defines does not outlive it.
    Payload inner = *this;
    inner.values[op.getInductionVar()] = position;
    inner.values[op.getRegionIterArg(0)] = carried.front();
    return {broadcast(inner.emitBlock(*op.getBody()).front(), lanes)};
  };
  Exprs value = {broadcast(lookup(op.getInitArgs().front()), lanes)};
  Expr first = lookup(op.getLowerBound());
  int64_t turns = op.getStaticTripCount()->getSExtValue();
  if (turns > kMaxUnrolledTurns)
    return emitLoop(first, first + turns, 1, value, emitTurn).front();
  for (int64_t turn : llvm::seq(turns))
    value = emitTurn(first + turn, value);
  return value.front();
}

Expr Payload::emit(Operation *op) {
  if (isa<arith::ConstantOp>(op))
    return lookup(op->getResult(0));
  if (auto extract = dyn_cast<tensor::ExtractOp>(op))
    return emitCheckedExtract(extract);
  if (auto index = dyn_cast<linalg::IndexOp>(op))
    return emitCoordinate(index, index.getDim());
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return emitFold(loop);
  if (Expr regular = emitByPattern(op))
    return regular;

  Exprs operands = llvm::map_to_vector<4>(
      op->getOperands(), [&](Value operand) { return lookup(operand); });
  bool varies = llvm::any_of(operands, isVector);
  // Whether a tap lies in the padding is the same in all lanes, and nearly
  // always no. A branch costs less than a mask for each register.
  if (isa<arith::SelectOp>(op) && isa<scf::ForOp>(op->getParentOp()) &&
      varies && !isVector(operands[0]))
    return operands[0].select(broadcast(operands[1], lanes),
                              broadcast(operands[2], lanes));
  if (varies)
    for (Expr &operand : operands)
      operand = broadcast(operand, lanes);

  if (isa<GuardOp>(op)) {
    Expr failed = ~operands[0];
    kernel.reportIf(varies ? failed & lanes.getMask(kernel.b) : failed, op);
    return operands[0].select(operands[1], operands[2]);
  }
  // An inactive lane holds zero, by which an integer division would trap.
  if (varies && lanes.isPartial() &&
      isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(op))
    operands[1] = lanes.getMask(kernel.b).select(operands[1], 1);
  return emitElementwise(op, operands);
}

Exprs Payload::emitBlock(Block &block) {
  for (Operation &inner : block.without_terminator()) {
    Expr result = emit(&inner);
    values[inner.getResult(0)] = result;
  }
  return llvm::map_to_vector<4>(block.back().getOperands(),
                                [&](Value value) { return lookup(value); });
}

Exprs Payload::emit(linalg::GenericOp op, ArrayRef<Expr> arguments) {
  for (auto [argument, value] :
       llvm::zip_equal(op.getBody()->getArguments(), arguments))
    values[argument] = value;
  return emitBlock(*op.getBody());
}

Expr Payload::emit(plan::GenerateOp op) {
  alignment = lanes.width;
  for (auto [dim, coordinate] : llvm::enumerate(op.getCoordinates()))
    values[coordinate] = emitCoordinate(coordinate, dim);
  for (auto [argument, tensor] :
       llvm::zip(op.getTensorArguments(), op.getTensors()))
    if (std::optional<Buffer> buffer = kernel.findBuffer(tensor))
      kernel.setBuffer(argument, *buffer);
  return emitBlock(*op.getBody()).front();
}
