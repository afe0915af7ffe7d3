//===- Format.td - How a packed weight's bytes give its values ------------===//

#ifndef OPMATH_PLAN_FORMAT_TD
#define OPMATH_PLAN_FORMAT_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/TensorEncoding.td"
include "opmath/Plan/Base.td"

def Plan_FormatAttr : AttrDef<Plan_Dialect, "Format",
    [DeclareAttrInterfaceMethods<VerifiableTensorEncoding>]> {
  let mnemonic = "format";
  let summary = "The encoding of a tensor of bytes that holds a packed weight";
  let description = [{
    The weight has the `shape` of a product's right operand: a batch, then K and N. Its
    element is

        (value - zero_point) * scale * block_scale + offset * block_offset

    where `value` is what a code of `bits` bits stands for:

    | Format | Value |
    |---|---|
    | With `table` | An entry of the f32 table that each matrix has |
    | Else, with fewer than 8 bits | `least` plus the code, as a `code` integer |
    | Else | The bits read as a `code` |

    The five parameters name the types in which they are stored, and each may be absent.
    A column has one `scale`, `zero_point` and `offset` for each `group` rows, and one
    `block_scale` and `block_offset` for each `block` rows.

    `lanes` columns lie side by side in memory, and a multiply step takes `depth` rows
    at once. Plan/Format.h has the order of the bytes.

    ```mlir
    tensor<2560xi8, #opmath_plan.format<[64, 64], bits = 4, code = i8, least = -8,
                                        group = 32, scale = f32, lanes = 16>>
    ```
  }];
  let parameters = (ins
    ArrayRefParameter<"int64_t">:$shape, "int64_t":$bits, "Type":$code,
    DefaultValuedParameter<"int64_t", "0">:$least,
    DefaultValuedParameter<"bool", "false">:$table,
    "int64_t":$group, OptionalParameter<"Type">:$scale,
    OptionalParameter<"Type">:$zero_point, OptionalParameter<"Type">:$offset,
    DefaultValuedParameter<"int64_t", "0">:$block,
    OptionalParameter<"Type">:$block_scale, OptionalParameter<"Type">:$block_offset,
    "int64_t":$lanes, DefaultValuedParameter<"int64_t", "1">:$depth);
  let assemblyFormat = [{
    `<` `[` $shape `]` `,` struct($bits, $code, $least, $table, $group, $scale, $zero_point,
        $offset, $block, $block_scale, $block_offset, $lanes, $depth) `>`
  }];
  let genVerifyDecl = 1;
}

#endif // OPMATH_PLAN_FORMAT_TD
