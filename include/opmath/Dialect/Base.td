//===- Base.td - Short names for IR/Base.td -------------------------------===//
//
// The files in this folder, Ops/ and Composites/ give the records of IR/ names
// without a prefix, in which formulas are easier to read. Those names collide
// with upstream's, so a file that also includes other dialects takes IR/Ops.td
// instead.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_DIALECT_BASE_TD
#define OPMATH_DIALECT_BASE_TD

include "opmath/Dialect/IR/Base.td"

defvar Promoted = Opmath_Promoted;
defvar PromotedTensor = Opmath_PromotedTensor;
defvar Factor = Opmath_Factor;
defvar Rounded = Opmath_Rounded;
defvar Parameter = Opmath_Parameter;
defvar Condition = Opmath_Condition;
defvar OnAll = Opmath_OnAll;
defvar OnNumbers = Opmath_OnNumbers;
defvar OnBits = Opmath_OnBits;
defvar OnFloats = Opmath_OnFloats;
defvar IntegersToFloat = Opmath_IntegersToFloat;
defvar IntegersToLong = Opmath_IntegersToLong;
defvar NeverRounds = Opmath_NeverRounds;
defvar Pointwise = Opmath_Pointwise;
defvar Composite = Opmath_IsComposite;
defvar InfersType = Opmath_InfersType;
defvar BroadcastShape = Opmath_BroadcastShape;
defvar BoolElement = Opmath_BoolElement;
defvar Unary = Opmath_Unary;
defvar Binary = Opmath_Binary;
defvar OneTensor = Opmath_OneTensor;

class HasFoldPolicy<string policy> : Opmath_HasFoldPolicy<policy>;

#endif // OPMATH_DIALECT_BASE_TD
