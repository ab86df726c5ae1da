// What to compute, and how. Names and meanings are those of the job file (docs/jobs.md).
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <scatter/categories.hpp>
#include <scatter/column.hpp>
#include <scatter/tables.hpp>
#include <variant>
#include <vector>

namespace scatter {

enum class Strategy : std::uint8_t { SCATTER_STRATEGIES(SCATTER_ENUMERATOR) };
enum class Op : std::uint8_t { SCATTER_OPS(SCATTER_ENUMERATOR) };
enum class Shape : std::uint8_t { SCATTER_SHAPES(SCATTER_ENUMERATOR) };
enum class Statistic : std::uint8_t { SCATTER_STATISTICS(SCATTER_ENUMERATOR) };
enum class OutOfRange : std::uint8_t { error, drop, wrap };
enum class Nan : std::uint8_t { propagate, skip };
enum class Scale : std::uint8_t { linear, log };
enum class Normalize : std::uint8_t { none, density, contrast };
enum class Boundary : std::uint8_t { periodic, open, reflect };
enum class Centering : std::uint8_t { cell, node };

inline constexpr int kMaxAxes = 8;
inline constexpr int kMaxCuts = 16;
inline constexpr int kMaxComponents = 4096;
inline constexpr std::int64_t kMaxBins = std::int64_t{1} << 27;   ///< on one axis
inline constexpr std::int64_t kMaxCells = std::int64_t{1} << 40;  ///< in one result

struct ScatterOptions {
  std::int64_t size = 0;
  Op op = Op::add;
  Type dtype = Type::float64;
  /// C for (N,C) values, 0 for (N).
  int components = 0;
  OutOfRange out_of_range = OutOfRange::error;
  bool previous = false;
};

/// Either `bins` and `range`, or `edges`, or `categories`.
struct Axis {
  std::int64_t bins = 0;
  std::array<double, 2> range{};
  Scale scale = Scale::linear;
  std::vector<double> edges{};
  std::optional<Categories> categories{};
};

/// The column `Rows::operand`, whose entry `argmin` and `argmax` give in place of the row's number.
struct Pick {
  /// The result is float64 or else int64.
  bool floats = true;
  /// C for an (N,C) column, 0 for (N).
  int components = 0;
};

struct HistogramOptions {
  std::vector<Axis> axes{};
  bool weighted = false;
  /// What to compute from `values`. Without it the bins hold counts, or sums of weights.
  std::optional<Statistic> statistic{};
  Normalize normalize = Normalize::none;
  /// Also fill a bin below and a bin above each axis. Not with categories, or with several numbers in a bin.
  bool flow = false;
  /// C for (N,C) values, 0 for (N).
  int components = 0;
  /// Of `quantile`. A list adds a last axis.
  std::variant<double, std::vector<double>> q = 0.5;
  std::optional<Pick> pick{};
  /// Also count each bin's rows beside a statistic, in `Result::bin_counts`.
  bool counts = false;
};

inline std::vector<double> fractions_of(const HistogramOptions& options) {
  const auto* one = std::get_if<double>(&options.q);
  return one != nullptr ? std::vector{*one} : std::get<std::vector<double>>(options.q);
}

constexpr bool is_quantile(std::optional<Statistic> statistic) {
  return statistic == Statistic::median || statistic == Statistic::quantile;
}

constexpr bool picks_a_row(std::optional<Statistic> statistic) {
  return statistic == Statistic::argmin || statistic == Statistic::argmax;
}

struct GridAxis {
  std::int64_t cells = 0;
  double lower = 0;
  double upper = 1;
  Boundary boundary = Boundary::periodic;
};

struct DepositOptions {
  std::vector<GridAxis> axes{};
  Shape shape = Shape::cic;
  Centering centering = Centering::cell;
  Type dtype = Type::float64;
  /// `sum` or `mean` of carried `values`. Without it the weights are deposited.
  std::optional<Statistic> statistic{};
  /// C for (N,C) values, 0 for (N).
  int components = 0;
  Normalize normalize = Normalize::none;
};

using Workload = std::variant<ScatterOptions, HistogramOptions, DepositOptions>;

/// Bounds that a row must all meet.
struct Cut {
  std::optional<Number> above{}, at_least{}, below{}, at_most{}, equals{};
};

/// One of `count` slabs of an output's first axis.
struct Share {
  int index = 0;
  int count = 1;
};

struct Settings {
  Strategy strategy = Strategy::exact;
  Nan nan = Nan::propagate;
  std::vector<Cut> where{};
  /// How many of the back end's CPU threads work; 0 for all.
  int threads = 0;
  /// Most bytes that the object may hold, its result included; 0 for no limit.
  std::int64_t memory = 0;
  /// The part of the output that this object owns.
  Share share{};
  /// At most about how many rows come before each `take`; 0 if unknown. It affects speed and memory, never a result.
  std::int64_t expected_rows = 0;
  /// Keeps room for the sums of all cells, which `save` and `load` need, and so do batches whose weights or values
  /// change their type or constant. Without it, few rows on a large output can do with less.
  bool saves_state = false;
};

}  // namespace scatter
