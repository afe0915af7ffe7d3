//===- Machine.h - The state of a running cluster of blocks ---------------===//

#ifndef TEST_EMULATOR_MACHINE_H
#define TEST_EMULATOR_MACHINE_H

#include "Ptx.h"

#include <span>

namespace emulator {

constexpr size_t kWarpSize = 32;
/// An address in another block's shared memory has its rank, from 1, times
/// this.
constexpr uint64_t kRankStep = 1 << 24;

/// What a generic address has added to one of `space`.
inline uint64_t getWindow(Space space) {
  return space == Space::Shared  ? 1ULL << 60
         : space == Space::Local ? 1ULL << 61
                                 : 0;
}

/// The global memory that kernels may touch: for each start, the end.
using Allocations = std::multimap<uint64_t, uint64_t>;

/// A vector clock. A warp's time passes whenever it signals to others. What
/// warp `w` did before the time `clock[w]` is known to have happened.
using Clock = std::vector<uint32_t>;
void join(Clock &clock, const Clock &other);

struct Warp;

/// A fiber: it runs until it must wait for others.
struct Thread {
  struct Copy {
    uint64_t destination;
    std::array<std::byte, 16> data;
    size_t bytes, group;
  };

  uint64_t &operator[](uint32_t number) { return registers[number]; }
  /// The address that `op` has from its operand `position` on.
  uint64_t getAddress(const Instruction &op, size_t position) const {
    return registers[op.operands[position]] +
           registers[op.operands[position + 1]];
  }

  /// Within the cluster.
  int number = 0;
  Warp *warp = nullptr;
  size_t next = 0;
  std::vector<uint64_t> registers;
  std::vector<std::byte> local;
  /// The asynchronous copies that have not been waited for.
  std::deque<Copy> copies;
  size_t committedGroups = 0;
  /// Whether the kernel before this one may still run.
  bool isEarly = false;
};

struct Warp {
  struct Piece {
    uint64_t address;
    std::array<std::byte, 16> data = {};
  };

  /// Tells `signal` all that this warp has done and knows.
  void release(Clock &signal) {
    ++clock[number];
    join(signal, clock);
  }

  /// Within the cluster, and the rank of its block.
  size_t number, rank;
  std::span<Thread> threads;
  Clock clock = {};
  /// For each wgmma group that has not been waited for, and then for the open
  /// one: the pieces of shared memory that it reads.
  std::deque<std::vector<Piece>> groupReads = {};
};

/// Checks each access: its bounds, its alignment, and for shared memory that it
/// is ordered after those that conflict with it.
class Memory {
public:
  Memory(const Allocations &allocations, uint64_t sharedStart,
         size_t sharedBytes, size_t blocks)
      : allocations(allocations), sharedStart(sharedStart),
        sharedBytes(sharedBytes), shared(blocks * sharedBytes),
        uses(shared.size()), hasEnded(blocks) {}

  void startCluster();
  void endBlock(size_t rank) { hasEnded[rank] = true; }
  std::byte *access(Thread &thread, Space space, uint64_t address, size_t bytes,
                    bool writes, size_t alignment = 0);
  std::byte *accessGlobal(uint64_t address, size_t bytes) const;
  /// Nobody may touch the destination of an asynchronous copy until it has
  /// landed.
  void startCopy(Thread &thread, const Thread::Copy &copy);
  void landCopy(Thread &thread, const Thread::Copy &copy);

private:
  struct Access {
    /// The time is 0 if there was none.
    uint32_t thread : 12, time : 20;
  };
  /// Of the reads it keeps the last, and one of another thread.
  struct Use {
    Access write = {}, read = {}, otherRead = {};
    bool isInFlight = false;
  };

  size_t locateShared(const Thread &thread, uint64_t address,
                      size_t bytes) const;
  std::byte *accessShared(const Thread &thread, uint64_t address, size_t bytes,
                          bool writes);

  const Allocations &allocations;
  uint64_t sharedStart;
  size_t sharedBytes;
  std::vector<std::byte> shared;
  std::vector<Use> uses;
  std::vector<bool> hasEnded;
};

/// What the stand-in driver keeps in a CUtensorMap. It counts bytes.
struct TensorMap {
  uint64_t address;
  uint32_t rank;
  std::array<uint32_t, 5> sizes, box;
  std::array<uint64_t, 5> strides;
};

/// Where a tile with rows of `width` bytes has the byte `address`. Only even
/// multiples of 16 bytes are swizzled.
inline uint64_t swizzle(uint64_t address, uint64_t width) {
  return width % 32 == 0 ? address ^ (address >> 7 << 4 & (width - 16))
                         : address;
}

/// The mbarriers of a cluster, and the bulk copies that report to them.
class Transactions {
public:
  explicit Transactions(Memory &memory) : memory(memory) {}

  /// Returns false, and does nothing, if `thread` must wait.
  bool run(const Instruction &op, Thread &thread);

private:
  struct Barrier {
    int64_t count, pending, bytes = 0, phase = 0;
    /// Of the arrivals so far, and of those until the last phase ended.
    Clock open = {}, ended = {};
  };

  Barrier &find(Thread &thread, uint64_t address);
  static void signal(Barrier &barrier, Thread &thread, int64_t arrivals,
                     int64_t bytes);
  void copyTensor(const Instruction &op, Thread &thread);

  Memory &memory;
  std::map<std::pair<size_t, uint64_t>, Barrier> barriers;
};

/// Until it returns, or must wait. Says whether it has run anything.
bool runThread(const Kernel &kernel, Thread &thread, Memory &memory,
               Transactions &transactions);
/// Runs the instruction at which all threads of `warp` wait.
void runWarpInstruction(const Instruction &op, Warp &warp, Memory &memory);
/// The same for mma and wgmma. A warp does its own rows of the latter.
void runTensorCores(const Instruction &op, Warp &warp, Memory &memory);

struct Launch {
  const Kernel *kernel;
  unsigned blocks, threads, sharedBytes;
  /// Whether it may start before the kernel ahead of it ends.
  bool isEarly;
  std::vector<uint64_t> parameters = {};
  std::vector<TensorMap> tensorMaps = {};
};

/// Throws a Fault that names the thread and the instruction. With `isReversed`,
/// the last block, warp and thread run first.
void run(const Launch &launch, const Allocations &allocations, bool isReversed);

} // namespace emulator

#endif // TEST_EMULATOR_MACHINE_H
