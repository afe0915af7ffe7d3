//===- Workspace.cpp - Memory for the intermediates of a call -------------===//

#include "Workspace.h"

#include <pthread.h>

using namespace mlir::opmath::runtime;

namespace {
struct Pool {
  /// The pool is never destroyed, since threads may still make calls while the
  /// process exits.
  static Pool &get() {
    static Pool *pool = [] {
      // A forked child must not inherit the mutex while another thread holds
      // it.
      auto unlock = [] { get().mutex.unlock(); };
      pthread_atfork([] { get().mutex.lock(); }, unlock, unlock);
      return new Pool;
    }();
    return *pool;
  }

  std::mutex mutex;
  std::list<Allocation> idle;
};
} // namespace

Workspace::Workspace(size_t bytes, size_t spareBytes) {
  Pool &pool = Pool::get();
  if (std::scoped_lock lock(pool.mutex); !pool.idle.empty())
    borrowed.splice(borrowed.begin(), pool.idle, pool.idle.begin());
  if (borrowed.empty() || borrowed.front().size() < bytes) {
    borrowed.clear();
    borrowed.emplace_back(bytes + spareBytes);
  }
}

Workspace::~Workspace() {
  Pool &pool = Pool::get();
  std::scoped_lock lock(pool.mutex);
  pool.idle.splice(pool.idle.begin(), borrowed);
}

void Workspace::releaseIdle() {
  Pool &pool = Pool::get();
  std::scoped_lock lock(pool.mutex);
  pool.idle.clear();
}
