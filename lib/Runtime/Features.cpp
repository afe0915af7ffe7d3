//===- Features.cpp - What this processor can run -------------------------===//

#include "Features.h"

#include "opmath/Runtime/Format.h"

#include <algorithm>
#include <stdexcept>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace mlir::opmath;

static bool hasFeature(const std::string &name) {
#ifdef __x86_64__
#define OPMATH_CHECK(FEATURE)                                                  \
  if (name == (FEATURE))                                                       \
    return __builtin_cpu_supports(FEATURE);
  OPMATH_X86_FEATURES(OPMATH_CHECK)
#undef OPMATH_CHECK
#elif defined(__aarch64__)
  if (name == "dotprod")
    return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#endif
  return false;
}

static bool isAMX(const std::string &name) {
  constexpr std::array kNames = {OPMATH_AMX_FEATURES};
  return std::ranges::find(kNames, name) != kNames.end();
}

void runtime::checkFeatures(std::span<const std::string> features) {
  for (const std::string &feature : features)
    if (!isAMX(feature) && !hasFeature(feature))
      throw std::runtime_error("the artifact needs " + feature +
                               ", which this processor lacks");
}

bool runtime::requestAMX(std::span<const std::string> features) {
#ifdef __x86_64__
  // The request fails if the processor lacks AMX, or if a thread's signal stack
  // is too small.
  constexpr long kRequestPermission = 0x1023, kTileData = 18;
  return std::ranges::any_of(features, isAMX) &&
         syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
#else
  return false;
#endif
}
