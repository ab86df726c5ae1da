// The figures that summaries and comparisons show.
#include "text/figures.hpp"

#include <cmath>
#include <random>

#include "catch.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "output/comparison_text.hpp"
#include "output/difference.hpp"
#include "output/overview.hpp"
#include "output/sweep.hpp"
#include "support/support.hpp"

using namespace scatter;

namespace {

StrategyFigures timed(Strategy strategy, double least, double greatest, int results = 1) {
  return {.strategy = strategy,
          .timings = {{1, 9, 9, 9}, {4, (least + greatest) / 2, least, greatest}},
          .repeats = Agreement{results, 6}};
}

template <class T>
Overview overview_of(const std::vector<T>& cells, i64 cut = 0) {
  Overview overview;
  overview.add(type_of<T>(), cells.data(), cut);
  overview.add(type_of<T>(), cells.data() + cut, std::ssize(cells) - cut);
  return overview;
}

}  // namespace

TEST_CASE("numbers have one format") {
  CHECK(figure(-1234567) == "-1,234,567");
  CHECK(figure(~u64{0}) == "18,446,744,073,709,551,615");
  CHECK(figure(-123456.0) == "-123,456");
  CHECK(figure(4.8e6) == "4,800,000");
  CHECK(figure(1234.56789) == "1,234.57");
  CHECK(figure(1.5e-11) == "1.5e-11");
  CHECK(percentage(1, 8) == "12%");
  CHECK(percentage(9999999, 1e7) == "over 99.99%");
  CHECK(percentage(3, 3) == "100%");
  CHECK(lost_weight_text(1, 3) == "1 (25%)");
  CHECK(lost_weight_text(1, -3) == "1");
  CHECK(lost_weight_text(1, NAN) == "1");
}

TEST_CASE("an overview has the total and the extremes of the finite cells") {
  std::mt19937_64 random(GENERATE(1, 2, 3));
  std::vector<i64> whole(1 + random() % 200'000);
  i64 total = 0;
  for (i64& cell : whole) total += cell = static_cast<i64>(random()) >> 19;
  std::vector<double> reals(whole.begin(), whole.end());
  reals.insert(reals.begin() + 1, {NAN, 0x1p90, -HUGE_VAL, -0x1p90});
  const auto cut = static_cast<i64>(random() % whole.size());

  const Overview of_whole = overview_of(whole, cut), of_reals = overview_of(reals, cut);
  CHECK(of_whole.total().as<i64>() == total);
  CHECK(of_whole.least().as<i64>() == std::ranges::min(whole));
  CHECK(of_whole.greatest().as<i64>() == std::ranges::max(whole));
  CHECK(of_reals.total().as<double>() == static_cast<double>(total));
  CHECK(of_reals.finite_cells() == std::ssize(whole) + 2);
  CHECK(of_reals.least().as<double>() == -0x1p90);
  CHECK(overview_of<u64>({~u64{0}, ~u64{0}}).total().as<double>() == 0x1p65);
  CHECK(overview_of<double>({1e308, 1e308, 1e308}).total().as<double>() == HUGE_VAL);
}

TEST_CASE("a relative error does not blow up in a nearly empty cell") {
  const std::vector<double> got{1e-20, 104}, exact{0, 100};
  Difference difference{.least_divisor = 50};
  difference.add(Type::float64, got.data(), exact.data(), 2);
  CHECK(difference.max_relative_error == 0.04);
}

TEST_CASE("strategies whose times overlap are not ranked") {
  const auto verdict_with = [](double least_of_exact) {
    return verdict(
        {{timed(Strategy::atomic, 1, 2, 6), timed(Strategy::sort, 8, 9), timed(Strategy::exact, least_of_exact, 3.5)}});
  };
  CHECK(verdict_with(2.5) ==
        "atomic is the fastest: the next, exact, takes 2 times as long. Only exact and sort gave the same result in "
        "every run.");
  CHECK_THAT(verdict_with(1.9),
             ContainsSubstring("The times of atomic and exact overlap, so they are too noisy to rank"));
}

TEST_CASE("a comparison survives its file, and one of the first release still opens") {
  const test::Folder folder;
  const hdf5::Handle file = hdf5::create_file(folder / "a.h5");
  Comparison comparison{{timed(Strategy::atomic, 1, 2, 6), {Strategy::tiled, "no xor"}}, Contention{10, 3, 6}};
  comparison.strategies[0].max_abs_error = HUGE_VAL;
  write_comparison(file, comparison);
  const Comparison back = read_comparison(file).value_or(Comparison{});
  CHECK(speed_table(back) == speed_table(comparison));
  CHECK(speed_table(back).at(0).at(2) == "4 threads");
  CHECK(agreement_table(back, ScatterOptions{}).at(1) ==
        std::vector<std::string>{"atomic", "6 results in 6 runs", "not tried", "not tried", "inf", "0"});
  CHECK_THAT(contention_text(back.contention.value_or(Contention{})), ContainsSubstring("busiest cell gets 60%"));

  const hdf5::Handle old = hdf5::create_group(file, "old");
  hdf5::write_attribute(old, "comparison",
                        R"({"sort": {"variant": "v", "seconds": 2, "seconds_min": 1, "seconds_max": 3,
      "rows_per_second": 5, "max_abs_error": 0.5, "max_ulps": 7, "extra_bytes": 0,
      "distinct": {"repeats": 1, "threads": null, "shuffles": 3}}})");
  CHECK(agreement_table(read_comparison(old).value_or(Comparison{}), ScatterOptions{}).at(1) ==
        std::vector<std::string>{"sort", "1 result", "not tried", "3 results", "0.5", "7"});
}

TEST_CASE("a sweep's table quotes its cells, and none is a formula") {
  const Sweep sweep{.variations = {{"a", {}}, {"b", {}}, {"c", {}}},
                    .cases = {{{"-2.5", "-x+1", "[1, \"2\"]"}, {}, "@why"}}};
  CHECK_THAT(sweep_csv(sweep), ContainsSubstring("\n-2.5,'-x+1,\"[1, \"\"2\"\"]\",,,,,,,,,,,,,,failed: @why\n"));
}
