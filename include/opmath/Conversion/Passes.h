//===- Passes.h - From opmath to upstream dialects ------------------------===//

#ifndef OPMATH_CONVERSION_PASSES_H
#define OPMATH_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir {
class TypeConverter;
} // namespace mlir

namespace mlir::opmath {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "opmath/Conversion/Passes.h.inc"

/// Has `converter` make tensors of `ui8` signless, and keep all other types.
void populateToLinalgTypeConversions(TypeConverter &converter);

/// The lowerings of `--opmath-convert-to-linalg`, for a dialect conversion. The
/// widening patterns must have been applied.
void populateToLinalgConversionPatterns(const TypeConverter &converter,
                                        RewritePatternSet &patterns);

} // namespace mlir::opmath

#endif // OPMATH_CONVERSION_PASSES_H
