//===- Memory.cpp - Check each access of a kernel -------------------------===//

#include "Machine.h"

#include <algorithm>
#include <cstring>

using namespace emulator;

void emulator::join(Clock &clock, const Clock &other) {
  clock.resize(std::max(clock.size(), other.size()));
  for (size_t warp = 0; warp < other.size(); ++warp)
    clock[warp] = std::max(clock[warp], other[warp]);
}

void Memory::startCluster() {
  // As a float, it is NaN.
  std::ranges::fill(shared, std::byte{0xff});
  std::ranges::fill(uses, Use());
  hasEnded.assign(hasEnded.size(), false);
}

std::byte *Memory::accessGlobal(uint64_t address, size_t bytes) const {
  for (auto after = allocations.upper_bound(address);
       after != allocations.begin();)
    if (address + bytes <= (--after)->second)
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      return reinterpret_cast<std::byte *>(address);
  throw Fault("access out of bounds of global memory");
}

size_t Memory::locateShared(const Thread &thread, uint64_t address,
                            size_t bytes) const {
  uint64_t rank =
      address < kRankStep ? thread.warp->rank : address / kRankStep - 1;
  uint64_t offset = address % kRankStep - sharedStart;
  if (rank >= hasEnded.size() || offset > sharedBytes ||
      bytes > sharedBytes - offset)
    throw Fault("access out of bounds of shared memory");
  if (hasEnded[rank])
    throw Fault("access to the shared memory of a block that has ended");
  return rank * sharedBytes + offset;
}

std::byte *Memory::accessShared(const Thread &thread, uint64_t address,
                                size_t bytes, bool writes) {
  size_t offset = locateShared(thread, address, bytes);
  const Clock &clock = thread.warp->clock;
  Access own{static_cast<uint32_t>(thread.number), clock[thread.warp->number]};
  auto isBefore = [&](Access other) {
    return other.thread == own.thread ||
           other.time < clock[other.thread / kWarpSize];
  };
  for (Use &use : std::span(uses).subspan(offset, bytes)) {
    if (use.isInFlight)
      throw Fault("access to shared memory that a cp.async has yet to write");
    if (!isBefore(use.write) ||
        (writes && !(isBefore(use.read) && isBefore(use.otherRead))))
      throw Fault("race on shared memory, with no barrier between two threads' "
                  "accesses");
    if (writes) {
      use.write = own;
      continue;
    }
    if (!isBefore(use.read) &&
        (isBefore(use.otherRead) ||
         use.read.thread / kWarpSize != thread.warp->number))
      use.otherRead = use.read;
    use.read = own;
  }
  return &shared[offset];
}

std::byte *Memory::access(Thread &thread, Space space, uint64_t address,
                          size_t bytes, bool writes, size_t alignment) {
  if (address % (alignment ? alignment : bytes) != 0)
    throw Fault("misaligned address");
  for (Space windowed : {Space::Shared, Space::Local}) {
    if (space == Space::Generic && address >> 60 == getWindow(windowed) >> 60) {
      space = windowed;
      address -= getWindow(windowed);
    }
  }
  if (space == Space::Shared)
    return accessShared(thread, address, bytes, writes);
  if (space != Space::Local && thread.isEarly)
    throw Fault("access to global memory while the previous kernel may run");
  if (space != Space::Local)
    return accessGlobal(address, bytes);
  if (address > thread.local.size() || bytes > thread.local.size() - address)
    throw Fault("access out of bounds of local memory");
  return &thread.local[address];
}

void Memory::startCopy(Thread &thread, const Thread::Copy &copy) {
  access(thread, Space::Shared, copy.destination, copy.bytes, /*writes=*/true);
  for (Use &use : std::span(uses).subspan(
           locateShared(thread, copy.destination, copy.bytes), copy.bytes))
    use.isInFlight = true;
}

void Memory::landCopy(Thread &thread, const Thread::Copy &copy) {
  for (Use &use : std::span(uses).subspan(
           locateShared(thread, copy.destination, copy.bytes), copy.bytes))
    use.isInFlight = false;
  std::memcpy(access(thread, Space::Shared, copy.destination, copy.bytes,
                     /*writes=*/true),
              copy.data.data(), copy.bytes);
}
