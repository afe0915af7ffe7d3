//===- Pointwise.td - Pointwise primitives --------------------------------===//

#ifndef OPMATH_DIALECT_OPS_POINTWISE_TD
#define OPMATH_DIALECT_OPS_POINTWISE_TD

include "opmath/Dialect/Base.td"

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

defvar Scaling = (ins Promoted:$self, Factor:$other);

// The importer handles the `alpha` argument of these.
let aten = []<string> in {
def AddOp : Opmath_PointwiseOp<"add", "self + other", OnAll, Binary>;
def SubOp : Opmath_PointwiseOp<"sub", "self - other", OnNumbers, Binary>;
def FmaOp : Opmath_PointwiseOp<"fma", "self * other + addend, rounded once",
    OnAll, (ins Promoted:$self, Promoted:$other, Promoted:$addend)>;
}
def MulOp : Opmath_PointwiseOp<"mul", "self * other", OnAll, Scaling>;
def DivOp : Opmath_PointwiseOp<"div", "True division", IntegersToFloat, Scaling> {
  let aten = ["div.Tensor", "div.Scalar"];
}
def TruncDivideOp : Opmath_PointwiseOp<"trunc_divide",
    "Division, rounded toward zero", OnNumbers, Scaling> {
  let aten = [];
}
def FmodOp : Opmath_PointwiseOp<"fmod", "The remainder with the sign of self",
    OnNumbers, Binary>;
def PowOp : Opmath_PointwiseOp<"pow", "self to the power of exponent",
    OnNumbers, (ins Promoted:$self, Promoted:$exponent)>;
def SqrtOp : Opmath_PointwiseOp<"sqrt", "Square root", IntegersToFloat, Unary>;

class Opmath_ExactOp<string mnemonic, string summary, Opmath_Domain domain,
                     dag inputs = Unary>
    : Opmath_PointwiseOp<mnemonic, summary, domain, inputs, [NeverRounds]>;

def NegOp : Opmath_ExactOp<"neg", "-self", OnNumbers>;
def AbsOp : Opmath_ExactOp<"abs", "Absolute value", OnNumbers>;
def FloorOp : Opmath_ExactOp<"floor", "Rounds down", OnNumbers>;
def CeilOp : Opmath_ExactOp<"ceil", "Rounds up", OnNumbers>;
def TruncOp : Opmath_ExactOp<"trunc", "Rounds toward zero", OnNumbers>;
def RoundOp : Opmath_ExactOp<"round", "Rounds half to even", OnNumbers> {
  let aten = ["round.default"];
}
def CopysignOp : Opmath_ExactOp<"copysign", "self with the sign of other",
    IntegersToFloat, Binary>;
def MaximumOp : Opmath_ExactOp<"maximum",
    "The greater operand, other if they are equal, NaN if either is", OnAll,
    Binary>;
def MinimumOp : Opmath_ExactOp<"minimum",
    "The lesser operand, other if they are equal, NaN if either is", OnAll,
    Binary>;
def WhereOp : Opmath_ExactOp<"where", "condition ? self : other", OnAll,
    (ins Condition:$condition, Promoted:$self, Promoted:$other)> {
  let aten = ["where.self"];
}

//===----------------------------------------------------------------------===//
// Transcendental functions
//===----------------------------------------------------------------------===//

class Opmath_FunctionOp<string mnemonic, string summary, dag inputs = Unary>
    : Opmath_PointwiseOp<mnemonic, summary, IntegersToFloat, inputs>;

def ExpOp : Opmath_FunctionOp<"exp", "e to the power of self">;
def Exp2Op : Opmath_FunctionOp<"exp2", "2 to the power of self">;
def Expm1Op : Opmath_FunctionOp<"expm1", "exp(self) - 1">;
def LogOp : Opmath_FunctionOp<"log", "Natural logarithm">;
def Log2Op : Opmath_FunctionOp<"log2", "Logarithm to base 2">;
def Log10Op : Opmath_FunctionOp<"log10", "Logarithm to base 10">;
def Log1pOp : Opmath_FunctionOp<"log1p", "log(1 + self)">;
def SinOp : Opmath_FunctionOp<"sin", "Sine">;
def CosOp : Opmath_FunctionOp<"cos", "Cosine">;
def TanOp : Opmath_FunctionOp<"tan", "Tangent">;
def TanhOp : Opmath_FunctionOp<"tanh", "Hyperbolic tangent">;
def ErfOp : Opmath_FunctionOp<"erf", "Error function">;
def ErfcOp : Opmath_FunctionOp<"erfc", "1 - erf(self)">;
// For decompositions whose result is rounded to 16 bits. They lower with `fastmath<afn>`.
let aten = []<string> in {
def ApproxExpOp : Opmath_FunctionOp<"approx_exp", "exp, accurate enough for a 16-bit result">;
def ApproxErfcOp : Opmath_FunctionOp<"approx_erfc", "erfc, accurate enough for a 16-bit result">;
}
def Atan2Op : Opmath_FunctionOp<"atan2", "The angle of the point (other, self)",
    Binary>;

//===----------------------------------------------------------------------===//
// Comparisons and bits
//===----------------------------------------------------------------------===//

def EqOp : Opmath_PredicateOp<"eq", "self == other", Binary>;
def NeOp : Opmath_PredicateOp<"ne", "self != other", Binary>;
def LtOp : Opmath_PredicateOp<"lt", "self < other", Binary>;
def LeOp : Opmath_PredicateOp<"le", "self <= other", Binary>;
def GtOp : Opmath_PredicateOp<"gt", "self > other", Binary>;
def GeOp : Opmath_PredicateOp<"ge", "self >= other", Binary>;

def BitwiseAndOp : Opmath_PointwiseOp<"bitwise_and", "self & other", OnBits, Binary>;
def BitwiseOrOp : Opmath_PointwiseOp<"bitwise_or", "self | other", OnBits, Binary>;
def BitwiseXorOp : Opmath_PointwiseOp<"bitwise_xor", "self ^ other", OnBits, Binary>;
def BitwiseNotOp : Opmath_PointwiseOp<"bitwise_not", "~self", OnBits, Unary>;
def BitwiseLeftShiftOp : Opmath_PointwiseOp<"bitwise_left_shift",
    "self << other", OnBits, Binary> {
  let aten = ["bitwise_left_shift", "__lshift__"];
}
def BitwiseRightShiftOp : Opmath_PointwiseOp<"bitwise_right_shift",
    "self >> other", OnBits, Binary> {
  let aten = ["bitwise_right_shift", "__rshift__"];
}

#endif // OPMATH_DIALECT_OPS_POINTWISE_TD
