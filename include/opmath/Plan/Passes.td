//===- Passes.td - From linalg to kernels and launches --------------------===//

#ifndef OPMATH_PLAN_PASSES_TD
#define OPMATH_PLAN_PASSES_TD

include "mlir/Pass/PassBase.td"

def NormalizeControlFlowPass : Pass<"opmath-normalize-control-flow", "::mlir::func::FuncOp"> {
  let summary = "Leave only control flow that the runtime can follow";
  let description = [{
    The runtime launches kernels and reads flags, but computes nothing. So each `scf.for` and
    `scf.while` becomes an `scf.while` that only tests the first tensor that it carries. Scalars
    that `scf` ops carry or give become tensors of rank 0, which kernels compute. A slice at an
    offset that depends on data becomes a gather or a scatter.
  }];
  let dependentDialects = [
    "::mlir::opmath::OpmathDialect", "::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect",
  ];
}

def RequireSizesPass : Pass<"opmath-require-sizes", "::mlir::func::FuncOp"> {
  let summary = "List what the dynamic sizes must satisfy on each call";
  let description = [{
    Types cannot say that one `?` equals another, or that a slice lies within its source.
    Where the formulas do not show it either, the runtime checks before any kernel runs.
  }];
  let dependentDialects = ["::mlir::opmath::plan::PlanDialect"];
}

def InlineOperandsPass : Pass<"opmath-inline-operands", "::mlir::func::FuncOp"> {
  let summary = "Have kernels compute the operands that are wider than their data";
  let description = [{
    The weight of a product, the table of a bag or a gather, and the keys and values of
    attention may be any expression of views, lookups, casts and arithmetic. Where one is
    1.5 times as large as the data that it is made from, it becomes an `opmath_plan.generate`,
    which its reader computes a few elements at a time. So do matrices that an index picks.
  }];
  let dependentDialects = [
    "::mlir::opmath::plan::PlanDialect", "::mlir::arith::ArithDialect",
    "::mlir::math::MathDialect", "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect",
  ];
}

def StorePreparedPass : Pass<"opmath-store-prepared", "::mlir::ModuleOp"> {
  let summary = "Have `main` take prepared weights in place of their sources";
  let description = [{
    Where `main` reads a named weight only through `prepare`, that work moves into a function
    `store`, and its results become the last named arguments of `main`. `opmath.export` runs
    `store`, so that an artifact holds each weight once, as its kernels read it.
  }];
}

def DigestPreparedPass : Pass<"opmath-digest-prepared", "::mlir::ModuleOp"> {
  let summary = "Mark each result of `prepare` with a digest of how it is computed";
  let description = [{
    The result's attribute `opmath_plan.recipe` has the digest and the arguments that it reads.
    Programs whose recipes are equal can share one packed copy of a weight.
  }];
  let dependentDialects = ["::mlir::opmath::plan::PlanDialect"];
}

def LowerGeneratePass : Pass<"opmath-lower-generate"> {
  let summary = "Store a generated tensor for the readers that cannot compute it";
  let dependentDialects = ["::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"];
}

def InlineProducersPass : Pass<"opmath-inline-producers"> {
  let summary = "Have concatenations and the updates of scatters computed where they are read";
  let description = [{
    A concatenation of a few parts that only pointwise ops read becomes an `opmath_plan.generate`,
    which then fuses with them. So do the pointwise ops that only a scatter's updates need. A rotary
    embedding and the write into a cache are then one kernel. That suits a GPU, where a launch costs
    more than a choice for each element.
  }];
  let dependentDialects = [
    "::mlir::opmath::plan::PlanDialect", "::mlir::arith::ArithDialect",
    "::mlir::math::MathDialect", "::mlir::tensor::TensorDialect",
  ];
}

def SplitReductionsPass : Pass<"opmath-split-reductions"> {
  let summary = "Split a long reduction with few results in two steps";
  let description = [{
    The number of parts depends on the shape alone, so the result is the same for any
    number of threads. The pointwise ops that make the operand are split with it, so that
    they still fuse into the reduction.
  }];
}

def FuseLinalgPass : Pass<"opmath-fuse-linalg"> {
  let summary = "Fuse pointwise linalg ops into their consumers";
  let description = [{
    Also drops dimensions of size 1, and moves reshapes out of the way of fusion.
    A value is computed twice only where that is cheaper than storing it.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect",
  ];
}

def ResolveViewsPass : Pass<"opmath-resolve-views", "::mlir::func::FuncOp"> {
  let summary = "Turn each chain of views into one strided window";
  let description = [{
    Reshapes, slices, transposes and broadcasts become an `opmath_plan.view` of a
    tensor that owns its memory. A copy is inserted where strides cannot describe
    a view, and where a result or a part of a concatenation is not already
    computed by a kernel that can write it in place. A scatter that alone reads the
    argument that it updates works in place.
  }];
  let dependentDialects = [
    "::mlir::opmath::plan::PlanDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::tensor::TensorDialect",
  ];
}

def OutlineKernelsPass : Pass<"opmath-outline-kernels", "::mlir::ModuleOp"> {
  let summary = "Group ops into kernels";
  let description = [{
    A kernel is a matrix product with its epilogue, the packing of a weight,
    attention, an embedding bag, a scatter, a single `linalg.generic`, or several that
    can run one row at a time, such as the passes of a softmax.
  }];
  let options = [
    Option<"maxRowBytes", "max-row-bytes", "int64_t", "0",
           "If not 0, the most that a kernel may keep of one row's intermediates">,
  ];
  let dependentDialects = ["::mlir::opmath::plan::PlanDialect"];
}

def WarnWidenedPass : Pass<"opmath-warn-widened", "::mlir::ModuleOp"> {
  let summary = "Warn of each weight of which a kernel stores a wider copy";
  let description = [{
    It counts bytes. A wider copy is a buffer of over 64 KiB that is 1.5 times as large as
    all that it is made from, whatever the types and the ops. A weight is an argument that is
    frozen, or whose location is a name, as in `%w: tensor<8x8xi8> loc("layer.weight")`, or
    whose copy a product, a bag or attention reads as its weight.
  }];
}

def PlanMemoryPass : Pass<"opmath-plan-memory", "::mlir::ModuleOp"> {
  let summary = "Place every tensor, and turn functions into lists of launches";
  let description = [{
    Intermediates share one workspace, and reuse its memory once they are dead.
    Identical kernels are merged.
  }];
  let options = [
    Option<"alignment", "alignment", "int64_t", "0",
           "If not 0, that of a function's arguments, from which each kernel is told its own">,
    Option<"ordersChecks", "order-checks", "bool", "true",
           "Whether a check that fails must keep all later kernels from running">,
  ];
  let dependentDialects = ["::mlir::opmath::plan::PlanDialect"];
}

#endif // OPMATH_PLAN_PASSES_TD
