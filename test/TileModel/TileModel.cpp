//===- TileModel.cpp - AMX for a processor that lacks it ------------------===//
//
// Loaded with LD_PRELOAD, it grants a program's request for AMX, and executes
// each tile instruction when the processor traps on it. So tests run the very
// machine code that the compiler emits.
//
//===----------------------------------------------------------------------===//

#include <array>
#include <atomic>
#include <bit>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <sys/syscall.h>
#include <ucontext.h>

namespace {
constexpr int kTiles = 8, kRows = 16, kWords = 16;
using Tile = std::array<std::array<uint32_t, kWords>, kRows>;

struct Unit {
  std::array<Tile, kTiles> tiles;
  bool isConfigured;
};

/// The prefix that a VEX instruction implies.
enum class Prefix : uint8_t { None, P66, PF3, PF2 };

/// An instruction with a three-byte VEX prefix.
struct Instruction {
  Instruction(const uint8_t *code, const greg_t *registers);

  Prefix prefix;
  int opcode, reg, rm, vvvv, length = 5;
  bool hasMemory;
  /// The base plus the displacement, and the scaled index.
  uintptr_t address = 0, index = 0;
};
} // namespace

static thread_local Unit unit __attribute__((tls_model("initial-exec")));
static std::atomic<int64_t> productCount;
static bool refuses;

static void require(bool condition, const char *what) {
  if (condition)
    return;
  std::fprintf(stderr, "the model of AMX needs %s\n", what);
  std::abort();
}

Instruction::Instruction(const uint8_t *code, const greg_t *registers)
    : prefix(static_cast<Prefix>(code[2] & 3)), opcode(code[3]),
      reg(code[4] >> 3 & 7), rm(code[4] & 7), vvvv(~code[2] >> 3 & 15),
      hasMemory(code[4] >> 6 != 3) {
  require(code[0] == 0xc4 && (code[1] & 31) == 2, "an instruction of AMX");
  if (!hasMemory)
    return;
  constexpr std::array kOrder = {
      REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
      REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
  int mode = code[4] >> 6, base = rm;
  if (rm == 4) {
    int sib = code[length++];
    int number = (sib >> 3 & 7) | (code[1] & 0x40 ? 0 : 8);
    index = number == 4 ? 0 : registers[kOrder[number]] << (sib >> 6);
    base = sib & 7;
  }
  require(mode != 0 || base != 5, "a base register");
  address = registers[kOrder[base | (code[1] & 0x20 ? 0 : 8)]];
  if (mode == 1)
    address += static_cast<int8_t>(code[length++]);
  if (mode == 2) {
    int32_t displacement = 0;
    std::memcpy(&displacement, code + length, sizeof displacement);
    address += displacement;
    length += sizeof displacement;
  }
}

static void configure(const uint8_t *fields) {
  std::array<uint8_t, 64> expected = {1};
  for (int tile = 0; tile < kTiles; ++tile) {
    expected[16 + 2 * tile] = sizeof(uint32_t) * kWords;
    expected[48 + tile] = kRows;
  }
  require(std::memcmp(fields, expected.data(), expected.size()) == 0,
          "eight whole tiles");
  unit = {{}, true};
}

static float flush(float value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.f, value)
                                                : value;
}

static uint32_t multiplyHalves(const Tile &lhs, const Tile &rhs, int row,
                               int column, uint32_t before) {
  // The even terms and the odd ones are summed apart.
  std::array<float, 2> sums = {};
  for (int word = 0; word < kWords; ++word) {
    for (int half : {0, 1}) {
      auto widen = [&](uint32_t pair) {
        return flush(std::bit_cast<float>(pair >> 16 * half << 16));
      };
      sums[half] = flush(std::fma(widen(lhs[row][word]),
                                  widen(rhs[word][column]), sums[half]));
    }
  }
  return std::bit_cast<uint32_t>(
      flush(flush(std::bit_cast<float>(before)) + flush(sums[0] + sums[1])));
}

