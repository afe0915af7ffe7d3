//===- Call.cpp - Run a function's launches on a team of threads ----------===//
//
// One team of threads works for the whole call, and spins between launches.
// Each thread gets a fixed share of a kernel's tasks, so it finds its weights
// in its own cache on the next call. In a long kernel, a thread that finishes
// early steals from the others. While a thread waits, it prefetches the start
// of its next weights.
//
//===----------------------------------------------------------------------===//

#include "Team.h"
#include "Workspace.h"
#include "opmath/Runtime/Program.h"

#include <algorithm>
#include <atomic>
#include <thread>

using namespace mlir::opmath::runtime;

/// After this many spins a waiting thread yields, because the thread that it
/// waits for probably needs the core.
constexpr int kSpinsBeforeYield = 4096;
constexpr int64_t kPiecesPerShare = 6;
/// Work stealing starts when each thread's share has this many grains.
constexpr int64_t kMinStolenGrains = 32;
constexpr int64_t kPageBytes = 4096;
/// Limits what a waiting thread prefetches, so that it stays in the
/// second-level cache.
constexpr int64_t kMaxPrefetchBytes = int64_t{256} * 1024;

namespace {
/// A launch, with its number of tasks in one call.
struct Step {
  int64_t countWorkers(int threads) const {
    return std::clamp<int64_t>(tasks / launch->grain, 1, threads);
  }

  const Launch *launch;
  int64_t tasks;
  /// The index of the launch's first slot in the call's addresses.
  size_t firstAddress;
};
} // namespace

/// Leaves a page between the scratch memory of threads. Otherwise one core's
/// prefetcher would take cache lines from the next thread.
static int64_t getScratchOffset(const Function &function, int64_t thread) {
  return function.workspaceBytes +
         thread * (function.scratchBytes + kPageBytes);
}

/// Whether a launch is long enough that balancing it repays the lost locality.
static bool isStolenFrom(const Step &step, int64_t workers) {
  return workers > 1 &&
         step.tasks / step.launch->grain >= kMinStolenGrains * workers;
}

/// Returns the first task of a piece of `owner`'s share. Pieces shrink toward
/// the end of a share: large ones reuse more data, and small ones balance
/// better.
static int64_t findPiece(const Step &step, int64_t owner, int64_t workers,
                         int64_t piece) {
  int64_t whole = kPiecesPerShare * kPiecesPerShare,
          left = kPiecesPerShare - piece;
  return step.tasks * ((owner + 1) * whole - left * left) / (workers * whole);
}

namespace {
/// Counts how many pieces of one thread's shares have been taken, over all
/// launches.
struct alignas(kAlignment) Cursor {
  std::atomic<int64_t> next = 0;
};

class Call {
public:
  Call(const Function &function, std::span<const Step> steps,
       std::span<void *const> addresses, std::byte *workspace, int threads,
       bool mayUseAMX);

  void run();

private:
  void work(int thread, int team);
  void runTasks(const Step &step, int thread, int64_t begin, int64_t end);
  void runShare(const Step &step, int thread, int64_t workers, int64_t round);
  bool haveFinished(int64_t shares) const {
    return finishedShares.load(std::memory_order_acquire) >= shares;
  }
  void prefetchUntil(int64_t shares, const Step &step, int thread,
                     int64_t workers) const;
  void waitFor(int64_t shares) const;

  const Function &function;
  std::span<const Step> steps;
  std::span<void *const> addresses;
  /// The static workspace, which is followed by each thread's scratch memory.
  std::byte *workspace;
  int threads;
  int32_t mayUseAMX;
  size_t pointersPerThread = 0;
  std::vector<void *> pointers;
  std::vector<Cursor> cursors;
  std::atomic<const std::string *> failedCheck = nullptr;
  /// How many shares of launches are done, from the first launch on.
  alignas(kAlignment) std::atomic<int64_t> finishedShares = 0;
};
} // namespace

Call::Call(const Function &function, std::span<const Step> steps,
           std::span<void *const> addresses, std::byte *workspace, int threads,
           bool mayUseAMX)
    : function(function), steps(steps), addresses(addresses),
      workspace(workspace), threads(threads), mayUseAMX(mayUseAMX),
      cursors(threads) {
  for (const Launch &launch : function.launches)
    pointersPerThread = std::max(pointersPerThread, launch.slots.size());
  // Room for the three pointers after the slots, and a gap so that threads
  // share no cache line.
  pointersPerThread += 3 + kAlignment / sizeof(void *);
  pointers.resize(pointersPerThread * threads);
}

/// Prefetches the weights of the thread's share of `step`, until `shares`
/// shares have finished.
void Call::prefetchUntil(int64_t shares, const Step &step, int thread,
                         int64_t workers) const {
  auto [slot, streams, streamBytes] = step.launch->prefetch;
  if (streams == 0)
    return;
  int64_t share = streamBytes / workers;
  const auto *first =
      static_cast<const std::byte *>(addresses[step.firstAddress + slot]) +
      thread * share;
  int64_t end = std::min(share, kMaxPrefetchBytes / streams);
  for (int64_t byte = 0; byte < end && !haveFinished(shares);
       byte += kAlignment)
    for (int64_t stream = 0; stream < streams; ++stream)
      __builtin_prefetch(first + stream * streamBytes + byte, /*rw=*/0,
                         /*locality=*/2);
}

