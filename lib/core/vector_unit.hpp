// Host loops that are compiled for several vector units, of which one is chosen when the program starts.
#pragma once

#include <cstdint>
#include <string>

namespace scatter {

std::string vector_unit_name();

#ifdef __x86_64__

enum class VectorUnit : std::uint8_t { sse2, avx2, avx512 };

/// The widest that this CPU has, or that SCATTER_VECTOR_UNIT allows.
extern const VectorUnit vector_unit;

// The loop comes by value, so that its stores cannot alias its captures. A copy made here would read them with one
// wide load, which waits until all earlier work has retired.
template <class Loop>
[[gnu::target("avx2,fma,bmi,bmi2,avx512f,avx512dq,avx512vl,avx512bw"), gnu::flatten, gnu::noinline]] auto with_avx512(
    Loop loop) {
  return loop();
}

template <class Loop>
[[gnu::target("avx2,fma,bmi,bmi2"), gnu::flatten, gnu::noinline]] auto with_avx2(Loop loop) {
  return loop();
}

#endif

/// Runs `loop`, compiled for the vector unit of the CPU at hand. It should capture by value.
template <class Loop>
[[gnu::always_inline]] inline auto on_vector_unit(const Loop& loop) {
#ifdef __x86_64__
  if (vector_unit == VectorUnit::avx512) return with_avx512(loop);
  if (vector_unit == VectorUnit::avx2) return with_avx2(loop);
#endif
  return loop();
}

}  // namespace scatter
