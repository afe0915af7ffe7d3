//===- Warp.cpp - The instructions that a warp's threads run together -----===//

#include "Machine.h"

#include <cstring>

using namespace emulator;

/// shfl.sync.{bfly,idx}.b32 d[|p], a, lane, clamp, members
static void shuffle(const Instruction &op, std::span<Thread> warp) {
  auto inputs = std::span(op.operands).last(4);
  bool isButterfly = op.has("bfly");
  if (!(isButterfly || op.has("idx")) || warp[0][inputs[2]] != kWarpSize - 1 ||
      static_cast<uint32_t>(warp[0][inputs[3]]) != ~0U)
    throw Fault("only a butterfly or a pick from a whole warp is known");
  std::array<uint64_t, kWarpSize> values;
  for (size_t lane = 0; lane < kWarpSize; ++lane)
    values[lane] = warp[((isButterfly ? lane : 0) ^ warp[lane][inputs[1]]) %
                        kWarpSize][inputs[0]];
  for (size_t lane = 0; lane < kWarpSize; ++lane) {
    warp[lane][op.operands[0]] = values[lane];
    if (op.operands.size() == 6)
      warp[lane][op.operands[1]] = 1;
  }
}

/// Lanes 8i to 8i + 7 have the addresses of the rows of matrix i. Lane 4g + t
/// gets elements 2t and 2t + 1 of its row g, or with .trans of its column g.
static void loadMatrices(const Instruction &op, std::span<Thread> warp,
                         Memory &memory) {
  size_t count = op.operands.size() - 2;
  std::array<std::array<uint16_t, 8>, kWarpSize> rows;
  for (size_t lane = 0; lane < 8 * count; ++lane) {
    Thread &thread = warp[lane];
    uint64_t address = thread.getAddress(op, count);
    std::memcpy(&rows[lane],
                memory.access(thread, op.space, address, 16, /*writes=*/false),
                16);
  }
  bool isTransposed = op.has("trans");
  for (size_t matrix = 0; matrix < count; ++matrix) {
    for (size_t lane = 0; lane < kWarpSize; ++lane) {
      auto get = [&](size_t element) -> uint32_t {
        return isTransposed ? rows[8 * matrix + element][lane / 4]
                            : rows[8 * matrix + lane / 4][element];
      };
      warp[lane][op.operands[matrix]] =
          get(lane % 4 * 2) | get(lane % 4 * 2 + 1) << 16;
    }
  }
}

/// vote.sync.ballot.b32 d, p, members
static void vote(const Instruction &op, std::span<Thread> warp) {
  if (!op.has("ballot") ||
      static_cast<uint32_t>(warp[0][op.operands[2]]) != ~0U)
    throw Fault("only a ballot of a whole warp is known");
  uint64_t bits = 0;
  for (size_t lane = 0; lane < kWarpSize; ++lane)
    bits |= (warp[lane][op.operands[1]] & 1) << lane;
  for (Thread &thread : warp)
    thread[op.operands[0]] = bits;
}

void emulator::runWarpInstruction(const Instruction &op, Warp &warp,
                                  Memory &memory) {
  if (op.kind == Instruction::Shuffle)
    shuffle(op, warp.threads);
  else if (op.kind == Instruction::Vote)
    vote(op, warp.threads);
  else if (op.kind == Instruction::LoadMatrix)
    loadMatrices(op, warp.threads, memory);
  else
    runTensorCores(op, warp, memory);
}
