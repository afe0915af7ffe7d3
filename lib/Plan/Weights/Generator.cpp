//===- Generator.cpp - Builds an opmath_plan.generate ---------------------===//

#include "opmath/Plan/Weights/Generator.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Dialect/Queries.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Plan/Weights/Body.h"
#include "opmath/Plan/Weights/Cone.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

/// Concatenations can make an op's element depend on exponentially many others.
constexpr int64_t kMaxTracedElements = 4096;

Generator::Generator(ImplicitLocOpBuilder &outer, ArrayRef<Size> sizes)
    : b(outer.getLoc(), outer.getContext()),
      op(GenerateOp::create(
          outer, RankedTensorType::get(toShape(sizes), outer.getF32Type()),
          ValueRange(), 0)) {
  setResultSizes(op, Sizes(sizes));
  Block *body = b.createBlock(&op.getRegion());
  for (int64_t size : op.getType().getShape())
    coordinates.push_back(
        Index::of(body->addArgument(b.getIndexType(), b.getLoc()), size));
}

bool Generator::hasGivenUp() const {
  return tracedElements > kMaxTracedElements;
}

GenerateOp Generator::finish(Expr element, Type type) {
  YieldOp::create(b, element);
  op.getResult().setType(op.getType().clone(type));
  simplifyBody(op);
  op.setVectorDim(chooseVectorDim(op));
  return op;
}

Value Generator::getArgument(Value tensor) {
  for (auto [operand, argument] :
       llvm::zip(op.getTensors(), op.getTensorArguments()))
    if (operand == tensor)
      return argument;
  op.getTensorsMutable().append(tensor);
  return op.getBody()->addArgument(getSignlessType(tensor.getType()),
                                   b.getLoc());
}

Expr Generator::emit(const Index &index) {
  Value &value = emitted.indices[index];
  if (!value)
    value = index.emit(b);
  return {b, value};
}

Index Generator::toIndex(Expr value, int64_t bound) {
  return Index::of(value.to<arith::IndexCastOp>(b.getIndexType()), bound);
}

std::pair<Index, Index> Generator::divide(const Index &index,
                                          uint64_t divisor) {
  return index.divide(divisor,
                      [&](const Index &part) -> Value { return emit(part); });
}

Expr Generator::emitSum(int64_t count, Type type,
                        function_ref<Expr(Index)> getTerm) {
  auto loop =
      scf::ForOp::create(b, Expr::index(b, 0), Expr::index(b, count),
                         Expr::index(b, 1), Value(Expr::constant(b, type, 0)));
  OpBuilder::InsertionGuard guard(b);
  auto visibleOutside = emitted;
  b.setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(b,
                       Value(getTerm(Index::of(loop.getInductionVar(), count)) +
                             Value(loop.getRegionIterArg(0))));
  emitted = std::move(visibleOutside);
  return {b, loop.getResult(0)};
}

Expr Generator::copy(GenerateOp source, Value value, IRMapping &mapping) {
  if (Value known = mapping.lookupOrNull(value))
    return {b, known};
  if (!source.getRegion().isAncestor(value.getParentRegion()))
    return {b, value};
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    mapping.map(value,
                getArgument(source.getOperand(argument.getArgNumber() -
                                              source.getType().getRank())));
  } else {
    for (Value input : getInputs(value.getDefiningOp()))
      copy(source, input, mapping);
    b.clone(*value.getDefiningOp(), mapping);
  }
  return {b, mapping.lookup(value)};
}

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

/// As `reshape`, for dimensions that cannot be taken in smaller groups.
Indices Generator::reshapeGroup(ArrayRef<Index> position, ArrayRef<Size> from,
                                ArrayRef<Size> to) {
  Index linear;
  for (auto [dim, index, size] : llvm::enumerate(position, from)) {
    if (dim > 0)
      linear = size.isStatic()
                   ? linear * size.get()
                   : toIndex(emit(linear) * size.emit(b), ShapedType::kDynamic);
    linear = linear + index;
  }
  Indices result(to.size());
  for (size_t dim = to.size(); dim-- > 1;) {
    if (to[dim].isStatic()) {
      std::tie(linear, result[dim]) = divide(linear, to[dim].get());
      continue;
    }
    Expr value = emit(linear), size = to[dim].emit(b);
    result[dim] =
        toIndex(value.apply<arith::RemUIOp>(size), ShapedType::kDynamic);
    linear = toIndex(value.apply<arith::DivUIOp>(size), ShapedType::kDynamic);
  }
  if (!result.empty())
    result.front() = linear;
  return result;
}

