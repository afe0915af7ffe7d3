//===- Window.td - The geometry of a sliding window -----------------------===//

#ifndef OPMATH_DIALECT_IR_WINDOW_TD
#define OPMATH_DIALECT_IR_WINDOW_TD

include "mlir/IR/AttrTypeBase.td"
include "opmath/Dialect/IR/Base.td"

def Opmath_WindowAttr : AttrDef<Opmath_Dialect, "Window"> {
  let mnemonic = "window";
  let summary = "A window that slides over one to three spatial dimensions";
  let description = [{
    Along each dimension, window `i` has `size` taps, and tap `t` lies at
    `i * stride + t * dilation - padding`. There are as many windows as fit the input with
    `padding` on both sides. With `ceil`, as with PyTorch's `ceil_mode`, the last window may
    pass the padding if it starts before the input's end. No number may exceed 2^30.

    ```mlir
    #opmath.window<size = [3, 3], stride = [2, 2], padding = [1, 1], dilation = [1, 1]>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$size, ArrayRefParameter<"int64_t">:$stride,
                        ArrayRefParameter<"int64_t">:$padding,
                        ArrayRefParameter<"int64_t">:$dilation,
                        DefaultValuedParameter<"bool", "false">:$ceil);
  let assemblyFormat = [{
    `<` `size` `=` `[` $size `]` `,` `stride` `=` `[` $stride `]` `,`
    `padding` `=` `[` $padding `]` `,` `dilation` `=` `[` $dilation `]`
    (`,` `ceil` `=` $ceil^)? `>`
  }];
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    int64_t getRank() const { return std::ssize(getSize()); }
    int64_t countTaps() const;
    /// The distance from the first tap to the last along `dim`, plus one.
    int64_t getSpan(int64_t dim) const {
      return (getSize()[dim] - 1) * getDilation()[dim] + 1;
    }
    /// An input of size `n` has `ceil((n + getSurplus(dim)) / stride)` windows along `dim`.
    int64_t getSurplus(int64_t dim) const;
    /// Whether each window is one element of the input, and each element a window.
    bool isIdentity() const;
  }];
}

#endif // OPMATH_DIALECT_IR_WINDOW_TD
