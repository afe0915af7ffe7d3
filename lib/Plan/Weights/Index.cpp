//===- Index.cpp - Coordinates as sums of digits --------------------------===//

#include "opmath/Plan/Weights/Index.h"

using namespace mlir;
using namespace mlir::opmath;
using namespace mlir::opmath::plan;

/// The extent of a dynamic dimension: more elements than any memory holds.
constexpr uint64_t kUnboundedExtent = uint64_t{1} << 62;

bool Index::Term::operator<(const Term &other) const {
  auto getKey = [](const Term &term) {
    return std::tuple(term.source.getAsOpaquePointer(), term.divisor,
                      term.extent, term.coefficient);
  };
  return getKey(*this) < getKey(other);
}

std::pair<Index::Term, Index::Term> Index::Term::split(uint64_t radix) const {
  return {{source, divisor, radix, coefficient, false},
          {source, divisor * radix, llvm::divideCeil(extent, radix),
           coefficient * radix, isLeading}};
}

Index Index::of(Value source, int64_t bound) {
  Index index;
  index.add({source, 1,
             ShapedType::isStatic(bound) ? static_cast<uint64_t>(bound)
                                         : kUnboundedExtent,
             1, true});
  return index;
}

uint64_t Index::getMax() const {
  uint64_t greatest = constant;
  for (const Term &term : terms)
    greatest = llvm::SaturatingMultiplyAdd(term.coefficient, term.extent - 1,
                                           greatest);
  return greatest;
}

/// Adds `term`, and merges it with an adjacent digit of the same source.
void Index::add(Term term) {
  if (term.coefficient == 0 || term.extent <= 1)
    return;
  auto isBelow = [](const Term &low, const Term &high) {
    return low.source == high.source && !low.isLeading &&
           high.divisor == low.divisor * low.extent &&
           high.coefficient == low.coefficient * low.extent;
  };
  for (Term &other : terms) {
    if (!isBelow(term, other) && !isBelow(other, term))
      continue;
    auto [low, high] =
        isBelow(term, other) ? std::pair(term, other) : std::pair(other, term);
    terms.erase(&other);
    return add({low.source, low.divisor,
                llvm::SaturatingMultiply(low.extent, high.extent),
                low.coefficient, high.isLeading});
  }
  terms.push_back(term);
}

Index Index::operator+(const Index &other) const {
  Index sum = *this;
  sum.constant += other.constant;
  for (const Term &term : other.terms)
    sum.add(term);
  return sum;
}

Index Index::operator*(uint64_t factor) const {
  Index product(constant * factor);
  for (Term term : terms) {
    term.coefficient *= factor;
    product.add(term);
  }
  return product;
}

Index Index::operator-(uint64_t number) const {
  Index difference = *this;
  difference.constant -= number;
  return difference;
}

std::pair<Index, Index>
Index::divide(uint64_t divisor,
              function_ref<Value(const Index &)> materialize) const {
  Index quotient(constant / divisor), rest(constant % divisor);
  auto addToQuotient = [&](Term term) {
    term.coefficient /= divisor;
    quotient.add(term);
  };
  for (const Term &term : terms) {
    uint64_t radix = divisor / std::gcd(divisor, term.coefficient);
    if (radix == 1) {
      addToQuotient(term);
    } else if (term.extent > radix &&
               (term.isLeading || term.extent % radix == 0)) {
      auto [low, high] = term.split(radix);
      rest.add(low);
      addToQuotient(high);
    } else {
      rest.add(term);
    }
  }
  if (rest.getMax() < divisor)
    return {quotient, rest};
  uint64_t bound = std::min(rest.getMax(), kUnboundedExtent) + 1;
  auto [carry, remainder] = of(materialize(rest), static_cast<int64_t>(bound))
                                .divide(divisor, materialize);
  return {quotient + carry, remainder};
}

Expr Index::emit(ImplicitLocOpBuilder &b) const {
  Expr sum = Expr::index(b, static_cast<int64_t>(constant));
  for (const Term &term : terms) {
    Expr digit = Expr(b, term.source).apply<arith::DivUIOp>(term.divisor);
    if (!term.isLeading)
      digit = digit.apply<arith::RemUIOp>(term.extent);
    sum = digit * term.coefficient + sum;
  }
  return sum;
}
