//===- Expr.cpp - Arithmetic IR written as C++ expressions ----------------===//

#include "opmath/Support/Expr.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::opmath;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

Expr Expr::constant(ImplicitLocOpBuilder &builder, Type type, Operand number) {
  if (number.value)
    return {builder, number.value};
  Type element = getElementTypeOrSelf(type);
  TypedAttr attr;
  if (isa<FloatType>(element)) {
    attr = builder.getFloatAttr(
        element,
        number.isReal ? number.real : static_cast<double>(number.integer));
  } else {
    unsigned width = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
    attr =
        builder.getIntegerAttr(element, APInt(64, number.integer).trunc(width));
  }
  if (auto vector = dyn_cast<VectorType>(type))
    attr = DenseElementsAttr::get(vector, static_cast<Attribute>(attr));
  return {builder, arith::ConstantOp::create(builder, attr)};
}

int64_t Expr::getLanes() const {
  auto vector = dyn_cast<VectorType>(getType());
  return vector ? vector.getNumElements() : 1;
}

Expr Expr::resize(unsigned width) const {
  Type element = builder->getIntegerType(width);
  return width > getWidth() ? to<arith::ExtSIOp>(element)
                            : to<arith::TruncIOp>(element);
}

Expr Expr::resizeUnsigned(unsigned width) const {
  return width > getWidth() ? to<arith::ExtUIOp>(builder->getIntegerType(width))
                            : resize(width);
}

Expr Expr::operator-() const {
  return isFloat() ? apply<arith::NegFOp>() : like(0) - *this;
}

Expr Expr::operator+(Operand rhs) const {
  return isFloat() ? apply<arith::AddFOp>(rhs) : apply<arith::AddIOp>(rhs);
}

Expr Expr::operator-(Operand rhs) const {
  return isFloat() ? apply<arith::SubFOp>(rhs) : apply<arith::SubIOp>(rhs);
}

Expr Expr::operator*(Operand rhs) const {
  return isFloat() ? apply<arith::MulFOp>(rhs) : apply<arith::MulIOp>(rhs);
}

Expr Expr::operator/(Operand rhs) const {
  return isFloat() ? apply<arith::DivFOp>(rhs) : apply<arith::DivSIOp>(rhs);
}

Expr Expr::operator%(Operand rhs) const {
  return isFloat() ? apply<arith::RemFOp>(rhs) : apply<arith::RemSIOp>(rhs);
}

Expr Expr::compare(CmpIPredicate predicate, Operand rhs) const {
  return {*builder,
          builder->createOrFold<arith::CmpIOp>(predicate, value, like(rhs))};
}

Expr Expr::compare(CmpFPredicate real, CmpIPredicate integer,
                   Operand rhs) const {
  if (!isFloat())
    return compare(integer, rhs);
  return {*builder,
          builder->createOrFold<arith::CmpFOp>(real, value, like(rhs))};
}

Expr Expr::operator<(Operand rhs) const {
  return compare(CmpFPredicate::OLT, CmpIPredicate::slt, rhs);
}

Expr Expr::operator<=(Operand rhs) const {
  return compare(CmpFPredicate::OLE, CmpIPredicate::sle, rhs);
}

Expr Expr::operator>(Operand rhs) const {
  return compare(CmpFPredicate::OGT, CmpIPredicate::sgt, rhs);
}

Expr Expr::operator>=(Operand rhs) const {
  return compare(CmpFPredicate::OGE, CmpIPredicate::sge, rhs);
}

Expr Expr::equals(Operand rhs) const {
  return compare(CmpFPredicate::OEQ, CmpIPredicate::eq, rhs);
}

Expr Expr::differs(Operand rhs) const {
  return compare(CmpFPredicate::UNE, CmpIPredicate::ne, rhs);
}

Expr Expr::isNaN() const {
  return compare(CmpFPredicate::UNO, CmpIPredicate::ne, *this);
}

Expr Expr::select(Operand yes, Operand no) const {
  Expr model(*builder, yes.value ? yes.value : no.value);
  return {*builder, builder->createOrFold<arith::SelectOp>(
                        value, model.like(yes), model.like(no))};
}

Expr Expr::atLeast(Operand bound) const {
  Expr limit = like(bound);
  return isFloat() ? (limit > *this).select(limit, *this)
                   : apply<arith::MaxSIOp>(limit);
}

Expr Expr::atMost(Operand bound) const {
  Expr limit = like(bound);
  return isFloat() ? (limit < *this).select(limit, *this)
                   : apply<arith::MinSIOp>(limit);
}

Expr Expr::abs() const {
  return isFloat() ? apply<math::AbsFOp>() : apply<math::AbsIOp>();
}

Expr Expr::copySign(Operand sign) const {
  return apply<math::CopySignOp>(sign);
}

Expr Expr::fma(Operand factor, Operand addend) const {
  return isFloat() ? apply<math::FmaOp>(factor, addend)
                   : *this * factor + addend;
}
