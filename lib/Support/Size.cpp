//===- Size.cpp - A size that may depend on the call ----------------------===//

#include "opmath/Support/Size.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::opmath;

/// The value that `estimate` assumes for a symbol: a typical batch size or
/// sequence length.
constexpr int64_t kTypicalSymbol = 64;
constexpr int64_t kMaxEstimate = int64_t{1} << 40;

/// Coefficients saturate at this value. --opmath-verify-limits keeps the sizes
/// of tensors far below it, but counts of work can reach it.
constexpr int64_t kLargest = int64_t{1} << 61;

static int64_t saturate(__int128 number) {
  return static_cast<int64_t>(
      std::clamp<__int128>(number, -kLargest, kLargest));
}

bool Size::Order::operator()(const Factor &lhs, const Factor &rhs) const {
  if (lhs.number != rhs.number)
    return lhs.number < rhs.number;
  return std::ranges::lexicographical_compare(lhs.dividend, rhs.dividend,
                                              *this);
}

bool Size::Order::operator()(const Monomial &lhs, const Monomial &rhs) const {
  if (lhs.size() != rhs.size())
    return lhs.size() < rhs.size();
  return std::ranges::lexicographical_compare(lhs, rhs, *this);
}

bool Size::Order::operator()(const Size &lhs, const Size &rhs) const {
  Size difference = rhs - lhs;
  return !difference.terms.empty() && difference.terms.rbegin()->second > 0;
}

Size::Size(int64_t number) : Size({}, number) {}

Size::Size(Monomial monomial, int64_t coefficient) {
  if (coefficient != 0)
    terms.emplace(std::move(monomial), saturate(coefficient));
}

Size Size::symbol(unsigned position) { return {{Factor{position, {}}}, 1}; }

namespace mlir::opmath {
Size operator+(Size lhs, const Size &rhs) {
  for (const auto &[monomial, coefficient] : rhs.terms)
    lhs.terms[monomial] = saturate(__int128{lhs.terms[monomial]} + coefficient);
  std::erase_if(lhs.terms, [](const auto &term) { return term.second == 0; });
  return lhs;
}

Size operator*(const Size &lhs, const Size &rhs) {
  Size product;
  for (const auto &[left, first] : lhs.terms) {
    for (const auto &[right, second] : rhs.terms) {
      Size::Monomial both;
      std::ranges::merge(left, right, std::back_inserter(both), Size::Order());
      product += Size(std::move(both), saturate(__int128{first} * second));
    }
  }
  return product;
}

bool operator==(const Size &lhs, const Size &rhs) {
  Size::Order precedes;
  return llvm::equal(lhs.terms, rhs.terms, [&](const auto &a, const auto &b) {
    return a.second == b.second && !precedes(a.first, b.first) &&
           !precedes(b.first, a.first);
  });
}
} // namespace mlir::opmath

int64_t Size::get() const {
  assert(isStatic());
  return terms.empty() ? 0 : terms.begin()->second;
}

bool Size::isMultipleOf(int64_t number) const {
  return llvm::all_of(
      terms, [&](const auto &term) { return term.second % number == 0; });
}

std::optional<Size> Size::divide(const Size &divisor) const {
  if (divisor == 0)
    return std::nullopt;
  const auto &[leading, factor] = *divisor.terms.rbegin();
  Size quotient, rest = *this;
  while (rest != 0) {
    const auto &[monomial, coefficient] = *rest.terms.rbegin();
    if (coefficient % factor != 0 ||
        !std::ranges::includes(monomial, leading, Order()))
      return std::nullopt;
    Monomial left;
    std::ranges::set_difference(monomial, leading, std::back_inserter(left),
                                Order());
    if (std::abs(coefficient) == kLargest)
      return std::nullopt;
    Size term(std::move(left), coefficient / factor);
    quotient += term;
    rest = rest - term * divisor;
  }
  return quotient;
}

Size Size::ceilDiv(int64_t divisor) const {
  if (isStatic())
    return llvm::divideCeilSigned(get(), divisor);
  return divide(divisor).value_or(Size({Factor{divisor, {*this}}}, 1));
}

std::optional<Size> Size::evaluate(AffineExpr expr, ArrayRef<Size> dims,
                                   ArrayRef<Size> symbols) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return dims[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return symbols[symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  std::optional<Size> lhs = evaluate(binary.getLHS(), dims, symbols);
  std::optional<Size> rhs = evaluate(binary.getRHS(), dims, symbols);
  if (!lhs || !rhs)
    return std::nullopt;
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return *lhs + *rhs;
  case AffineExprKind::Mul:
    return *lhs * *rhs;
  case AffineExprKind::CeilDiv:
    return rhs->isStatic() && rhs->get() > 0 ? lhs->ceilDiv(rhs->get())
                                             : lhs->divide(*rhs);
  case AffineExprKind::FloorDiv:
    return lhs->divide(*rhs);
  default:
    return std::nullopt;
  }
}

