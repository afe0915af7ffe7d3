//===- TensorCores.cpp - mma and wgmma ------------------------------------===//

#include "Machine.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <optional>

using namespace emulator;

/// Rows of an operand, each 256 bits deep.
using Rows = std::vector<std::array<double, 32>>;

static double getValue(uint64_t bits, Type type) {
  return type.isFloat()
             ? toDouble(type.extend(bits), type)
             : static_cast<double>(static_cast<int64_t>(type.extend(bits)));
}

/// Tensor cores do not round to nearest, and sums of fp8 keep only 14 bits.
static uint32_t truncate(double sum, Type operand) {
  auto rounded = static_cast<float>(sum);
  if (!std::isfinite(rounded))
    return std::bit_cast<uint32_t>(rounded);
  if (std::abs(rounded) > std::abs(sum))
    rounded = std::nextafter(rounded, 0.0F);
  return std::bit_cast<uint32_t>(rounded) & (operand.bits == 8 ? ~0x3ffU : ~0U);
}

/// The fragments of "Matrix Fragments for mma.m16n8k16" and "for mma.m16n8k32",
/// in the PTX manual, from the operand `first` on.
static Rows readFragments(const Instruction &op, Warp &warp, size_t first,
                          size_t count, Type type) {
  size_t perWord = 32 / type.bits, halves = count / 8;
  Rows rows(count);
  for (size_t lane = 0; lane < kWarpSize; ++lane)
    for (size_t word = 0; word < 2 * halves; ++word)
      for (size_t i = 0; i < perWord; ++i)
        rows[lane / 4 + word % halves * 8]
            [(word / halves * 4 + lane % 4) * perWord + i] = getValue(
                warp.threads[lane][op.operands[first + word]] >> i * type.bits,
                type);
  return rows;
}

/// Reads by a "Matrix Descriptor" of the PTX manual.
static Rows readTile(uint64_t descriptor, size_t firstRow, size_t count,
                     Type type, bool isTransposed, Warp &warp, Memory &memory) {
  auto getField = [&](int shift) {
    return (descriptor >> shift & 0x3fff) * 16;
  };
  if (descriptor >> 62 == 0)
    throw Fault("only swizzled tiles are known");
  uint64_t width = 256 >> (descriptor >> 62), bytes = type.bits / 8;
  Rows rows(count);
  // A line runs along memory: it is a row, or else one term of all rows.
  size_t lines = isTransposed ? 32 / bytes : count;
  for (size_t line = 0; line < lines; ++line) {
    for (uint64_t byte = 0; byte < (isTransposed ? count * bytes : 32);
         byte += 16) {
      uint64_t address = swizzle(
          getField(0) + (firstRow + line) / 8 * getField(32) +
              line % 8 * width + byte / width * getField(16) + byte % width,
          width);
      const std::byte *piece = memory.access(warp.threads[0], Space::Shared,
                                             address, 16, /*writes=*/false);
      std::memcpy(warp.groupReads.back().emplace_back(address).data.data(),
                  piece, 16);
      for (size_t i = 0; i < 16; i += bytes) {
        uint64_t bits = 0, along = (byte + i) / bytes;
        std::memcpy(&bits, piece + i, bytes);
        (isTransposed ? rows[along][line] : rows[line][along]) =
            getValue(bits, type);
      }
    }
  }
  return rows;
}

/// The results are the first operands. `firstSum` is where the addends are.
static void multiply(const Instruction &op, Warp &warp, const Rows &left,
                     const Rows &right, std::optional<size_t> firstSum) {
  size_t depth = 256 / op.types[1].bits;
  std::vector<double> sums(right.size() / 2);
  for (size_t lane = 0; Thread &thread : warp.threads) {
    for (size_t i = 0; i < sums.size(); ++i) {
      const auto &row = left[lane / 4 + i % 4 / 2 * 8],
                 &column = right[i / 4 * 8 + lane % 4 * 2 + i % 2];
      double sum =
          firstSum ? getValue(thread[op.operands[*firstSum + i]], op.types[0])
                   : 0;
      for (size_t k = 0; k < depth; ++k)
        sum += row[k] * column[k];
      sums[i] = sum;
    }
    for (size_t i = 0; i < sums.size(); ++i)
      thread[op.operands[i]] = op.types[0].isFloat()
                                   ? truncate(sums[i], op.types[1])
                                   : static_cast<int64_t>(sums[i]);
    ++lane;
  }
}

/// {d}, a descriptor or {a}, a descriptor, adds[, signs][, transposes]
static void multiplyInGroup(const Instruction &op, Warp &warp, Memory &memory) {
  size_t columns = std::stoul(op.words[4].substr(4)), next = columns / 2;
  Type type = op.types[1];
  size_t others = !type.isFloat() ? 3 : type.bits == 8 ? 5 : 7;
  bool hasFragments = op.operands.size() != next + others;
  Thread &first = warp.threads[0];
  Rows left = hasFragments
                  ? readFragments(op, warp, next, 16, type)
                  : readTile(first[op.operands[next]],
                             first[ThreadId] / kWarpSize % 4 * 16, 16, type,
                             /*isTransposed=*/false, warp, memory);
  next += hasFragments ? 4 : 1;
  Rows right =
      readTile(first[op.operands[next]], 0, columns, op.types[2],
               type.bits == 16 && first[op.operands.back()], warp, memory);
  multiply(op, warp, left, right,
           first[op.operands[next + 1]] ? std::optional<size_t>(0)
                                        : std::nullopt);
}

/// A wgmma is computed at once, but may read its tiles until it is waited for.
static void awaitGroups(size_t pending, Warp &warp, Memory &memory) {
  for (; warp.groupReads.size() > pending + 1; warp.groupReads.pop_front())
    for (const auto &[address, data] : warp.groupReads.front())
      if (std::memcmp(memory.access(warp.threads[0], Space::Shared, address, 16,
                                    /*writes=*/false),
                      data.data(), 16) != 0)
        throw Fault(
            "race on shared memory, which changed while a wgmma read it");
}

void emulator::runTensorCores(const Instruction &op, Warp &warp,
                              Memory &memory) {
  if (op.has("mma_async")) {
    multiplyInGroup(op, warp, memory);
  } else if (op.has("commit_group")) {
    warp.groupReads.emplace_back();
  } else if (op.has("wait_group")) {
    awaitGroups(warp.threads[0][op.operands[0]], warp, memory);
  } else if (op.kind == Instruction::Mma) {
    // The registers are four of D, four of A, two of B and four of C.
    if (!op.has("m16n8k" + std::to_string(256 / op.types[1].bits)) ||
        op.operands.size() != 14 || op.has("satfinite"))
      throw Fault("unknown shape");
    multiply(op, warp, readFragments(op, warp, 4, 16, op.types[1]),
             readFragments(op, warp, 8, 8, op.types[2]), 10);
  }
}