/// Where `position` of the shape `from` lies in the shape `to`.
Indices Generator::reshape(ArrayRef<Index> position, ArrayRef<Size> from,
                           ArrayRef<Size> to) {
  // Trailing dimensions with equally many elements are a group of their own,
  // which keeps dynamic sizes out of the others' formulas.
  for (size_t total = 1; total < from.size() + to.size(); ++total) {
    for (size_t i = 0; i <= std::min(total, from.size()); ++i) {
      size_t j = total - i;
      if (j > to.size() ||
          multiplyAll(from.take_back(i)) != multiplyAll(to.take_back(j)))
        continue;
      Indices result =
          reshape(position.drop_back(i), from.drop_back(i), to.drop_back(j));
      result.append(reshapeGroup(position.take_back(i), from.take_back(i),
                                 to.take_back(j)));
      return result;
    }
  }
  return reshapeGroup(position, from, to);
}

/// The position in `tensor` that broadcasts to `position`.
static Indices unbroadcast(Value tensor, ArrayRef<Index> position) {
  ArrayRef<int64_t> shape = getTensorType(tensor).getShape();
  Indices result(position.take_back(shape.size()));
  for (auto [index, size] : llvm::zip(result, shape))
    if (size == 1)
      index = 0;
  return result;
}

/// The position in its operand that `view` reads for `position`.
Indices Generator::viewPosition(Operation *view, ArrayRef<Index> position) {
  Value source = view->getOperand(0);
  Indices result(position);
  TypeSwitch<Operation *>(view)
      .Case([&](ReshapeOp op) {
        result = reshape(position, getSizes(op), getSizes(source));
      })
      .Case([&](ExpandOp) { result = unbroadcast(source, position); })
      .Case([&](PermuteOp op) {
        for (auto [dim, index] : llvm::zip(op.getDims(), position))
          result[dim] = index;
      })
      .Case([&](SliceOp op) {
        result[op.getDim()] =
            position[op.getDim()] * op.getStep() + op.getStart();
      })
      .Case([&](AsStridedOp op) {
        Index linear = op.getOffset();
        for (auto [index, stride] : llvm::zip(position, op.getStrides()))
          linear = linear + index * stride;
        result = reshapeGroup(linear, Size(1), getSizes(source));
      });
  return result;
}

Expr Generator::load(Value tensor, ArrayRef<Index> position) {
  Type element = getSignlessType(getElementTypeOrSelf(tensor));
  if (Operation *view = tensor.getDefiningOp(); isView(view) && canTrace(view))
    return load(view->getOperand(0), viewPosition(view, position))
        .bitcast(element);
  if (SplatElementsAttr splat; matchPattern(tensor, m_Constant(&splat)))
    return {b, arith::ConstantOp::create(
                   b, splat.bitcast(element).getSplatValue<TypedAttr>())};
  auto indices = llvm::map_to_vector(
      position, [&](const Index &index) -> Value { return emit(index); });
  return {b, tensor::ExtractOp::create(b, getArgument(tensor), indices)};
}

//===----------------------------------------------------------------------===//
// Tracing
//===----------------------------------------------------------------------===//

Expr Generator::trace(Value tensor, ArrayRef<Index> position) {
  std::pair key(tensor.getAsOpaquePointer(), Indices(position));
  if (auto known = emitted.elements.find(key); known != emitted.elements.end())
    return {b, known->second};
  ++tracedElements;
  Operation *source = tensor.getDefiningOp();
  bool isTraced =
      canTrace(source) && !hasGivenUp() && !(isStored && isStored(tensor));
  Expr element = isTraced ? traceOp(source, position) : load(tensor, position);
  emitted.elements[key] = element;
  return element;
}

Expr Generator::traceBroadcast(Value tensor, ArrayRef<Index> position) {
  return trace(tensor, unbroadcast(tensor, position));
}

Expr Generator::traceParameter(Value parameter, Value data,
                               ArrayRef<Index> position) {
  Indices place;
  for (auto [index, count, size] :
       llvm::zip(position, getTensorType(parameter).getShape(),
                 getTensorType(data).getShape()))
    place.push_back(count == 1      ? Index()
                    : count == size ? index
                                    : divide(index, size / count).first);
  return trace(parameter, place);
}

/// Every part that the position may lie in is read, each at a valid place.
Expr Generator::traceCat(CatOp cat, ArrayRef<Index> position) {
  const Index &index = position[cat.getDim()];
  Indices place(position);
  Expr element;
  uint64_t end = 0;
  for (Value part : cat.getTensors()) {
    uint64_t start = end, size = getTensorType(part).getDimSize(cat.getDim());
    end += size;
    if (index.getMax() < start || index.getMin() >= end)
      continue;
    place[cat.getDim()] =
        index.getMin() >= start && index.getMax() < end
            ? index - start
            : divide(index + (size - start % size), size).second;
    Expr own = trace(part, place);
    element = element ? emit(index)
                            .compare(arith::CmpIPredicate::ult, start)
                            .select(element, own)
                      : own;
  }
  return element;
}