template <typename Number, typename Constant, typename Symbol, typename Divide>
Number Size::fold(Constant constant, Symbol symbol, Divide divide) const {
  Number sum = constant(0);
  for (const auto &[monomial, coefficient] : llvm::reverse(terms)) {
    Number term = constant(1);
    for (const Factor &factor : monomial)
      term = term * (factor.dividend.empty()
                         ? symbol(factor.number)
                         : divide(factor.dividend[0].fold<Number>(
                                      constant, symbol, divide),
                                  factor.number));
    sum = sum + term * constant(coefficient);
  }
  return sum;
}

int64_t Size::estimate() const {
  if (isStatic())
    return get();
  auto value =
      fold<double>([](int64_t number) { return number; },
                   [](int64_t) { return kTypicalSymbol; },
                   [](double a, int64_t b) { return std::ceil(a / b); });
  return static_cast<int64_t>(std::clamp<double>(value, 2, kMaxEstimate));
}

AffineExpr Size::toAffine(MLIRContext *context) const {
  return fold<AffineExpr>(
      [&](int64_t number) { return getAffineConstantExpr(number, context); },
      [&](int64_t position) { return getAffineSymbolExpr(position, context); },
      [](AffineExpr a, int64_t b) { return a.ceilDiv(b); });
}

Expr Size::emit(ImplicitLocOpBuilder &b) const {
  if (isStatic())
    return Expr::index(b, get());
  Block *body = b.getBlock();
  while (!isa<FunctionOpInterface>(body->getParentOp()))
    body = body->getParentOp()->getBlock();
  auto symbols =
      llvm::filter_to_vector(body->getArguments(), [](Value argument) {
        return argument.getType().isIndex();
      });
  return fold<Expr>(
      [&](int64_t number) { return Expr::index(b, number); },
      [&](int64_t position) { return Expr(b, symbols[position]); },
      [](Expr a, int64_t divisor) {
        return (a + (divisor - 1)).apply<arith::DivUIOp>(divisor);
      });
}

OpFoldResult Size::emitOrFold(ImplicitLocOpBuilder &b) const {
  return isStatic() ? OpFoldResult(b.getIndexAttr(get())) : Value(emit(b));
}

SmallVector<int64_t> opmath::toShape(ArrayRef<Size> sizes) {
  return llvm::map_to_vector(sizes, [](const Size &size) {
    return size.isStatic() ? size.get() : ShapedType::kDynamic;
  });
}

Size opmath::multiplyAll(ArrayRef<Size> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), Size(1),
                         std::multiplies());
}

Sizes opmath::getDenseStrides(ArrayRef<Size> sizes) {
  Sizes strides(sizes.size(), 1);
  for (size_t dim = sizes.size(); dim-- > 1;)
    strides[dim - 1] = strides[dim] * sizes[dim];
  return strides;
}

Attribute opmath::getSizesAttr(MLIRContext *context, ArrayRef<Size> sizes) {
  if (llvm::all_of(sizes, std::mem_fn(&Size::isStatic)))
    return DenseI64ArrayAttr::get(context, toShape(sizes));
  SmallVector<AffineExpr> exprs;
  for (const Size &size : sizes)
    exprs.push_back(size.toAffine(context));
  return AffineMapAttr::get(
      AffineMap::inferFromExprList(ArrayRef<AffineExpr>(exprs), context)
          .front());
}

std::optional<Sizes> opmath::parseSizesAttr(Attribute attribute) {
  if (auto array = dyn_cast_or_null<DenseI64ArrayAttr>(attribute))
    return toSizes(array);
  auto map = dyn_cast_or_null<AffineMapAttr>(attribute);
  if (!map || map.getValue().getNumDims() != 0)
    return std::nullopt;
  Sizes symbols = llvm::map_to_vector<4>(
      llvm::seq(map.getValue().getNumSymbols()), Size::symbol);
  Sizes sizes;
  for (AffineExpr expr : map.getValue().getResults()) {
    std::optional<Size> size = Size::evaluate(expr, {}, symbols);
    if (!size)
      return std::nullopt;
    sizes.push_back(*size);
  }
  return sizes;
}
