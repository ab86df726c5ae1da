// The total and the extremes of an array.
#pragma once

#include <limits>
#include <scatter/column.hpp>

#include "core/numbers.hpp"

namespace scatter {

/// Takes an array in host memory piece by piece. NaN and infinite cells are left out.
class Overview {
 public:
  /// Uses the host's threads.
  void add(Type type, const void* cells, i64 count);

  [[nodiscard]] i64 finite_cells() const { return finite_; }
  /// Exact for integers while it fits 64 bits. Floats are summed with about twice the digits of float64.
  [[nodiscard]] Number total() const;
  [[nodiscard]] Number least() const { return as_number(least_); }
  [[nodiscard]] Number greatest() const { return as_number(greatest_); }
  /// The mean of the absolute values of floats; 0 for integers.
  [[nodiscard]] double mean_size() const { return finite_ > 0 ? sizes_ / static_cast<double>(finite_) : 0; }

 private:
  template <class T>
  void add_block(const T* cells, i64 count);
  void add_term(long double term);
  [[nodiscard]] Number as_number(long double value) const;

  bool whole_ = true;
  i64 finite_ = 0;
  /// A long double holds every 64-bit integer. The total is `sum_ + rest_`.
  long double sum_ = 0, rest_ = 0;
  long double least_ = std::numeric_limits<long double>::infinity(), greatest_ = -least_;
  double sizes_ = 0;
};

}  // namespace scatter
