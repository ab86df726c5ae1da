#include "core/machine.hpp"

#include <algorithm>
#include <array>
#include <fstream>

namespace scatter {
namespace {

/// Sizes are kept within a factor of two of the default, which the schedules were tuned for.
i64 cache_bytes(const char* file, i64 usual) {
  i64 kibibytes = 0;
  return std::ifstream(file) >> kibibytes ? std::clamp(kibibytes * kKiB, usual / 2, usual * 2) : usual;
}

VectorUnit widest_vector_unit() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    const bool wide =
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    return wide ? VectorUnit::avx512 : VectorUnit::avx2;
  }
#endif
  return VectorUnit::baseline;
}

}  // namespace

Machine this_machine{cache_bytes("/sys/devices/system/cpu/cpu0/cache/index2/size", Machine{}.core_cache),
                     cache_bytes("/sys/devices/system/cpu/cpu0/cache/index3/size", Machine{}.shared_cache),
                     widest_vector_unit()};

std::string vector_unit_name() {
  return std::array{"as compiled", "AVX2", "AVX-512"}.at(static_cast<std::size_t>(this_machine.vector_unit));
}

}  // namespace scatter
