//===- Passes.h - Passes on the opmath dialect ----------------------------===//

#ifndef OPMATH_TRANSFORMS_PASSES_H
#define OPMATH_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::opmath {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "opmath/Transforms/Passes.h.inc"

/// From ATen ops to widened primitives, with weights fused into their products.
/// An empty `precision` stands for the module's.
void buildNumericsPipeline(OpPassManager &manager, StringRef precision);

/// Builds the same pipeline with explicit options for its passes.
void buildNumericsPipeline(OpPassManager &manager,
                           const WidenPassOptions &widening,
                           const DecomposePassOptions &decomposing,
                           const FuseDequantizePassOptions &fusing);

//===----------------------------------------------------------------------===//
// Patterns, for compilers that run their own drivers
//===----------------------------------------------------------------------===//
//
// The widening, decomposition and sinking patterns may share one set. No
// pattern changes an op that is marked `opmath.keep`.

/// Adds the patterns of `--opmath-widen`. They follow the precision policy of
/// each op's module.
void populateWideningPatterns(RewritePatternSet &patterns);

/// Adds the patterns of `--opmath-decompose`, and those of each loaded
/// dialect's DecompositionInterface. They match only ops that have been
/// widened. If `shouldDecompose` is given, it must also return true for the op.
void populateDecompositionPatterns(
    RewritePatternSet &patterns,
    const std::function<bool(Operation *)> &shouldDecompose = nullptr);

/// Adds the patterns of `--opmath-sink-dequantize`.
void populateSinkDequantizePatterns(RewritePatternSet &patterns);

/// Adds the patterns of `--opmath-fuse-dequantize`. Apply them only after the
/// sinking patterns have converged.
void populateFuseDequantizePatterns(RewritePatternSet &patterns);

} // namespace mlir::opmath

#endif // OPMATH_TRANSFORMS_PASSES_H
