//===- Transactions.cpp - mbarriers and bulk copies -----------------------===//

#include "Machine.h"

#include <algorithm>
#include <cstring>

using namespace emulator;

Transactions::Barrier &Transactions::find(Thread &thread, uint64_t address) {
  memory.access(thread, Space::Shared, address, 8, /*writes=*/false);
  auto found = barriers.find({thread.warp->rank, address});
  if (found == barriers.end())
    throw Fault("an mbarrier has not been initialized");
  return found->second;
}

void Transactions::signal(Barrier &barrier, Thread &thread, int64_t arrivals,
                          int64_t bytes) {
  thread.warp->release(barrier.open);
  barrier.bytes += bytes;
  barrier.pending -= arrivals;
  if (barrier.pending < 0)
    throw Fault("an mbarrier has more arrivals than it expects");
  if (barrier.pending != 0 || barrier.bytes != 0)
    return;
  ++barrier.phase;
  barrier.pending = barrier.count;
  barrier.ended = barrier.open;
}

/// [destination], [map, {coordinates}], [barrier]
///
/// It lands at once. A reader that does not wait for the barrier has a race.
void Transactions::copyTensor(const Instruction &op, Thread &thread) {
  uint64_t address = thread.getAddress(op, 2);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto &map = *reinterpret_cast<const TensorMap *>(address);
  uint64_t destination = thread.getAddress(op, 0), width = map.box[0];
  uint64_t alignment = width % 32 == 0 ? 8 * width : 128;
  if (op.operands.size() != 6 + map.rank || destination % alignment != 0)
    throw Fault("a bulk copy has the wrong rank, or a misaligned tile");
  auto getCoordinate = [&](size_t dim) -> uint64_t {
    return static_cast<uint32_t>(thread[op.operands[4 + dim]]);
  };
  for (uint64_t row = 0; row < map.box[1]; ++row) {
    uint64_t source = map.address + getCoordinate(0);
    uint64_t bytes =
        std::clamp<int64_t>(map.sizes[0] - getCoordinate(0), 0, width);
    for (size_t dim = 1; dim < map.rank; ++dim) {
      uint64_t coordinate = getCoordinate(dim) + (dim == 1 ? row : 0);
      source += coordinate * map.strides[dim];
      bytes = coordinate < map.sizes[dim] ? bytes : 0;
    }
    std::array<std::byte, 128> data = {};
    if (bytes != 0)
      std::memcpy(data.data(),
                  memory.access(thread, Space::Global, source, bytes,
                                /*writes=*/false, 16),
                  bytes);
    for (uint64_t piece = 0; piece < width; piece += 16)
      std::memcpy(
          memory.access(thread, Space::Shared,
                        swizzle(destination + row * width + piece, width), 16,
                        /*writes=*/true),
          &data[piece], 16);
  }
  signal(find(thread, thread.getAddress(op, 4 + map.rank)), thread, 0,
         -static_cast<int64_t>(width * map.box[1]));
}

bool Transactions::run(const Instruction &op, Thread &thread) {
  auto last = static_cast<int32_t>(thread[op.operands.back()]);
  if (op.kind == Instruction::CopyTensor) {
    copyTensor(op, thread);
  } else if (op.kind == Instruction::InitBarrier) {
    uint64_t address = thread.getAddress(op, 0);
    memory.access(thread, Space::Shared, address, 8, /*writes=*/true);
    barriers.insert_or_assign({thread.warp->rank, address},
                              Barrier{last, last});
  } else if (op.kind == Instruction::Arrive) {
    signal(find(thread, thread.getAddress(op, 1)), thread, 1,
           op.has("expect_tx") ? last : 0);
  } else {
    const Barrier &barrier = find(thread, thread.getAddress(op, 1));
    if (barrier.phase % 2 == last)
      return false;
    join(thread.warp->clock, barrier.ended);
    thread[op.operands[0]] = 1;
  }
  return true;
}
