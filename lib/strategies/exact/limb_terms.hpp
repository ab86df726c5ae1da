// The terms of a channel as limbs. A term that no double can hold exactly comes in several parts.
#pragma once

#include "arithmetic/splitting.hpp"
#include "mapping/terms.hpp"

namespace scatter {

/// Terms with zeros for the rows that take no part. `dropped` is negative for those, or null if all do.
template <class T>
SCATTER_INLINE const T* without_dropped(const T* term, const i64* dropped, int n, T* buffer) {
  if (dropped == nullptr) return term;
  fill_strip(buffer, n, [=](int i) { return bit_cast<T>(bit_cast<i64>(term[i]) & ~(dropped[i] >> 63)); });
  return buffer;
}

SCATTER_INLINE bool is_moment(Term term) { return term == Term::first_moment || term == Term::second_moment; }

/// A float term is the exact sum of this many doubles.
SCATTER_INLINE int float_parts(const Payload& payload, Term term) {
  if (!is_moment(term)) return 1;
  const int halves = is_wide_integer(payload.values) ? 2 : 1;
  const bool unit_weight =
      !payload.weights.is_array() && payload.weights.type == Type::int64 && payload.weights.constant == 1;
  const int weighted = unit_weight ? 1 : 2;
  return (term == Term::first_moment ? halves : 2 * halves * halves) * weighted;
}

/// The rounded product of two strips, or its rounding error.
SCATTER_INLINE const double* product_part(const double* a, const double* b, bool error, int n, double* out) {
  if (error)
    fill_strip(out, n, [=](int i) { return std::fma(a[i], b[i], -(a[i] * b[i])); });
  else
    fill_strip(out, n, [=](int i) { return a[i] * b[i]; });
  return out;
}

/// One part of w v or w v^2. Each factor doubles the parts, and a bit of `part` picks among them.
SCATTER_INLINE const double* moment_part(const Payload& payload, const Channel& channel, int part, i64 first, int n,
                                         double* out) {
  const int halves = is_wide_integer(payload.values) ? 2 : 1;
  const Column values = payload.values.component(channel.component);
  StripArray<double> factor;
  const double* product = value_half(values, part % halves, first, n, out);
  part /= halves;
  if (channel.term == Term::second_moment) {
    product =
        product_part(product, value_half(values, part % halves, first, n, factor), part / halves % 2 != 0, n, out);
    part /= 2 * halves;
  }
  return product_part(product, load<double>(payload.weights, 0, first, n, factor), part != 0, n, out);
}

/// One of a channel's `float_parts`.
SCATTER_INLINE const double* float_part(const Payload& payload, const Channel& channel, int part, i64 first, int n,
                                        double* out) {
  return is_moment(channel.term) ? moment_part(payload, channel, part, first, n, out)
                                 : terms_as<double>(payload, channel, first, n, out);
}

/// The limbs of one part of a channel's terms. Returns false if no further part holds anything.
template <int = 0>
KOKKOS_FUNCTION bool split_part(const Payload& payload, const Channel& channel, int part, i64 first, int n, int origin,
                                const i64* dropped, LimbStrip& limbs) {
  if (const Column* column = payload.plain(channel.term); column != nullptr && !is_float(column->type)) {
    StripArray<i64> words;
    const i64* word = without_dropped<i64>(load<i64>(*column, channel.component, first, n, words), dropped, n, words);
    const i64 sign = payload.negate && channel.term == Term::value ? -1 : 0;
    return split_integers(word, column->type == Type::uint64, sign, part, n, origin, limbs);
  }
  StripArray<double> buffer;
  const double* term = float_part(payload, channel, part, first, n, buffer);
  split_doubles(without_dropped<double>(term, dropped, n, buffer), n, origin, limbs);
  return part + 1 < float_parts(payload, channel.term);
}
SCATTER_COMPILED_ONCE(bool split_part<>(const Payload&, const Channel&, int, i64, int, int, const i64*, LimbStrip&));

/// Calls `use` on the limbs of each part of a channel's terms.
template <class Use>
SCATTER_INLINE void for_each_part(const Payload& payload, const Channel& channel, i64 first, int n, int origin,
                                  const i64* dropped, const Use& use) {
  LimbStrip limbs;
  bool more = true;
  for (int part = 0; more; ++part) {
    more = split_part(payload, channel, part, first, n, origin, dropped, limbs);
    if (limbs.reached != 0) use(limbs);
  }
}

}  // namespace scatter
