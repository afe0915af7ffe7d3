//===- Run.cpp - Schedule a kernel's warps --------------------------------===//

#include "Machine.h"

#include <algorithm>
#include <optional>

using namespace emulator;

namespace {
/// One of a block's numbered barriers, or that of the cluster.
struct Barrier {
  size_t arrived = 0, phase = 0;
  /// Of the arrivals so far, and of those until the last phase ended.
  Clock open, ended;
};

struct ScheduledWarp : Warp {
  /// The phase that it has arrived in, and must see the end of.
  std::optional<size_t> blockPhase = {}, clusterPhase = {};
  bool hasEnded = false;
};

class Scheduler {
public:
  Scheduler(const Launch &launch, const Allocations &allocations,
            bool isReversed);
  void run();

private:
  size_t inOrder(size_t turn, size_t count) const {
    return isReversed ? count - 1 - turn : turn;
  }
  const Instruction &getNext(const Thread &thread) const {
    return kernel.code[thread.next];
  }
  void endPhaseIfAll(Barrier &barrier, size_t count);
  /// These return whether the warp may go on.
  bool passBarrier(const Instruction &op, ScheduledWarp &warp);
  bool passClusterBarrier(const Instruction &op, ScheduledWarp &warp);
  void endWarp(ScheduledWarp &warp);
  void runWarp(ScheduledWarp &warp);
  void runCluster(unsigned firstBlock);

  const Launch &launch;
  const Kernel &kernel;
  bool isReversed;
  Memory memory;
  Transactions transactions{memory};
  std::vector<Thread> threads;
  std::vector<ScheduledWarp> warps;
  /// By the block's rank, and by number.
  std::map<std::pair<size_t, uint32_t>, Barrier> barriers;
  Barrier clusterBarrier;
  size_t liveWarps = 0;
  bool hasMoved = false;
  Thread *current = nullptr;
};
} // namespace

Scheduler::Scheduler(const Launch &launch, const Allocations &allocations,
                     bool isReversed)
    : launch(launch), kernel(*launch.kernel), isReversed(isReversed),
      memory(allocations, kernel.sharedStart, launch.sharedBytes,
             kernel.clusterBlocks),
      threads(size_t{launch.threads} * kernel.clusterBlocks),
      warps(threads.size() / kWarpSize) {
  std::vector<uint64_t> registers = kernel.registers;
  registers[BlockSize] = launch.threads;
  registers[GridSize] = launch.blocks;
  auto next =
      std::ranges::copy(launch.parameters, registers.begin() + FirstParameter)
          .out;
  for (const TensorMap &map : launch.tensorMaps)
    *next++ = reinterpret_cast<uintptr_t>(&map);
  for (int number = 0; Thread &thread : threads) {
    thread.registers = registers;
    thread.local.resize(kernel.localBytes);
    thread.warp = &warps[number / kWarpSize];
    thread[ThreadId] = number % launch.threads;
    thread.number = number++;
  }
}

void Scheduler::endPhaseIfAll(Barrier &barrier, size_t count) {
  hasMoved = true;
  if (barrier.arrived < count)
    return;
  barrier.arrived = 0;
  ++barrier.phase;
  barrier.ended = barrier.open;
}

/// bar.sync number[, threads]
bool Scheduler::passBarrier(const Instruction &op, ScheduledWarp &warp) {
  Thread &first = warp.threads[0];
  Barrier &barrier = barriers[{warp.rank, first[op.operands[0]]}];
  if (!warp.blockPhase) {
    warp.blockPhase = barrier.phase;
    warp.release(barrier.open);
    barrier.arrived += kWarpSize;
    endPhaseIfAll(barrier, op.operands.size() > 1 ? first[op.operands[1]]
                                                  : launch.threads);
  }
  if (op.has("sync")) {
    if (barrier.phase == *warp.blockPhase)
      return false;
    join(warp.clock, barrier.ended);
  }
  warp.blockPhase.reset();
  return true;
}

