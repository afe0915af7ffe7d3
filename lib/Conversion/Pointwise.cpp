//===- Pointwise.cpp - Lowering of pointwise ops and casts ----------------===//

#include "Lowering.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::opmath;
using arith::CmpIPredicate;

namespace {
/// The elements of an op's operands, and their type in the dialect.
struct Elements {
  Expr operator[](unsigned index) const { return values[index]; }
  bool isUnsigned() const {
    return type.isUnsignedInteger() || type.isInteger(1);
  }

  ArrayRef<Expr> values;
  Type type, resultType;
};

using Formula = Expr (*)(const Elements &);

/// One pattern class serves all pointwise ops, which keeps this file quick to
/// compile.
struct PointwisePattern : ConversionPattern {
  PointwisePattern(const TypeConverter &converter, MLIRContext *context,
                   StringRef name)
      : ConversionPattern(converter, name, 1, context) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<Value> operands,
                  ConversionPatternRewriter &rewriter) const override {
    if (!isReadyToLower(op))
      return failure();
    ImplicitLocOpBuilder b(op->getLoc(), rewriter);
    RankedTensorType result = getTensorType(op->getResult(0));
    GenericBuilder generic(b, result.getShape());
    for (Value operand : operands)
      generic.addInput(operand);
    rewriter.replaceOp(
        op, generic.build(result.getElementType(), [&](ArrayRef<Expr> values) {
          return emitPointwise(op, values);
        }));
    return success();
  }
};
} // namespace

template <typename OpTy>
static Expr unary(const Elements &x) {
  return x[0].apply<OpTy>();
}

template <typename OpTy>
static Expr binary(const Elements &x) {
  return x[0].apply<OpTy>(x[1]);
}

template <typename OpTy>
static Expr approximate(const Elements &x) {
  ImplicitLocOpBuilder &b = x[0].getBuilder();
  return {b, OpTy::create(b, x[0], arith::FastMathFlags::afn)};
}

/// Rounding leaves an integer as it is.
template <typename OpTy>
static Expr rounding(const Elements &x) {
  return x[0].isFloat() ? x[0].apply<OpTy>() : x[0];
}

template <Expr (Expr::*signedCompare)(Expr::Operand) const,
          CmpIPredicate unsignedPredicate>
static Expr comparison(const Elements &x) {
  return x.isUnsigned() ? x[0].compare(unsignedPredicate, x[1])
                        : (x[0].*signedCompare)(x[1]);
}

static Expr convert(const Elements &x) {
  return convertElement(x[0], x.type, x.resultType);
}

static Expr add(const Elements &x) {
  return combineElements(ScatterMode::Sum, x.type, x[0], x[1]);
}

static Expr multiplyAdd(const Elements &x) {
  return x.type.isInteger(1) ? (x[0] & x[1]) | x[2] : x[0].fma(x[1], x[2]);
}

static Expr maximum(const Elements &x) {
  if (!x[0].isFloat())
    return combineElements(ScatterMode::Amax, x.type, x[0], x[1]);
  return x[0].isNaN().select(x[0], x[1].atLeast(x[0]));
}

static Expr minimum(const Elements &x) {
  if (!x[0].isFloat())
    return combineElements(ScatterMode::Amin, x.type, x[0], x[1]);
  return x[0].isNaN().select(x[0], x[1].atMost(x[0]));
}

static Expr guardDivisor(Expr divisor) {
  ImplicitLocOpBuilder &b = divisor.getBuilder();
  return {b, GuardOp::create(b, divisor.differs(0), divisor, divisor.like(1),
                             "integer division by zero")};
}

// The least integer over -1 would trap, so -1 is never the divisor.
static Expr truncDivide(const Elements &x) {
  if (x[0].isFloat())
    return (x[0] / x[1]).apply<math::TruncOp>();
  Expr divisor = guardDivisor(x[1]);
  if (x.isUnsigned())
    return x[0].apply<arith::DivUIOp>(divisor);
  Expr negates = divisor.equals(-1);
  return negates.select(-x[0], x[0] / negates.select(1, divisor));
}

static Expr modulo(const Elements &x) {
  if (x[0].isFloat())
    return x[0] % x[1];
  Expr divisor = guardDivisor(x[1]);
  if (x.isUnsigned())
    return x[0].apply<arith::RemUIOp>(divisor);
  return x[0] % divisor.equals(-1).select(1, divisor);
}

static Expr power(const Elements &x) {
  if (x[0].isFloat())
    return x[0].apply<math::PowFOp>(x[1]);
  // An odd base has order 2^(width - 2) at most, and an even one reaches zero
  // within `width` steps, so squaring once for each bit is enough.
  Expr result = x[0].like(1), square = x[0];
  for (unsigned bit = 0; bit < x[0].getWidth(); ++bit) {
    Expr isSet = (x[1].shiftRightUnsigned(bit) & 1).differs(0);
    result = isSet.select(result * square, result);
    square = square * square;
  }
  if (x.isUnsigned())
    return result;
  return ((x[1] < 0) & x[0].abs().differs(1)).select(0, result);
}

