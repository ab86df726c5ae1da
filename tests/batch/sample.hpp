// One input and jobs that reach every way of holding a result.
#pragma once

#include <cmath>
#include <random>

#include "catch.hpp"
#include "support/support.hpp"

namespace scatter::test {

/// Results whose parts can be joined in any order.
inline constexpr const char* kMergeable = R"(
  sum: {kind: scatter, index: /i, values: /v, size: 90, initial: 0.25, out_of_range: drop}
  forces: {kind: scatter, index: /i, values: /x, size: 100, op: mean}
  top: {kind: scatter, index: /i, values: /v, op: max, initial: /start}
  spread: {kind: histogram, axes: [{column: /x/0, bins: 7, range: [0.1, 0.8]}, {column: /x/1, edges: [0.2, 0.5, 0.9]}],
           weights: /x/2, values: /v, statistic: variance, where: [{column: /i, below: 80}]}
  shape: {kind: histogram, axes: [{column: /x/0, bins: 3, range: [0.1, 0.8]}, {column: /x/1, bins: 2, range: [0.3, 0.6]}],
          weights: /x/2, normalize: density}
  grid: {kind: deposit, positions: /x, weights: /v, shape: pcs, cells: [9, 4, 5], lower: 0, upper: 1,
         boundary: [open, periodic, reflect]}
  contrast: {kind: deposit, positions: /x, cells: 6, lower: 0, upper: 1, boundary: periodic, normalize: contrast}
  by_id: {kind: histogram, axes: [{column: /i, categories: [70, -1, 3, 99]}], values: /x, statistic: std}
  first: {kind: histogram, axes: [{column: /x/0, bins: 5, range: [0, 1]}], values: /i, statistic: argmax}
  picked: {kind: histogram, axes: [{column: /x/0, bins: 5, range: [0, 1]}], values: /i, statistic: argmin, pick: /x}
)";

/// Results that depend on the order of the rows, or on all of them. Ranks divide the first four.
inline constexpr const char* kOrdered = R"(
  chain: {kind: scatter, index: /i, values: /x, op: affine, factor: 0.5, initial: 2, size: 100, previous: true}
  tickets: {kind: scatter, index: /i, size: 2, out_of_range: drop, previous: true}
  serial: {kind: deposit, strategy: sort, positions: /x, weights: /v, shape: tsc, cells: 4, lower: 0, upper: 1, boundary: periodic}
  binned: {kind: histogram, strategy: sort, axes: [{column: /x/0, bins: 4, range: [0.2, 0.9]}, {column: /x/1, bins: 2, range: [0, 0.7]}],
           weights: /v}
  found: {kind: histogram, axes: [{column: /v, bins: 5}]}
  ids: {kind: histogram, axes: [{column: "int(v * 1e3) * 4096", categories: auto}], values: /v, where: "abs(v) < 1e6"}
)";

/// Results that keep their values, and so have no checkpoints.
inline constexpr const char* kQuantiles = R"(
  median: {kind: histogram, axes: [{column: /i, categories: auto}], values: /x, statistic: median}
  band: {kind: histogram, axes: [{column: /x/0, bins: 2, range: [0, 0.9]}], values: /v, weights: /x/2, statistic: quantile, q: [0.9, 0.1]}
)";

inline constexpr i64 kSampleRows = 20'000;

/// Writes in.0.h5, in.1.h5, which has narrower types, and job.yaml.
inline void write_sample(const Folder& folder, const std::string& results) {
  std::mt19937_64 random(7);
  const auto write = [&]<class Index, class Real>(const std::string& file, std::size_t rows, Index, Real) {
    std::vector<Index> index(rows);
    std::vector<Real> positions(3 * rows);
    std::vector<double> values(rows);
    for (Index& slot : index) slot = static_cast<Index>(random() % 100);
    for (Real& x : positions) x = static_cast<Real>(random() % 99'991) / 99'991;
    for (double& v : values)
      v = std::ldexp(static_cast<double>(random() % 2001) / 1000 - 1, static_cast<int>(random() % 80) - 40);
    folder.write(file, "/i", index);
    folder.write(file, "/x", positions, 3);
    folder.write(file, "/v", values);
  };
  write("in.0.h5", 7'001, i64{}, double{});
  write("in.1.h5", kSampleRows - 7'001, i32{}, float{});
  std::vector<double> start(100, -1);
  start[17] = 1e30;
  folder.write("in.0.h5", "/start", start);
  folder.write_text("job.yaml", "input: in.*.h5\noutput: out.h5\nresults:" + results);
}

inline Outcome succeed(const Folder& folder, const Words& words, int ranks = 0) {
  Outcome outcome = folder.run(words, ranks);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome;
}

/// Writes want.h5 by a plain run, and returns its summary.
inline std::string run_plainly(const Folder& folder) {
  return succeed(folder, {"run", "job.yaml", "--set", "output=want.h5"}).out;
}

/// Whether out.h5 has the arrays of want.h5, and a summary tells the same counts and digests.
inline void check_same(const Folder& folder, const std::string& summary, const std::string& wanted_summary) {
  const Outcome diff = folder.run({"diff", "want.h5", "out.h5"});
  INFO(diff.out << diff.err);
  CHECK(diff.status == 0);
  const auto results_in = [](std::string text) {
    for (std::size_t at = 0; (at = text.find(" came from a checkpoint")) != std::string::npos;) {
      const std::size_t line = text.rfind('\n', at);
      text.erase(line, text.find('\n', at) - line);
    }
    return text.substr(0, text.rfind('\n', text.size() - 2));
  };
  CHECK(results_in(summary) == results_in(wanted_summary));
}

}  // namespace scatter::test
