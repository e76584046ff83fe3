// Built with no special flags: this runs before anything is known about the CPU.
#include <atomic>
#include <cstdlib>
#include <cstring>

#include "kernels/kernels.hpp"

namespace ifisl::simd {

extern const Kernels baseline, avx2, avx512;

namespace {

const Kernels* best() {
  const char* limit = std::getenv("IFISL_SIMD");
  int index = 0;
  while (supported(index + 1) && !(limit && std::strcmp(limit, supported(index)->name) == 0)) ++index;
  return supported(index);
}

std::atomic<const Kernels*> current{nullptr};

}  // namespace

const Kernels* supported(int index) {
#ifdef IFISL_X86_KERNELS
  __builtin_cpu_init();
  if (index == 1 && __builtin_cpu_supports("avx2")) return &avx2;
  if (index == 2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    return &avx512;
  }
#endif
  return index == 0 ? &baseline : nullptr;
}

void use(const Kernels& chosen) { current.store(&chosen, std::memory_order_relaxed); }

const Kernels& kernels() {
  if (!current.load(std::memory_order_relaxed)) use(*best());
  return *current.load(std::memory_order_relaxed);
}

}  // namespace ifisl::simd
