//===- Passes.td - Passes on the opmath dialect ---------------------------===//

#ifndef OPMATH_TRANSFORMS_PASSES_TD
#define OPMATH_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def VerifyLimitsPass : Pass<"opmath-verify-limits"> {
  let summary = "Reject tensors and sizes that are too large to compile";
  let description = [{
    A tensor may have 64 dimensions, and 2^40 elements, where a size of 0 counts as 1. A
    formula for a dynamic size may have 256 terms when it is multiplied out, and 1000
    operators, and must be at most 2^40 when all its symbols are 1. That holds for affine
    maps and for ops on `index`. Every named pipeline starts with this pass.
  }];
}

def InlineCallsPass : Pass<"opmath-inline-calls", "::mlir::ModuleOp"> {
  let summary = "Inline calls, and fold nothing";
  let description = [{
    Upstream's `--inline` also canonicalizes, which widens constant weights. This pass only
    inlines functions of one block, and erases the private ones that it leaves unused.

    A recursive call is an error. With `only-quantized` it is left alone, as is each call that
    neither takes nor computes with a quantized weight.
  }];
  let options = [
    Option<"onlyQuantized", "only-quantized", "bool", "false",
           "Inline only the calls that could separate a dequantize from its product">,
  ];
}

def KeepStoredOrderPass : Pass<"opmath-keep-stored-order"> {
  let summary = "Move a permutation from a product's weight to its other operand or its result";
  let description = [{
    `einsum` joins dimensions in the order of their letters, which would copy the
    weight and scatter its blocks. The weight is the operand that is quantized, or
    else the larger one.
  }];
}

def RaiseDequantizePass : Pass<"opmath-raise-dequantize"> {
  let summary = "Recognize a dequantize that is spelt as a cast, a difference and a product";
  let description = [{
    Matches `(codes - zero_point) * scale` on 8-bit codes, with or without the zero point,
    and with the casts and views that tracing leaves in between. That changes no result.

    The operand of a product or an embedding bag may be any chain of views, concatenations,
    casts, scales, divisors and offsets. Only there are the roundings in between dropped.
    The pass runs before `--opmath-widen`.
  }];
  let dependentDialects = ["OpmathDialect"];
}

def PropagateLayoutsPass : Pass<"opmath-propagate-layouts"> {
  let summary = "Keep the channels last from one convolution or pool to the next";
  let description = [{
    Convolution and pooling decompose into ops on images whose channels come last, between
    two permutations. This pass gives that layout to the pointwise ops, reductions, slices
    and concatenations that follow them. The permutations then cancel, and the layout changes
    only where such a chain begins or ends. The pass runs before `--opmath-widen`.
  }];
  let options = [
    ListOption<"keep", "keep", "std::string", "Names of ops that will not be decomposed">,
  ];
  let dependentDialects = ["OpmathDialect"];
}

def WidenPass : Pass<"opmath-widen", "::mlir::ModuleOp"> {
  let summary = "Insert every promotion cast and opmath cast";
  let description = [{
    For each op with the opmath interface, converts the operands to the compute
    type and rounds the results back. Python scalars become 0-dim tensors. Under
    the `native` policy the compute type is the promoted type, so nothing widens.
    The policy is recorded on the module for the passes that follow.
  }];
  let options = [
    Option<"precision", "precision", "std::string", "",
           "eager, fused or native. By default the module's, or else eager">,
    ListOption<"keep", "keep", "std::string",
               "Names of ops to mark `opmath.keep`, and so to leave without casts">,
  ];
  let dependentDialects = ["OpmathDialect", "::mlir::tensor::TensorDialect"];
}

def DecomposePass : Pass<"opmath-decompose"> {
  let summary = "Rewrite composite ops as primitives";
  let description = [{
    A composite that has not been widened is an error, since its formula would
    round at every step.

    `keep` and `exclude` also apply to the composites that other formulas use.
  }];
  let options = [
    ListOption<"keep", "keep", "std::string",
               "Names of ops to mark `opmath.keep`, and so to leave whole">,
    ListOption<"exclude", "exclude", "std::string",
               "Names of composites whose parts are marked `opmath.excluded`, and so never folded">,
  ];
  let dependentDialects = ["OpmathDialect"];
}

def SimplifyCastsPass : Pass<"opmath-simplify-casts"> {
  let summary = "Remove casts that change no value";
  let description = [{
    Under the `fused` policy it also drops each `opmath.narrow` whose result is
    widened again. An `opmath.cast` that rounds always stays.
  }];
}

def SinkDequantizePass : Pass<"opmath-sink-dequantize"> {
  let summary = "Move dequantize past views, gathers and casts, toward the op that computes with it";
  let description = [{
    It also passes padding with zeros. A gather moves before any pointwise ops on a quantized table.
  }];
  let dependentDialects = ["::mlir::tensor::TensorDialect"];
}

def FuseDequantizePass : Pass<"opmath-fuse-dequantize"> {
  let summary = "Make matrix products and embedding bags read their operands in the stored type";
  let description = [{
    Turns `opmath.matmul` into `opmath.fused_matmul`, which absorbs a dequantized
    weight, and exact conversions of either operand. `opmath.embedding_bag` absorbs
    the same from its table.
  }];
  let options = [
    Option<"remarks", "remarks", "bool", "true",
           "Say why, where a product reads a dequantized weight and cannot absorb it">,
  ];
}

def VerifyContractPass : Pass<"opmath-verify-contract"> {
  let summary = "Reject IR that would not keep eager's numerics";
  let description = [{
    Rejects composites, ops that have not been widened, and fast-math flags that
    would let a later pass change a result. It accepts any op that is marked `opmath.keep`.
  }];
}

#endif // OPMATH_TRANSFORMS_PASSES_TD
