#include <cmath>
#include <numeric>

#include "driver.hpp"

namespace scatter::test {

TEST_CASE("argmin and argmax give the first extreme row, or the least pick among such rows") {
  Random random(51);
  for (int trial = 0; trial < 90; ++trial) {
    CAPTURE(trial);
    const auto count = pick<std::size_t>(random, {1, 60, 9000}), bins = pick<std::size_t>(random, {1, 7, 2000});
    const bool greatest = below(random, 2) == 0, is_crowded = below(random, 2) == 0;
    std::vector<i64> keys(count), numbers(count);
    std::vector<double> values(count), picks(2 * count);
    std::iota(numbers.begin(), numbers.end(), 0);
    for (i64& key : keys) key = below(random, static_cast<i64>(bins) + 1) - 1;
    for (double& value : values)
      value = is_crowded ? pick(random, {-0.0, 0.0, kNan, greatest ? -kInf : kInf}) : spread_over(random, 30);
    for (double& one : picks) one = static_cast<double>(below(random, 5) - 2);

    std::vector<i64> first(bins, -1);
    std::vector<double> least(2 * bins, kNan);
    for (std::size_t row = 0; row < count; ++row) {
      if (keys[row] < 0 || std::isnan(values[row])) continue;
      const auto bin = static_cast<std::size_t>(keys[row]);
      const double best = first[bin] < 0 ? kNan : values[static_cast<std::size_t>(first[bin])];
      const bool wins = first[bin] < 0 || (greatest ? values[row] > best : values[row] < best);
      if (wins) first[bin] = static_cast<i64>(row);
      if (wins || (values[row] == best &&
                   std::pair(picks[2 * row], picks[2 * row + 1]) < std::pair(least[2 * bin], least[2 * bin + 1])))
        std::copy_n(&picks[2 * row], 2, &least[2 * bin]);
    }

    HistogramOptions options{.axes = {{static_cast<i64>(bins), {0, static_cast<double>(bins)}}},
                             .statistic = greatest ? Statistic::argmax : Statistic::argmin};
    const Way way =
        any_way(random, static_cast<i64>(count), pick(random, {Strategy::exact, Strategy::atomic, Strategy::cas_loop}));
    Rows rows{.keys = {column(keys)}, .values = column(values), .operand = way.shares > 1 ? column(numbers) : Column()};
    CHECK(as<i64>(run(options, rows, way).values) == first);
    options.pick = {.components = 2};
    rows.operand = column(picks, 2);
    CHECK(first_difference(run(options, rows, way).values, least) == -1);
  }
}

TEST_CASE("an extreme row tells long integers apart, and keeps all bits of a pick") {
  constexpr i64 kTime = 1'700'000'000'000'000'000;
  const std::vector<i32> keys{0, 0, 0};
  const std::vector<i64> times{kTime + 2, 9, kTime + 1, 8, kTime + 3, 9};
  std::vector<u64> ids{kTime + 7, kTime + 8, kTime + 9};
  HistogramOptions options{.axes = {{2, {0, 2}}}, .statistic = Statistic::argmin, .components = 2};
  Rows rows{.keys = {column(keys)}, .values = column(times, 2)};
  CHECK(as<i64>(run(options, rows).values) == std::vector<i64>{1, 1, -1, -1});
  options.statistic = Statistic::argmax;
  options.pick = {.floats = false};
  rows.operand = column(ids);
  CHECK(as<i64>(run(options, rows).values) == std::vector<i64>{kTime + 9, kTime + 7, -1, -1});
  ids[1] = u64{1} << 63;
  CHECK_THROWS_WITH(run(options, rows), ContainsSubstring("row 1: the pick is 2^63 or more"));
}

}  // namespace scatter::test
