#include "core/machine.hpp"

#include <sys/utsname.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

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

std::string cpu_name() {
#ifdef __x86_64__
  // Reading /proc/cpuinfo takes milliseconds on a large node.
  std::array<unsigned, 13> words{};
  for (unsigned part = 0; part < 3; ++part) {
    unsigned* const word = words.data() + std::size_t{4} * part;
    __get_cpuid(0x80000002 + part, word, word + 1, word + 2, word + 3);
  }
  std::string name = reinterpret_cast<const char*>(words.data());
  name.erase(0, name.find_first_not_of(' ')).erase(name.find_last_not_of(' ') + 1);
  if (!name.empty()) return name;
#endif
  utsname system{};
  uname(&system);
  return system.machine;
}

int core_count() { return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)); }

std::string vector_unit_name() {
  return std::array{"as compiled", "AVX2", "AVX-512"}.at(static_cast<std::size_t>(this_machine.vector_unit));
}

}  // namespace scatter
