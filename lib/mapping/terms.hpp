// What rows carry: the terms of a channel, as numbers or as limbs.
#pragma once

#include <cmath>

#include "arithmetic/limbs.hpp"
#include "arithmetic/ops.hpp"
#include "core/load.hpp"
#include "mapping/source.hpp"

namespace scatter {

/// The columns that terms are made of. Without weights, `weights` is the constant 1.
struct Payload {
  Column weights, values;
  bool negate = false;

  SCATTER_INLINE explicit Payload(const Source& source)
      : weights(source.weights), values(source.values), negate(source.negate) {}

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

/// Terms that are computed, in float64. The moments are about `pivots[slot[i]]`.
template <int = 0>
KOKKOS_FUNCTION const double* derived_terms(const Payload& payload, const Channel& channel, i64 first, int n,
                                            double* out, const double* pivots = nullptr, const i64* slot = nullptr) {
  Lanes<double> weights, values;
  const Term term = channel.term;
  const bool needs_values = term != Term::one && term != Term::weight_squared;
  const double* w = load<double>(payload.weights, 0, first, n, weights);
  const double* v = needs_values ? load<double>(payload.values, channel.component, first, n, values) : w;
  switch (term) {
    case Term::weighted_value: fill_lanes(out, n, [=](int i) { return w[i] * v[i]; }); break;
    case Term::weight_squared: fill_lanes(out, n, [=](int i) { return w[i] * w[i]; }); break;
    case Term::pivot: fill_lanes(out, n, [=](int i) { return w[i] != 0 ? v[i] : kNoPivot; }); break;
    case Term::first_moment:
    case Term::second_moment:
      for (int i = 0; i < n; ++i) {
        const double offset = v[i] - (pivots != nullptr && slot[i] >= 0 && w[i] != 0 ? pivots[slot[i]] : 0);
        out[i] = w[i] * offset * (term == Term::second_moment ? offset : 1);
      }
      break;
    default: fill_lanes(out, n, [](int) { return 1.0; });
  }
  return out;
}
SCATTER_COMPILED_ONCE(const double* derived_terms<>(const Payload&, const Channel&, i64, int, double*, const double*,
                                                    const i64*));

/// A batch of terms in the type that they are combined in.
template <class T>
SCATTER_INLINE const T* terms_as(const Payload& payload, const Channel& channel, i64 first, int n, T* buffer,
                                 const double* pivots = nullptr, const i64* slot = nullptr) {
  const Column* column = payload.plain(channel.term);
  if (column != nullptr) {
    const T* terms = load<T>(*column, channel.component, first, n, buffer);
    if (!payload.negate || channel.term != Term::value) return terms;
    for (int i = 0; i < n; ++i) buffer[i] = static_cast<T>(-Wrapping<T>(terms[i]));
    return buffer;
  }
  if constexpr (std::is_same_v<T, double>) {
    derived_terms(payload, channel, first, n, buffer, pivots, slot);
  } else {
    Lanes<double> wide;
    const double* terms = derived_terms(payload, channel, first, n, wide);
    for (int i = 0; i < n; ++i) buffer[i] = static_cast<T>(terms[i]);
  }
  return buffer;
}

/// The limbs of a batch of terms. If they are `uniform`, all have `plane[0]`, and the rest of `plane` is not set.
struct LimbBatch {
  Lanes<i64> plane, low, high;
  bool uniform;
  /// The planes that get more than zeros; for a batch that is not uniform, all that are named.
  u64 reached;

