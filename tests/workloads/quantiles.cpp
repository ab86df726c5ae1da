#include <cmath>

#include "driver.hpp"

namespace scatter::test {
namespace {

struct Row {
  double value, weight;
};

/// With -0 before +0.
void sort_rows(std::vector<Row>& rows) {
  std::ranges::sort(rows, {}, [](const Row& row) { return std::pair(row.value, !std::signbit(row.value)); });
}

double interpolated(const std::vector<Row>& sorted, double q) {
  const double position = static_cast<double>(sorted.size() - 1) * q, part = position - std::floor(position);
  const double a = sorted[static_cast<std::size_t>(position)].value,
               b = sorted[static_cast<std::size_t>(std::ceil(position))].value;
  if (a == b && std::signbit(a) == std::signbit(b)) return a;
  if (std::isinf(a) || std::isinf(b)) return std::isinf(a) && std::isinf(b) ? kNan : a + b;
  return part < 0.5 ? a + (b - a) * part : b - (b - a) * (1 - part);
}

/// The first value at which the fraction of the weight reaches q: exactly for eighths, and else once it is rounded.
double inverted_cdf(const std::vector<Row>& sorted, double q) {
  std::vector<Big> sums(1);
  for (const Row& row : sorted) sums.push_back(sums.back() + row.weight);
  const auto reached = std::partition_point(sums.begin() + 1, sums.end(), [&](const Big& sum) {
    if (sum.to<double>() == 0) return true;
    return 8 * q == std::floor(8 * q) ? std::signbit((sum - sums.back() * q).to<double>())
                                      : (sum / sums.back()).to<double>() < q;
  });
  return reached == sums.end() ? kNan : sorted[static_cast<std::size_t>(reached - sums.begin() - 1)].value;
}

double any_value(Random& random, i64 kind) {
  switch (kind) {
    case 0: return uniform(random, -1, 3);
    case 1: return spread_over(random, 500);
    case 2: return static_cast<double>(below(random, 3));
    case 3: return pick(random, {-0.0, 0.0, 0.0, -kInf, kInf, 5e-324});
    default: return below(random, 3) == 0 ? 1 : 1 + 0x1p-52 * static_cast<double>(below(random, 50'000));
  }
}

double any_weight(Random& random, i64 kind) {
  switch (kind) {
    case 0: return static_cast<double>(below(random, 3));
    case 1: return 0.1;
    case 2: return uniform(random, 0, 1);
    default: return below(random, 4) == 0 ? 0 : std::fabs(spread_over(random, 60));
  }
}

std::vector<double> quantiles_of(const std::vector<double>& values, const std::vector<double>& weights,
                                 std::vector<double> q) {
  const std::vector<i32> bins(values.size());
  return as<double>(
      run(
          HistogramOptions{
              .axes = {{1, {0, 1}}}, .weighted = !weights.empty(), .statistic = Statistic::quantile, .q = std::move(q)},
          {.keys = {column(bins)}, .weights = weights.empty() ? Column() : column(weights), .values = column(values)})
          .values);
}

}  // namespace

TEST_CASE("quantiles agree with a sort, whether or not the values fit the memory") {
  Random random(41);
  int most_passes = 0;
  for (int trial = 0; trial < 120; ++trial) {
    CAPTURE(trial);
    const bool is_tight = trial % 3 == 0, weighted = trial % 2 == 0;
    const i64 count = is_tight ? 20'000 : pick<i64>(random, {1, 40, 6000});
    const i64 bins = is_tight ? pick<i64>(random, {1, 5}) : pick<i64>(random, {1, 5, 700});
    const int width = is_tight ? 1 : pick(random, {1, 1, 2});
    const i64 value_kind = below(random, 5), weight_kind = below(random, 4);
    std::vector<i32> keys;
    std::vector<double> values, weights;
    std::vector<std::vector<Row>> cells(static_cast<std::size_t>(bins * width));
    std::vector<i64> counts(static_cast<std::size_t>(bins));
    for (i64 row = 0; row < count; ++row) {
      // Bin 1 stays empty, bin 2 has no weight, and bin 3 gets a NaN now and then.
      const i64 drawn = below(random, bins + 1) - 1, bin = drawn == 1 ? 0 : drawn;
      keys.push_back(static_cast<i32>(bin));
      weights.push_back(bin == 2 ? 0 : any_weight(random, weight_kind));
      for (int c = 0; c < width; ++c) {
        values.push_back(bin == 3 && below(random, 2000) == 0 ? -kNan : any_value(random, value_kind));
        if (bin >= 0) cells[static_cast<std::size_t>(bin * width + c)].push_back({values.back(), weights.back()});
      }
      if (bin >= 0) ++counts[static_cast<std::size_t>(bin)];
    }
    const std::vector<double> q{0.84, 0, 0.5, 1, 0.1, 0.5, uniform(random, 0, 1), 0.125};
    std::vector<double> wanted;
    for (std::vector<Row>& cell : cells) {
      const bool is_nan =
          cell.empty() || std::ranges::any_of(cell, [](const Row& row) { return std::isnan(row.value); });
      if (!is_nan) sort_rows(cell);
      for (const double one : q)
        wanted.push_back(is_nan ? kNan : (weighted ? inverted_cdf(cell, one) : interpolated(cell, one)));
    }

    Way way = any_way(random, count, below(random, 4) == 0 ? Strategy::sort : Strategy::exact);
    const HistogramOptions options{.axes = {{.edges = edges_of({bins, {0, static_cast<double>(bins)}})}},
                                   .weighted = weighted,
                                   .statistic = Statistic::quantile,
                                   .components = width > 1 ? width : 0,
                                   .q = q,
                                   .counts = way.shares == 1};
    if (is_tight) {
      way.machine = tiny_machine();
      const OnMachine machine(way.machine);
      way.settings.expected_rows = count;
      way.settings.saves_state = true;
      way.settings.memory = memory_needed(options, way.settings, count, count) + pick<i64>(random, {0, 100 * kKiB}) +
                            (weight_kind == 3 ? 100 * kKiB : 0);
    }
    const Outcome got =
        run(options,
            {.keys = {column(keys)}, .weights = weighted ? column(weights) : Column(), .values = column(values, width)},
            way);
    CHECK(first_difference(got.values, wanted) == -1);
    if (options.counts) CHECK(as<i64>(got.bin_counts) == counts);
    CHECK(got.counts.rows == count);
    if (!is_tight && way.settings.expected_rows <= count) CHECK(got.passes == 1);
    most_passes = std::max(most_passes, got.passes);
  }
  if (!runs_on_gpu()) CHECK(most_passes >= 3);
}

TEST_CASE("a median is the mean of the middle values, even at the ends of float64") {
  const std::vector<i32> bins{0, 0, 1, 1, 2, 2, 3, 3};
  const std::vector<double> values{0.1, 0.7, 1.5e308, 1.7e308, -kInf, 4, -kInf, kInf};
  const Outcome got = run(HistogramOptions{.axes = {{4, {0, 4}}}, .statistic = Statistic::median},
                          {.keys = {column(bins)}, .values = column(values)});
  CHECK(first_difference(got.values, std::vector{(0.1 + 0.7) / 2, 1.5e308 / 2 + 1.7e308 / 2, -kInf, kNan}) == -1);
}

TEST_CASE("weighted quantiles compare exact sums") {
  CHECK(quantiles_of({1, 2, 3}, {1e300, 5e-324, 1e300}, {0.5}) == std::vector<double>{2});
  CHECK(quantiles_of({1, 2, 3, 4}, {0, 1, 1, 0}, {0, 0.5, 1}) == std::vector<double>{2, 2, 3});
  // The double nearest to 0.1 is above a tenth.
  CHECK(quantiles_of({1, 2}, {1, 9}, {0.1, 5e-324}) == std::vector<double>{1, 1});
  CHECK(std::isnan(quantiles_of({1, 2}, {1, kInf}, {0.5}).at(0)));
  CHECK(std::isnan(quantiles_of({1, 2}, {kNan, 1}, {0.5}).at(0)));
  CHECK_THROWS_WITH(quantiles_of({1, 2, 3}, {1, -0.0, -1}, {0.5}), ContainsSubstring("row 2: the weight is negative"));
  CHECK_THROWS_WITH(quantiles_of({1}, {}, {16}), ContainsSubstring("from 0 to 1"));
}

TEST_CASE("quantiles that need another pass say so, and notice other rows in it") {
  const std::vector<double> values = edges_of({99, {0, 1}});
  Uploader uploader;
  Rows rows = uploader.upload({{.keys = {column(values)}, .values = column(values)}})[0];
  Accumulator median(HistogramOptions{.axes = {{1, {0, 1}}}, .statistic = Statistic::median},
                     {.memory = 256 * kMiB, .expected_rows = i64{1} << 40});
  median.add(rows);
  CHECK_THROWS_AS(median.save([](const Piece&) {}), UsageError);
  CHECK_THROWS_WITH(median.take(), ContainsSubstring("next_pass"));
  median.add(rows);
  REQUIRE(median.next_pass());
  rows.for_each([](Column& one) { one = one.slice(0, 10); });
  median.add(rows);
  CHECK_THROWS_WITH(median.next_pass(), ContainsSubstring("not those of the first"));

  Accumulator counts(HistogramOptions{.axes = {{1, {0, 1}}}});
  REQUIRE(!counts.next_pass());
  CHECK_THROWS_AS(counts.add({.keys = rows.keys}), UsageError);
}

}  // namespace scatter::test
