//===- Indexing.td - Reading and writing by index -------------------------===//

#ifndef OPMATH_DIALECT_IR_PRIMITIVES_INDEXING_TD
#define OPMATH_DIALECT_IR_PRIMITIVES_INDEXING_TD

include "opmath/Dialect/IR/Base.td"

def Opmath_IotaOp : Opmath_Op<"iota", [Opmath_HasFoldPolicy<"Recompute">]> {
  let summary = "Each element's position along dim";
  let description = [{
    `sizes` has the result's dynamic sizes.

    ```mlir
    %0 = opmath.iota {dim = 1} : () -> tensor<1x8xi64>
    ```
  }];
  let arguments = (ins Variadic<Index>:$sizes, I64Attr:$dim);
  let results = (outs Opmath_IndexTensor:$result);
  let builders = [OpBuilder<(ins "Type":$type, "uint64_t":$dim), [{
    build($_builder, $_state, type, ValueRange(), dim);
  }]>];
  let hasVerifier = 1;
}

def Opmath_CheckOp : Opmath_Op<"check", [
    SameOperandsAndResultShape, AllTypesMatch<["self", "result"]>]> {
  let summary = "self, for which condition must hold";
  let description = [{
    If any element of `condition` is false, the call fails with `message`. Until it
    does, later ops see a zero in that place.

    ```mlir
    %1 = opmath.check %inRange, %0 {message = "index out of range"}
        : (tensor<3xi1>, tensor<3xi64>) -> tensor<3xi64>
    ```
  }];
  let arguments = (ins RankedTensorOf<[I1]>:$condition, Opmath_Tensor:$self,
                       StrAttr:$message);
}

def Opmath_GatherOp : Opmath_Op<"gather", [Opmath_InfersType]> {
  let summary = "self[indices[0], indices[1], ...]";
  let description = [{
    There is one index tensor for each dimension of `self`, and they broadcast
    to the result's shape. An `iota` passes a dimension through. An index out of
    range, a negative one included, is an error at run time.

    ```mlir
    %2 = opmath.gather %table, %rows, %columns
        : (tensor<100x8xf32>, tensor<3x1xi64>, tensor<1x8xi64>) -> tensor<3x8xf32>
    ```
  }];
  let arguments = (ins Opmath_Tensor:$self,
                       Variadic<Opmath_IndexTensor>:$indices);
}

def Opmath_ScatterMode : I32Enum<"ScatterMode", "way to combine rows", [
    I32EnumCase<"Replace", 0, "replace">,
    I32EnumCase<"Sum", 1, "sum">,
    I32EnumCase<"Prod", 2, "prod">,
    I32EnumCase<"Amax", 3, "amax">,
    I32EnumCase<"Amin", 4, "amin">]> {
  let cppNamespace = "::mlir::opmath";
}

def Opmath_ScatterOp : Opmath_Op<"scatter", [
    AllTypesMatch<["self", "result"]>,
    AllElementTypesMatch<["self", "source"]>]> {
  let summary = "Combines row source[i] into row index[i] of self";
  let description = [{
    The rows are combined in order, each time in the element type. An index out
    of range is an error at run time.

    ```mlir
    %3 = opmath.scatter sum %self, %index, %source
        : (tensor<100x8xf32>, tensor<3xi64>, tensor<3x8xf32>) -> tensor<100x8xf32>
    ```
  }];
  let arguments = (ins Opmath_Tensor:$self, Opmath_IndexTensor:$index,
                       Opmath_Tensor:$source, EnumProp<Opmath_ScatterMode>:$mode);
  let assemblyFormat = [{
    $mode operands attr-dict `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
}

def Opmath_GuardOp : Opmath_Op<"guard", [
    AllTypesMatch<["value", "substitute", "result"]>]> {
  let summary = "A run-time check inside a kernel";
  let description = [{
    Gives `value` if `condition` holds. Otherwise it gives `substitute`, with
    which the kernel can safely go on, and the call fails with `message`. Unlike
    `cf.assert` it is pure, so it does not hinder fusion. Only the back ends
    use it.

    ```mlir
    %2 = opmath.guard %nonzero, %divisor, %one {message = "division by zero"} : i32
    ```
  }];
  let arguments = (ins I1:$condition, AnyTypeOf<[AnySignlessInteger, AnyFloat]>:$value,
                       AnyTypeOf<[AnySignlessInteger, AnyFloat]>:$substitute, StrAttr:$message);
  let results = (outs AnyTypeOf<[AnySignlessInteger, AnyFloat]>:$result);
  let assemblyFormat = "operands attr-dict `:` type($result)";
}

#endif // OPMATH_DIALECT_IR_PRIMITIVES_INDEXING_TD
