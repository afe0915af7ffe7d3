//===- Compiler.h - Compile IR to an artifact -----------------------------===//

#ifndef OPMATH_C_COMPILER_H
#define OPMATH_C_COMPILER_H

#include "opmath-c/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTNEXTLINE(modernize-use-using): this is C.
typedef struct OpmathCompilation OpmathCompilation;

/// Compiles `source`, which is MLIR's text or bytecode. `options` is null, or
/// has flags of opmath-compile without their dashes: "target=sm_80
/// expand-weights". Whatever the status, `*result` must be freed.
OpmathStatus opmathCompile(const char *source, size_t bytes,
                           const char *options, OpmathCompilation **result);

/// Returns what opmath-compile would write: by default an artifact for
/// `opmathLoad`. The bytes live as long as `compilation`, and are empty after a
/// failure.
const char *opmathGetOutput(const OpmathCompilation *compilation,
                            size_t *bytes);

/// The errors and warnings, with their source lines.
const char *opmathGetMessages(const OpmathCompilation *compilation);

void opmathFreeCompilation(OpmathCompilation *compilation);

#ifdef __cplusplus
}
#endif

#endif // OPMATH_C_COMPILER_H
