//===- Quantization.td - Short names for IR/Primitives/Quantization.td ----===//

#ifndef OPMATH_DIALECT_OPS_QUANTIZATION_TD
#define OPMATH_DIALECT_OPS_QUANTIZATION_TD

include "opmath/Dialect/Base.td"
include "opmath/Dialect/IR/Primitives/Quantization.td"

defvar QuantizeOp = Opmath_QuantizeOp;
defvar DifferenceType = Opmath_DifferenceType;
defvar CodeRange = Opmath_CodeRange;
defvar DequantizeOp = Opmath_DequantizeOp;
defvar UnpackOp = Opmath_UnpackOp;

#endif // OPMATH_DIALECT_OPS_QUANTIZATION_TD
