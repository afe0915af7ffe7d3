//===- Runtime.h - Load and run artifacts ---------------------------------===//
//
// A function that can fail returns a status. opmathGetError then has the
// reason.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_C_RUNTIME_H
#define OPMATH_C_RUNTIME_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using, performance-enum-size): this is C.
typedef struct OpmathProgram OpmathProgram;

typedef enum OpmathStatus {
  OpmathSuccess = 0,
  /// A bad artifact or argument, or a lack of memory.
  OpmathFailure = 1,
  /// The program rejected its data, as for an index out of range.
  OpmathCheckFailed = 2,
} OpmathStatus;
// NOLINTEND(modernize-use-using, performance-enum-size)

/// Loads an artifact from memory, which is not needed afterwards. An artifact
/// holds machine code: load only those that you trust.
OpmathStatus opmathLoad(const void *artifact, size_t bytes,
                        OpmathProgram **program);
void opmathUnload(OpmathProgram *program);

/// Returns the manifest, as JSON that lives as long as the program. An input
/// whose weight the artifact holds is not listed there, and is not passed in
/// calls.
const char *opmathGetManifest(const OpmathProgram *program);

/// Runs the manifest's `function`th function on up to `threads` threads.
/// `buffers` has the dense, row-major inputs, then the outputs. An input of
/// type "index" is an int64_t. An output that "updates" an input is written
/// there, and its own buffer is not used. Calls may overlap, unless the
/// function updates weights that the artifact holds.
OpmathStatus opmathCall(OpmathProgram *program, size_t function,
                        void *const *buffers, int threads);

/// Computes how much device memory `opmathLaunch` needs for its intermediates.
/// Only the "index" inputs in `buffers` are read.
OpmathStatus opmathGetWorkspaceBytes(const OpmathProgram *program,
                                     size_t function, void *const *buffers,
                                     size_t *bytes);

/// Like `opmathCall`, but for an artifact that was compiled for a GPU. Enqueues
/// the kernels on `stream`, a CUstream of the primary context of `device`.
/// Tensors and `workspace` are in that device's memory, and must last until the
/// kernels have run. The call waits only for kernels that check their data, and
/// for the conditions of branches and loops.
OpmathStatus opmathLaunch(OpmathProgram *program, size_t function,
                          void *const *buffers, void *workspace, int device,
                          void *stream);

/// Why the calling thread's last call failed.
const char *opmathGetError(void);

#ifdef __cplusplus
}
#endif

#endif // OPMATH_C_RUNTIME_H
