//===- Form.cpp - A weight as codes and their parameters ------------------===//

#include "Form.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "opmath/Conversion/Elements.h"
#include "opmath/Dialect/Ops.h"
#include "opmath/Plan/Format.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

FormFinder::FormFinder(GenerateOp op, BodyAnalysis &analysis, Value groupIndex,
                       bool needsIntegers)
    : b(op.getLoc(), &op.getBody()->back()), analysis(analysis),
      groupIndex(groupIndex), needsIntegers(needsIntegers),
      rowDim(op.getType().getRank() - 2),
      rows(op.getType().getDimSize(rowDim)) {}

int64_t FormFinder::countSharingRows(Value parameter) {
  int64_t run = analysis.getRun(parameter, rowDim);
  if (!groupIndex || run == 0)
    return std::gcd(run, rows);
  return analysis.getRunWithout(parameter, rowDim, groupIndex) == 0
             ? rows / (Interval::of(analysis, groupIndex, false).max + 1)
             : 1;
}

bool FormFinder::isParameter(Value value) {
  int64_t count = countSharingRows(value);
  return count == rows || count % kNibbleRows == 0;
}

Expr FormFinder::extend(Value integer, bool isSigned) {
  Expr value(b, integer);
  return isSigned ? value.resize(64) : value.resizeUnsigned(64);
}

Expr FormFinder::toParameter(Value value) {
  return convertElement({b, value}, value.getType(), b.getF32Type());
}

void FormFinder::multiply(Form &form, Expr factor) {
  form.scale = form.scale ? form.scale * factor : factor;
  if (form.offset)
    form.offset = form.offset * factor;
}

/// Folds a constant zero point into the codes or the table, so that it need not
/// be stored.
static void foldConstantZeroPoint(Form &form) {
  FloatAttr number;
  if (!form.zeroPoint ||
      !matchPattern(Value(form.zeroPoint), m_Constant(&number)))
    return;
  if (form.tableEntry) {
    form.tableEntry = form.tableEntry - std::exchange(form.zeroPoint, {});
    return;
  }
  double zero = number.getValueAsDouble();
  if (form.code.isFloat() || !number.getValue().isInteger() ||
      std::abs(zero) > UINT8_MAX || !form.codes.isWithin(INT8_MIN, UINT8_MAX))
    return;
  auto shift = static_cast<int64_t>(zero);
  Interval shifted{form.codes.min - shift, form.codes.max - shift};
  if (!shifted.findType(number.getContext()).isInteger(8))
    return;
  form.code = form.code - shift;
  form.codes = shifted;
  form.zeroPoint = {};
}

void FormFinder::add(Form &form, Expr addend) {
  if (matchPattern(Value(addend), m_AnyZeroFloat()))
    return;
  if (form.scale)
    form.offset = form.offset ? form.offset + addend : addend;
  else
    form.zeroPoint = form.zeroPoint ? form.zeroPoint - addend : -addend;
  foldConstantZeroPoint(form);
}

/// Treats `value` as an entry of a lookup table, if it varies within the matrix
/// only through one integer of fewer than `bitsWithout` bits.
void FormFinder::tryTable(Form &form, Value value, int64_t bitsWithout) {
  auto varies = [&](Value scalar) {
    return analysis.getRun(scalar, rowDim) != 0 ||
           analysis.getRun(scalar, rowDim + 1) != 0;
  };
  // Each iteration replaces the latest value of the frontier with its inputs. A
  // check ends the search, since it might fail for an entry that no code uses.
  SetVector<Value> frontier;
  frontier.insert(value);
  while (!frontier.empty() && llvm::all_of(frontier, llvm::IsaPred<OpResult>)) {
    Value latest = *llvm::max_element(frontier, [](Value lhs, Value rhs) {
      return lhs.getDefiningOp()->isBeforeInBlock(rhs.getDefiningOp());
    });
    if (frontier.size() == 1 && latest.getType().isInteger()) {
      for (bool isSigned : {false, true}) {
        Interval codes = Interval::of(analysis, latest, isSigned);
        if (codes.countBits() >= std::min<int64_t>(bitsWithout, 9))
          continue;
        bitsWithout = codes.countBits();
        form.tableIndex = {b, latest};
        form.code = extend(latest, isSigned);
        form.codes = codes;
      }
    }
    if (latest.getDefiningOp<GuardOp>())
      return;
    frontier.remove(latest);
    frontier.insert_range(
        llvm::filter_to_vector(getInputs(latest.getDefiningOp()), varies));
  }
}

std::optional<Form> FormFinder::findInIntegerArithmetic(Operation *arithmetic,
                                                        bool isSigned) {
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(arithmetic))
    return std::nullopt;
  Value codes = arithmetic->getOperand(0), other = arithmetic->getOperand(1);
  if (!isParameter(other) && !isa<arith::SubIOp>(arithmetic))
    std::swap(codes, other);
  Interval lhs = Interval::of(analysis, codes, isSigned),
           rhs = Interval::of(analysis, other, isSigned);
  if (!isParameter(other) || !lhs.isWithin(INT16_MIN, INT16_MAX) ||
      !rhs.isWithin(INT16_MIN, INT16_MAX))
    return std::nullopt;

  // The op must not wrap around.
  int64_t width = codes.getType().getIntOrFloatBitWidth();
  int64_t low = isSigned ? llvm::minIntN(width) : 0,
          high =
              llvm::maxIntN(std::min<int64_t>(width + (isSigned ? 0 : 1), 64));
  for (int64_t x : {lhs.min, lhs.max}) {
    for (int64_t y : {rhs.min, rhs.max}) {
      int64_t result = isa<arith::MulIOp>(arithmetic)   ? x * y
                       : isa<arith::AddIOp>(arithmetic) ? x + y
                                                        : x - y;
      if (result < low || result > high)
        return std::nullopt;
    }
  }

  Form form = findInInteger(codes, isSigned);
  Expr parameter = extend(other, isSigned).to<arith::SIToFPOp>(b.getF32Type());
  if (isa<arith::MulIOp>(arithmetic))
    multiply(form, parameter);
  else
    add(form, isa<arith::AddIOp>(arithmetic) ? parameter : -parameter);
  return form;
}

