// The ways that `exact` only takes when rows are many: tables of limbs, and rows that wait in the output.
#include <cmath>

#include "driver.hpp"

namespace scatter::test {
namespace {

Way way_with_tables(Random& random, i64 rows) {
  Way way = any_way(random, rows);
  way.machine.acts_as_device = way.restarts && below(random, 2) == 0;
  return way;
}

/// Mostly of one kind, with a few rows or a whole stretch that a sample does not foresee.
template <class Value>
std::vector<Value> surprising_values(Random& random, i64 count) {
  const double decades = pick(random, {0.0, 0.0, 12.0, 30.0, 44.0});
  const double scale = sizeof(Value) == 4 ? 1 : pick(random, {1.0, 1.0, 1e-280, 1e280});
  const i64 rarity = pick<i64>(random, {300, 20'000, 1'000'000'000}), change = below(random, 3 * count);
  std::vector<Value> values;
  values.reserve(count);
  for (i64 k = 0; k < count; ++k) {
    double value = spread_over(random, decades) * scale * (k > change ? 3000 : 1);
    if (below(random, rarity) == 0) value = pick(random, {kNan, 5e-324, 1e-40, 1e30, -0.0, value * 0x1p-60});
    values.push_back(static_cast<Value>(value));
  }
  return values;
}

template <class Value>
void check_table(Random& random) {
  const i64 size = pick<i64>(random, {1, 40, 900}), rows = 40'000 + below(random, 999);
  const int components = pick(random, {1, 1, 2, 3, 4, 5});
  const i64 run_length = pick<i64>(random, {1, 1, 37});
  const std::vector<Value> values = surprising_values<Value>(random, rows * components);
  Way way = way_with_tables(random, rows);
  way.settings.nan = pick(random, {Nan::propagate, Nan::skip});
  const bool drops = below(random, 2) == 0;

  std::vector<i32> index;
  std::vector<Big> sums(size * components);
  for (i64 row = 0; row < rows; ++row) {
    index.push_back(row % run_length != 0 ? index.back() : static_cast<i32>(below(random, size + (drops ? 2 : 0))));
    const Value* value = &values[row * components];
    const bool has_nan = std::any_of(value, value + components, [](Value one) { return std::isnan(one); });
    if (index.back() >= size || (has_nan && way.settings.nan == Nan::skip)) continue;
    for (int c = 0; c < components; ++c) sums[index.back() * components + c] += Big(value[c]);
  }
  std::vector<double> want;
  want.reserve(sums.size());
  for (const Big& sum : sums) want.push_back(sum.to<double>());
  const ScatterOptions options{size, Op::add, Type::float64, components, OutOfRange::drop};
  CAPTURE(size, components, run_length);
  const Outcome got = run(options, {.keys = {column(index)}, .values = column(values, components)}, way);
  CHECK(first_difference(got.values, want) == -1);
}

}  // namespace

TEST_CASE("tables give the true sum, whatever comes after their sample") {
  Random random(11);
  for (int trial = 0; trial < 20; ++trial) {
    check_table<double>(random);
    check_table<float>(random);
  }
}

TEST_CASE("tables do not round long integers") {
  Random random(12);
  const int shift = GENERATE(0, 9, 11, 12, 30);
  const bool all_long = GENERATE(false, true);
  std::vector<i64> index, values;
  std::vector<Big> sums(5);
  for (int row = 0; row < 40'000; ++row) {
    index.push_back(below(random, 5));
    values.push_back(static_cast<i64>(random()) >> (all_long || below(random, 3000) == 0 ? shift : 40));
    sums[index.back()] += Big(values.back());
  }
  // Without their totals, only the last bits are left.
  std::vector<double> start, want;
  for (const Big& sum : sums) {
    start.push_back(-sum.to<double>());
    want.push_back((sum + Big(start.back())).to<double>());
  }
  const Rows rows{.keys = {column(index)}, .values = column(values)};
  CHECK(as<double>(run(ScatterOptions{5}, rows, {}, column(start)).values) == want);
  CHECK(as<double>(run(ScatterOptions{5}, rows).values)[0] == -start[0]);
}

TEST_CASE("full words leave a table for the right tile") {
  const i64 size = 70'000, rows = 600'000;
  const double term = GENERATE(0.1, -1.9999999999999998);
  const std::array<i64, 3> crowded{3, 40'000, size - 1};
  std::vector<i64> index(rows);
  for (i64 row = 0; row < rows; ++row) index[row] = crowded[row % 3];
  const std::vector<double> values(rows, term);
  std::vector<double> want(size);
  for (const i64 slot : crowded) want[slot] = 200'000 * term;
  const Outcome got = run(ScatterOptions{size}, {.keys = {column(index)}, .values = column(values)}, {{.threads = 2}});
  CHECK(first_difference(got.values, want) == -1);
}

TEST_CASE("tables give way to wide values when memory is short, and come back for the next result") {
  if (runs_on_gpu()) return;
  Random random(14);
  const i64 size = 1 << 20, rows = 1 << 16;
  std::vector<i64> index(rows);
  std::vector<double> ordinary(rows), wide(rows);
  for (i64 row = 0; row < rows; ++row) {
    index[row] = below(random, size);
    ordinary[row] = spread_over(random, 0);
    wide[row] = spread_over(random, 230);
  }
  const auto sum_within = [&](i64 memory) {
    Accumulator sums(ScatterOptions{size}, {.threads = 2, .memory = memory, .expected_rows = 241 * rows});
    sums.add({.keys = {column(index)}, .values = column(ordinary)});
    for (int batch = 0; batch < 240; ++batch) sums.add({.keys = {column(index)}, .values = column(wide)});
    const Result result = sums.take();
    return std::vector(result.values.data.get(), result.values.data.get() + 8 * size);
  };
  const std::vector<std::byte> want = sum_within(0);
  for (const i64 limit : {170, 220}) CHECK((sum_within(limit * kMiB) == want));

  Accumulator reused(ScatterOptions{size}, {.threads = 2, .memory = 160 * kMiB, .expected_rows = 241 * rows});
  for (int step = 0; step < 2; ++step) {
    reused.add({.keys = {column(index)}, .values = column(ordinary)});
    reused.take();
    CHECK(reused.variant() == "integer sums, in a table for each thread");
  }
}

TEST_CASE("rows that wait in the output leave nothing behind there") {
  Random random(13);
  for (int trial = 0; trial < 8; ++trial) {
    const i64 size = 500'000 + below(random, 100'000), rows = pick<i64>(random, {90'000, 450'000});
    const int components = pick(random, {1, 3});
    const i64 reach = pick(random, {size, size / 20});
    std::vector<i64> index;
    std::vector<float> values, want(size * components);
    for (i64 k = 0; k < rows * components; ++k) {
      if (k % components == 0) index.push_back(size - 1 - below(random, reach));
      values.push_back(static_cast<float>(below(random, 2000) - 999));
      want[index.back() * components + k % components] += values.back();
    }
    const Outcome got =
        run(ScatterOptions{size, Op::add, Type::float32, components},
            {.keys = {column(index)}, .values = column(values, components)}, way_with_tables(random, rows));
    CHECK(first_difference(got.values, want) == -1);
  }
}

}  // namespace scatter::test
