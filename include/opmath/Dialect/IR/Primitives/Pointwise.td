//===- Pointwise.td - Pointwise primitives --------------------------------===//

#ifndef OPMATH_DIALECT_IR_PRIMITIVES_POINTWISE_TD
#define OPMATH_DIALECT_IR_PRIMITIVES_POINTWISE_TD

include "opmath/Dialect/IR/Base.td"

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

defvar Opmath_Scaling = (ins Opmath_Promoted:$self, Opmath_Factor:$other);

// The importer handles the `alpha` argument of these.
let aten = []<string> in {
def Opmath_AddOp : Opmath_PointwiseOp<"add", "self + other", Opmath_OnAll, Opmath_Binary>;
def Opmath_SubOp : Opmath_PointwiseOp<"sub", "self - other", Opmath_OnNumbers, Opmath_Binary>;
def Opmath_FmaOp : Opmath_PointwiseOp<"fma", "self * other + addend, rounded once",
    Opmath_OnAll, (ins Opmath_Promoted:$self, Opmath_Promoted:$other, Opmath_Promoted:$addend)>;
}
def Opmath_MulOp : Opmath_PointwiseOp<"mul", "self * other", Opmath_OnAll, Opmath_Scaling>;
def Opmath_DivOp : Opmath_PointwiseOp<"div", "True division", Opmath_IntegersToFloat,
    Opmath_Scaling> {
  let aten = ["div.Tensor", "div.Scalar"];
}
def Opmath_TruncDivideOp : Opmath_PointwiseOp<"trunc_divide",
    "Division, rounded toward zero", Opmath_OnNumbers, Opmath_Scaling> {
  let aten = [];
}
def Opmath_FmodOp : Opmath_PointwiseOp<"fmod", "The remainder with the sign of self",
    Opmath_OnNumbers, Opmath_Binary>;
def Opmath_PowOp : Opmath_PointwiseOp<"pow", "self to the power of exponent",
    Opmath_OnNumbers, (ins Opmath_Promoted:$self, Opmath_Promoted:$exponent)>;
def Opmath_SqrtOp : Opmath_PointwiseOp<"sqrt", "Square root", Opmath_IntegersToFloat, Opmath_Unary>;

class Opmath_ExactOp<string mnemonic, string summary, Opmath_Domain domain,
                     dag inputs = Opmath_Unary>
    : Opmath_PointwiseOp<mnemonic, summary, domain, inputs, [Opmath_NeverRounds]>;

def Opmath_NegOp : Opmath_ExactOp<"neg", "-self", Opmath_OnNumbers>;
def Opmath_AbsOp : Opmath_ExactOp<"abs", "Absolute value", Opmath_OnNumbers>;
def Opmath_FloorOp : Opmath_ExactOp<"floor", "Rounds down", Opmath_OnNumbers>;
def Opmath_CeilOp : Opmath_ExactOp<"ceil", "Rounds up", Opmath_OnNumbers>;
def Opmath_TruncOp : Opmath_ExactOp<"trunc", "Rounds toward zero", Opmath_OnNumbers>;
def Opmath_RoundOp : Opmath_ExactOp<"round", "Rounds half to even", Opmath_OnNumbers> {
  let aten = ["round.default"];
}
def Opmath_CopysignOp : Opmath_ExactOp<"copysign", "self with the sign of other",
    Opmath_IntegersToFloat, Opmath_Binary>;
def Opmath_MaximumOp : Opmath_ExactOp<"maximum",
    "The greater operand, other if they are equal, NaN if either is", Opmath_OnAll,
    Opmath_Binary>;
def Opmath_MinimumOp : Opmath_ExactOp<"minimum",
    "The lesser operand, other if they are equal, NaN if either is", Opmath_OnAll,
    Opmath_Binary>;
def Opmath_WhereOp : Opmath_ExactOp<"where", "condition ? self : other", Opmath_OnAll,
    (ins Opmath_Condition:$condition, Opmath_Promoted:$self, Opmath_Promoted:$other)> {
  let aten = ["where.self"];
  let description = [{
    ```mlir
    %3 = opmath.where %0, %1, %2 : (tensor<4x8xi1>, tensor<4x8xf16>, f64) -> tensor<4x8xf16>
    ```
  }];
}

