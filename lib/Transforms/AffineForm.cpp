//===- AffineForm.cpp - An operand as scaled and shifted codes ------------===//

#include "AffineForm.h"

#include "Grids.h"
#include "Views.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "opmath/Dialect/Queries.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::opmath;

/// Limits the recursion. No known program has more ops between its codes and
/// its product.
constexpr unsigned kMaxDepth = 32;
/// A zero point so large that subtracting it from any code gives the same
/// result, even in f64.
constexpr double kHuge = 0x1p64;

namespace {
/// `(codes - zeroPoint) * scale`, where either parameter may be null.
struct Form {
  explicit operator bool() const { return codes != nullptr; }

  Value codes, scale, zeroPoint;
  /// Whether the zero point is subtracted in the type of the codes, so that the
  /// difference may wrap around.
  bool wraps = false;
  DenseI64ArrayAttr codeRange;
};

class FormFinder {
public:
  FormFinder(ImplicitLocOpBuilder &b, Type computeType)
      : b(b), computeType(computeType) {}

  Form find(Value value, unsigned depth = 0);
  /// Gives `form` a scale, and its parameters one shape.
  void complete(Form &form);

private:
  Form findThroughView(Operation *view, unsigned depth);
  Form findThroughCat(CatOp op, unsigned depth);
  Form findThroughArithmetic(Operation *op, unsigned depth);
  Form findDifference(Operation *op, Form form, Value grid);
  void addOffset(Form &form, Value offset);
  Value findGrid(Value parameter, unsigned depth);

  Value constant(double number) {
    return ConstantOp::create(
        b, getScalarTensorAttr(b.getF64FloatAttr(number), computeType));
  }
  Value toCompute(Value grid) {
    return b.createOrFold<CastOp>(grid, computeType);
  }

  ImplicitLocOpBuilder &b;
  Type computeType;
};
} // namespace

/// Returns `parameter` without the repetitions that broadcasts and other views
/// gave it.
Value FormFinder::findGrid(Value parameter, unsigned depth) {
  Attribute number;
  if (!isa<TensorType>(parameter.getType()))
    return matchPattern(parameter, m_Constant(&number))
               ? ConstantOp::create(
                     b, getScalarTensorAttr(number, parameter.getType()))
               : Value();
  if (!getTensorType(parameter).hasStaticShape())
    return nullptr;
  Operation *op = parameter.getDefiningOp();
  if (depth == kMaxDepth ||
      !isa_and_nonnull<ExpandOp, ReshapeOp, PermuteOp, SliceOp, CastOp>(op))
    return parameter;

  Value source = op->getOperand(0), grid = findGrid(source, depth + 1);
  if (!grid || (grid == source && !isa<ExpandOp>(op)))
    return parameter;
  if (isa<CastOp>(op))
    return b.createOrFold<CastOp>(grid, getElementTypeOrSelf(parameter));
  GridView view = getGridView(op, grid);
  return view ? view(b, grid) : parameter;
}

void FormFinder::complete(Form &form) {
  if (!form.scale)
    form.scale = constant(1);
  if (form.zeroPoint && getTensorType(form.zeroPoint).getShape() !=
                            getTensorType(form.scale).getShape())
    alignGrids(b, {&form.scale, &form.zeroPoint},
               getTensorType(form.codes).getRank());
}

Form FormFinder::findThroughView(Operation *op, unsigned depth) {
  Form form = find(op->getOperand(0), depth + 1);
  if (!form)
    return {};
  for (Value *grid : {&form.scale, &form.zeroPoint}) {
    GridView view = *grid ? getGridView(op, *grid) : nullptr;
    if (*grid && !view)
      return {};
    *grid = view ? view(b, *grid) : nullptr;
  }
  form.codes = cloneViewOn(b, op, form.codes);
  return form;
}

