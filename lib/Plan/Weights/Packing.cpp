//===- Packing.cpp - Choose a format for a frozen weight ------------------===//

#include "opmath/Plan/Weights/Packing.h"

#include "Form.h"
#include "GroupOrder.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Dialect/Sizes.h"
#include "opmath/Plan/Layout.h"
#include "opmath/Plan/Weights/Cone.h"
#include "opmath/Plan/Weights/Generator.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

/// No weight is computed from more values than this. The limit keeps the search
/// short for an operand that is computed from activations.
constexpr size_t kMaxFrozenValues = 2048;

std::optional<int64_t> plan::countFrozenBytes(ValueRange tensors) {
  SetVector<Value> values(llvm::from_range, tensors);
  int64_t bytes = 0;
  bool hasArgument = false;
  for (size_t next = 0; next < values.size(); ++next) {
    Value value = values[next];
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      auto function =
          dyn_cast<func::FuncOp>(argument.getOwner()->getParentOp());
      if (!function || !function.getArgAttr(argument.getArgNumber(),
                                            OpmathDialect::kFrozenAttrName))
        return std::nullopt;
      hasArgument = true;
      bytes += getTensorBytes(value.getType());
    } else if (next == kMaxFrozenValues) {
      return std::nullopt;
    } else if (ElementsAttr literal;
               matchPattern(value, m_Constant(&literal))) {
      bytes += literal.isSplat() ? 0 : getTensorBytes(value.getType());
    } else {
      values.insert_range(getInputs(value.getDefiningOp()));
    }
  }
  return hasArgument ? std::optional(bytes) : std::nullopt;
}

static bool isWideFloat(Type type) {
  return isa<FloatType>(type) && type.getIntOrFloatBitWidth() >= 16;
}

/// `code`, an integer of `type`, checked to be within `range`.
static Expr guardCodeRange(Expr code, Type type, ArrayRef<int64_t> range) {
  ImplicitLocOpBuilder &b = code.getBuilder();
  Expr fromLeast = convertElement(code, type, b.getI32Type()) - range[0];
  Expr checked(b, GuardOp::create(
                      b,
                      fromLeast.compare(arith::CmpIPredicate::ult,
                                        range[1] - range[0] + 1),
                      fromLeast, fromLeast.like(0),
                      "a weight has codes outside the range that it declares"));
  return checked + range[0];
}

/// The weight of `op`, with its scale and zero point applied.
static GenerateOp generateWeight(ImplicitLocOpBuilder &b, ProductOp op,
                                 ArrayRef<int64_t> codeRange) {
  Value rhs = op.getRhs();
  Type type = getElementTypeOrSelf(rhs), sum = op.getType().getElementType();
  Generator generator(b, getSizes(rhs));
  // Floats that are computed in a kernel of their own need no tracing.
  Expr value = isWideFloat(type) && !rhs.getDefiningOp<GenerateOp>()
                   ? generator.load(rhs, generator.coordinates)
                   : generator.trace(rhs, generator.coordinates);
  if (type.isInteger(8) && !codeRange.empty() &&
      Interval{codeRange[0], codeRange[1]}.countBits() < 7) {
    value = guardCodeRange(value, type, codeRange);
    type = b.getI32Type();
  }
  value = convertElement(value, type, sum);
  auto traceParameter = [&](Value tensor) {
    return convertElement(
        generator.traceParameter(tensor, rhs, generator.coordinates),
        getElementTypeOrSelf(tensor), sum);
  };
  if (op.getZeroPoint())
    value = value - traceParameter(op.getZeroPoint());
  if (op.getScale())
    value = value * traceParameter(op.getScale());
  GenerateOp weight = generator.finish(value, sum);
  if (!generator.hasGivenUp())
    return weight;
  weight.erase();
  return nullptr;
}

namespace {
/// Describes a weight's Form as a Format, and builds the operands of its pack.
class Encoder {
public:
  Encoder(GenerateOp weight, Value groupIndex, bool needsIntegers)
      : weight(weight), groupIndex(groupIndex), analysis(weight),
        finder(weight, analysis, groupIndex, needsIntegers),
        form(finder.find(weight.getElement())) {}

