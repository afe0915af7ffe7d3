//===- Passes.td - The constant folder ------------------------------------===//

#ifndef OPMATH_FOLDING_PASSES_TD
#define OPMATH_FOLDING_PASSES_TD

include "mlir/Pass/PassBase.td"

def FoldConstantsPass : Pass<"opmath-fold-constants", "::mlir::ModuleOp"> {
  let summary = "Evaluate constant work early, as each op's fold policy allows";
  let description = [{
    Work on literals is compiled for the host and run at once. Work on arguments
    marked `opmath.frozen` moves into a function of its own, which is named by
    `opmath.prepare` and whose results become further arguments.

    The pass looks inside `scf` regions. An op of another dialect that widens a tensor of at most
    8 bits is protected, unless it has a policy of its own.

    Whatever the policies say, a result is not stored if it is larger than both
    `small-bytes` and the constants that it comes from.
  }];
  let options = [
    ListOption<"exclude", "exclude", "std::string",
               "Names of further ops that are never evaluated early">,
    Option<"smallBytes", "small-bytes", "int64_t", "65536",
           "The size up to which a result may outgrow its constants">,
    Option<"remarks", "remarks", "bool", "true",
           "Say which constant ops are kept, and why">,
    Option<"expand", "expand", "bool", "false",
           "Store what protected ops give too, however large">,
    Option<"prepare", "prepare", "bool", "true",
           "Move work on frozen arguments too, and not only evaluate literals">,
  ];
}

def RaiseUnpackPass : Pass<"opmath-raise-unpack", "::mlir::ModuleOp"> {
  let summary = "Recognize the unpacking of four-bit codes";
  let description = [{
    Finds two elementwise functions of the same bytes that are interleaved, with the
    elementwise ops that follow, and runs them on all 256 bytes. If each depends on one
    half of the byte in the same way, and 8 bits hold the results, they become an
    `opmath.unpack`. No result changes.
  }];
}

#endif // OPMATH_FOLDING_PASSES_TD
