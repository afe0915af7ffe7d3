//===- Thread.cpp - The instructions that a thread runs by itself ---------===//

#include "Machine.h"

#include <cstring>

using namespace emulator;

static void transfer(const Instruction &op, Thread &thread, Memory &memory) {
  bool writes = op.kind == Instruction::Store;
  std::span operands(op.operands);
  uint64_t address = thread.getAddress(op, writes ? 0 : operands.size() - 2);
  auto values = operands.subspan(writes ? 2 : 0, operands.size() - 2);
  size_t bytes = op.types[0].bits / 8;
  std::byte *data =
      memory.access(thread, op.space, address, bytes * values.size(), writes);
  for (uint32_t number : values) {
    if (writes) {
      std::memcpy(data, &thread[number], bytes);
    } else {
      std::memcpy(&thread[number], data, bytes);
      thread[number] = op.types[0].extend(thread[number]);
    }
    data += bytes;
  }
}

/// cp.async [destination], [source], bytes, bytes of the source
static void startCopy(const Instruction &op, Thread &thread, Memory &memory) {
  Thread::Copy copy{thread.getAddress(op, 0),
                    {},
                    thread[op.operands[4]],
                    thread.committedGroups};
  uint32_t read = thread[op.operands.back()];
  if (read > copy.bytes)
    throw Fault("the source is larger than the copy");
  std::memcpy(copy.data.data(),
              memory.access(thread, Space::Global, thread.getAddress(op, 2),
                            read,
                            /*writes=*/false, copy.bytes),
              read);
  memory.startCopy(thread, copy);
  thread.copies.push_back(copy);
}

static void prefetch(const Instruction &op, Thread &thread, Memory &memory) {
  uint64_t address = thread.getAddress(op, 0);
  uint32_t bytes = thread[op.operands[2]];
  if ((address | bytes) % 16 != 0)
    throw Fault("misaligned address");
  memory.accessGlobal(address, bytes);
}

static void regroup(const Instruction &op, Thread &thread) {
  size_t count = op.operands.size() - 1;
  Type part{Type::Unsigned, static_cast<int>(op.types[0].bits / count)};
  uint64_t whole =
      op.kind == Instruction::Pack ? 0 : thread[op.operands.back()];
  for (size_t i = 0; i < count; ++i) {
    if (op.kind == Instruction::Pack)
      whole |= part.extend(thread[op.operands[i + 1]]) << i * part.bits;
    else
      thread[op.operands[i]] = whole >> i * part.bits;
  }
  if (op.kind == Instruction::Pack)
    thread[op.operands[0]] = whole;
}

bool emulator::runThread(const Kernel &kernel, Thread &thread, Memory &memory,
                         Transactions &transactions) {
  for (bool hasMoved = false;; ++thread.next, hasMoved = true) {
    const Instruction &op = kernel.code.at(thread.next);
    if ((thread[op.guard] & 1) == op.isGuardNegated)
      continue;
    const uint32_t *operands = op.operands.data();
    switch (op.kind) {
    case Instruction::Arithmetic:
      thread[operands[0]] = op.compute(
          op, thread[operands[1]], thread[operands[2]], thread[operands[3]]);
      break;
    case Instruction::ComparePair:
      for (int half : {0, 1})
        thread[operands[half]] =
            op.compute(op, thread[operands[2]] >> 16 * half,
                       thread[operands[3]] >> 16 * half, 0);
      break;
    case Instruction::Carrying:
      thread[operands[0]] =
          computeCarrying(op, thread[operands[1]], thread[operands[2]],
                          thread[op.operands.back()], thread[Carry]);
      break;
    case Instruction::Pack:
    case Instruction::Unpack:
      regroup(op, thread);
      break;
    case Instruction::Load:
    case Instruction::Store:
      transfer(op, thread, memory);
      break;
    case Instruction::CopyAsync:
      startCopy(op, thread, memory);
      break;
    case Instruction::Commit:
      ++thread.committedGroups;
      break;
    case Instruction::Wait:
      // A copy lands as late as it may.
      for (; !thread.copies.empty() &&
             thread.copies.front().group + thread[operands[0]] <
                 thread.committedGroups;
           thread.copies.pop_front())
        memory.landCopy(thread, thread.copies.front());
      break;
    case Instruction::Branch:
      thread.next = op.target - size_t{1};
      break;
    case Instruction::NoEffect:
      break;
    case Instruction::Prefetch:
      prefetch(op, thread, memory);
      break;
    case Instruction::AwaitGrid:
      thread.isEarly = false;
      break;
    case Instruction::InitBarrier:
    case Instruction::Arrive:
    case Instruction::CopyTensor:
    case Instruction::TryWait:
      if (transactions.run(op, thread))
        break;
      [[fallthrough]];
    default:
      return hasMoved;
    }
  }
}