void Call::waitFor(int64_t shares) const {
  for (int64_t spins = 0; !haveFinished(shares); ++spins) {
    if (spins > kSpinsBeforeYield)
      std::this_thread::yield();
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
  }
}

void Call::runTasks(const Step &step, int thread, int64_t begin, int64_t end) {
  if (begin == end)
    return;
  void **own = &pointers[thread * pointersPerThread];
  void **next = std::copy_n(addresses.begin() + step.firstAddress,
                            step.launch->slots.size(), own);
  int32_t status = 0;
  next[0] = workspace + getScratchOffset(function, thread);
  next[1] = &status;
  next[2] = &mayUseAMX;
  step.launch->kernel(own, begin, end);
  const std::string *none = nullptr;
  if (status > 0 && static_cast<size_t>(status) <= step.launch->checks.size())
    failedCheck.compare_exchange_strong(none, &step.launch->checks[status - 1]);
}

void Call::runShare(const Step &step, int thread, int64_t workers,
                    int64_t round) {
  if (!isStolenFrom(step, workers))
    return runTasks(step, thread, step.tasks * thread / workers,
                    step.tasks * (thread + 1) / workers);
  // A thread runs its own share first, and then steals what slower threads have
  // left.
  for (int64_t turn = 0; turn < workers; ++turn) {
    int64_t owner = (thread + turn) % workers;
    std::atomic<int64_t> &cursor = cursors[owner].next;
    for (int64_t next = cursor; next < (round + 1) * kPiecesPerShare;) {
      int64_t taken = std::max(next, round * kPiecesPerShare);
      if (!cursor.compare_exchange_weak(next, taken + 1))
        continue;
      int64_t piece = taken % kPiecesPerShare;
      runTasks(step, thread, findPiece(step, owner, workers, piece),
               findPiece(step, owner, workers, piece + 1));
      next = cursor;
    }
  }
}

void Call::work(int thread, int team) {
  int64_t earlierShares = 0, awaitedShares = 0, round = 0;
  for (size_t next = 0; next < steps.size(); ++round) {
    const Step &step = steps[next++];
    if (std::optional<size_t> target = step.launch->jump) {
      if (step.launch->slots.empty()) {
        next = *target;
        continue;
      }
      // Every thread has a share in reading a flag, so that no kernel changes
      // it before all have read it.
      waitFor(earlierShares);
      if (failedCheck.load(std::memory_order_relaxed))
        next = steps.size();
      else if (*static_cast<const uint8_t *>(addresses[step.firstAddress]) == 0)
        next = *target;
      finishedShares.fetch_add(1, std::memory_order_release);
      awaitedShares = earlierShares += team;
      continue;
    }
    int64_t workers = step.countWorkers(team);
    if (!step.launch->isConcurrent)
      awaitedShares = earlierShares;
    if (thread < workers) {
      prefetchUntil(awaitedShares, step, thread, workers);
      waitFor(awaitedShares);
      // After a failed check, no input may be updated.
      if (!failedCheck.load(std::memory_order_relaxed))
        runShare(step, thread, workers, round);
      finishedShares.fetch_add(1, std::memory_order_release);
    }
    earlierShares += workers;
  }
}

void Call::run() {
  runOnTeam(
      threads,
      [](void *call, int thread, int team) {
        static_cast<Call *>(call)->work(thread, team);
      },
      this);
  if (const std::string *message = failedCheck)
    throw CheckFailure(*message);
}

void Program::call(const Function &function, void *const *buffers,
                   int threads) {
  if (!library)
    throw std::runtime_error(
        "the artifact is for a GPU, and cannot be called on the processor");
  if (!isSetUp) {
    std::scoped_lock lock(setupMutex);
    for (const Function &other : functions)
      if (other.isSetup && !isSetUp)
        run(other, buffers, threads);
    isSetUp = true;
  }
  run(function, buffers, threads);
}

void Program::run(const Function &function, void *const *buffers, int threads) {
  std::vector<int64_t> sizes = function.readSizes(buffers);
  std::vector<Step> steps;
  steps.reserve(function.launches.size());
  int64_t useful = 1;
  size_t addressCount = 0;
  for (const Launch &launch : function.launches) {
    steps.push_back({&launch, launch.tasks.evaluate(sizes), addressCount});
    addressCount += launch.slots.size();
    useful = std::max(useful, steps.back().countWorkers(std::max(threads, 1)));
  }
  // Use no more threads than processors: a spinning thread would keep another
  // off a processor that they share.
  if (useful > 1)
    useful = std::min<int64_t>(useful, countProcessors());
  size_t staticBytes = getScratchOffset(function, useful);
  size_t bytes =
      staticBytes + std::max<int64_t>(function.dynamicBytes.evaluate(sizes), 0);

  // Reserve spare memory, so that a key-value cache that grows by a token on
  // each call does not fault in new pages each time.
  Workspace workspace(bytes, (bytes - staticBytes) / 4);

  std::vector<void *> all(buffers, buffers + function.inputs.size() +
                                       function.outputs.size());
  all.insert(all.end(), {constants.data(), workspace.data(),
                         workspace.data() + staticBytes});
  std::vector<void *> addresses;
  addresses.reserve(addressCount);
  for (const Launch &launch : function.launches)
    for (const Launch::Slot &slot : launch.slots)
      addresses.push_back(static_cast<std::byte *>(all[slot.buffer]) +
                          slot.offset.evaluate(sizes));
  Call(function, steps, addresses, workspace.data(), static_cast<int>(useful),
       mayUseAMX)
      .run();
}