  [[nodiscard]] SCATTER_INLINE Limbs at(int i) const {
    const i64 k = plane[uniform ? 0 : i];
    return {k, low[i], (reached >> k & 2) != 0 ? high[i] : 0};
  }
};

/// Splits any terms, of which term(i) gives the i-th.
template <class TermAt>
SCATTER_INLINE void split_terms(const TermAt& term, int n, int origin, LimbBatch& batch) {
  i64 *plane = batch.plane, *low = batch.low, *high = batch.high;
  const u64 planes = vectorised([=] {
    u64 seen = 0;
    SCATTER_SIMD
    for (int i = 0; i < n; ++i) {
      const Limbs limbs = limbs_of(term(i), origin);
      low[i] = limbs.low;
      high[i] = limbs.high;
      plane[i] = limbs.plane;
      seen |= is_nonzero(limbs.low | limbs.high) << limbs.plane;
    }
    return seen;
  });
  batch.uniform = (planes & (planes - 1)) == 0;
  batch.reached = planes | planes << 1;
  // Zeros must not name planes of their own.
  const i64 some_plane = planes != 0 ? lowest_plane(planes) : 0;
  fill_lanes(plane, n, [=](int i) { return (low[i] | high[i]) != 0 ? plane[i] : some_plane; });
}

/// The usual case, in a third of the steps: all bits of all terms lie in the two planes of the largest,
/// where rounding to whole units splits them. Returns false if that is not so.
SCATTER_INLINE bool split_similar_terms(const double* term, int n, int origin, LimbBatch& batch) {
  struct Sizes {
    u64 largest, least_less_one;
  };
  const Sizes sizes = vectorised([=] {
    u64 largest = 0, least = ~u64{0};
    for (int i = 0; i < n; ++i) {
      const u64 size = bit_cast<u64>(term[i]) << 1;
      largest = greater(largest, size);
      least = lesser(least, size - 1);
    }
    return Sizes{largest, least};
  });
  const auto top = static_cast<i64>(sizes.largest >> 53), bottom = static_cast<i64>(sizes.least_less_one >> 53);
  if (top < 200 || top == 0x7ff || top - bottom > 2 * kLimbBits) return false;
  const Place place = place_of(top - 1075, origin);
  if (place.shift > 50 || top > 2000) return false;
  const double per_unit = power_of_two(-(origin + kLimbBits * (place.plane + 1)));
  i64 *low = batch.low, *high = batch.high;
  struct Seen {
    i64 low, rest;
  };
  const Seen seen = vectorised([=] {
    i64 any_low = 0, any_rest = 0;
    SCATTER_SIMD
    for (int i = 0; i < n; ++i) {
      const double upper = term[i] * per_unit, lower = (upper - nearest_whole(upper)) * 0x1p52;
      high[i] = nearest_integer(upper);
      low[i] = nearest_integer(lower);
      any_low |= low[i];
      any_rest |= bit_cast<i64>(lower - nearest_whole(lower));
    }
    return Seen{any_low, any_rest};
  });
  batch.plane[0] = place.plane;
  batch.uniform = true;
  batch.reached = u64{seen.low != 0 ? 3U : 2U} << place.plane;
  return static_cast<u64>(seen.rest) << 1 == 0;
}

SCATTER_INLINE void split_doubles(const double* term, int n, int origin, LimbBatch& batch) {
  if (!split_similar_terms(term, n, origin, batch))
    split_terms([=](int i) { return decompose(term[i]); }, n, origin, batch);
}

/// Terms with zeros for the rows that take no part. `slot` is null if all do.
template <class T>
SCATTER_INLINE const T* without_dropped(const T* term, const i64* slot, int n, T* buffer) {
  if (slot == nullptr) return term;
  fill_lanes(buffer, n, [=](int i) { return bit_cast<T>(bit_cast<i64>(term[i]) & ~(slot[i] >> 63)); });
  return buffer;
}

SCATTER_INLINE bool is_moment(Term term) { return term == Term::first_moment || term == Term::second_moment; }

/// A float term is the exact sum of this many doubles.
SCATTER_INLINE int float_parts(const Payload& payload, Term term) {
  if (!is_moment(term)) return 1;
  const int pieces = is_wide_integer(payload.values) ? 2 : 1;
  const bool unit_weight =
      !payload.weights.is_array() && payload.weights.type == Type::int64 && payload.weights.constant == 1;
  const int weighted = unit_weight ? 1 : 2;
  return (term == Term::first_moment ? pieces : 2 * pieces * pieces) * weighted;
}

/// Piece 0 or 1 of a batch of values: what a double holds, and the rest of a 64-bit integer.
SCATTER_INLINE const double* value_piece(const Column& column, int piece, i64 first, int n, double* buffer) {
  if (piece == 0) return load<double>(column, 0, first, n, buffer);
  Lanes<i64> words;
  const i64* word = load<i64>(column, 0, first, n, words);
  const bool is_unsigned = column.type == Type::uint64;
  fill_lanes(buffer, n, [=](int i) { return two_doubles(word[i], is_unsigned).rest; });
  return buffer;
}

/// The rounded product of two batches, or its rounding error.
SCATTER_INLINE const double* product_part(const double* a, const double* b, bool error, int n, double* out) {
  if (error)
    fill_lanes(out, n, [=](int i) { return std::fma(a[i], b[i], -(a[i] * b[i])); });
  else
    fill_lanes(out, n, [=](int i) { return a[i] * b[i]; });
  return out;
}

/// One part of w v or w v^2. Each factor doubles the parts, and a bit of `part` picks among them.
SCATTER_INLINE const double* moment_part(const Payload& payload, Term term, int part, i64 first, int n, double* out) {
  const int pieces = is_wide_integer(payload.values) ? 2 : 1;
  Lanes<double> factor;
  const double* product = value_piece(payload.values, part % pieces, first, n, out);
  part /= pieces;
  if (term == Term::second_moment) {
    product = product_part(product, value_piece(payload.values, part % pieces, first, n, factor),
                           part / pieces % 2 != 0, n, out);
    part /= 2 * pieces;
  }
  return product_part(product, load<double>(payload.weights, 0, first, n, factor), part != 0, n, out);
}

/// One of a channel's `float_parts`.
SCATTER_INLINE const double* float_part(const Payload& payload, const Channel& channel, int part, i64 first, int n,
                                        double* out) {
  return is_moment(channel.term) ? moment_part(payload, channel.term, part, first, n, out)
                                 : terms_as<double>(payload, channel, first, n, out);
}

/// The limbs of one part of a channel's terms. Returns false if no further part holds anything.
template <int = 0>
KOKKOS_FUNCTION bool exact_terms(const Payload& payload, const Channel& channel, int part, i64 first, int n, int origin,
                                 const i64* slot, LimbBatch& batch) {
  const Column* column = payload.plain(channel.term);
  if (column != nullptr && !is_float(column->type)) {
    Lanes<i64> words;
    const i64* word = without_dropped<i64>(load<i64>(*column, channel.component, first, n, words), slot, n, words);
    const bool is_unsigned = column->type == Type::uint64;
    const i64 sign = payload.negate && channel.term == Term::value ? -1 : 0;
    const u64 bias = is_unsigned ? 0 : u64{1} << 51;
    // Most integers are short enough for one part.
    const bool whole =
        sum_lanes(n, [=](int i) { return static_cast<i64>((static_cast<u64>(word[i]) + bias) >> 52); }) == 0;
    if (whole && origin == kIntegerOrigin) {
      fill_lanes<i64>(batch.low, n, [=](int i) { return (word[i] ^ sign) - sign; });
      batch.plane[0] = kUnitPlane;
      batch.uniform = true;
      batch.reached = u64{1} << kUnitPlane;
      return false;
    }
    for (int i = 0; i < n; ++i)
      words[i] = ((whole ? word[i] : half_of_word(word[i], is_unsigned, part, 0).mantissa) ^ sign) - sign;
    const i64* mantissa = words;
    split_terms([=](int i) { return Decomposed{mantissa[i], i64{32} * part, 0, 0}; }, n, origin, batch);
    return !whole && part == 0;
  }
  Lanes<double> buffer;
  const double* term = float_part(payload, channel, part, first, n, buffer);
  split_doubles(without_dropped<double>(term, slot, n, buffer), n, origin, batch);
  return part + 1 < float_parts(payload, channel.term);
}
SCATTER_COMPILED_ONCE(bool exact_terms<>(const Payload&, const Channel&, int, i64, int, int, const i64*, LimbBatch&));

/// Calls `use` on the limbs of each part of a channel's terms. `slot` may be null if all rows take part.
template <class Use>
SCATTER_INLINE void for_each_part(const Payload& payload, const Channel& channel, i64 first, int n, int origin,
                                  const i64* slot, const Use& use) {
  LimbBatch batch;
  bool more = true;
  for (int part = 0; more; ++part) {
    more = exact_terms(payload, channel, part, first, n, origin, slot, batch);
    if (batch.reached != 0) use(batch);
  }
}

}  // namespace scatter
