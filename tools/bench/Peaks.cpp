//===- Peaks.cpp - Loops that run at the machine's limits -----------------===//

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(__AVX512F__)
constexpr size_t kVectorBytes = 64;
#elif defined(__AVX2__)
constexpr size_t kVectorBytes = 32;
#else
constexpr size_t kVectorBytes = 16;
#endif
using Floats [[gnu::vector_size(kVectorBytes)]] = float;
using Words [[gnu::vector_size(kVectorBytes)]] = int32_t;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void GOMP_parallel(void (*body)(void *), void *data, unsigned threads,
                   unsigned flags);
int omp_get_thread_num();
}
// NOLINTEND(readability-identifier-naming)

/// On the threads that PyTorch uses, which would otherwise spin beside ours.
template <typename Body>
static void runOnThreads(int threads, Body body) {
  GOMP_parallel(
      [](void *data) { (*static_cast<Body *>(data))(omp_get_thread_num()); },
      &body, threads, 0);
}

template <typename Vector>
static void keep(const Vector &value) {
  asm volatile("" : : "m"(value));
}

/// Each thread reads its share of `data`, in `streams` places at once.
extern "C" void readMemory(const char *data, size_t bytes, size_t streams,
                           int threads) {
  size_t length = bytes / threads / streams / 64 * 64;
  runOnThreads(threads, [=](int thread) {
    const char *share = data + thread * streams * length;
    Words all{};
    for (size_t line = 0; line < length; line += 64) {
      for (size_t stream = 0; stream < streams; ++stream) {
        const char *position = share + stream * length + line;
        __builtin_prefetch(position + 512);
        for (size_t offset = 0; offset < 64; offset += kVectorBytes) {
          Words words;
          std::memcpy(&words, position + offset, kVectorBytes);
          all |= words;
        }
      }
    }
    keep(all);
  });
}

/// Each thread does about `operations` of f32, in independent multiply-adds.
extern "C" void multiplyAndAdd(size_t operations, float factor, int threads) {
  runOnThreads(threads, [=](int) {
    std::array<Floats, 12> sums{};
    // Equal chains would be merged into one.
    for (float start = 0; Floats &sum : sums)
      sum += ++start;
    for (size_t done = 0; done < operations;
         done += 2 * sizeof sums / sizeof(float))
#pragma unroll
      for (Floats &sum : sums)
        sum = sum * factor + factor;
    for (Floats sum : sums)
      keep(sum);
  });
}