Form FormFinder::findThroughCat(CatOp op, unsigned depth) {
  int64_t dim = op.getDim(), block = 0;
  SmallVector<int64_t> counts(op.getType().getRank(), 1);
  SmallVector<Form> parts;
  auto getTraits = [](const Form &form) {
    return std::tuple(getElementTypeOrSelf(form.codes), form.wraps,
                      form.zeroPoint ? getElementTypeOrSelf(form.zeroPoint)
                                     : Type());
  };
  for (Value operand : op.getTensors()) {
    Form &part = parts.emplace_back(find(operand, depth + 1));
    if (!part || getTraits(part) != getTraits(parts.front()))
      return {};
    complete(part);
    block = std::gcd(block, getBlockSizes(operand, part.scale)[dim]);
    for (auto [count, size] :
         llvm::zip(counts, getTensorType(part.scale).getShape()))
      count = std::lcm(count, size);
  }

  SmallVector<Value> codes, scales, zeroPoints;
  Form whole = parts.front();
  for (const Form &part : parts) {
    counts[dim] = getTensorType(part.codes).getDimSize(dim) / block;
    codes.push_back(part.codes);
    scales.push_back(refineGrid(b, toCompute(part.scale), counts));
    if (part.zeroPoint)
      zeroPoints.push_back(refineGrid(b, part.zeroPoint, counts));
    if (part.codeRange != whole.codeRange)
      whole.codeRange = nullptr;
  }
  whole.codes = CatOp::create(b, codes, dim);
  whole.scale = CatOp::create(b, scales, dim);
  if (whole.zeroPoint)
    whole.zeroPoint = CatOp::create(b, zeroPoints, dim);
  return whole;
}

/// Folds `offset` into the zero point: (q - z) s + m is (q - (z - m / s)) s.
/// Where s is too small for that, the codes do not matter, and a huge zero
/// point takes their place.
void FormFinder::addOffset(Form &form, Value offset) {
  complete(form);
  Value scale = toCompute(form.scale);
  Value zero = form.zeroPoint ? toCompute(form.zeroPoint) : constant(0);
  alignGrids(b, {&scale, &zero, &offset}, getTensorType(form.codes).getRank());
  Value isFlat =
      GeOp::create(b, AbsOp::create(b, offset),
                   MulOp::create(b, AbsOp::create(b, scale), constant(kHuge)));
  form.zeroPoint =
      WhereOp::create(b, isFlat, constant(-kHuge),
                      SubOp::create(b, zero, DivOp::create(b, offset, scale)));
  form.scale = WhereOp::create(
      b, isFlat, DivOp::create(b, offset, constant(kHuge)), scale);
}

/// A sum or a difference of bare codes and `grid`, which may be of integers.
Form FormFinder::findDifference(Operation *op, Form form, Value grid) {
  Type type = getElementTypeOrSelf(op->getResult(0));
  Type stored = getElementTypeOrSelf(grid);
  if (type.isInteger(8) && type != getElementTypeOrSelf(form.codes))
    return {};
  form.wraps = type.isInteger(8);
  // A zero point is kept as it is stored, where the op converts it exactly.
  if (form.wraps || stored.isInteger(1) || stored.isFloat(8) ||
      !isExactConversion(stored, type))
    grid = b.createOrFold<CastOp>(grid, type);
  form.zeroPoint = isa<SubOp>(op)
                       ? grid
                       : NegOp::create(b, form.wraps ? grid : toCompute(grid));
  return form;
}

/// Whether pointwise ops or a concatenation compute `codes`. Kernels do not
/// read such codes in place, so a zero point would gain nothing over the offset
/// that it stands for, and would take more bytes.
static bool isComputedCode(Value codes) {
  while (isa_and_nonnull<ReshapeOp, PermuteOp, ExpandOp, SliceOp, BitcastOp>(
      codes.getDefiningOp()))
    codes = codes.getDefiningOp()->getOperand(0);
  Operation *op = codes.getDefiningOp();
  return op && (isPointwise(op) || isa<CatOp>(op));
}

