//===- Arithmetic.td - Composite arithmetic -------------------------------===//

#ifndef OPMATH_DIALECT_IR_COMPOSITES_ARITHMETIC_TD
#define OPMATH_DIALECT_IR_COMPOSITES_ARITHMETIC_TD

include "opmath/Dialect/IR/Base.td"
include "opmath/Dialect/IR/Primitives/Pointwise.td"

def Opmath_AddScaledOp : Opmath_Composite<"add_scaled", "self + alpha * other",
    (ins Opmath_Promoted:$self, Opmath_Promoted:$other, Opmath_Rounded:$alpha), Opmath_OnAll> {
  let aten = [];
}

defvar Opmath_Ternary = (ins Opmath_Promoted:$self, Opmath_Promoted:$tensor1,
    Opmath_Promoted:$tensor2, Opmath_Parameter:$value);

def Opmath_AddcmulOp : Opmath_Composite<"addcmul", "self + value * tensor1 * tensor2",
    Opmath_Ternary, Opmath_OnNumbers>;

def Opmath_AddcdivOp : Opmath_Composite<"addcdiv", "self + value * tensor1 / tensor2",
    Opmath_Ternary>;

def Opmath_LerpOp : Opmath_Composite<"lerp", "self + weight * (end - self)",
    (ins Opmath_Promoted:$self, Opmath_Promoted:$end, Opmath_Parameter:$weight)>;

def Opmath_ReciprocalOp : Opmath_Composite<"reciprocal", "1 / self", Opmath_Unary,
    Opmath_IntegersToFloat>;

def Opmath_RsqrtOp : Opmath_Composite<"rsqrt", "1 / sqrt(self)", Opmath_Unary,
    Opmath_IntegersToFloat>;

def Opmath_PowScalarOp : Opmath_Composite<"pow_scalar", "self to the power of a Python number",
    (ins Opmath_Promoted:$self, Opmath_Promoted:$exponent), Opmath_OnNumbers> {
  let aten = [];
}

def Opmath_ClampMinOp : Opmath_Composite<"clamp_min", "self, but at least min",
    (ins Opmath_Promoted:$self, Opmath_Promoted:$min), Opmath_OnAll>;

def Opmath_ClampMaxOp : Opmath_Composite<"clamp_max", "self, but at most max",
    (ins Opmath_Promoted:$self, Opmath_Promoted:$max), Opmath_OnAll>;

def Opmath_FmaxOp : Opmath_Composite<"fmax", "The greater operand that is not NaN", Opmath_Binary,
    Opmath_OnAll>;

def Opmath_FminOp : Opmath_Composite<"fmin", "The lesser operand that is not NaN", Opmath_Binary,
    Opmath_OnAll>;

def Opmath_SignOp : Opmath_Composite<"sign", "-1, 0 or 1, and 0 for NaN", Opmath_Unary,
    Opmath_OnAll> {
  let aten = ["sign", "sgn"];
}

def Opmath_FracOp : Opmath_Composite<"frac", "self - trunc(self)">;

def Opmath_RemainderOp : Opmath_Composite<"remainder", "The remainder with the sign of other",
    Opmath_Binary, Opmath_OnNumbers>;

def Opmath_FloorDivideOp : Opmath_Composite<"floor_divide", "Division, rounded down",
    Opmath_Scaling, Opmath_OnNumbers>;

#endif // OPMATH_DIALECT_IR_COMPOSITES_ARITHMETIC_TD
