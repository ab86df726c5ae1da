#include "core/vector_unit.hpp"

#include <array>
#include <cstdlib>
#include <string_view>

namespace scatter {

#ifdef __x86_64__

const VectorUnit vector_unit = []() noexcept {
  __builtin_cpu_init();
  const char* variable = std::getenv("SCATTER_VECTOR_UNIT");
  const std::string_view limit = variable != nullptr ? variable : "";
  if (limit == "sse2" || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2")) {
    return VectorUnit::sse2;
  }
  const bool wide =
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
  return wide && limit != "avx2" ? VectorUnit::avx512 : VectorUnit::avx2;
}();

std::string vector_unit_name() {
  return std::array{"SSE2", "AVX2", "AVX-512"}.at(static_cast<std::size_t>(vector_unit));
}

#else

std::string vector_unit_name() { return "as compiled"; }

#endif

}  // namespace scatter