  /// Returns nullopt if the weight's codes would be wider than what is stored.
  std::optional<Format> describe();
  void pack(ProductOp op, const Format &format);

private:
  bool describeCodes(Format &format);
  void describeParameters(Format &format);
  void trySplitting(Format &format, Parameter whole, Parameter ofBlock);
  Expr &getParameter(Parameter which) {
    return parameters[static_cast<int>(which)];
  }

  Value createCodes(ImplicitLocOpBuilder &b, const Format &format,
                    Value rowOrder);
  Value createParameter(ImplicitLocOpBuilder &b, const Format &format,
                        Parameter which, RankedTensorType type);
  Value createTable(ImplicitLocOpBuilder &b, RankedTensorType type);
  IRMapping mapCoordinates(Generator &generator, ArrayRef<Index> position);

  GenerateOp weight;
  Value groupIndex;
  BodyAnalysis analysis;
  FormFinder finder;
  Form form;
  std::array<Expr, 5> parameters;
};
} // namespace

bool Encoder::describeCodes(Format &format) {
  if (form.code.isFloat()) {
    format.code = form.code.getType();
    format.bits = form.code.getWidth();
    // Floats are packed only as they are stored, never as what they decode to.
    return format.bits == 8 ||
           (format.bits <= 32 &&
            Value(form.code).getDefiningOp<tensor::ExtractOp>());
  }
  format.hasTable = static_cast<bool>(form.tableEntry);
  format.code = format.hasTable ? form.tableEntry.getType()
                                : form.codes.findType(weight.getContext());
  if (!format.code)
    return false;
  if (!format.hasTable && !format.code.isInteger(8)) {
    format.bits = format.code.getIntOrFloatBitWidth();
    return true;
  }
  format.least = format.hasTable ? 0 : form.codes.min;
  format.widenCodes(form.codes.countBits());
  return true;
}

/// Stores a parameter that is itself quantized as two factors, one for each
/// group and one for each block, where that saves bytes.
void Encoder::trySplitting(Format &format, Parameter whole, Parameter ofBlock) {
  auto [fine, coarse] = getParameter(whole)
                            ? finder.splitParameter(getParameter(whole))
                            : std::pair<Expr, Expr>();
  if (!fine)
    return;
  int64_t block = std::gcd(format.block, finder.countSharingRows(coarse));
  Type fineType = findExactType(analysis, fine),
       coarseType = findExactType(analysis, coarse);
  int64_t saved = getElementBytes(format[whole]) - getElementBytes(fineType);
  if (block % format.group != 0 ||
      saved * (block / format.group) <= getElementBytes(coarseType))
    return;
  format.block = block;
  format[whole] = fineType;
  format[ofBlock] = coarseType;
  getParameter(whole) = fine;
  getParameter(ofBlock) = coarse;
}

void Encoder::describeParameters(Format &format) {
  // Kernels take the other parameters only with a scale.
  if (Expr other = form.zeroPoint ? form.zeroPoint : form.offset;
      other && !form.scale)
    form.scale = other.like(1);
  parameters = {form.scale, form.zeroPoint, form.offset};
  format.group = format.getRows();
  for (auto [type, parameter] : llvm::zip(format.types, parameters)) {
    if (!parameter)
      continue;
    type = findExactType(analysis, parameter, format.code);
    format.group = std::gcd(format.group, finder.countSharingRows(parameter));
  }
  trySplitting(format, Parameter::Scale, Parameter::BlockScale);
  trySplitting(format, Parameter::Offset, Parameter::BlockOffset);
}

std::optional<Format> Encoder::describe() {
  Format format;
  format.shape.assign(weight.getType().getShape());
  if (!describeCodes(format))
    return std::nullopt;
  describeParameters(format);
  return format;
}

IRMapping Encoder::mapCoordinates(Generator &generator,
                                  ArrayRef<Index> position) {
  IRMapping mapping;
  for (auto [coordinate, index] : llvm::zip(weight.getCoordinates(), position))
    mapping.map(Value(coordinate), Value(generator.emit(index)));
  return mapping;
}

