//===- Format.h - The layout of an artifact -------------------------------===//
//
// An artifact is a header and four sections: the manifest, the code, the
// constants and the weights. docs/artifacts.md describes them. The compiler and
// the runtime share this file, and nothing else.
//
//===----------------------------------------------------------------------===//

#ifndef OPMATH_RUNTIME_FORMAT_H
#define OPMATH_RUNTIME_FORMAT_H

#include <array>
#include <cstddef>
#include <cstdint>

namespace mlir::opmath::runtime {

constexpr uint64_t kAlignment = 64;
/// The alignment in bytes of a GPU's widest load or store.
constexpr int64_t kVectorAlignment = 16;

/// The start of an artifact, in little-endian order. A default-constructed
/// header has the magic number and version of this release.
struct Header {
  std::array<char, 8> magic = {'\x89', 'O', 'P', 'M', 'A', 'T', 'H', '\n'};
  uint32_t version = 1;
  /// The CRC-32 of all that follows this field.
  uint32_t checksum = 0;
  uint64_t manifestBytes = 0, codeBytes = 0, dataBytes = 0, weightBytes = 0;
};

constexpr size_t kChecksumStart = offsetof(Header, manifestBytes);
static_assert(kChecksumStart == 16 && offsetof(Header, weightBytes) == 40,
              "stored files and _artifact.py have these offsets");

/// A CPU kernel, which runs the tasks [begin, end). `pointers` holds the
/// launch's slots, and then three more pointers: to this thread's scratch
/// memory, to an int32_t that a failed check sets to its number (from 1), and
/// to an int32_t that says whether the process may use AMX.
using KernelFunction = void (*)(void *const *pointers, int64_t begin,
                                int64_t end);

} // namespace mlir::opmath::runtime

/// Applies X to the name of each x86 feature that code may use.
// clang-format off
#define OPMATH_X86_FEATURES(X) \
  X("avx2") X("fma") X("f16c") X("bmi2") X("avxvnni") \
  X("avx512f") X("avx512bw") X("avx512dq") X("avx512vl") \
  X("avx512vbmi") X("avx512vnni") X("avx512bf16")
// clang-format on

/// The AMX features are optional: code that lists them falls back to vector
/// instructions where AMX is unavailable.
#define OPMATH_AMX_FEATURES "amx-tile", "amx-bf16", "amx-int8"

#endif // OPMATH_RUNTIME_FORMAT_H
