#include <cmath>
#include <map>
#include <numeric>

#include "driver.hpp"

namespace scatter::test {
namespace {

std::vector<i64> any_indices(Random& random, i64 rows, i64 size) {
  std::vector<i64> index;
  index.reserve(rows);
  const i64 pattern = below(random, 3);
  for (i64 row = 0; row < rows; ++row)
    index.push_back(below(random, pattern == 1 ? 1 + size / (1 + below(random, 200)) / 50 : size));
  if (pattern == 2) std::sort(index.begin(), index.end());
  return index;
}

template <class Value, class Sum>
void check_random_sum(Random& random) {
  const i64 rows = pick<i64>(random, {0, 1, 300, 20'000}), size = pick<i64>(random, {1, 7, 3000, 300'000, 1'300'000});
  const int components = pick(random, {1, 1, 3});
  const double decades = sizeof(Value) == 4 || sizeof(Sum) == 4 ? pick(random, {0.0, 10.0, 76.0})
                                                                : pick(random, {0.0, 30.0, size > 3000 ? 90.0 : 616.0});
  const bool specials = below(random, 4) == 0, subtracts = below(random, 3) == 0;
  const std::vector<i64> index = any_indices(random, rows, size);
  std::vector<Value> values;
  std::map<i64, Big> sums;
  for (i64 k = 0; k < rows * components; ++k) {
    if constexpr (std::is_integral_v<Value>)
      values.push_back(static_cast<Value>(random()) >> (std::is_integral_v<Sum> ? 20 : below(random, 30)));
    else
      values.push_back(static_cast<Value>(specials && below(random, 500) == 0
                                              ? pick(random, {kNan, kInf, -kInf, 0.0, 5e-324})
                                              : spread_over(random, decades)));
    sums[index[k / components] * components + k % components] +=
        Big(subtracts ? -1.0L * values.back() : 1.0L * values.back());
  }
  std::vector<Sum> want(size * components);
  for (const auto& [cell, sum] : sums) want[cell] = sum.template to<Sum>();
  const ScatterOptions options{size, subtracts ? Op::sub : Op::add, type_of<Sum>(), components};
  CAPTURE(rows, size, components, decades);
  for (int again = 0; again < 2; ++again) {
    CHECK(
        first_difference(
            run(options, {.keys = {column(index)}, .values = column(values, components)}, any_way(random, rows)).values,
            want) == -1);
  }
}

/// The definitions, written for one thread.
template <class T>
T step(Op op, T x, T v, T operand) {
  using Wide = std::conditional_t<std::is_integral_v<T>, u64, T>;
  if constexpr (std::is_integral_v<T>) {
    if (op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor)
      return op == Op::bit_and ? x & v : (op == Op::bit_or ? x | v : x ^ v);
    if (op == Op::inc) return x >= v ? 0 : x + 1;
    if (op == Op::dec) return x == 0 || x > v ? v : x - 1;
  }
  switch (op) {
    case Op::add: return x + v;
    case Op::sub: return x - v;
    case Op::mul: return x * v;
    case Op::min: return std::min(x, v);
    case Op::max: return std::max(x, v);
    case Op::cas: return x == operand ? v : x;
    case Op::affine: return static_cast<T>(static_cast<Wide>(x) * static_cast<Wide>(operand) + static_cast<Wide>(v));
    default: return v;
  }
}

template <class T>
void check_random_op(Random& random, Op op, Strategy strategy) {
  const i64 rows = pick<i64>(random, {50, 25'000}), size = pick<i64>(random, {3, 900, 200'000});
  const int components = pick(random, {1, 2});
  ScatterOptions options{size, op, type_of<T>(), components};
  Way way = any_way(random, rows, strategy);
  // Float products and sums of these small numbers are exact, so only true dependence on order matters.
  const bool serial = op >= Op::assign;
  if (strategy != Strategy::exact && (serial || !applies(options, strategy))) way.settings.strategy = Strategy::sort;
  if (!applies(options, way.settings.strategy)) return;
  options.previous = way.shares == 1 && way.settings.strategy >= Strategy::sort && below(random, 2) == 0;

  const auto small = [&](i64 count, i64 end) {
    std::vector<T> values;
    values.reserve(count);
    for (i64 k = 0; k < count; ++k)
      values.push_back(static_cast<T>(op == Op::mul ? 1 + (below(random, rows / 5) == 0) : below(random, end)));
    return values;
  };
  const std::vector<i64> index = any_indices(random, rows, size);
  const std::vector<T> values = small(rows * components, 9), operand = small(rows, 2);
  std::vector<T> initial = small(size * components, 9), previous;
  for (T& value : initial) value += op == Op::sub ? 1'000'000 : 0;
  std::vector<T> want = initial;
  for (i64 k = 0; k < rows * components; ++k) {
    T& x = want[index[k / components] * components + k % components];
    previous.push_back(x);
    x = step(op, x, values[k], operand[k / components]);
  }
  const Rows input{.keys = {column(index)},
                   .values = column(values, components),
                   .operand = op >= Op::cas ? column(operand) : Column()};
  const Outcome got = run(options, input, way, column(initial, components));
  CAPTURE(name_of(op), name_of(options.dtype), name_of(way.settings.strategy), rows, size);
  CHECK(first_difference(got.values, want) == -1);
  if (options.previous) CHECK(first_difference(got.previous, previous) == -1);
}

template <class T>
std::vector<T> into_one_slot(Op op, const std::vector<T>& values, const Way& way = {}, Type dtype = type_of<T>()) {
  const std::vector<i32> index(values.size());
  return as<T>(run(ScatterOptions{2, op, dtype}, {.keys = {column(index)}, .values = column(values)}, way).values);
}

}  // namespace

TEST_CASE("sums are the true sum, rounded once, in any way of running") {
  Random random(1);
  for (int trial = 0; trial < 12; ++trial) {
    check_random_sum<double, double>(random);
    check_random_sum<double, double>(random);
    check_random_sum<float, float>(random);
    check_random_sum<double, float>(random);
    check_random_sum<i64, i64>(random);
    check_random_sum<u64, double>(random);
  }
}

TEST_CASE("every op in every type is a serial loop") {
  Random random(2);
  for (std::size_t op = 0; op < names(Op{}).size(); ++op) {
    for (std::size_t type = 0; type < names(Type{}).size() && static_cast<Op>(op) != Op::mean; ++type) {
      with_type(static_cast<Type>(type), [&]<class T>(T) {
        check_random_op<T>(random, static_cast<Op>(op), Strategy::exact);
        check_random_op<T>(random, static_cast<Op>(op), kStrategies.at(below(random, 5)));
      });
    }
  }
}

TEST_CASE("sums round correctly at ties and at the ends of the range") {
  Way way;
  way.machine = device_or_cpu(GENERATE(false, true));
  constexpr double kMax = std::numeric_limits<double>::max();
  const auto sum = [&](const std::vector<double>& terms) { return into_one_slot(Op::add, terms, way)[0]; };
  CHECK(sum({1, 0x1p-53}) == 1);
  CHECK(sum({1, 0x1p-53, 1e-300}) == 1 + 0x1p-52);
  CHECK(sum({-1, 0x1p-54, 1e-300}) == -1 + 0x1p-53);
  CHECK(sum({1e308, 1e308, -1e308, -1e308, 5e-324}) == 5e-324);
  CHECK(sum({kMax, 0x1p970}) == kInf);
  CHECK(sum({kMax, 0x1p970, -5e-324}) == kMax);
  CHECK_FALSE(std::signbit(sum({-1.5, 1.5, -0.0})));
  CHECK(into_one_slot<float>(Op::add, {1, 0x1p-24F, 0x1p-100F}, way)[0] == 1 + 0x1p-23F);
  CHECK(into_one_slot<float>(Op::add, {1, 0x1p-24F, 0x1p-60F}, way)[0] == 1 + 0x1p-23F);
}

TEST_CASE("limbs carry when one slot takes many rows") {
  Way way;
  way.machine = device_or_cpu(GENERATE(false, true));
  const double term = GENERATE(0.1, -1.9999999999999998);
  std::vector<i32> index(600'000);
  for (std::size_t k = 0; k < index.size(); k += 100) index[k] = 1;
  const auto got = as<double>(run(ScatterOptions{2}, {.keys = {column(index)}, .values = term}, way).values);
  CHECK(got == std::vector{594'000 * term, 6'000 * term});
}

TEST_CASE("min and max treat NaN, zeros and empty slots alike in any order") {
  const Strategy strategy =
      GENERATE(Strategy::atomic, Strategy::cas_loop, Strategy::tiled, Strategy::sort, Strategy::exact);
  const Way way{{.strategy = strategy}};
  CHECK(into_one_slot<double>(Op::max, {-0.3, -0.1}, way) == std::vector{-0.1, -kInf});
  for (const auto& zeros : {std::vector{0.0, -0.0}, std::vector{-0.0, 0.0}}) {
    CHECK(std::signbit(into_one_slot(Op::min, zeros, way)[0]));
    CHECK_FALSE(std::signbit(into_one_slot(Op::max, zeros, way)[0]));
  }
  for (const auto& values : {std::vector{-kNan, 1.0}, std::vector{1.0, kNan, 3.0}}) {
    CHECK(std::bit_cast<u64>(into_one_slot(Op::min, values, way)[0]) == 0x7ff8000000000000);
  }
}

TEST_CASE("only the final value of an integer sum or product must fit") {
  constexpr i64 kBig = i64{1} << 62;
  CHECK(into_one_slot<i64>(Op::add, {kBig, kBig, kBig, -kBig, -kBig, 1})[0] == kBig + 1);
  CHECK(into_one_slot<i64>(Op::add, {-kBig, -kBig})[0] == std::numeric_limits<i64>::min());
  CHECK(into_one_slot<u64>(Op::add, {u64{1} << 63, 5})[0] == (u64{1} << 63) + 5);
  CHECK(into_one_slot<i64>(Op::mul, {kBig, 2, -1})[0] == std::numeric_limits<i64>::min());
  CHECK(into_one_slot<i64>(Op::mul, {kBig, kBig, 0})[0] == 0);
  CHECK_THROWS_WITH(into_one_slot<i64>(Op::add, {kBig, kBig}), ContainsSubstring("int64"));
  CHECK_THROWS_WITH(into_one_slot<i64>(Op::mul, {kBig, 2}), ContainsSubstring("int64"));
  CHECK_THROWS_WITH(into_one_slot<i64>(Op::mul, {kBig, 4}), ContainsSubstring("int64"));
  CHECK_THROWS_WITH(into_one_slot<u32>(Op::sub, {1}), ContainsSubstring("uint32"));
  CHECK_THROWS_WITH(into_one_slot<i32>(Op::add, {2'000'000'000, 2'000'000'000}), ContainsSubstring("int32"));
  CHECK_THROWS_WITH(into_one_slot<i64>(Op::max, {1, kBig}, {}, Type::int32), ContainsSubstring("row 1"));
  CHECK_THROWS_WITH(into_one_slot<double>(Op::add, {1.5}, {}, Type::int64), ContainsSubstring("floats"));
}

TEST_CASE("every step of an integer affine must fit") {
  const Way way{.settings = {.threads = GENERATE(1, 5)}, .machine = device_or_cpu(GENERATE(false, true))};
  // x becomes 2, then 2 * factor + last. Many rows that change nothing follow, so that threads share the work.
  const auto affine = [&]<class T>(T factor, T last) {
    std::vector<T> values(30'000, 0), factors(30'000, 1);
    values[0] = 2, values[1] = last, factors[1] = factor;
    const std::vector<i32> index(values.size());
    const Rows rows{.keys = {column(index)}, .values = column(values), .operand = column(factors)};
    return as<T>(run(ScatterOptions{2, Op::affine, type_of<T>()}, rows, way).values)[0];
  };
  CHECK(affine(i64{1} << 62, i64{-1}) == std::numeric_limits<i64>::max());
  CHECK(affine(-(1 << 30), 0) == std::numeric_limits<i32>::min());
  CHECK_THROWS_WITH(affine(i64{1} << 62, i64{0}), ContainsSubstring("int64"));
  CHECK_THROWS_WITH(affine(u64{1} << 63, u64{0}), ContainsSubstring("uint64"));
  CHECK_THROWS_WITH(affine(-(1 << 30), -1), ContainsSubstring("int32"));
}

TEST_CASE("indices out of range are rejected, dropped or wrapped, unless their row is cut") {
  const std::vector<i32> index{0, -1, 3, 7};
  const std::vector<double> values{1, 2, 4, 8};
  const Rows rows{.keys = {column(index)}, .values = column(values), .cuts = {column(values)}};
  Way way{{.strategy = GENERATE(from_range(kStrategies)), .where = {{.below = 8}}}};
  CHECK_THROWS_WITH(run(ScatterOptions{3}, rows, way), ContainsSubstring("row 1: index -1"));
  const Outcome dropped = run(ScatterOptions{.size = 3, .out_of_range = OutOfRange::drop}, rows, way);
  CHECK(as<double>(dropped.values) == std::vector<double>{1, 0, 0});
  CHECK((dropped.counts.cut == 1 && dropped.counts.outside == 2));
  CHECK(as<double>(run(ScatterOptions{.size = 3, .out_of_range = OutOfRange::wrap}, rows, way).values) ==
        std::vector<double>{5, 0, 2});
}

TEST_CASE("cuts compare 64-bit integers without loss") {
  const std::vector<i32> index{0, 1, 2};
  const std::vector<u64> ids{(u64{1} << 63) + 1, (u64{1} << 63) + 2, 3};
  const auto kept = [&](const Cut& cut) {
    return as<i64>(run(ScatterOptions{3, Op::add, Type::int64}, {.keys = {column(index)}, .cuts = {column(ids)}},
                       {{.where = {cut}}})
                       .values);
  };
  CHECK(kept({.equals = ids[0]}) == std::vector<i64>{1, 0, 0});
  CHECK(kept({.above = ids[0]}) == std::vector<i64>{0, 1, 0});
  CHECK(kept({.above = -1, .below = 3.5}) == std::vector<i64>{0, 0, 1});
  CHECK(kept({.equals = 3.5}) == std::vector<i64>{0, 0, 0});
}

TEST_CASE("a mean skips NaN on request, and is NaN where no row came") {
  const auto got = into_one_slot<double>(Op::mean, {2, kNan, 4},
                                         {{.strategy = GENERATE(from_range(kStrategies)), .nan = Nan::skip}});
  CHECK(got[0] == 3);
  CHECK(std::isnan(got[1]));
}

TEST_CASE("an object is reused after a result, and leaves results that are still held alone") {
  Random random(6);
  const i64 size = GENERATE(50, 2'000'000);
  Accumulator sums(ScatterOptions{size}, {.strategy = GENERATE(from_range(kStrategies))});
  const std::vector<i64> index = any_indices(random, 20'000, size);
  Uploader uploader;
  const auto step = [&](double value) {
    sums.add(uploader.upload({{.keys = {column(index)}, .values = value}})[0]);
    return sums.take();
  };
  const auto total = [&](const Result& result) {
    const Array host = to_host(result.values);
    const auto* values = reinterpret_cast<const double*>(host.data.get());
    return std::accumulate(values, values + size, 0.0);
  };
  const Result first = step(1);
  CHECK(total(step(0x1p-900)) == 20'000 * 0x1p-900);
  CHECK(total(step(3)) == 60'000);
  CHECK((total(first) == 20'000 && first.counts.rows == 20'000));
}

TEST_CASE("crowded slots carry while their limbs lie side by side") {
  Random random(7);
  std::vector<i64> index(150'000);
  for (i64& slot : index) slot = below(random, 3);
  const std::vector<double> values(2 * index.size(), 1.9);
  const auto got = as<double>(run(ScatterOptions{.size = 3, .components = 2},
                                  {.keys = {column(index)}, .values = column(values, 2)}, {{.threads = 1}})
                                  .values);
  for (std::size_t cell = 0; cell < 6; ++cell)
    CHECK(got[cell] == static_cast<double>(std::count(index.begin(), index.end(), cell / 2)) * values[0]);
}

TEST_CASE("very wide sums stay within a memory limit, or say what they take") {
  Random random(3);
  const i64 size = 2'000'000;
  std::vector<i64> index;
  std::vector<double> values;
  for (int row = 0; row < 200'000; ++row) {
    index.push_back(below(random, size));
    values.push_back(spread_over(random, 600));
  }
  const Rows rows{.keys = {column(index)}, .values = column(values)};
  CHECK_THROWS_AS(run(ScatterOptions{size}, rows, {{.memory = 20 * kMiB}}), MemoryError);
  if (runs_on_gpu()) return;
  // Dense planes would take 600 MiB.
  CHECK((run(ScatterOptions{size}, rows, {{.threads = 2, .memory = 80 * kMiB}}).values ==
         run(ScatterOptions{size}, rows).values));
}

}  // namespace scatter::test
