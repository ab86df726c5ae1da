// Host loops that are compiled for several vector units, of which one is chosen when the program starts.
#pragma once

#include "core/machine.hpp"

namespace scatter {

#ifdef __x86_64__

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
  if (this_machine.vector_unit == VectorUnit::avx512) return with_avx512(loop);
  if (this_machine.vector_unit == VectorUnit::avx2) return with_avx2(loop);
#endif
  return loop();
}

}  // namespace scatter