// A shift by the width or more, or by a negative count, shifts everything out.
static Expr shiftLeft(const Elements &x) {
  Expr inRange = x[1].compare(CmpIPredicate::ult, x[0].getWidth());
  return inRange.select(x[0] << inRange.select(x[1], 0), 0);
}

static Expr shiftRight(const Elements &x) {
  Expr inRange = x[1].compare(CmpIPredicate::ult, x[0].getWidth());
  Expr count = inRange.select(x[1], x[0].getWidth() - 1);
  return x.isUnsigned() ? inRange.select(x[0].shiftRightUnsigned(count), 0)
                        : x[0] >> count;
}

template <typename OpTy>
static std::pair<StringRef, Formula> lower(Formula formula) {
  return {OpTy::getOperationName(), formula};
}

static ArrayRef<std::pair<StringRef, Formula>> getFormulas() {
  using X = const Elements &;
  static const std::pair<StringRef, Formula> table[] = {
      lower<CastOp>(convert),
      lower<WidenOp>(convert),
      lower<NarrowOp>(convert),
      lower<BitcastOp>(
          [](X x) { return x[0].bitcast(getSignlessType(x.resultType)); }),

      lower<AddOp>(add),
      lower<SubOp>([](X x) { return x[0] - x[1]; }),
      lower<MulOp>([](X x) { return x[0] * x[1]; }),
      lower<DivOp>([](X x) { return x[0] / x[1]; }),
      lower<FmaOp>(multiplyAdd),
      lower<TruncDivideOp>(truncDivide),
      lower<FmodOp>(modulo),
      lower<PowOp>(power),
      lower<SqrtOp>(unary<math::SqrtOp>),
      lower<NegOp>([](X x) { return -x[0]; }),
      lower<AbsOp>([](X x) { return x.isUnsigned() ? x[0] : x[0].abs(); }),
      lower<FloorOp>(rounding<math::FloorOp>),
      lower<CeilOp>(rounding<math::CeilOp>),
      lower<TruncOp>(rounding<math::TruncOp>),
      lower<RoundOp>(rounding<math::RoundEvenOp>),
      lower<CopysignOp>(binary<math::CopySignOp>),
      lower<MaximumOp>(maximum),
      lower<MinimumOp>(minimum),
      lower<WhereOp>([](X x) { return x[0].select(x[1], x[2]); }),

      lower<ExpOp>(unary<math::ExpOp>),
      lower<Exp2Op>(unary<math::Exp2Op>),
      lower<Expm1Op>(unary<math::ExpM1Op>),
      lower<LogOp>(unary<math::LogOp>),
      lower<Log2Op>(unary<math::Log2Op>),
      lower<Log10Op>(unary<math::Log10Op>),
      lower<Log1pOp>(unary<math::Log1pOp>),
      lower<SinOp>(unary<math::SinOp>),
      lower<CosOp>(unary<math::CosOp>),
      lower<TanOp>(unary<math::TanOp>),
      lower<TanhOp>(unary<math::TanhOp>),
      lower<ErfOp>(unary<math::ErfOp>),
      lower<ErfcOp>(unary<math::ErfcOp>),
      lower<ApproxExpOp>(approximate<math::ExpOp>),
      lower<ApproxErfcOp>(approximate<math::ErfcOp>),
      lower<Atan2Op>(binary<math::Atan2Op>),

      lower<EqOp>([](X x) { return x[0].equals(x[1]); }),
      lower<NeOp>([](X x) { return x[0].differs(x[1]); }),
      lower<LtOp>(comparison<(&Expr::operator<), CmpIPredicate::ult>),
      lower<LeOp>(comparison<(&Expr::operator<=), CmpIPredicate::ule>),
      lower<GtOp>(comparison<(&Expr::operator>), CmpIPredicate::ugt>),
      lower<GeOp>(comparison<(&Expr::operator>=), CmpIPredicate::uge>),
      lower<BitwiseAndOp>(binary<arith::AndIOp>),
      lower<BitwiseOrOp>(binary<arith::OrIOp>),
      lower<BitwiseXorOp>(binary<arith::XOrIOp>),
      lower<BitwiseNotOp>([](X x) { return ~x[0]; }),
      lower<BitwiseLeftShiftOp>(shiftLeft),
      lower<BitwiseRightShiftOp>(shiftRight),
  };
  return table;
}

static Formula findFormula(Operation *op) {
  for (auto [name, formula] : getFormulas())
    if (name == op->getName().getStringRef())
      return formula;
  return nullptr;
}

bool opmath::hasPointwiseFormula(Operation *op) {
  return findFormula(op) != nullptr;
}

Expr opmath::emitPointwise(Operation *op, ArrayRef<Expr> elements) {
  return findFormula(op)({elements,
                          getElementTypeOrSelf(op->getOperands().back()),
                          getElementTypeOrSelf(op->getResult(0))});
}

void opmath::populatePointwiseLowerings(const TypeConverter &converter,
                                        RewritePatternSet &patterns) {
  for (StringRef name : llvm::make_first_range(getFormulas()))
    patterns.add<PointwisePattern>(converter, patterns.getContext(), name);
}
