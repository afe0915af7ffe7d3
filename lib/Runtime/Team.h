//===- Team.h - Run a function on several threads at once -----------------===//

#ifndef OPMATH_LIB_RUNTIME_TEAM_H
#define OPMATH_LIB_RUNTIME_TEAM_H

namespace mlir::opmath::runtime {

/// The processors that the calling thread's team may run on.
int countProcessors();

using TeamWork = void (*)(void *data, int thread, int teamSize);

/// Calls `work` on up to `threads` threads, the caller's among them, and waits
/// for them all.
void runOnTeam(int threads, TeamWork work, void *data);

} // namespace mlir::opmath::runtime

#endif // OPMATH_LIB_RUNTIME_TEAM_H