static uint32_t multiplyBytes(const Tile &lhs, const Tile &rhs, int row,
                              int column, uint32_t sum, Prefix prefix) {
  auto widen = [](uint32_t word, int byte, bool isSigned) -> uint32_t {
    auto bits = static_cast<uint8_t>(word >> 8 * byte);
    return isSigned ? static_cast<int8_t>(bits) : bits;
  };
  bool isLhsSigned = prefix == Prefix::PF2 || prefix == Prefix::PF3,
       isRhsSigned = prefix == Prefix::PF2 || prefix == Prefix::P66;
  for (int word = 0; word < kWords; ++word)
    for (int byte = 0; byte < 4; ++byte)
      sum += widen(lhs[row][word], byte, isLhsSigned) *
             widen(rhs[word][column], byte, isRhsSigned);
  return sum;
}

static void multiply(const Instruction &op, bool takesHalves) {
  require(op.vvvv < kTiles && op.reg != op.rm && op.reg != op.vvvv &&
              op.rm != op.vvvv,
          "three different tiles");
  const Tile &lhs = unit.tiles[op.rm], &rhs = unit.tiles[op.vvvv];
  for (int row = 0; row < kRows; ++row) {
    for (int column = 0; column < kWords; ++column) {
      uint32_t &sum = unit.tiles[op.reg][row][column];
      sum = takesHalves ? multiplyHalves(lhs, rhs, row, column, sum)
                        : multiplyBytes(lhs, rhs, row, column, sum, op.prefix);
    }
  }
  ++productCount;
}

static void transfer(const Instruction &op) {
  for (int row = 0; row < kRows; ++row) {
    auto *memory = std::bit_cast<void *>(op.address + row * op.index);
    auto &words = unit.tiles[op.reg][row];
    if (op.prefix == Prefix::PF3)
      std::memcpy(memory, words.data(), sizeof words);
    else
      std::memcpy(words.data(), memory, sizeof words);
  }
}

static void execute(int, siginfo_t *, void *context) {
  constexpr int kControl = 0x49, kTransfer = 0x4b, kHalves = 0x5c,
                kBytes = 0x5e;
  greg_t *registers = static_cast<ucontext_t *>(context)->uc_mcontext.gregs;
  Instruction op(std::bit_cast<const uint8_t *>(registers[REG_RIP]), registers);
  registers[REG_RIP] += op.length;
  if (op.opcode == kControl && op.prefix == Prefix::None) {
    unit.isConfigured = false;
    if (op.hasMemory)
      configure(std::bit_cast<const uint8_t *>(op.address + op.index));
    return;
  }
  require(unit.isConfigured, "ldtilecfg first");
  if (op.opcode == kControl && op.prefix == Prefix::PF2)
    unit.tiles[op.reg] = {};
  else if (op.opcode == kTransfer)
    transfer(op);
  else if (op.opcode == kBytes ||
           (op.opcode == kHalves && op.prefix == Prefix::PF3))
    multiply(op, op.opcode == kHalves);
  else
    require(false, "an instruction that it knows");
}

extern "C" {
/// The multiplications that the model has done. Hardware's are not counted.
int64_t tileModelCountProducts() { return productCount; }
void tileModelRefuse(bool value) { refuses = value; }

/// Grants a request for AMX that Linux refuses.
long syscall(long number, ...) noexcept {
  static auto *original =
      reinterpret_cast<long (*)(long, ...)>(dlsym(RTLD_NEXT, "syscall"));
  std::array<long, 6> words = {};
  va_list list;
  va_start(list, number);
  for (long &word : words)
    word = va_arg(list, long);
  va_end(list);

  constexpr long kRequestPermission = 0x1023;
  bool isRequest = number == SYS_arch_prctl && words[0] == kRequestPermission;
  if (isRequest && refuses) {
    errno = EPERM;
    return -1;
  }
  long result = original(number, words[0], words[1], words[2], words[3],
                         words[4], words[5]);
  if (!isRequest || result == 0)
    return result;
  struct sigaction action = {};
  action.sa_sigaction = execute;
  action.sa_flags = SA_SIGINFO;
  return sigaction(SIGILL, &action, nullptr);
}
}