bool Scheduler::passClusterBarrier(const Instruction &op, ScheduledWarp &warp) {
  if (op.has("arrive")) {
    warp.clusterPhase = clusterBarrier.phase;
    warp.release(clusterBarrier.open);
    ++clusterBarrier.arrived;
    endPhaseIfAll(clusterBarrier, liveWarps);
    return true;
  }
  if (clusterBarrier.phase == warp.clusterPhase)
    return false;
  join(warp.clock, clusterBarrier.ended);
  return true;
}

void Scheduler::endWarp(ScheduledWarp &warp) {
  if (warp.threads[0].isEarly)
    throw Fault("an early kernel ends without waiting for the previous one");
  warp.hasEnded = true;
  endPhaseIfAll(clusterBarrier, --liveWarps);
  if (std::ranges::all_of(warps, [&](const ScheduledWarp &other) {
        return other.hasEnded || other.rank != warp.rank;
      }))
    memory.endBlock(warp.rank);
}

/// Until it must wait, so that it gets as far ahead of other warps as it can.
void Scheduler::runWarp(ScheduledWarp &warp) {
  while (!warp.hasEnded) {
    bool waits = false;
    for (size_t turn = 0; turn < kWarpSize; ++turn) {
      current = &warp.threads[inOrder(turn, kWarpSize)];
      hasMoved |= runThread(kernel, *current, memory, transactions);
      waits |= getNext(*current).kind == Instruction::TryWait;
    }
    if (waits)
      return;
    const Instruction &op = getNext(warp.threads[0]);
    for (Thread &thread : warp.threads)
      if (const Instruction &own = getNext(*(current = &thread));
          op.kind == Instruction::Return ? own.kind != op.kind : &own != &op)
        throw Fault("threads that must meet have taken different paths");
    if (op.kind == Instruction::Return)
      return endWarp(warp);
    if (op.kind == Instruction::Barrier) {
      if (!passBarrier(op, warp))
        return;
    } else if (op.kind == Instruction::ClusterBarrier) {
      if (!passClusterBarrier(op, warp))
        return;
    } else {
      runWarpInstruction(op, warp, memory);
    }
    hasMoved = true;
    for (Thread &thread : warp.threads)
      ++thread.next;
  }
}

void Scheduler::runCluster(unsigned firstBlock) {
  memory.startCluster();
  barriers.clear();
  clusterBarrier = {};
  for (size_t number = 0; number < warps.size(); ++number)
    warps[number] = {{number,
                      number * kWarpSize / launch.threads,
                      std::span(threads).subspan(number * kWarpSize, kWarpSize),
                      Clock(warps.size(), 1),
                      {{}}}};
  for (Thread &thread : threads) {
    thread[BlockId] = firstBlock + thread.warp->rank;
    thread.next = 0;
    thread.copies.clear();
    thread.isEarly = launch.isEarly;
  }
  for (liveWarps = warps.size(); liveWarps != 0;) {
    hasMoved = false;
    for (size_t turn = 0; turn < warps.size(); ++turn)
      runWarp(warps[inOrder(turn, warps.size())]);
    if (!hasMoved)
      throw Fault("deadlock: all threads wait");
  }
}

void Scheduler::run() {
  unsigned clusters = launch.blocks / kernel.clusterBlocks;
  try {
    for (unsigned turn = 0; turn < clusters; ++turn)
      runCluster(inOrder(turn, clusters) * kernel.clusterBlocks);
  } catch (const Fault &fault) {
    throw Fault(fault.what() + (" in " + kernel.name) + ", block " +
                std::to_string((*current)[BlockId]) + ", thread " +
                std::to_string((*current)[ThreadId]) + ":" +
                getNext(*current).text);
  }
}

void emulator::run(const Launch &launch, const Allocations &allocations,
                   bool isReversed) {
  if (launch.threads % kWarpSize != 0 ||
      launch.blocks % launch.kernel->clusterBlocks != 0)
    throw Fault("a block must be whole warps, and a grid whole clusters");
  Scheduler(launch, allocations, isReversed).run();
}
