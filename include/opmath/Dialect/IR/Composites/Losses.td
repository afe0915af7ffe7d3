//===- Losses.td - Losses and their gradients -----------------------------===//

#ifndef OPMATH_DIALECT_IR_COMPOSITES_LOSSES_TD
#define OPMATH_DIALECT_IR_COMPOSITES_LOSSES_TD

include "opmath/Dialect/IR/Base.td"

defvar Opmath_Pair = (ins Opmath_PromotedTensor:$self, Opmath_PromotedTensor:$target);

class Opmath_Loss<string mnemonic, string term, dag parameters = (ins)>
    : Opmath_ReductionOp<mnemonic, "sum(" # term # ") / divisor", Opmath_OnFloats,
                         !con(Opmath_Pair, (ins Opmath_Parameter:$divisor), parameters),
                         [Opmath_IsComposite]>;

class Opmath_LossGradient<string loss, dag parameters = (ins)>
    : Opmath_Composite<loss # "_backward", "The gradient of " # loss,
                       !con((ins Opmath_Promoted:$grad_output), Opmath_Pair,
                            (ins Opmath_Parameter:$divisor), parameters)> {
  let aten = [];
}

def Opmath_MseLossOp : Opmath_Loss<"mse_loss", "(self - target)^2">;

def Opmath_MseLossBackwardOp : Opmath_LossGradient<"mse_loss">;

def Opmath_SmoothL1LossOp : Opmath_Loss<"smooth_l1_loss", "huber / beta",
    (ins Opmath_Parameter:$beta)>;

def Opmath_SmoothL1LossBackwardOp : Opmath_LossGradient<"smooth_l1_loss",
    (ins Opmath_Parameter:$beta)>;

def Opmath_HuberLossOp : Opmath_Loss<"huber_loss", "quadratic within delta, then linear",
    (ins Opmath_Parameter:$delta)>;

def Opmath_HuberLossBackwardOp : Opmath_LossGradient<"huber_loss", (ins Opmath_Parameter:$delta)>;

def Opmath_SoftMarginLossOp : Opmath_Loss<"soft_margin_loss", "log(1 + exp(-self * target))">;

def Opmath_SoftMarginLossBackwardOp : Opmath_LossGradient<"soft_margin_loss">;

def Opmath_BinaryCrossEntropyOp : Opmath_Loss<"binary_cross_entropy",
    "-weight * (target * log(self) + (1 - target) * log(1 - self))",
    (ins Opmath_Parameter:$weight)>;

def Opmath_BinaryCrossEntropyBackwardOp
    : Opmath_LossGradient<"binary_cross_entropy", (ins Opmath_Parameter:$weight)>;

#endif // OPMATH_DIALECT_IR_COMPOSITES_LOSSES_TD
