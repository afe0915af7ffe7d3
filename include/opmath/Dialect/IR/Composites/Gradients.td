//===- Gradients.td - Gradients of activations ----------------------------===//

#ifndef OPMATH_DIALECT_IR_COMPOSITES_GRADIENTS_TD
#define OPMATH_DIALECT_IR_COMPOSITES_GRADIENTS_TD

include "opmath/Dialect/IR/Base.td"

class Opmath_Gradient<string function, dag inputs = Opmath_Unary,
    Opmath_Domain domain = Opmath_OnFloats>
    : Opmath_Composite<function # "_backward", "The gradient of " # function,
                       !con((ins Opmath_Promoted:$grad_output), inputs), domain>;

def Opmath_TanhBackwardOp : Opmath_Gradient<"tanh", (ins Opmath_Promoted:$output)>;

def Opmath_SigmoidBackwardOp : Opmath_Gradient<"sigmoid", (ins Opmath_Promoted:$output)>;

def Opmath_ThresholdBackwardOp : Opmath_Gradient<"threshold",
    (ins Opmath_Promoted:$self, Opmath_Parameter:$threshold), Opmath_OnNumbers>;

def Opmath_HardtanhBackwardOp : Opmath_Gradient<"hardtanh",
    (ins Opmath_Promoted:$self, Opmath_Parameter:$min_val, Opmath_Parameter:$max_val)>;

def Opmath_LeakyReluBackwardOp : Opmath_Gradient<"leaky_relu",
    (ins Opmath_Promoted:$self, Opmath_Parameter:$negative_slope)>;

def Opmath_HardsigmoidBackwardOp : Opmath_Gradient<"hardsigmoid">;

def Opmath_HardswishBackwardOp : Opmath_Gradient<"hardswish">;

def Opmath_SiluBackwardOp : Opmath_Gradient<"silu">;

def Opmath_LogSigmoidBackwardOp : Opmath_Gradient<"log_sigmoid">;

def Opmath_SoftplusBackwardOp : Opmath_Gradient<"softplus",
    (ins Opmath_Promoted:$self, Opmath_Parameter:$beta, Opmath_Parameter:$threshold)>;

def Opmath_MishBackwardOp : Opmath_Gradient<"mish">;

def Opmath_EluBackwardOp : Opmath_Gradient<"elu",
    (ins Opmath_Promoted:$self, Opmath_Parameter:$alpha, Opmath_Parameter:$scale,
         Opmath_Parameter:$input_scale)>;

def Opmath_EluResultBackwardOp : Opmath_Gradient<"elu_result",
    (ins Opmath_Promoted:$output, Opmath_Parameter:$alpha, Opmath_Parameter:$scale,
         Opmath_Parameter:$input_scale)> {
  let summary = "The gradient of elu, from its result";
  let aten = [];
}

def Opmath_GeluBackwardOp : Opmath_Gradient<"gelu">;

def Opmath_GeluTanhBackwardOp : Opmath_Gradient<"gelu_tanh"> {
  let aten = [];
}

def Opmath_GluBackwardOp : Opmath_Gradient<"glu", Opmath_Binary> {
  let summary = "The gradient of glu for its second half";
  let aten = [];
}

def Opmath_LogitBackwardOp : Opmath_Gradient<"logit",
    (ins Opmath_Promoted:$self, Opmath_Parameter:$eps)>;

#endif // OPMATH_DIALECT_IR_COMPOSITES_GRADIENTS_TD
