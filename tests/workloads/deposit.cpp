#include <cmath>
#include <map>

#include "driver.hpp"

namespace scatter::test {
namespace {

using Real = long double;

Real spline(int width, Real distance) {
  const Real d = std::fabs(distance);
  if (width <= 2) return width == 1 ? 1 : 1 - d;
  if (width == 3) return d < 0.5L ? 0.75L - d * d : (1.5L - d) * (1.5L - d) / 2;
  return d < 1 ? (4 - 6 * d * d + 3 * d * d * d) / 6 : (2 - d) * (2 - d) * (2 - d) / 6;
}

/// The share of each grid point along one axis.
std::map<i64, Real> shares_along(const GridAxis& axis, const DepositOptions& options, double x) {
  const int width = static_cast<int>(options.shape) + 1;
  const i64 node = options.centering == Centering::node ? 1 : 0;
  const auto cells = static_cast<double>(axis.cells);
  double u = (x - axis.lower) * (cells / (axis.upper - axis.lower));
  if (x < axis.upper) u = std::min(u, std::nextafter(cells, 0.0));
  const Real centre = u - (node == 1 ? 0 : 0.5L);
  std::map<i64, Real> shares;
  const auto first = static_cast<i64>(std::floor(centre + 1 - width / 2.0L));
  for (i64 i = first; i < first + width; ++i) {
    const i64 period = axis.boundary == Boundary::periodic ? axis.cells : 2 * axis.cells;
    i64 point = axis.boundary == Boundary::open ? i : (i % period + period) % period;
    if (axis.boundary == Boundary::reflect && point >= axis.cells + node) point = period - point - 1 + node;
    if (point >= 0 && point < axis.cells + node) shares[point] += spline(width, centre - static_cast<Real>(i));
  }
  return shares;
}

struct Reference {
  std::vector<Real> value, touching;
  Real lost = 0, total = 0;
};

Reference reference(const DepositOptions& options, const std::vector<double>& x, const std::vector<double>& weights) {
  const std::vector<i64> shape = shape_of(options);
  i64 size = 1;
  for (const i64 extent : shape) size *= extent;
  Reference want{std::vector<Real>(size), std::vector<Real>(size)};
  for (std::size_t row = 0; row < weights.size(); ++row) {
    std::vector<std::pair<i64, Real>> points{{0, weights[row]}};
    for (std::size_t a = 0; a < shape.size(); ++a) {
      std::vector<std::pair<i64, Real>> more;
      for (const auto& [point, share] : shares_along(options.axes[a], options, x[row * shape.size() + a])) {
        for (const auto& [cell, weight] : points) more.emplace_back(cell * shape[a] + point, weight * share);
      }
      points = more;
    }
    want.lost += weights[row];
    want.total += std::fabs(weights[row]);
    for (const auto& [cell, weight] : points) {
      want.value[cell] += weight;
      want.touching[cell] += std::fabs(weights[row]);
      want.lost -= weight;
    }
  }
  return want;
}

std::vector<double> as_doubles(const Outcome& outcome, Type type) {
  if (type == Type::float64) return as<double>(outcome.values);
  const std::vector<float> narrow = as<float>(outcome.values);
  return {narrow.begin(), narrow.end()};
}

}  // namespace

TEST_CASE("deposits meet their tolerance, with the same bits in any way of running") {
  Random random(5);
  for (int trial = 0; trial < 64; ++trial) {
    DepositOptions options{.shape = static_cast<Shape>(trial % 4),
                           .centering = pick(random, {Centering::cell, Centering::node}),
                           .dtype = pick(random, {Type::float32, Type::float64})};
    const int dimensions = pick(random, {1, 2, 3, 3});
    const bool large = below(random, 3) == 0;
    const i64 rows = pick<i64>(random, {200, 200, 9000});
    for (int a = 0; a < dimensions; ++a) {
      const i64 cells =
          large ? std::array<i64, 3>{300'001, 530, 67}.at(dimensions - 1) : pick<i64>(random, {1, 2, 3, 16, 21});
      options.axes.push_back(
          {cells, -1, pick(random, {3.0, 2.3}), pick(random, {Boundary::periodic, Boundary::open, Boundary::reflect})});
    }
    std::vector<double> x, weights;
    const double decades = pick(random, {-1.0, 0.0, 40.0});
    const bool positive = below(random, 2) == 0;
    for (i64 row = 0; row < rows; ++row) {
      for (const GridAxis& axis : options.axes) {
        const double usual = uniform(random, -1.2, 3.2);
        x.push_back(
            pick(random, {usual, usual, usual, usual, usual * 40, axis.lower, axis.upper, std::round(usual * 8) / 8}));
      }
      const double weight = decades < 0 ? 0.1 : spread_over(random, decades);
      weights.push_back(positive ? std::fabs(weight) : weight);
    }
    const Rows input{.keys = {column(x, dimensions)}, .weights = column(weights)};
    const Reference want = reference(options, x, weights);
    const auto misses = [&](const Outcome& outcome, Real tolerance) {
      const std::vector<double> got = as_doubles(outcome, options.dtype);
      REQUIRE(got.size() == want.value.size());
      i64 count = 0;
      for (std::size_t cell = 0; cell < got.size(); ++cell) {
        count += !(std::fabs(got[cell] - want.value[cell]) <= tolerance * want.touching[cell]) ||
                 (positive && got[cell] < 0);
      }
      return count;
    };
    CAPTURE(trial);
    const bool narrow = options.dtype == Type::float32;
    const Outcome exact = run(options, input);
    CHECK(misses(exact, narrow ? 0x1p-22L : 0x1p-46L) == 0);
    CHECK(std::fabs(exact.counts.weight_lost - want.lost) <= (narrow ? 0x1p-28L : 0x1p-44L) * want.total);
    const Outcome again = run(options, input, any_way(random, rows));
    CHECK((again.values == exact.values && again.counts.weight_lost == exact.counts.weight_lost));
    CHECK(misses(run(options, input, any_way(random, rows, kStrategies.at(trial % 5))), narrow ? 1e-3L : 1e-11L) == 0);
  }
}

TEST_CASE("a crowd in one corner carries through halos") {
  const std::vector<double> x(3 * 40'000, 0.0);
  const DepositOptions options{.axes = std::vector<GridAxis>(3, {GENERATE(4, 80), 0, 1}), .shape = Shape::cic};
  Way way;
  way.machine = device_or_cpu(GENERATE(false, true));
  const std::vector<double> grid = as<double>(run(options, {.keys = {column(x, 3)}, .weights = 1.75}, way).values);
  CHECK((grid.front() == 8750 && grid.back() == 8750));
  CHECK(std::count(grid.begin(), grid.end(), 8750) == 8);
}

TEST_CASE("positive weights meet negative cells, zeros and other magnitudes alike on both schedules") {
  Random random(9);
  const DepositOptions options{.axes = std::vector<GridAxis>(3, {3, 0, 1}),
                               .shape = GENERATE(Shape::cic, Shape::tsc, Shape::pcs),
                               .dtype = GENERATE(Type::float32, Type::float64)};
  std::vector<double> x, weights;
  for (const double stretch : {-1.0, 1.0, 1.0, 0x1p-70, 0.0, 1.0, 0x1p40, -0x1p40}) {
    for (int row = 0; row < 3000; ++row) {
      for (int a = 0; a < 3; ++a) x.push_back(uniform(random, 0, 0.01));
      weights.push_back(row % 700 == 0 ? 0 : 1.9 * stretch);
    }
  }
  const Rows rows{.keys = {column(x, 3)}, .weights = column(weights)};
  CHECK((run(options, rows, {{.threads = 1}}).values == run(options, rows, {.machine = device_or_cpu(true)}).values));
}

TEST_CASE("left of the origin, mass wraps and stays positive") {
  const std::vector<double> x{GENERATE(-0.25, -400.25)};
  const DepositOptions options{.axes = {{4, 0, 4}}, .centering = Centering::node};
  CHECK(as<double>(run(options, {.keys = {column(x)}}, {{.strategy = GENERATE(from_range(kStrategies))}}).values) ==
        std::vector{0.75, 0.0, 0.0, 0.25});
}

TEST_CASE("carried values give a current or a velocity field") {
  const std::vector<double> x{0.5, 0.5}, mass{1, 3}, velocity{8, 0, 4, -4};
  DepositOptions options{.axes = {{3, 0, 3}},
                         .dtype = GENERATE(Type::float32, Type::float64),
                         .statistic = Statistic::sum,
                         .components = 2};
  const Rows rows{.keys = {column(x)}, .weights = column(mass), .values = column(velocity, 2)};
  const Way way{{.strategy = GENERATE(from_range(kStrategies))}};
  CHECK(as_doubles(run(options, rows, way), options.dtype) == std::vector<double>{20, -12, 0, 0, 0, 0});
  options.statistic = Statistic::mean;
  const std::vector<double> mean = as_doubles(run(options, rows, way), options.dtype);
  CHECK((mean[0] == 5 && mean[1] == -3 && std::isnan(mean[2])));
}

TEST_CASE("contrast uses the weight inside, and refuses a sum of zero") {
  const std::vector<double> x{0.25, 1.3, 9}, opposite{1, -1, 0};
  DepositOptions options{.axes = {{2, 0, 2, Boundary::open}}, .shape = Shape::ngp, .normalize = Normalize::contrast};
  CHECK(as<double>(run(options, {.keys = {column(x)}}).values) == std::vector{0.0, 0.0});
  options.shape = Shape::pcs;
  options.axes[0].boundary = Boundary::periodic;
  CHECK_THROWS_WITH(run(options, {.keys = {column(x)}, .weights = column(opposite)}),
                    ContainsSubstring("sums to zero"));
}

TEST_CASE("a position that is not finite is rejected or skipped, and a NaN weight stays in its cells") {
  const std::vector<double> x{1, HUGE_VAL, 3.5}, weights{std::nan(""), 1, 2};
  const DepositOptions options{.axes = {{6, 0, 6}}};
  Way way;
  way.machine = device_or_cpu(GENERATE(false, true));
  CHECK_THROWS_WITH(run(options, {.keys = {column(x)}}, way), ContainsSubstring("row 1"));
  const std::vector<double> finite{1, 4.5, 3.5};
  const std::vector<double> grid =
      as<double>(run(options, {.keys = {column(finite)}, .weights = column(weights)}, way).values);
  CHECK((std::isnan(grid[0]) && std::isnan(grid[1]) && grid[2] == 0 && grid[3] == 2 && grid[4] == 1));
  way.settings.nan = Nan::skip;
  const Outcome skipped = run(options, {.keys = {column(x)}, .weights = column(weights)}, way);
  CHECK(skipped.counts.skipped == 2);
  CHECK(as<double>(skipped.values) == std::vector<double>{0, 0, 0, 2, 0, 0});
}

}  // namespace scatter::test
