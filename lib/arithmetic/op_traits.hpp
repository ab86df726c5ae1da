// What is known of an op without Kokkos.
#pragma once

#include <scatter/options.hpp>

namespace scatter {

struct OpTraits {
  /// Partial results can be combined by the op itself.
  bool commutes = true;
  /// With floats, that holds only to within rounding, even for `exact`.
  bool rounds = false;
  /// It is planned as sums, and only their totals must fit the dtype.
  bool sums = false;
  bool integers_only = false;
  /// By default, integers give float64, or else 64-bit integers.
  bool gives_floats = false, widens = false;
  /// With integers, each step must fit the dtype, which `exact` checks.
  bool can_overflow = false;
  /// The job's key for a third number, if it takes one.
  const char* operand = nullptr;
};

OpTraits traits_of(Op op);

/// Whether `exact` gives the same bits for any order of the rows.
inline bool ignores_order(Op op, Type type) {
  const OpTraits traits = traits_of(op);
  return traits.commutes && !(traits.rounds && is_float(type));
}

}  // namespace scatter