Expr Generator::traceGather(GatherOp gather, ArrayRef<Index> position) {
  Indices place;
  for (auto [index, size] :
       llvm::zip(gather.getIndices(), gather.getSelf().getType().getShape())) {
    if (auto iota = index.getDefiningOp<IotaOp>()) {
      Index passed = unbroadcast(index, position)[iota.getDim()];
      if (ShapedType::isDynamic(size) || std::cmp_less(passed.getMax(), size)) {
        place.push_back(passed);
        continue;
      }
    }
    place.push_back(toIndex(
        guardIndex(traceBroadcast(index, position), b.getIndexAttr(size)),
        size));
  }
  return trace(gather.getSelf(), place);
}

Expr Generator::traceUnpack(UnpackOp unpack, ArrayRef<Index> position) {
  Indices place(position);
  Index half;
  std::tie(place.back(), half) = divide(position.back(), 2);
  Expr byte = trace(unpack.getSelf(), place);
  Expr nibble = emit(half)
                    .equals(unpack.getHighFirst() ? 1 : 0)
                    .select(byte & 15, byte.shiftRightUnsigned(4));
  OpBuilder outer(op);
  return load(ConstantOp::create(outer, b.getLoc(), unpack.getValues()),
              toIndex(nibble.resizeUnsigned(64), 16));
}

Expr Generator::traceWindows(WindowsOp windows, ArrayRef<Index> position) {
  WindowAttr window = windows.getWindow();
  Value image = windows.getImage();
  Sizes sizes = getSizes(image);
  Indices place = {position.front()};
  Expr isInside = createTrue(b);
  for (int64_t dim : llvm::seq(window.getRank())) {
    TapPosition tap = locateTap(window, dim, emit(position[1 + dim]),
                                emit(position[1 + window.getRank() + dim]),
                                sizes[1 + dim].emit(b));
    place.push_back(
        toIndex(tap.position, getTensorType(image).getDimSize(1 + dim)));
    isInside = isInside & tap.isInside;
  }
  place.push_back(position.back());
  Expr element = trace(image, place);
  return isInside.select(element, trace(windows.getFill(), {}));
}

Expr Generator::traceSum(SumOp sum, ArrayRef<Index> position) {
  RankedTensorType terms = sum.getSelf().getType();
  Indices place(position);
  Expr total;
  for (int64_t rest :
       llvm::seq(terms.getNumElements() / sum.getType().getNumElements())) {
    for (int64_t dim : sum.getDim()) {
      place[dim] = rest % terms.getDimSize(dim);
      rest /= terms.getDimSize(dim);
    }
    Expr term = trace(sum.getSelf(), place);
    total = total ? total + term : term;
  }
  return total;
}

Expr Generator::traceProduct(FusedMatmulOp product, ArrayRef<Index> position) {
  Type type = product.getType().getElementType();
  return emitSum(product.getLhs().getType().getShape().back(), type,
                 [&](const Index &k) {
                   auto readFactor = [&](Value matrix, int64_t summedFromEnd) {
                     Indices place(position);
                     place.end()[-summedFromEnd] = k;
                     return convertElement(trace(matrix, place),
                                           getElementTypeOrSelf(matrix), type);
                   };
                   Expr left = readFactor(product.getLhs(), 1);
                   return left * readFactor(product.getRhs(), 2);
                 });
}

Expr Generator::traceOp(Operation *source, ArrayRef<Index> position) {
  Type type = getSignlessType(getElementTypeOrSelf(source->getResult(0)));
  if (isView(source))
    return trace(source->getOperand(0), viewPosition(source, position))
        .bitcast(type);
  auto traceOperands = [&] {
    return llvm::map_to_vector(source->getOperands(), [&](Value operand) {
      return traceBroadcast(operand, position);
    });
  };
  return TypeSwitch<Operation *, Expr>(source)
      .Case([&](CatOp cat) { return traceCat(cat, position); })
      .Case([&](GatherOp gather) { return traceGather(gather, position); })
      .Case([&](UnpackOp unpack) { return traceUnpack(unpack, position); })
      .Case([&](WindowsOp windows) { return traceWindows(windows, position); })
      .Case([&](SumOp sum) { return traceSum(sum, position); })
      .Case([&](FusedMatmulOp op) { return traceProduct(op, position); })
      .Case([&](IotaOp iota) {
        return emit(position[iota.getDim()]).to<arith::IndexCastOp>(type);
      })
      .Case([&](CheckOp check) -> Expr {
        auto elements = traceOperands();
        return {b, GuardOp::create(b, elements[0], elements[1],
                                   elements[1].like(0), check.getMessage())};
      })
      .Case([&](DequantizeOp dequantize) {
        SmallVector<Expr> elements = {trace(dequantize.getSelf(), position)};
        for (Value parameter : source->getOperands().drop_front())
          elements.push_back(traceParameter(parameter, dequantize, position));
        return dequantizeElement(dequantize, elements);
      })
      .Case([&](GenerateOp generate) {
        IRMapping mapping;
        for (auto [coordinate, index] :
             llvm::zip(generate.getCoordinates(), position))
          mapping.map(Value(coordinate), Value(emit(index)));
        return copy(generate, generate.getElement(), mapping);
      })
      .Default(
          [&](Operation *) { return emitPointwise(source, traceOperands()); });
}