//===----------------------------------------------------------------------===//
// Transcendental functions
//===----------------------------------------------------------------------===//

class Opmath_FunctionOp<string mnemonic, string summary, dag inputs = Opmath_Unary>
    : Opmath_PointwiseOp<mnemonic, summary, Opmath_IntegersToFloat, inputs>;

def Opmath_ExpOp : Opmath_FunctionOp<"exp", "e to the power of self">;
def Opmath_Exp2Op : Opmath_FunctionOp<"exp2", "2 to the power of self">;
def Opmath_Expm1Op : Opmath_FunctionOp<"expm1", "exp(self) - 1">;
def Opmath_LogOp : Opmath_FunctionOp<"log", "Natural logarithm">;
def Opmath_Log2Op : Opmath_FunctionOp<"log2", "Logarithm to base 2">;
def Opmath_Log10Op : Opmath_FunctionOp<"log10", "Logarithm to base 10">;
def Opmath_Log1pOp : Opmath_FunctionOp<"log1p", "log(1 + self)">;
def Opmath_SinOp : Opmath_FunctionOp<"sin", "Sine">;
def Opmath_CosOp : Opmath_FunctionOp<"cos", "Cosine">;
def Opmath_TanOp : Opmath_FunctionOp<"tan", "Tangent">;
def Opmath_TanhOp : Opmath_FunctionOp<"tanh", "Hyperbolic tangent">;
def Opmath_ErfOp : Opmath_FunctionOp<"erf", "Error function">;
def Opmath_ErfcOp : Opmath_FunctionOp<"erfc", "1 - erf(self)">;
// For decompositions whose result is rounded to 16 bits. They lower with `fastmath<afn>`.
let aten = []<string> in {
def Opmath_ApproxExpOp : Opmath_FunctionOp<"approx_exp",
    "exp, accurate enough for a 16-bit result">;
def Opmath_ApproxErfcOp : Opmath_FunctionOp<"approx_erfc",
    "erfc, accurate enough for a 16-bit result">;
}
def Opmath_Atan2Op : Opmath_FunctionOp<"atan2", "The angle of the point (other, self)",
    Opmath_Binary>;

//===----------------------------------------------------------------------===//
// Comparisons and bits
//===----------------------------------------------------------------------===//

def Opmath_EqOp : Opmath_PredicateOp<"eq", "self == other", Opmath_Binary>;
def Opmath_NeOp : Opmath_PredicateOp<"ne", "self != other", Opmath_Binary>;
def Opmath_LtOp : Opmath_PredicateOp<"lt", "self < other", Opmath_Binary>;
def Opmath_LeOp : Opmath_PredicateOp<"le", "self <= other", Opmath_Binary>;
def Opmath_GtOp : Opmath_PredicateOp<"gt", "self > other", Opmath_Binary>;
def Opmath_GeOp : Opmath_PredicateOp<"ge", "self >= other", Opmath_Binary>;

def Opmath_BitwiseAndOp : Opmath_PointwiseOp<"bitwise_and", "self & other", Opmath_OnBits,
    Opmath_Binary>;
def Opmath_BitwiseOrOp : Opmath_PointwiseOp<"bitwise_or", "self | other", Opmath_OnBits,
    Opmath_Binary>;
def Opmath_BitwiseXorOp : Opmath_PointwiseOp<"bitwise_xor", "self ^ other", Opmath_OnBits,
    Opmath_Binary>;
def Opmath_BitwiseNotOp : Opmath_PointwiseOp<"bitwise_not", "~self", Opmath_OnBits, Opmath_Unary>;
def Opmath_BitwiseLeftShiftOp : Opmath_PointwiseOp<"bitwise_left_shift",
    "self << other", Opmath_OnBits, Opmath_Binary> {
  let aten = ["bitwise_left_shift", "__lshift__"];
}
def Opmath_BitwiseRightShiftOp : Opmath_PointwiseOp<"bitwise_right_shift",
    "self >> other", Opmath_OnBits, Opmath_Binary> {
  let aten = ["bitwise_right_shift", "__rshift__"];
}

#endif // OPMATH_DIALECT_IR_PRIMITIVES_POINTWISE_TD
