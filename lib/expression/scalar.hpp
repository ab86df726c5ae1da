// Python's operators with NumPy's meanings, on one number for each row.
#pragma once

#include <string_view>

#include "expression/node.hpp"

namespace scatter::expression {

/// The bits of `Scalar::fault`.
enum Fault : i64 { kOverflow = 1, kDivisionByZero = 2, kNegativeShift = 4 };

/// An integer step cannot stop a vectorised loop, and its row may yet be cut. So what goes wrong is an expression too.
struct Scalar {
  Expression value{};
  /// Not 0 in the rows where the value means nothing. Null if there can be none.
  Expression fault{};

  [[nodiscard]] Kind kind() const { return value->kind; }
  [[nodiscard]] bool is_real() const { return kind() == Kind::real; }
};

/// The faults of both. Either may be null.
Expression both_faults(const Expression& a, const Expression& b);

/// The kind that holds all of them. Unsigned integers stay so only beside numbers that cannot be negative.
Kind common_kind(const std::vector<Scalar>& scalars);
Scalar as_kind(const Scalar& x, Kind kind);

// arithmetic.cpp

/// One of + - * / // % ** << >> & | and "xor". The last five take no reals.
Scalar arithmetic(std::string_view symbol, const Scalar& a, const Scalar& b);
Scalar negative(const Scalar& x);
Scalar absolute(const Scalar& x);
/// `~`, which takes no real.
Scalar inverted(const Scalar& x);
/// Towards zero.
Scalar truncated(const Scalar& x);
Scalar rounded(const Scalar& x, bool up);
Scalar square_root(const Scalar& x);
/// `x` less the nearest multiple of `period`.
Scalar wrapped_around(const Scalar& x, const Scalar& period);

// logic.cpp

/// One of < <= > >= == !=. Integers and reals are compared as the numbers that they are.
Scalar compare(std::string_view symbol, Scalar a, Scalar b);
/// Whether it is not zero.
Scalar as_truth(const Scalar& x);
Scalar logical_not(const Scalar& x);
/// `and` if `all`, else `or`. Where one side settles the answer, a fault of the other does not count.
Scalar logical(bool all, const Scalar& a, const Scalar& b);
/// Only the faults of the chosen side count.
Scalar where(const Scalar& condition, const Scalar& yes, const Scalar& no);
/// NaN if either is.
Scalar extreme(bool greatest, const Scalar& a, const Scalar& b);
Scalar is_finite(const Scalar& x);

}  // namespace scatter::expression