Form FormFinder::findThroughArithmetic(Operation *op, unsigned depth) {
  RankedTensorType type = getTensorType(op->getResult(0));
  auto isWhole = [&](Value operand) {
    auto tensor = dyn_cast<RankedTensorType>(operand.getType());
    return tensor && tensor.getShape() == type.getShape();
  };
  for (unsigned position : llvm::seq(isa<MulOp, AddOp>(op) ? 2U : 1U)) {
    Value grid = findGrid(op->getOperand(1 - position), depth + 1);
    // A full tensor of parameters is just another operand.
    if (!grid || isWhole(grid) || !isWhole(op->getOperand(position)) ||
        type.getElementType().isFloat(8))
      continue;
    Form form = find(op->getOperand(position), depth + 1);
    if (!form)
      continue;
    if (getTensorType(grid).getRank() != 0)
      grid = createWithRank(b, grid, type.getRank());

    bool isShift = isa<AddOp, SubOp>(op);
    if (isShift && !form.scale && !form.zeroPoint)
      return findDifference(op, form, grid);
    if (!isa<FloatType>(type.getElementType()) ||
        (isShift && (form.wraps || isComputedCode(form.codes))))
      return {};
    // Kernels convert a scale as they read it.
    Type stored = getElementTypeOrSelf(grid);
    if (isa<MulOp>(op) && !form.scale && !form.wraps &&
        (stored.isF16() || stored.isBF16())) {
      form.scale = grid;
      return form;
    }
    grid = toCompute(grid);
    if (isShift) {
      addOffset(form, isa<AddOp>(op) ? grid : NegOp::create(b, grid));
      return form;
    }
    Value scale = form.scale ? toCompute(form.scale) : constant(1);
    alignGrids(b, {&scale, &grid}, type.getRank());
    if (isa<DivOp>(op))
      form.scale = DivOp::create(b, scale, grid);
    else
      form.scale = form.scale ? MulOp::create(b, scale, grid) : grid;
    return form;
  }
  return {};
}

Form FormFinder::find(Value value, unsigned depth) {
  if (value.getDefiningOp() && isKept(value.getDefiningOp()))
    return {};
  RankedTensorType type = getTensorType(value);
  // A weight is static, but may be repeated for a dynamic batch.
  if (depth == kMaxDepth || llvm::is_contained(type.getShape(), 0) ||
      (!type.hasStaticShape() &&
       !isa_and_nonnull<ExpandOp, ReshapeOp, PermuteOp>(value.getDefiningOp())))
    return {};
  Form form =
      !value.getDefiningOp()
          ? Form()
          : TypeSwitch<Operation *, Form>(value.getDefiningOp())
                .Case([&](DequantizeOp op) {
                  if (op.getSelf().getType().getElementTypeBitWidth() != 8 ||
                      (op.mayWrap() && op.getDifferenceElementType() !=
                                           getElementTypeOrSelf(op.getSelf())))
                    return Form();
                  return Form{op.getSelf(), op.getScale(), op.getZeroPoint(),
                              op.mayWrap(), op.getCodeRangeAttr()};
                })
                .Case([&](CastOp op) {
                  Type to = type.getElementType();
                  bool keepsValue =
                      isa<FloatType>(to) ||
                      isExactConversion(getElementTypeOrSelf(op.getSelf()), to);
                  return keepsValue && to.getIntOrFloatBitWidth() > 8
                             ? find(op.getSelf(), depth + 1)
                             : Form();
                })
                .Case([&](CatOp op) {
                  return type.getElementTypeBitWidth() > 8
                             ? findThroughCat(op, depth)
                             : Form();
                })
                .Case<PermuteOp, ExpandOp, SliceOp, ReshapeOp, GatherOp>(
                    [&](Operation *op) { return findThroughView(op, depth); })
                .Case<MulOp, DivOp, AddOp, SubOp>([&](Operation *op) {
                  return findThroughArithmetic(op, depth);
                })
                .Default(Form());
  if (!form && type.getElementTypeBitWidth() == 8)
    form.codes = value;
  return form;
}

Value opmath::rebuildAsDequantize(ImplicitLocOpBuilder &b, Value operand) {
  Type element = getElementTypeOrSelf(operand);
  if (!isa<FloatType>(element) || element.isFloat(8))
    return nullptr;
  FormFinder finder(b, getComputeType(element));
  Form form = finder.find(operand);
  if (!form || isQuantizedHere(form.codes))
    return nullptr;
  if (!form.scale && !form.zeroPoint)
    return CastOp::create(b, form.codes, element);
  finder.complete(form);
  Type difference =
      form.wraps ? getElementTypeOrSelf(form.codes) : getComputeType(element);
  return DequantizeOp::create(b, operand.getLoc(), operand.getType(),
                              form.codes, form.scale, form.zeroPoint,
                              TypeAttr::get(difference), form.codeRange);
}
