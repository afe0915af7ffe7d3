//===- KernelOps.td - Ops that are the core of a kernel -------------------===//

#ifndef OPMATH_PLAN_KERNELOPS_TD
#define OPMATH_PLAN_KERNELOPS_TD

include "mlir/Interfaces/SideEffectInterfaces.td"
include "opmath/Interfaces/Interfaces.td"
include "opmath/Plan/Format.td"

def Plan_GenerateOp : Op<Plan_Dialect, "generate",
    [Pure, SingleBlock, DeclareOpInterfaceMethods<FoldPolicyOpInterface>]> {
  let summary = "A tensor whose reader computes each element as it needs it";
  let description = [{
    The body gets an element's coordinates, then `tensors`, and yields the element. All
    its types are signless. As the weight of a kernel the tensor is never stored, and
    `vector_dim` is the dimension along which adjacent elements read adjacent memory.

    ```mlir
    %w = opmath_plan.generate %levels, %codes along 1 {
    ^bb0(%k: index, %n: index, %l: tensor<256xf32>, %c: tensor<8x4xi8>):
      %code = tensor.extract %c[%k, %n] : tensor<8x4xi8>
      %i = arith.index_castui %code : i8 to index
      %level = tensor.extract %l[%i] : tensor<256xf32>
      opmath_plan.yield %level : f32
    } : (tensor<256xf32>, tensor<8x4xui8>) -> tensor<8x4xf32>
    ```
  }];
  let arguments = (ins Variadic<AnyRankedTensor>:$tensors, I64Attr:$vector_dim);
  let results = (outs AnyRankedTensor:$result);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $tensors `along` $vector_dim $region attr-dict `:` functional-type(operands, results)
  }];
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    Block::BlockArgListType getCoordinates() {
      return getBody()->getArguments().drop_back(getNumOperands());
    }
    Block::BlockArgListType getTensorArguments() {
      return getBody()->getArguments().take_back(getNumOperands());
    }
    Value getElement() { return getBody()->back().getOperand(0); }
  }];
}

def Plan_YieldOp : Op<Plan_Dialect, "yield", [Pure, Terminator, HasParent<"GenerateOp">]> {
  let summary = "The element of a generated tensor";
  let arguments = (ins AnyTypeOf<[AnySignlessInteger, AnyFloat]>:$element);
  let assemblyFormat = "$element attr-dict `:` type($element)";
}

// The opmath dialect's own definition would bring its enums into this dialect's headers.
def Plan_Window : Attr<CPred<"::llvm::isa<::mlir::opmath::WindowAttr>($_self)">, "window"> {
  let storageType = "::mlir::opmath::WindowAttr";
  let returnType = storageType;
  let convertFromStorage = "$_self";
}

def Plan_ProductOp : Op<Plan_Dialect, "product", [AttrSizedOperandSegments, Pure]> {
  let summary = "`opmath.fused_matmul`, with all that its kernel reads";
  let description = [{
    The left operand may be 8-bit integers with a scale and a zero point for each row, or
    with only a scale for each 32 elements of a row. On a GPU it may be 8-bit floats with a
    scale for each row. The right operand may be generated, or packed.
    A packed one holds its own scales. K and N may be dynamic only if it is neither,
    and nothing is scaled.

    With `picks`, each matrix of the batch has one row, and is multiplied by the matrix of
    `rhs` that it picks. Picks must be in range.

    `groups` says for each row of a packed matrix which group's parameters it takes, and
    never falls. The kernel is fast only if each row takes those of the group that it lies in.

    With `window`, the product is a convolution. `lhs` is then an image, as for `opmath.windows`,
    and each of its windows is a row of the left operand. The padding stands for zero.
  }];
  let arguments = (ins AnyRankedTensor:$lhs, AnyRankedTensor:$rhs,
      Optional<AnyRankedTensor>:$scale, Optional<AnyRankedTensor>:$zero_point,
      Optional<AnyRankedTensor>:$lhs_scale, Optional<AnyRankedTensor>:$lhs_zero_point,
      Optional<1DTensorOf<[I32]>>:$picks, Optional<1DTensorOf<[I32]>>:$groups,
      UnitAttr:$may_round, OptionalAttr<Plan_Window>:$window);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs (`scale` $scale^)? (`zero_point` $zero_point^)? (`lhs_scale` $lhs_scale^)?
    (`lhs_zero_point` $lhs_zero_point^)? (`picks` $picks^)? (`groups` $groups^)? attr-dict
    `:` functional-type(operands, results)
  }];
  let builders = [OpBuilder<(ins "Type":$type, "Value":$lhs, "Value":$rhs, "Value":$scale,
      "Value":$zero_point, "Value":$lhs_scale, "Value":$lhs_zero_point, "Value":$picks,
      "Value":$groups, "UnitAttr":$may_round), [{
    build($_builder, $_state, type, lhs, rhs, scale, zero_point, lhs_scale, lhs_zero_point, picks,
          groups, may_round, WindowAttr());
  }]>, OpBuilder<(ins "Type":$type, "Value":$lhs, "Value":$rhs, "Value":$scale,
      "Value":$zero_point, "Value":$lhs_scale, "Value":$lhs_zero_point, "Value":$picks,
      "Value":$groups, CArg<"bool", "false">:$may_round), [{
    build($_builder, $_state, type, lhs, rhs, scale, zero_point, lhs_scale, lhs_zero_point, picks,
          groups, may_round, WindowAttr());
  }]>];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// The elements of a row that share a scale, where it has several.
    static constexpr int64_t kScaleBlock = 32;
    /// Whether `lhs_scale` varies along K.
    bool isBlockScaled();
    /// Null unless the right operand is packed.
    FormatAttr getFormat() {
      return dyn_cast_or_null<FormatAttr>(getRhs().getType().getEncoding());
    }
  }];
}

def Plan_SortRowsOp : Op<Plan_Dialect, "sort_rows", [Pure]> {
  let summary = "`opmath.argsort`, by a kernel that sorts each row in one thread";
  let arguments = (ins Non0RankedTensorOf<[I32, I64]>:$keys);
  let results = (outs RankedTensorOf<[I64]>:$result);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// The kernel keeps positions as i32.
    static constexpr int64_t kMaxRowLength = INT32_MAX;
  }];
}

def Plan_PackOp : Op<Plan_Dialect, "pack", [Pure]> {
  let summary = "A weight's bytes, as its format lays them out";
  let description = [{
    `codes` has the weight's shape, and the bits of a code in the low end of each element.
    `parameters` are those that the format has, in its order, with one row for each group
    or block. The table comes last.
  }];
  let arguments = (ins RankedTensorOf<[I32]>:$codes, Variadic<AnyRankedTensor>:$parameters);
  let results = (outs 1DTensorOf<[I8]>:$result);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    FormatAttr getFormat() { return dyn_cast_or_null<FormatAttr>(getType().getEncoding()); }
  }];
}

#endif // OPMATH_PLAN_KERNELOPS_TD
