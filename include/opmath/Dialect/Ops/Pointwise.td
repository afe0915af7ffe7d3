//===- Pointwise.td - Short names for IR/Primitives/Pointwise.td ----------===//

#ifndef OPMATH_DIALECT_OPS_POINTWISE_TD
#define OPMATH_DIALECT_OPS_POINTWISE_TD

include "opmath/Dialect/Base.td"
include "opmath/Dialect/IR/Primitives/Pointwise.td"

defvar Scaling = Opmath_Scaling;
defvar AddOp = Opmath_AddOp;
defvar SubOp = Opmath_SubOp;
defvar FmaOp = Opmath_FmaOp;
defvar MulOp = Opmath_MulOp;
defvar DivOp = Opmath_DivOp;
defvar TruncDivideOp = Opmath_TruncDivideOp;
defvar FmodOp = Opmath_FmodOp;
defvar PowOp = Opmath_PowOp;
defvar SqrtOp = Opmath_SqrtOp;
defvar NegOp = Opmath_NegOp;
defvar AbsOp = Opmath_AbsOp;
defvar FloorOp = Opmath_FloorOp;
defvar CeilOp = Opmath_CeilOp;
defvar TruncOp = Opmath_TruncOp;
defvar RoundOp = Opmath_RoundOp;
defvar CopysignOp = Opmath_CopysignOp;
defvar MaximumOp = Opmath_MaximumOp;
defvar MinimumOp = Opmath_MinimumOp;
defvar WhereOp = Opmath_WhereOp;
defvar ExpOp = Opmath_ExpOp;
defvar Exp2Op = Opmath_Exp2Op;
defvar Expm1Op = Opmath_Expm1Op;
defvar LogOp = Opmath_LogOp;
defvar Log2Op = Opmath_Log2Op;
defvar Log10Op = Opmath_Log10Op;
defvar Log1pOp = Opmath_Log1pOp;
defvar SinOp = Opmath_SinOp;
defvar CosOp = Opmath_CosOp;
defvar TanOp = Opmath_TanOp;
defvar TanhOp = Opmath_TanhOp;
defvar ErfOp = Opmath_ErfOp;
defvar ErfcOp = Opmath_ErfcOp;
defvar ApproxExpOp = Opmath_ApproxExpOp;
defvar ApproxErfcOp = Opmath_ApproxErfcOp;
defvar Atan2Op = Opmath_Atan2Op;
defvar EqOp = Opmath_EqOp;
defvar NeOp = Opmath_NeOp;
defvar LtOp = Opmath_LtOp;
defvar LeOp = Opmath_LeOp;
defvar GtOp = Opmath_GtOp;
defvar GeOp = Opmath_GeOp;
defvar BitwiseAndOp = Opmath_BitwiseAndOp;
defvar BitwiseOrOp = Opmath_BitwiseOrOp;
defvar BitwiseXorOp = Opmath_BitwiseXorOp;
defvar BitwiseNotOp = Opmath_BitwiseNotOp;
defvar BitwiseLeftShiftOp = Opmath_BitwiseLeftShiftOp;
defvar BitwiseRightShiftOp = Opmath_BitwiseRightShiftOp;

#endif // OPMATH_DIALECT_OPS_POINTWISE_TD
