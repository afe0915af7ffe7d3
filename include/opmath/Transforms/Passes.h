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

/// The same with the options of its passes.
void buildNumericsPipeline(OpPassManager &manager,
                           const WidenPassOptions &widening,
                           const DecomposePassOptions &decomposing,
                           const FuseDequantizePassOptions &fusing);

//===----------------------------------------------------------------------===//
// Patterns, for compilers that run their own drivers
//===----------------------------------------------------------------------===//
//
// Widening, decomposing and sinking may share one set. All leave an op that is
// marked `opmath.keep` alone.

/// Those of `--opmath-widen`, under the precision policy of each op's module.
void populateWideningPatterns(RewritePatternSet &patterns);

/// Those of `--opmath-decompose`, with the patterns of each loaded dialect's
/// DecompositionInterface. They match only ops that have been widened, and for
/// which `shouldDecompose`, if it is given, returns true.
void populateDecompositionPatterns(
    RewritePatternSet &patterns,
    const std::function<bool(Operation *)> &shouldDecompose = nullptr);

/// Those of `--opmath-sink-dequantize`.
void populateSinkDequantizePatterns(RewritePatternSet &patterns);

/// Those of `--opmath-fuse-dequantize`. Apply them after sinking has ended.
void populateFuseDequantizePatterns(RewritePatternSet &patterns);

} // namespace mlir::opmath

#endif // OPMATH_TRANSFORMS_PASSES_H
