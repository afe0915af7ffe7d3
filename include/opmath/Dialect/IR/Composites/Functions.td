//===- Functions.td - Composite elementary functions ----------------------===//

#ifndef OPMATH_DIALECT_IR_COMPOSITES_FUNCTIONS_TD
#define OPMATH_DIALECT_IR_COMPOSITES_FUNCTIONS_TD

include "opmath/Dialect/IR/Base.td"

class Opmath_CompositeFunction<string mnemonic, string summary, dag inputs = Opmath_Unary>
    : Opmath_Composite<mnemonic, summary, inputs, Opmath_IntegersToFloat>;

def Opmath_AtanOp : Opmath_CompositeFunction<"atan", "Inverse tangent">;

def Opmath_AsinOp : Opmath_CompositeFunction<"asin", "Inverse sine">;

def Opmath_AcosOp : Opmath_CompositeFunction<"acos", "Inverse cosine">;

def Opmath_SinhOp : Opmath_CompositeFunction<"sinh", "Hyperbolic sine">;

def Opmath_CoshOp : Opmath_CompositeFunction<"cosh", "Hyperbolic cosine">;

def Opmath_AsinhOp : Opmath_CompositeFunction<"asinh", "Inverse hyperbolic sine">;

def Opmath_AcoshOp : Opmath_CompositeFunction<"acosh", "Inverse hyperbolic cosine">;

def Opmath_AtanhOp : Opmath_CompositeFunction<"atanh", "Inverse hyperbolic tangent">;

def Opmath_HypotOp : Opmath_Composite<"hypot", "sqrt(self^2 + other^2), without overflow",
    Opmath_Binary>;

def Opmath_LogaddexpOp : Opmath_Composite<"logaddexp", "log(exp(self) + exp(other))",
    Opmath_Binary>;

def Opmath_XlogyOp : Opmath_CompositeFunction<"xlogy", "self * log(other), and 0 where self is",
    Opmath_Binary>;

#endif // OPMATH_DIALECT_IR_COMPOSITES_FUNCTIONS_TD
