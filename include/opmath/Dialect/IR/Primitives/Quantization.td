//===- Quantization.td - Quantize and dequantize --------------------------===//

#ifndef OPMATH_DIALECT_IR_PRIMITIVES_QUANTIZATION_TD
#define OPMATH_DIALECT_IR_PRIMITIVES_QUANTIZATION_TD

include "mlir/IR/BuiltinAttributeInterfaces.td"
include "opmath/Dialect/IR/Base.td"

def Opmath_CodeTensor : RankedTensorOf<Opmath_Integers # Opmath_Float8s>;
def Opmath_ZeroPointTensor : RankedTensorOf<Opmath_Integers # Opmath_Floats>;

def Opmath_QuantizeFormula : I32Enum<"QuantizeFormula", "quantize formula", [
    I32EnumCase<"RoundThenShift", 0, "round_then_shift">,
    I32EnumCase<"ShiftThenRound", 1, "shift_then_round">,
    I32EnumCase<"Divide", 2, "divide">]> {
  let cppNamespace = "::mlir::opmath";
}

def Opmath_QuantizeOp : Opmath_Op<"quantize", [AllShapesMatch<["self", "result"]>]> {
  let summary = "Encodes floats as narrow codes";
  let description = [{
    PyTorch's quantize ops round differently, so the op names its formula. The
    value is then clamped to `[min, max]` and cast to the result's type.

    | Formula | Value |
    |---|---|
    | `round_then_shift` | `round(self * (1 / scale)) + zero_point` |
    | `shift_then_round` | `round(self * (1 / scale) + zero_point)` |
    | `divide` | `self / scale + zero_point` |

    The reciprocal is rounded to the scale's type, and the product or quotient to
    `product_type`, which by default is promoted from `self` and `scale`.
    Scales and zero points are laid out as for `opmath.dequantize`.

    ```mlir
    %q = opmath.quantize divide %x, %scale {min = -448.0, max = 448.0}
        : (tensor<4x8xf32>, tensor<f32>) -> tensor<4x8xf8E4M3FN>
    ```
  }];
  let arguments = (ins Opmath_FloatTensor:$self, Opmath_FloatTensor:$scale,
                       Optional<Opmath_ZeroPointTensor>:$zero_point,
                       EnumProp<Opmath_QuantizeFormula>:$formula,
                       F64Attr:$min, F64Attr:$max,
                       OptionalAttr<TypeAttrOf<AnyTypeOf<Opmath_Floats>>>:$product_type);
  let results = (outs Opmath_CodeTensor:$result);
  let assemblyFormat = [{
    $formula operands attr-dict `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// `product_type`, or its default.
    Type getProductElementType();
  }];
}

defvar Opmath_DifferenceType =
    OptionalAttr<TypeAttrOf<AnyTypeOf<Opmath_Integers # Opmath_Floats>>>;

defvar Opmath_CodeRange = OptionalAttr<ConfinedAttr<DenseI64ArrayAttr, [DenseArrayCount<2>]>>;

// It must never get a folder: upstream's passes would call it.
def Opmath_DequantizeOp : Opmath_Op<"dequantize",
    [Opmath_HasFoldPolicy<"Protect">, AllShapesMatch<["self", "result"]>]> {
  let summary = "(self - zero_point) * scale";
  let description = [{
    The difference is taken in `difference_type`, by default the result's
    element type. The product is rounded to the type promoted from that and the
    scale's, and then to the result's.

    A scale or zero point of rank 0 serves the whole tensor. Otherwise it has the
    rank of `self`, and each of its sizes divides that of `self`, which it cuts
    into equal blocks. So `64x1` is one scale per row, and this is one for each
    group of 32:

    ```mlir
    %w = opmath.dequantize %codes, %scale, %zero
        : (tensor<64x128xi8>, tensor<64x4xbf16>, tensor<64x4xi8>) -> tensor<64x128xbf16>
    ```

    `code_range` declares the least and the greatest code. A frozen weight with at most 64
    is packed at its true width, and then a code outside the range is an error.

    The op is pure, so duplicate and dead ones are removed. Its fold policy keeps
    the constant folder from storing its result.
  }];
  let arguments = (ins Opmath_CodeTensor:$self, Opmath_FloatTensor:$scale,
                       Optional<Opmath_ZeroPointTensor>:$zero_point,
                       Opmath_DifferenceType:$difference_type, Opmath_CodeRange:$code_range);
  let results = (outs Opmath_FloatTensor:$result);
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// `difference_type`, or its default.
    Type getDifferenceElementType();
    /// Whether the difference is taken in an integer no wider than the codes.
    bool mayWrap();
  }];
}

def Opmath_UnpackOp : Opmath_Op<"unpack", [Opmath_HasFoldPolicy<"Protect">]> {
  let summary = "Two codes from each byte";
  let description = [{
    The last dimension doubles. Each byte gives `values[byte & 15]`, then `values[byte >> 4]`, or
    with `high_first` the other way round.

    ```mlir
    %codes = opmath.unpack %bytes
        {values = dense<[-8, -7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7]> : tensor<16xi8>}
        : (tensor<64x16xui8>) -> tensor<64x32xi8>
    ```
  }];
  let arguments = (ins StaticShapeTensorOf<[I8, UI8]>:$self,
                       ElementsAttr:$values, UnitAttr:$high_first);
  let results = (outs StaticShapeTensorOf<[I8, F8E4M3FN]>:$result);
  let hasVerifier = 1;
}

#endif // OPMATH_DIALECT_IR_PRIMITIVES_QUANTIZATION_TD
