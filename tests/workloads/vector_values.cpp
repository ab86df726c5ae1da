#include <cmath>

#include "driver.hpp"

namespace scatter::test {

TEST_CASE("each component of a histogram has the statistic of its own column, and counts has the rows") {
  Random random(61);
  constexpr i64 kRows = 3000;
  constexpr int kWidth = 3;
  for (const Statistic statistic : all_choices<Statistic>()) {
    for (const Strategy strategy : kStrategies) {
      CAPTURE(name_of(statistic), name_of(strategy));
      std::vector<double> x(kRows), weights(kRows), values(kWidth * kRows);
      for (double& one : x) one = uniform(random, -1, 6);
      for (double& one : weights) one = static_cast<double>(below(random, 4));
      // Sums of such numbers are exact in any order.
      for (std::size_t k = 0; k < values.size(); ++k)
        values[k] = static_cast<double>(below(random, 50) + static_cast<i64>(k % kWidth) * 1'000'000'000);
      HistogramOptions options{.axes = {{8, {0, 8}}},
                               .weighted = below(random, 2) == 0,
                               .statistic = statistic,
                               .components = kWidth,
                               .counts = true};
      if (!applies(options, strategy)) continue;
      Rows rows{.keys = {column(x)},
                .weights = options.weighted ? column(weights) : Column(),
                .values = column(values, kWidth)};
      Way way = any_way(random, kRows, strategy);
      way.shares = 1;
      const Outcome all = run(options, rows, way);

      std::vector<i64> counts(8);
      for (const double one : x) counts[static_cast<std::size_t>(std::max(one, 0.0))] += one >= 0 ? 1 : 0;
      CHECK(as<i64>(all.bin_counts) == counts);
      options.components = 0;
      options.flow = true;
      for (int c = 0; c < kWidth; ++c) {
        rows.values = column(values, kWidth).component(c);
        const Outcome one = run(options, rows, way);
        std::vector<i64> words(8);
        for (std::size_t bin = 0; bin < 8; ++bin)
          words[bin] = as<i64>(all.values).at(kWidth * bin + static_cast<std::size_t>(c));
        CHECK(words == as<i64>(one.values));
        CHECK(one.bin_counts == all.bin_counts);
        CHECK(one.squares == all.squares);
      }
    }
  }
}

TEST_CASE("std is the root of the variance") {
  const std::vector<double> x{0, 0, 1, 1}, values{1e9, 1e9 + 3, 0.1, 0.1};
  for (const Strategy strategy : kStrategies) {
    const Outcome got = run(HistogramOptions{.axes = {{3, {0, 3}}}, .statistic = Statistic::std},
                            {.keys = {column(x)}, .values = column(values)}, {{.strategy = strategy}});
    CHECK(first_difference(got.values, std::vector{1.5, 0.0, kNan}) == -1);
  }
}

TEST_CASE("a state without counts gives none, rather than those of the later rows") {
  const std::vector<double> x{0, 1, 1};
  Uploader uploader;
  const Rows rows = uploader.upload({{.keys = {column(x)}, .values = column(x)}})[0];
  for (const Statistic statistic : {Statistic::sum, Statistic::max}) {
    Accumulator earlier(HistogramOptions{.axes = {{2, {0, 2}}}, .statistic = statistic});
    Accumulator later(HistogramOptions{.axes = {{2, {0, 2}}}, .statistic = statistic, .counts = true});
    earlier.add(rows);
    earlier.save([&](const Piece& piece) { later.load(piece); });
    later.add(rows);
    const Result result = later.take();
    CHECK(result.bin_counts.shape.empty());
    CHECK(reinterpret_cast<const double*>(to_host(result.values).data.get())[1] ==
          (statistic == Statistic::sum ? 4 : 1));
  }
}

}  // namespace scatter::test