Value Encoder::createCodes(ImplicitLocOpBuilder &b, const Format &format,
                           Value rowOrder) {
  Generator generator(b, toSizes(format.shape));
  Indices position = generator.coordinates;
  if (Index &row = position.end()[-2]; rowOrder)
    row = generator.toIndex(generator.load(rowOrder, row), format.getRows());
  IRMapping mapping = mapCoordinates(generator, position);
  Expr code = generator.copy(weight, form.code, mapping);
  code = code.isFloat() ? code.bits().resizeUnsigned(32)
                        : code.resize(32) -
                              (format.hasTable ? form.codes.min : format.least);
  return generator.finish(code, b.getI32Type());
}

Value Encoder::createParameter(ImplicitLocOpBuilder &b, const Format &format,
                               Parameter which, RankedTensorType type) {
  Generator generator(b, toSizes(type.getShape()));
  Indices position = generator.coordinates;
  Index number = position.end()[-2];
  position.end()[-2] = number * format.getRowsOf(which);
  IRMapping mapping = mapCoordinates(generator, position);
  if (groupIndex)
    mapping.map(groupIndex, Value(generator.emit(number)));
  return generator.finish(
      convertElement(generator.copy(weight, getParameter(which), mapping),
                     b.getF32Type(), type.getElementType()),
      type.getElementType());
}

/// Builds the lookup table. Entries past the largest code repeat that code's
/// entry.
Value Encoder::createTable(ImplicitLocOpBuilder &b, RankedTensorType type) {
  Generator generator(b, toSizes(type.getShape()));
  IRMapping mapping =
      mapCoordinates(generator, ArrayRef(generator.coordinates).drop_back());
  Expr code = generator.emit(generator.coordinates.back())
                  .to<arith::IndexCastOp>(b.getI64Type()) +
              form.codes.min;
  mapping.map(
      Value(form.tableIndex),
      Value(code.atMost(form.codes.max).resize(form.tableIndex.getWidth())));
  return generator.finish(generator.copy(weight, form.tableEntry, mapping),
                          b.getF32Type());
}

void Encoder::pack(ProductOp op, const Format &format) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  GroupOrder order;
  if (groupIndex) {
    order = GroupOrder::create(b, weight, groupIndex);
    op.getLhsMutable().set(order.reorderColumns(b, op.getLhs()));
    op.getGroupsMutable().assign(order.groups);
  }
  SmallVector<RankedTensorType> types = format.getOperandTypes();
  Value codes = createCodes(b, format, order.rows);
  SmallVector<Value> others;
  for (auto [which, type] :
       llvm::zip(format.getParameters(), llvm::drop_begin(types)))
    others.push_back(createParameter(b, format, which, type));
  if (format.hasTable)
    others.push_back(createTable(b, types.back()));
  op.getRhsMutable().set(PackOp::create(
      b,
      RankedTensorType::get(format.getBytes(), b.getI8Type(), format.getAttr()),
      codes, others));
  op.getScaleMutable().clear();
  op.getZeroPointMutable().clear();
}

void plan::packWeight(ProductOp op, ArrayRef<int64_t> codeRange,
                      ChooseLayout chooseLayout) {
  RankedTensorType type = op.getRhs().getType();
  auto tensors = llvm::filter_to_vector(
      ValueRange{op.getRhs(), op.getScale(), op.getZeroPoint()},
      [](Value tensor) { return tensor != nullptr; });
  std::optional<int64_t> storedBytes = countFrozenBytes(tensors);
  if (!storedBytes || op.getType().getElementTypeBitWidth() != 32 ||
      !type.hasStaticShape() || type.getNumElements() == 0)
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  GenerateOp weight = generateWeight(b, op, codeRange);
  if (!weight)
    return;

  auto tryPacking = [&](Value groupIndex) {
    Encoder encoder(weight, groupIndex,
                    op.getLhsScale() ||
                        op.getType().getElementType().isInteger());
    std::optional<Format> format = encoder.describe();
    if (!format || !chooseLayout(*format, *storedBytes) ||
        static_cast<double>(format->getBytes()) >=
            kMaxGrowth * static_cast<double>(*storedBytes))
      return false;
    encoder.pack(op, *format);
    return true;
  };
  if (!tryPacking(nullptr) && !op.getScale() && !op.getLhsScale())
    if (Value groupIndex = findGroupIndex(weight))
      tryPacking(groupIndex);
  weight.erase();
}
