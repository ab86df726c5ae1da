// The memory policy of `exact` on a CPU: which path runs, and that a plan holds.
#include <cmath>

#include "driver.hpp"

namespace scatter::test {
namespace {

std::vector<double> numbers(Random& random, i64 count, const std::function<double(Random&)>& draw) {
  std::vector<double> all(count);
  for (double& one : all) one = draw(random);
  return all;
}

double unit(Random& random) { return uniform(random, 0, 1); }
double normal(Random& random) { return std::normal_distribution()(random); }

DepositOptions cube(i64 cells, Shape shape = Shape::cic, Type dtype = Type::float64) {
  return {.axes = {{cells}, {cells}, {cells}}, .shape = shape, .dtype = dtype};
}

/// Whether the run fits the limit. If it does, its bits must be `want`.
bool runs_within(i64 limit, const Workload& workload, const Rows& rows, Way way, const std::vector<std::byte>& want) {
  way.settings.memory = limit;
  try {
    const Outcome got = run(workload, rows, way);
    CHECK((got.values == want));
    return true;
  } catch (const MemoryError&) {
    return false;
  }
}

}  // namespace

TEST_CASE("each size of job takes the path that is meant for it") {
  if (runs_on_gpu()) return;
  Random random(20);
  const auto path = [&](Op op, i64 size, i64 count, int threads = 3) {
    std::vector<i64> index(count);
    std::vector<double> values(count), want(size, op == Op::max ? -HUGE_VAL : 0);
    for (i64 row = 0; row < count; ++row) {
      double& x = want[index[row] = below(random, size)];
      values[row] = static_cast<double>(below(random, 1000)) / 8;
      x = op == Op::add ? x + values[row] : (op == Op::max ? std::max(x, values[row]) : values[row]);
    }
    const Outcome got = run(ScatterOptions{size, op}, {.keys = {column(index)}, .values = column(values)},
                            {.settings = {.threads = threads}, .machine = tiny_machine()});
    CHECK(first_difference(got.values, want) == -1);
    return got.variant;
  };
  CHECK(path(Op::add, 100, 200) == "integer sums, in a copy of the output for each thread");
  CHECK(path(Op::add, 100, 5'000) == "integer sums, in a table for each thread");
  CHECK_THAT(path(Op::add, 200'000, 5'000), Catch::Matchers::EndsWith("cache-sized tiles"));
  CHECK_THAT(path(Op::add, 60'000, 900'000), Catch::Matchers::EndsWith("cache-sized tiles, in rounds"));
  CHECK(path(Op::max, 100, 5'000) == "a copy for each thread");
  CHECK(path(Op::max, 5'000, 5'000, 2) == "row order on one thread");
  CHECK(path(Op::assign, 100, 5'000) == "row order within each tile");
}

TEST_CASE("the planned memory is enough for ordinary values, and rows that are cut claim none") {
  Random random(21);
  for (int trial = 0; trial < 24; ++trial) {
    const i64 count = pick<i64>(random, {3'000, 60'000}), cells = pick<i64>(random, {6, 24, 60});
    const std::vector<double> x = numbers(random, 3 * count, unit);
    std::vector<double> weights = numbers(random, count, normal);
    for (i64 row = 0; row < count; ++row) weights[row] = row < count / 3 || row % 50 == 0 ? 1e300 : weights[row];
    const Rows rows{
        .keys = {column(x, 3)}, .weights = trial % 4 != 0 ? column(weights) : Column(), .cuts = {column(weights)}};
    Workload workload =
        cube(cells, pick(random, {Shape::ngp, Shape::cic, Shape::pcs}), pick(random, {Type::float32, Type::float64}));
    const Axis axis{cells, {0, 1}};
    if (trial % 3 == 0) workload = HistogramOptions{{axis, axis, axis}, rows.weights.present()};
    Way way{{.where = {{.below = 1e9}}, .threads = pick(random, {1, 2, 5}), .expected_rows = count}, count / 4};
    way.machine = trial % 2 == 0 ? tiny_machine() : this_machine;
    const OnMachine machine(way.machine);
    const i64 planned = memory_needed(workload, way.settings, count, way.chunk, rows);
    CAPTURE(trial, count, cells, planned);
    CHECK(runs_within(planned, workload, rows, way, run(workload, rows, way).values));
  }
}

TEST_CASE("a larger limit never fails where a smaller one ran") {
  if (runs_on_gpu()) return;
  Random random(22);
  const i64 count = 50'000;
  const double decades = GENERATE(0.0, 60.0, 500.0);
  const bool spreads = GENERATE(false, true);
  const std::vector<double> x = numbers(random, 3 * count, unit);
  // No sample of the first rows foresees the later ones.
  std::vector<double> weights = numbers(random, count, [&](Random& from) { return spread_over(from, decades); });
  std::fill_n(weights.begin(), count / 2, 1.5);
  const Rows rows{.keys = {column(x, 3)}, .weights = column(weights)};
  const Workload workload = cube(48, spreads ? Shape::cic : Shape::ngp);
  const Way way{.settings = {.threads = 2, .expected_rows = count}, .chunk = count / 10, .machine = tiny_machine()};
  const std::vector<std::byte> want = run(workload, rows, way).values;
  bool ran = false;
  for (i64 limit = kMiB; limit < 100 * kMiB; limit += limit / 5) {
    const bool runs = runs_within(limit, workload, rows, way, want);
    CAPTURE(decades, spreads, limit);
    CHECK((runs || !ran));
    ran = ran || runs;
  }
  CHECK(ran);
}

TEST_CASE("without a limit, memory does not grow with the rows") {
  if (runs_on_gpu()) return;
  Random random(23);
  const std::vector<double> x = numbers(random, 3 * i64{600'000}, unit);
  const Way way{.settings = {.threads = 2, .expected_rows = 600'000}, .machine = tiny_machine()};
  const Outcome got = run(cube(48), {.keys = {column(x, 3)}}, way);
  // The rows alone would take 22 times the output.
  CHECK(got.peak_bytes < 12 * std::ssize(got.values));
}

}  // namespace scatter::test
