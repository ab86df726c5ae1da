// What rows carry, and the terms that are made of it.
#pragma once

#include "arithmetic/ops.hpp"
#include "core/load.hpp"
#include "mapping/layout.hpp"

namespace scatter {

/// Marks a slot that has no pivot yet.
inline constexpr double kNoPivot = -0x1.fffffffffffffp1023;

struct Payload {
  /// Without weights or values, these are the constant 1.
  Column weights{}, values{}, operand{};
  bool negate = false;
  /// For each slot and component, what an earlier stage has found.
  const double* pivots = nullptr;
  int pivots_per_slot = 1;

  /// The column that is the term itself, if there is one.
  [[nodiscard]] SCATTER_INLINE const Column* plain(Term term) const {
    if (term == Term::value) return &values;
    return term == Term::weight ? &weights : nullptr;
  }

  [[nodiscard]] SCATTER_INLINE bool is_constant(Term term) const {
    if (term == Term::one) return true;
    if (term == Term::weight || term == Term::weight_squared) return !weights.is_array();
    return !weights.is_array() && !values.is_array();
  }
};

/// Terms that are computed, in float64. The moments are about the pivots of `slot[i]`.
template <int = 0>
KOKKOS_FUNCTION const double* derived_terms(const Payload& payload, const Channel& channel, i64 first, int n,
                                            double* out, const i64* slot) {
  const double* pivots = payload.pivots;
  StripArray<double> weights, values;
  const Term term = channel.term;
  const bool needs_values = term != Term::one && term != Term::weight_squared;
  const double* w = load<double>(payload.weights, 0, first, n, weights);
  const double* v = needs_values ? load<double>(payload.values, channel.component, first, n, values) : w;
  switch (term) {
    case Term::weighted_value: fill_strip(out, n, [=](int i) { return w[i] * v[i]; }); break;
    case Term::weight_squared: fill_strip(out, n, [=](int i) { return w[i] * w[i]; }); break;
    case Term::pivot: fill_strip(out, n, [=](int i) { return w[i] != 0 ? v[i] : kNoPivot; }); break;
    case Term::first_moment:
    case Term::second_moment:
      for (int i = 0; i < n; ++i) {
        const bool has_pivot = pivots != nullptr && slot != nullptr && slot[i] >= 0 && w[i] != 0;
        const double offset = v[i] - (has_pivot ? pivots[slot[i] * payload.pivots_per_slot + channel.component] : 0);
        out[i] = w[i] * offset * (term == Term::second_moment ? offset : 1);
      }
      break;
    default: fill_strip(out, n, [](int) { return 1.0; });
  }
  return out;
}
SCATTER_COMPILED_ONCE(const double* derived_terms<>(const Payload&, const Channel&, i64, int, double*, const i64*));

/// A strip of terms in the type that they are combined in.
template <class T>
SCATTER_INLINE const T* terms_as(const Payload& payload, const Channel& channel, i64 first, int n, T* buffer,
                                 const i64* slot = nullptr) {
  const Column* column = payload.plain(channel.term);
  if (column != nullptr) {
    const T* terms = load<T>(*column, channel.component, first, n, buffer);
    if (!payload.negate || channel.term != Term::value) return terms;
    for (int i = 0; i < n; ++i) buffer[i] = static_cast<T>(-Wrapping<T>(terms[i]));
    return buffer;
  }
  if constexpr (std::is_same_v<T, double>) {
    derived_terms(payload, channel, first, n, buffer, slot);
  } else {
    StripArray<double> wide;
    const double* terms = derived_terms(payload, channel, first, n, wide, slot);
    for (int i = 0; i < n; ++i) buffer[i] = static_cast<T>(terms[i]);
  }
  return buffer;
}

}  // namespace scatter
