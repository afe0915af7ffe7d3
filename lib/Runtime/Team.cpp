//===- Team.cpp - Run a function on several threads at once ---------------===//
//
// The threads come from GNU's OpenMP runtime, which PyTorch has already loaded.
// A separate pool would spin against PyTorch's. The library is opened with
// dlopen, because a manylinux wheel could only link a private copy.
//
//===----------------------------------------------------------------------===//

#include "Team.h"

#include <atomic>
#include <dlfcn.h>
#include <fstream>
#include <pthread.h>
#include <sched.h>
#include <sstream>
#include <thread>
#include <unistd.h>
#include <vector>

using namespace mlir::opmath;
using namespace mlir::opmath::runtime;

namespace {
struct OpenMP {
  OpenMP() {
    void *library = dlsym(RTLD_DEFAULT, "GOMP_parallel")
                        ? RTLD_DEFAULT
                        : dlopen("libgomp.so.1", RTLD_NOW);
    auto find = [&]<typename Function>(Function *&function, const char *name) {
      function = reinterpret_cast<Function *>(dlsym(library, name));
    };
    find(parallel, "GOMP_parallel");
    find(getThread, "omp_get_thread_num");
    find(getTeamSize, "omp_get_num_threads");
    find(getProcessorCount, "omp_get_num_procs");
  }

  static const OpenMP &get() {
    static const OpenMP instance;
    return instance;
  }

  /// Null if the system has no OpenMP.
  void (*parallel)(void (*body)(void *), void *data, unsigned threads,
                   unsigned flags) = nullptr;
  int (*getThread)() = nullptr;
  int (*getTeamSize)() = nullptr;
  int (*getProcessorCount)() = nullptr;
};
} // namespace

/// Whether this process has not called exec since it was forked. The fork may
/// have come before this library was loaded.
static bool readIsForked() {
  constexpr unsigned kForkedWithoutExec = 0x40;
  constexpr int kFieldsFromNameToFlags = 6;
  std::string text;
  std::getline(std::ifstream("/proc/self/stat"), text, '\0');
  std::istringstream fields(text.substr(text.rfind(')') + 1));
  for (int field = 0; field < kFieldsFromNameToFlags; ++field)
    fields >> text;
  unsigned flags = 0;
  fields >> flags;
  return (flags & kForkedWithoutExec) != 0;
}

/// After a fork, OpenMP would wait forever for the pool of the thread that
/// forked.
static bool mayHaveLostPool() {
  static std::atomic<bool> isForked = [] {
    pthread_atfork(nullptr, nullptr, [] { isForked = true; });
    return readIsForked();
  }();
  return isForked && gettid() == getpid();
}

static void runOnNewThreads(int threads, TeamWork work, void *data) {
  // Helpers wait until the team's size is known, since creating a thread may
  // fail.
  std::atomic<int> teamSize = 0;
  std::vector<std::jthread> helpers;
  helpers.reserve(threads);
  for (int thread = 1; thread < threads; ++thread) {
    try {
      helpers.emplace_back([=, &teamSize] {
        teamSize.wait(0);
        work(data, thread, teamSize);
      });
    } catch (const std::system_error &) {
      break;
    }
  }
  teamSize = static_cast<int>(helpers.size()) + 1;
  teamSize.notify_all();
  work(data, 0, teamSize);
}

int runtime::countProcessors() {
  // Ask OpenMP if it is there: it may have bound this thread to one processor,
  // but knows of the others.
  if (OpenMP::get().parallel)
    return OpenMP::get().getProcessorCount();
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0
             ? CPU_COUNT(&allowed)
             : CPU_SETSIZE;
}

void runtime::runOnTeam(int threads, TeamWork work, void *data) {
  if (threads == 1)
    return work(data, 0, 1);
  if (!OpenMP::get().parallel || mayHaveLostPool())
    return runOnNewThreads(threads, work, data);
  std::pair job(work, data);
  OpenMP::get().parallel(
      [](void *erased) {
        auto [work, data] = *static_cast<decltype(job) *>(erased);
        work(data, OpenMP::get().getThread(), OpenMP::get().getTeamSize());
      },
      &job, threads, 0);
}
