//===- Ptx.h - Parsed PTX -------------------------------------------------===//

#ifndef TEST_EMULATOR_PTX_H
#define TEST_EMULATOR_PTX_H

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace emulator {

/// What hardware would trap on, or might get wrong.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Type {
  enum Kind : uint8_t { None, Unsigned, Signed, Float, BFloat, E4M3, E5M2 };

  bool isFloat() const { return kind >= Float; }
  /// The low `bits` of `word`, extended as its sign says.
  uint64_t extend(uint64_t word) const {
    int spare = 64 - bits;
    return kind == Signed ? static_cast<int64_t>(word << spare) >> spare
                          : word << spare >> spare;
  }

  Kind kind = None;
  int bits = 64;
  /// Whether a register has two, as for f16x2.
  bool isPair = false;
};

enum class Space : uint8_t { Generic, Global, Shared, Local };

struct Instruction;
using Compute = uint64_t (*)(const Instruction &, uint64_t, uint64_t, uint64_t);

struct Instruction {
  /// Those from TryWait on wait for other threads.
  enum Kind : uint8_t {
    Arithmetic,
    ComparePair,
    Carrying,
    Pack,
    Unpack,
    Load,
    Store,
    CopyAsync,
    Commit,
    Wait,
    Branch,
    NoEffect,
    Prefetch,
    AwaitGrid,
    InitBarrier,
    Arrive,
    CopyTensor,
    TryWait,
    Return,
    Barrier,
    ClusterBarrier,
    Shuffle,
    Vote,
    LoadMatrix,
    Mma,
    GroupMma
  };

  bool has(std::string_view modifier) const;

  Kind kind = Arithmetic;
  Compute compute = nullptr;
  /// The opcode, and its modifiers.
  std::vector<std::string> words;
  std::array<Type, 4> types;
  Space space = Space::Generic;
  /// Registers, with those in braces and brackets in their places. An immediate
  /// has a register too, and an address has two: its base and its offset.
  std::vector<uint32_t> operands;
  uint32_t guard = 0, target = 0;
  bool isGuardNegated = false;
  /// Of <cfenv>, and whether to an integer.
  int rounding = 0;
  bool roundsToInteger = false, flushes = false, saturates = false;
  /// For a comparison: if less, equal, greater and unordered, from bit 0. For
  /// lop3, its table.
  unsigned outcomes = 0;
  std::string text;
};

/// The registers that every kernel has.
enum Register : uint8_t {
  True,
  Sink,
  Carry,
  ThreadId,
  BlockId,
  BlockSize,
  GridSize,
  FirstParameter
};

struct Kernel {
  std::string name;
  /// For each parameter, whether it is a tensor map.
  std::vector<bool> parameters;
  size_t localBytes = 0;
  unsigned clusterBlocks = 1, maxThreads = 1024, maxSharedBytes = 48 * 1024;
  /// The address of shared memory: as badly aligned as it was declared.
  uint64_t sharedStart = 0;
  /// The first value of each.
  std::vector<uint64_t> registers;
  std::vector<Instruction> code;
};

struct Module {
  explicit Module(std::string_view text);

  int capability = 0;
  /// Whether it runs on no later chip.
  bool isExact = false;
  std::map<std::string, Kernel> kernels;
  /// The initialized arrays in global memory.
  std::deque<std::vector<uint64_t>> arrays;
};

/// Chooses `compute`, for an instruction on registers. Throws if it is unknown.
void decodeArithmetic(Instruction &instruction);

/// For add.cc, madc and their kin. Reads and sets `carry`.
uint64_t computeCarrying(const Instruction &op, uint64_t a, uint64_t b,
                         uint64_t c, uint64_t &carry);

double toDouble(uint64_t bits, Type type);

} // namespace emulator

#endif // TEST_EMULATOR_PTX_H