Form FormFinder::findInInteger(Value value, bool isSigned) {
  Interval own = Interval::of(analysis, value, isSigned);
  Operation *source = needsIntegers ? nullptr : value.getDefiningOp();
  if (isa_and_nonnull<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp>(
          source)) {
    Value input = source->getOperand(0);
    bool isInputSigned = !isa<arith::ExtUIOp>(source);
    Interval before = Interval::of(analysis, input, isInputSigned);
    if (before.min == own.min && before.max == own.max)
      return findInInteger(input, isInputSigned);
  }
  if (std::optional<Form> form =
          source ? findInIntegerArithmetic(source, isSigned) : std::nullopt)
    return *form;

  Form form;
  form.code = extend(value, isSigned);
  form.codes = own;
  Expr number = form.code;
  if (source)
    tryTable(form, value, own.countBits());
  if (form.tableIndex)
    form.tableEntry = number.to<arith::SIToFPOp>(b.getF32Type());
  return form;
}

std::optional<Form> FormFinder::findInProduct(Value lhs, Value rhs) {
  if (!isParameter(rhs))
    std::swap(lhs, rhs);
  if (!isParameter(rhs))
    return std::nullopt;
  Form form = find(lhs);
  multiply(form, toParameter(rhs));
  return form;
}

std::optional<Form> FormFinder::findInArithmetic(Operation *arithmetic) {
  OperandRange operands = arithmetic->getOperands();
  auto findNegated = [&](Value value) {
    Form form = find(value);
    multiply(form, Expr::constant(b, b.getF32Type(), -1));
    return form;
  };
  if (isa<arith::NegFOp>(arithmetic))
    return findNegated(operands[0]);
  if (isa<arith::MulFOp>(arithmetic))
    return findInProduct(operands[0], operands[1]);

  std::optional<Form> form;
  if (isa<arith::DivFOp>(arithmetic) && isParameter(operands[1])) {
    form = find(operands[0]);
    Expr divisor = toParameter(operands[1]);
    form->scale = (form->scale ? form->scale : divisor.like(1)) / divisor;
    if (form->offset)
      form->offset = form->offset / divisor;
  } else if (isa<math::FmaOp>(arithmetic) && isParameter(operands[2])) {
    form = findInProduct(operands[0], operands[1]);
    if (form)
      add(*form, toParameter(operands[2]));
  } else if (isa<arith::AddFOp, arith::SubFOp>(arithmetic)) {
    bool subtracts = isa<arith::SubFOp>(arithmetic);
    if (isParameter(operands[1])) {
      form = find(operands[0]);
      Expr addend = toParameter(operands[1]);
      add(*form, subtracts ? -addend : addend);
    } else if (isParameter(operands[0])) {
      form = subtracts ? findNegated(operands[1]) : find(operands[1]);
      add(*form, toParameter(operands[0]));
    }
  }
  return form;
}

Form FormFinder::find(Value value) {
  if (value.getType().isInteger())
    return findInInteger(value, /*isSigned=*/true);
  Operation *source = value.getDefiningOp();
  int64_t width = value.getType().getIntOrFloatBitWidth();
  // A product may skip the rounding of its weight to 16 bits.
  if (isa_and_nonnull<arith::ExtFOp, arith::TruncFOp>(source) && width >= 16)
    return find(source->getOperand(0));
  if (isa_and_nonnull<arith::SIToFPOp, arith::UIToFPOp>(source))
    return findInInteger(source->getOperand(0), isa<arith::SIToFPOp>(source));
  if (std::optional<Form> form =
          source ? findInArithmetic(source) : std::nullopt)
    return *form;

  Form form;
  form.code = {b, value};
  if (source)
    tryTable(form, value, width);
  if (form.tableIndex)
    form.tableEntry = toParameter(value);
  return form;
}

/// Adds the factors of `value` to `factors`, and returns whether their product
/// must be negated.
bool FormFinder::collectFactors(Value value, SmallVectorImpl<Expr> &factors) {
  Operation *source = value.getDefiningOp();
  if (!isa_and_nonnull<arith::MulFOp, arith::DivFOp, arith::NegFOp>(source)) {
    factors.emplace_back(b, value);
    return false;
  }
  bool negates = collectFactors(source->getOperand(0), factors);
  if (isa<arith::MulFOp>(source))
    return negates != collectFactors(source->getOperand(1), factors);
  if (isa<arith::DivFOp>(source))
    factors.push_back(Expr::constant(b, value.getType(), 1) /
                      source->getOperand(1));
  return negates != isa<arith::NegFOp>(source);
}

std::pair<Expr, Expr> FormFinder::splitParameter(Value parameter) {
  SmallVector<Expr> factors;
  bool negates = collectFactors(parameter, factors);
  Expr fine, coarse;
  for (Expr factor : factors) {
    Expr &part =
        countSharingRows(factor) == countSharingRows(parameter) ? fine : coarse;
    part = part ? part * factor : factor;
  }
  if (!fine || !coarse)
    return {};
  return {fine, negates ? -coarse : coarse};
}
