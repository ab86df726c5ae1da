// Runs a workload in one of many ways that must all give the same result, and a big-number oracle.
#pragma once

#include <mpfr.h>

#include <cstring>
#include <random>
#include <scatter/accumulator.hpp>

#include "catch.hpp"
#include "core/machine.hpp"
#include "core/names.hpp"
#include "core/runtime.hpp"

namespace scatter::test {

using Random = std::mt19937_64;

inline i64 below(Random& random, i64 end) { return static_cast<i64>(random() % static_cast<u64>(end)); }
inline double uniform(Random& random, double lower, double upper) {
  return lower + (upper - lower) * static_cast<double>(random() >> 11) * 0x1p-53;
}

inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN(), kInf = std::numeric_limits<double>::infinity();

/// Signed, and spread over so many powers of ten.
double spread_over(Random& random, double decades);

template <class T>
T pick(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[below(random, std::ssize(choices))];
}

template <class T>
Column column(const std::vector<T>& values, int width = 1) {
  return {values.data(), type_of<T>(), std::ssize(values) / width, width};
}

/// With caches this small, some thousand rows take the paths that millions take on a real machine.
inline Machine tiny_machine() { return {16 * kKiB, 256 * kKiB, this_machine.vector_unit}; }

inline Machine device_or_cpu(bool device) {
  Machine machine = this_machine;
  machine.acts_as_device = device;
  return machine;
}

/// Stands in for the real machine while it lives.
class OnMachine {
 public:
  explicit OnMachine(const Machine& machine) : real_(this_machine) { become(machine); }
  OnMachine(const OnMachine&) = delete;
  OnMachine& operator=(const OnMachine&) = delete;
  ~OnMachine() { become(real_); }

 private:
  /// Tests that keep the real machine may run side by side.
  static void become(const Machine& machine) {
    if (this_machine != machine) this_machine = machine;
  }

  Machine real_;
};

struct Way {
  Settings settings{};
  i64 chunk = i64{1} << 40;
  /// The output is divided among this many accumulators.
  int shares = 1;
  /// After each chunk the state moves to a new accumulator, from a CPU to a device or back.
  bool restarts = false;
  Machine machine = this_machine;
};

/// Any chunking, thread count, machine, division, restarts and hint of the rows to come.
Way any_way(Random& random, i64 rows, Strategy strategy = Strategy::exact);

struct Outcome {
  std::vector<std::byte> values, squares, previous, bin_counts;
  std::vector<std::vector<std::byte>> flow;
  Counts counts;
  std::string variant;
  i64 peak_bytes = 0;
  int passes = 0;
};

/// `rows` and `initial` are in host memory.
Outcome run(const Workload& workload, const Rows& rows, const Way& way = {}, const Column& initial = {});

template <class T>
std::vector<T> as(const std::vector<std::byte>& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!bytes.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

/// The first place where the bits differ, or -1.
template <class T>
i64 first_difference(const std::vector<std::byte>& got, const std::vector<T>& want) {
  if (got.size() != want.size() * sizeof(T)) return std::ssize(want);
  const auto* bytes = reinterpret_cast<const std::byte*>(want.data());
  if (want.empty() || std::memcmp(got.data(), bytes, got.size()) == 0) return -1;
  return (std::mismatch(got.begin(), got.end(), bytes).first - got.begin()) / static_cast<i64>(sizeof(T));
}

/// A real number with enough bits to hold any sum of products of a few doubles.
class Big {
 public:
  Big(long double value = 0) {
    mpfr_init2(number_, 4500);
    mpfr_set_ld(number_, value, MPFR_RNDN);
  }
  Big(const Big& other) : Big() { *this = other; }
  Big& operator=(const Big& other) {
    if (this != &other) mpfr_set(number_, other.number_, MPFR_RNDN);
    return *this;
  }
  ~Big() { mpfr_clear(number_); }

  Big operator+(const Big& other) const { return with(mpfr_add, other); }
  Big operator-(const Big& other) const { return with(mpfr_sub, other); }
  Big operator*(const Big& other) const { return with(mpfr_mul, other); }
  Big operator/(const Big& other) const { return with(mpfr_div, other); }
  void operator+=(const Big& other) { mpfr_add(number_, number_, other.number_, MPFR_RNDN); }

  /// Rounded once, with a plain NaN and +0 for zero.
  template <class T>
  [[nodiscard]] T to() const {
    if (mpfr_nan_p(number_)) return std::numeric_limits<T>::quiet_NaN();
    if (mpfr_zero_p(number_)) return 0;
    if constexpr (std::is_same_v<T, float>)
      return mpfr_get_flt(number_, MPFR_RNDN);
    else if constexpr (std::is_same_v<T, double>)
      return mpfr_get_d(number_, MPFR_RNDN);
    else
      return static_cast<T>(mpfr_get_ld(number_, MPFR_RNDN));
  }

 private:
  Big with(int (*operation)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t), const Big& other) const {
    Big result;
    operation(result.number_, number_, other.number_, MPFR_RNDN);
    return result;
  }

  mpfr_t number_;
};

inline constexpr std::array kStrategies{Strategy::atomic,      Strategy::cas_loop, Strategy::tiled,
                                        Strategy::scatterview, Strategy::sort,     Strategy::exact};

/// Whether the strategy can do the workload.
bool applies(const Workload& workload, Strategy strategy);

}  // namespace scatter::test
