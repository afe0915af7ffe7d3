//===- Casts.td - Constants and conversions -------------------------------===//

#ifndef OPMATH_DIALECT_IR_PRIMITIVES_CASTS_TD
#define OPMATH_DIALECT_IR_PRIMITIVES_CASTS_TD

include "mlir/IR/BuiltinAttributeInterfaces.td"
include "opmath/Dialect/IR/Base.td"

def Opmath_ConstantOp : Opmath_Op<"constant",
    [ConstantLike, AllTypesMatch<["value", "result"]>]> {
  let summary = "A literal tensor";
  let description = [{
    Like `arith.constant`, which is accepted too, but also for `ui8`.

    ```mlir
    %0 = opmath.constant dense<[1, 200]> : tensor<2xui8>
    ```
  }];
  let arguments = (ins ElementsAttr:$value);
  let assemblyFormat = "attr-dict $value";
  let hasFolder = 1;
}

class Opmath_CastOp<string mnemonic, list<Trait> traits = []>
    : Opmath_Op<mnemonic, traits # [SameOperandsAndResultShape]> {
  let arguments = (ins Opmath_Tensor:$self);
  let assemblyFormat = "$self attr-dict `:` type($self) `to` type($result)";
  let builders = [OpBuilder<(ins "Value":$self, "Type":$element), [{
    build($_builder, $_state,
          cast<RankedTensorType>(self.getType()).clone(element), self);
  }]>];
}

def Opmath_CastOp : Opmath_CastOp<"cast",
    [DeclareOpInterfaceMethods<FoldPolicyOpInterface>]> {
  let summary = "A conversion that eager performs";
  let description = [{
    `Tensor.to`, or a conversion that promotion calls for. No precision policy
    drops it. As in eager, a conversion to a narrow float passes through f32,
    and one to `f8E4M3FN` saturates.

    ```mlir
    %1 = opmath.cast %0 : tensor<8xf32> to tensor<8xbf16>
    ```
  }];
  let hasFolder = 1;
}

def Opmath_WidenOp : Opmath_CastOp<"widen", [Opmath_HasFoldPolicy<"Recompute">]> {
  let summary = "Brings an operand into the compute type";
  let description = [{
    Inserted by `--opmath-widen`. It is exact.

    ```mlir
    %1 = opmath.widen %0 : tensor<8xf16> to tensor<8xf32>
    ```
  }];
  let hasVerifier = 1;
}

def Opmath_NarrowOp : Opmath_CastOp<"narrow"> {
  let summary = "Rounds a result from the compute type";
  let description = [{
    Inserted by `--opmath-widen`: the one rounding of an ATen op. The `fused`
    policy may drop it where the value is widened again.

    ```mlir
    %1 = opmath.narrow %0 : tensor<8xf32> to tensor<8xf16>
    ```
  }];
  let hasVerifier = 1;
}

def Opmath_BitcastOp : Opmath_CastOp<"bitcast", [Opmath_HasFoldPolicy<"Recompute">]> {
  let summary = "Reads the same bits as another type of the same width";
  let description = [{
    ```mlir
    %1 = opmath.bitcast %0 : tensor<8xui8> to tensor<8xf8E4M3FN>
    ```
  }];
  let hasVerifier = 1;
}

#endif // OPMATH_DIALECT_IR_PRIMITIVES_CASTS_TD
