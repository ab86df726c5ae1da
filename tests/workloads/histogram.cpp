#include <cmath>
#include <map>

#include "driver.hpp"

namespace scatter::test {
namespace {

Axis any_axis(Random& random) {
  const i64 bins = pick<i64>(random, {1, 7, 60});
  switch (below(random, 4)) {
    case 0: return {bins, {uniform(random, -2, 0), uniform(random, 0.1, 2)}};
    case 1: return {bins, {1e15, 1e15 + 40}};
    case 2: return {bins, {uniform(random, 1e-9, 1e-3), uniform(random, 1, 1e9)}, Scale::log};
    default: break;
  }
  Axis axis{.edges = {pick(random, {-kInf, -1e9}), pick(random, {kInf, 1e9})}};
  for (i64 k = 1; k < bins; ++k) axis.edges.push_back(spread_over(random, 12));
  std::sort(axis.edges.begin(), axis.edges.end());
  return axis;
}

/// On an edge, just beside one, or between two.
double any_coordinate(Random& random, const std::vector<double>& edges) {
  const double edge = edges[below(random, std::ssize(edges))], other = edges[below(random, std::ssize(edges))];
  if (below(random, 300) == 0) return pick(random, {kNan, kInf, -kInf, -0.0});
  return pick(random, {edge, std::nextafter(edge, kInf), std::nextafter(edge, -kInf), edge / 2 + other / 2});
}

struct Bin {
  Big weight, squares, product, first, second;
  double least = kInf, most = -kInf;
};

double statistic_of(const Bin& bin, std::optional<Statistic> statistic) {
  if (!statistic) return bin.weight.to<double>();
  switch (*statistic) {
    case Statistic::sum: return bin.product.to<double>();
    case Statistic::mean: return (bin.product / bin.weight).to<double>();
    case Statistic::variance:
      return ((bin.weight * bin.second - bin.first * bin.first) / (bin.weight * bin.weight)).to<double>();
    case Statistic::min: return bin.least;
    default: return bin.most;
  }
}

template <class T>
std::vector<double> one_axis(const Axis& axis, const std::vector<T>& x, const std::vector<double>& weights,
                             Strategy strategy = Strategy::exact) {
  return as<double>(
      run(HistogramOptions{{axis}, true}, {.keys = {column(x)}, .weights = column(weights)}, {{.strategy = strategy}})
          .values);
}

}  // namespace

TEST_CASE("evenly spaced axes agree with a search of the edges, where few rows lie near one") {
  Random random(71);
  for (int trial = 0; trial < 150; ++trial) {
    CAPTURE(trial);
    constexpr std::size_t kRows = 6000;
    HistogramOptions options{.flow = below(random, 2) == 0};
    std::vector<std::vector<double>> x(static_cast<std::size_t>(1 + trial % 3), std::vector<double>(kRows));
    std::vector<double> cut(kRows);
    for (double& one : cut) one = uniform(random, trial % 2 == 0 ? -0.5 : 0.5, 1);
    Rows rows{.cuts = {column(cut)}};
    std::vector<i64> slot(kRows), below_axis, above_axis;
    i64 slots = 1;
    for (std::vector<double>& coordinates : x) {
      const i64 bins = x.size() == 1 ? pick<i64>(random, {1, 254, 30'000}) : pick<i64>(random, {1, 6, 41});
      const double width = std::pow(10.0, uniform(random, -30, 30)), lower = width * spread_over(random, 14);
      const std::vector<double> edges = edges_of(options.axes.emplace_back(Axis{bins, {lower, lower + width}}));
      below_axis.push_back(0), above_axis.push_back(0);
      for (std::size_t row = 0; row < kRows; ++row) {
        const double edge = edges[static_cast<std::size_t>(below(random, bins + 1))];
        const double odd = pick(random, {edge, std::nextafter(edge, kInf), std::nextafter(edge, -kInf), kInf, -1e308,
                                         edge + width / static_cast<double>(bins) * uniform(random, -1e-6, 1e-6),
                                         std::bit_cast<double>(random() | u64{0x7ff8} << 48)});
        const double one = coordinates[row] =
            below(random, 300) == 0 ? odd : lower + width * uniform(random, -0.1, 1.1);
        const i64 bin = std::min<i64>(std::ranges::upper_bound(edges, one) - edges.begin(), bins) - 1;
        slot[row] = slot[row] >= 0 && cut[row] > 0 && one >= lower && one <= edges.back() ? slot[row] * bins + bin : -1;
        below_axis.back() += cut[row] > 0 && one < lower ? 1 : 0;
        above_axis.back() += cut[row] > 0 && one > edges.back() ? 1 : 0;
      }
      rows.keys.push_back(column(coordinates));
      slots *= bins;
    }
    std::vector<i64> wanted(static_cast<std::size_t>(slots));
    for (const i64 one : slot) wanted[static_cast<std::size_t>(std::max<i64>(one, 0))] += one >= 0 ? 1 : 0;
    Way way = any_way(random, kRows, trial % 5 == 0 ? Strategy::sort : Strategy::exact);
    way.settings.where = {{.above = 0}};
    way.machine.vector_unit = std::min(this_machine.vector_unit, static_cast<VectorUnit>(below(random, 3)));
    const Outcome got = run(options, rows, way);
    CHECK(as<i64>(got.values) == wanted);
    CHECK(got.counts.below == below_axis);
    CHECK(got.counts.above == above_axis);
    CHECK(got.counts.dropped() == std::ranges::count(slot, -1));
  }
}

TEST_CASE("histograms agree with a search of the edges and big-number sums") {
  Random random(4);
  for (int trial = 0; trial < 60; ++trial) {
    const i64 rows = pick<i64>(random, {40, 40, 9000});
    HistogramOptions options{.weighted = below(random, 2) == 0, .flow = below(random, 2) == 0};
    if (trial % 6 > 0) options.statistic = static_cast<Statistic>(trial % 6 - 1);
    std::vector<i64> slot(rows);
    std::vector<std::vector<double>> coordinates(1 + below(random, 3));
    Rows input;
    Counts counts;
    i64 size = 1;
    for (std::vector<double>& x : coordinates) {
      const std::vector<double> edges = edges_of(options.axes.emplace_back(any_axis(random)));
      const i64 bins = std::ssize(edges) - 1;
      for (auto* counter : {&counts.below, &counts.above, &counts.nan}) counter->push_back(0);
      for (i64& flat : slot) {
        const double value = x.emplace_back(any_coordinate(random, edges));
        counts.below.back() += value < edges.front();
        counts.above.back() += value > edges.back();
        counts.nan.back() += std::isnan(value);
        const i64 bin = std::min<i64>(std::upper_bound(edges.begin(), edges.end(), value) - edges.begin(), bins) - 1;
        flat = flat >= 0 && value >= edges.front() && value <= edges.back() ? flat * bins + bin : -1;
      }
      size *= bins;
      input.keys.push_back(column(x));
    }
    std::vector<double> weights, values;
    std::map<i64, Bin> bins;
    const double centre = pick(random, {0.0, 1e9}), decades = pick(random, {0.0, 130.0});
    for (const i64 flat : slot) {
      const double w = weights.emplace_back(options.weighted ? std::fabs(spread_over(random, decades)) : 1);
      const double v = values.emplace_back(centre + spread_over(random, decades));
      Bin& bin = bins[flat];
      bin.weight += w;
      bin.squares += w * w;
      bin.product += w * v;
      bin.first += Big(w) * v;
      bin.second += Big(w) * v * v;
      bin.least = std::min(bin.least, v);
      bin.most = std::max(bin.most, v);
    }
    bins.erase(-1);
    if (options.weighted) input.weights = column(weights);
    if (options.statistic) input.values = column(values);

    const Outcome got = run(options, input, any_way(random, rows));
    CAPTURE(trial);
    CHECK((got.values == run(options, input).values));
    CHECK((got.counts.below == counts.below && got.counts.above == counts.above && got.counts.nan == counts.nan));
    CHECK(got.counts.outside == std::count(slot.begin(), slot.end(), -1));
    std::vector<double> result = as<double>(got.values), squares(options.weighted ? size : 0);
    if (!options.weighted && !options.statistic) std::copy_n(as<i64>(got.values).begin(), size, result.begin());
    REQUIRE(std::ssize(result) == size);
    const bool sums = options.statistic.value_or(Statistic::sum) == Statistic::sum;
    const double tolerance =
        options.statistic == Statistic::variance ? 1e-14 : (options.statistic == Statistic::mean ? 0x1p-51 : 0);
    i64 wrong = 0;
    for (const auto& [flat, bin] : bins) {
      const double want = statistic_of(bin, options.statistic);
      wrong += !(std::fabs(result[flat] - want) <= tolerance * std::fabs(want));
      if (options.weighted) squares[flat] = bin.squares.to<double>();
    }
    for (i64 flat = 0; flat < size; ++flat)
      wrong += !(sums ? result[flat] == 0 : std::isnan(result[flat])) && !bins.contains(flat);
    CHECK(wrong == 0);
    CHECK(first_difference(got.squares, squares) == -1);
  }
}

TEST_CASE("a heavy or NaN bin spares the next one") {
  const Strategy strategy = GENERATE(from_range(kStrategies));
  CHECK(one_axis<double>({2, {0, 2}}, {0.5, 1.5}, {1e20, 1}, strategy) == std::vector{1e20, 1.0});
  CHECK(one_axis<double>({2, {0, 2}}, {0.5, 1.5}, {kNan, 1}, strategy)[1] == 1);
}

TEST_CASE("no strategy's variance cancels, forgets a chunk or trips on a zero first weight") {
  const std::vector<double> x(4, 0.5), values{7, 1e9 + 0.125, 1e9 + 0.25, 1e9 + 0.375}, weights{0, 1, 1, 1};
  const Way way{{.strategy = GENERATE(from_range(kStrategies))}, GENERATE(1, 2, 4), 1, GENERATE(false, true)};
  const auto statistic = [&](Statistic which) {
    return as<double>(run(HistogramOptions{{{2, {0, 2}}}, true, which},
                          {.keys = {column(x)}, .weights = column(weights), .values = column(values)}, way)
                          .values);
  };
  CHECK(statistic(Statistic::variance)[0] == Approx(0.125 * 0.125 * 2 / 3).epsilon(1e-13));
  CHECK(std::isnan(statistic(Statistic::variance)[1]));
  CHECK(statistic(Statistic::mean)[0] == 1e9 + 0.25);
}

TEST_CASE("64-bit integers do not pass through double") {
  constexpr i64 kEdge = i64{1} << 60;
  CHECK(one_axis<i64>({.edges = {0, 0x1p59, 0x1p60}}, {kEdge / 2 - 1, kEdge / 2, kEdge, kEdge + 1}, {1, 2, 4, 8}) ==
        std::vector{1.0, 6.0});
  const std::vector<i64> times{kEdge + 1, kEdge + 2, kEdge + 3};
  const Rows rows{.keys = {column(times)}, .values = column(times)};
  CHECK(as<double>(run(HistogramOptions{{{.edges = {0, kInf}}}, false, Statistic::variance}, rows).values)[0] ==
        Approx(2.0 / 3).epsilon(1e-14));
  CHECK(key_extents(Uploader().upload({rows})[0])[0] == std::array{0x1p60, 0x1p60 + 256});
}

TEST_CASE("flow bins hold what falls beside the axes") {
  const std::vector<double> xy{-1, -1, -1, 0.5, 9, 9, 0.5, 9, 1.5, 9, 1.5, 9, 0.5, 0.5, kNan, 9};
  const Outcome got = run(HistogramOptions{.axes = {{2, {0, 2}}, {1, {0, 1}}}, .flow = true}, {.keys = {column(xy, 2)}},
                          {.shares = GENERATE(1, 3)});
  CHECK(as<i64>(got.values) == std::vector<i64>{1, 0});
  CHECK(as<i64>(got.flow.at(0)) == std::vector<i64>{1, 1, 0});
  CHECK(as<i64>(got.flow.at(1)) == std::vector<i64>{0, 0, 1});
  CHECK(as<i64>(got.flow.at(2)) == std::vector<i64>{0, 0});
  CHECK(as<i64>(got.flow.at(3)) == std::vector<i64>{1, 2});
}

TEST_CASE("a density integrates to one") {
  const std::vector<double> x{0.5, 1.5, 2, 2.5, 7};
  const HistogramOptions options{.axes = {{.edges = {0, 1, 3}}}, .normalize = Normalize::density};
  CHECK(as<double>(run(options, {.keys = {column(x)}}).values) == std::vector{0.25, 0.375});
}

TEST_CASE("log edges are accurate, and hit whole decades") {
  CHECK(edges_of({6, {0.001, 1000}, Scale::log}) == std::vector<double>{0.001, 0.01, 0.1, 1, 10, 100, 1000});
  const std::vector<double> edges = edges_of({1001, {3e-200, 7e250}, Scale::log});
  for (const int i : {1, 500, 1000}) {
    CHECK(edges[i] == Approx(static_cast<double>(3e-200L * std::pow(7e250L / 3e-200L, i / 1001.0L))).epsilon(1e-15));
  }
}

}  // namespace scatter::test
