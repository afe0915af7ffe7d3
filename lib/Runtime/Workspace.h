//===- Workspace.h - Memory for the intermediates of a call ---------------===//

#ifndef OPMATH_LIB_RUNTIME_WORKSPACE_H
#define OPMATH_LIB_RUNTIME_WORKSPACE_H

#include "opmath/Runtime/Program.h"

#include <list>

namespace mlir::opmath::runtime {

/// Borrows memory from a pool that all programs share. The pool therefore grows
/// with the number of overlapping calls, and not with the number of programs.
class Workspace {
public:
  /// Borrows at least `bytes`. A new allocation gets `spareBytes` more, for
  /// later calls.
  Workspace(size_t bytes, size_t spareBytes);
  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;
  ~Workspace();

  std::byte *data() const { return borrowed.front().data(); }

  /// Frees the memory that no call is using.
  static void releaseIdle();

private:
  /// Holds one element. A list node moves to and from the pool without
  /// allocating.
  std::list<Allocation> borrowed;
};

} // namespace mlir::opmath::runtime

#endif // OPMATH_LIB_RUNTIME_WORKSPACE_H
