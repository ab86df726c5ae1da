#include <map>
#include <set>

#include "driver.hpp"

namespace scatter::test {
namespace {

/// Ids with the patterns that real ones have, and that upset simple hash functions.
std::vector<i64> any_ids(Random& random, i64 rows, i64 distinct) {
  const auto stride = pick<u64>(random, {1, 3, 1'000'003, u64{1} << 32, u64{1} << 50, random() | 1});
  const auto start = pick<u64>(random, {0, ~u64{0} - 5, (u64{1} << 63) - 5, random()});
  std::vector<i64> ids(static_cast<std::size_t>(rows));
  for (i64& id : ids) id = static_cast<i64>(start + stride * static_cast<u64>(below(random, distinct)));
  if (below(random, 3) == 0) std::ranges::sort(ids);
  return ids;
}

std::vector<i64> words_of(const Categories& categories) {
  return {categories.words().begin(), categories.words().end()};
}

Categories find(const std::vector<Rows>& batches, const Settings& settings = {}) {
  CategoryFinder finder(settings);
  Uploader uploader;
  for (const Rows& rows : batches) finder.add(uploader.upload({rows})[0]);
  return finder.take();
}

}  // namespace

TEST_CASE("found categories are the distinct ids of the rows that pass, in rising order") {
  Random random(31);
  for (int trial = 0; trial < 40; ++trial) {
    CAPTURE(trial);
    const i64 count = pick<i64>(random, {1, 300, 40'000});
    const std::vector<i64> ids = any_ids(random, count, pick<i64>(random, {1, 9, 3000, 50'000}));
    std::vector<double> cut(ids.size());
    for (double& x : cut) x = uniform(random, -0.3, 1);
    const bool is_unsigned = below(random, 2) == 0;
    const i64 flip = is_unsigned ? std::numeric_limits<i64>::min() : 0;
    std::set<i64> passing;
    for (std::size_t row = 0; row < ids.size(); ++row) {
      if (cut[row] > 0) passing.insert(ids[row] ^ flip);
    }
    std::vector<i64> wanted(passing.begin(), passing.end());
    for (i64& id : wanted) id ^= flip;

    const Way way = any_way(random, count);
    const OnMachine machine(way.machine);
    std::vector<Rows> batches;
    for (i64 first = 0; first < count; first += way.chunk) {
      Rows& rows = batches.emplace_back(
          Rows{.keys = {{ids.data(), is_unsigned ? Type::uint64 : Type::int64, count}}, .cuts = {column(cut)}});
      rows.for_each([&](Column& one) { one = one.slice(first, std::min(way.chunk, count - first)); });
    }
    CHECK(words_of(find(batches, {.where = {{.above = 0}}, .threads = way.settings.threads})) == wanted);
  }
}

TEST_CASE("sums by category agree with a map, beside another axis and under every strategy") {
  Random random(32);
  for (int trial = 0; trial < 60; ++trial) {
    CAPTURE(trial);
    const i64 count = pick<i64>(random, {50, 20'000});
    const std::vector<i64> ids = any_ids(random, count, pick<i64>(random, {1, 9, 700, 9000}));
    std::vector<double> x(ids.size()), weights(ids.size());
    for (double& one : x) one = uniform(random, 0, 2.2);
    for (double& one : weights) one = static_cast<double>(below(random, 100));
    const std::set<i64> distinct(ids.begin(), ids.end());
    std::vector<i64> listed(distinct.begin(), distinct.end());
    std::ranges::shuffle(listed, random);
    listed.resize(listed.size() - listed.size() / 5);

    const bool ids_first = below(random, 2) == 0;
    std::map<i64, std::size_t> bin_of;
    for (const i64 id : listed) bin_of.emplace(id, bin_of.size());
    std::vector<double> wanted(2 * listed.size());
    i64 unlisted = 0;
    for (std::size_t row = 0; row < ids.size(); ++row) {
      const auto bin = bin_of.find(ids[row]);
      const auto other = static_cast<std::size_t>(x[row]);
      unlisted += bin == bin_of.end() ? 1 : 0;
      if (bin != bin_of.end() && other < 2)
        wanted[ids_first ? 2 * bin->second + other : other * listed.size() + bin->second] += weights[row];
    }

    HistogramOptions options{{{.categories = Categories(listed)}, {2, {0, 2}}}, true};
    Rows rows{.keys = {column(ids), column(x)}, .weights = column(weights)};
    if (!ids_first) std::swap(options.axes[0], options.axes[1]), std::swap(rows.keys[0], rows.keys[1]);
    const Outcome got = run(options, rows, any_way(random, count, kStrategies.at(static_cast<std::size_t>(trial) % 6)));
    CHECK(first_difference(got.values, wanted) == -1);
    CHECK(got.counts.above.at(ids_first ? 0 : 1) == unlisted);
  }
}

TEST_CASE("ids with the same bits but another sign are different") {
  const std::vector<i64> negative{-1, 5};
  const std::vector<u64> huge{~u64{0}, 5};
  const std::vector<u32> small{7, 5};
  const HistogramOptions options{{{.categories = Categories{-1, 5}}}};
  CHECK(as<i64>(run(options, {.keys = {column(huge)}}).values) == std::vector<i64>{0, 1});
  CHECK(words_of(find({{.keys = {column(negative)}}, {.keys = {column(small)}}})) == std::vector<i64>{-1, 5, 7});
  const Categories both = find({{.keys = {column(small)}}, {.keys = {column(huge)}}});
  CHECK(words_of(both) == std::vector<i64>{5, 7, -1});
  CHECK(both.type() == Type::uint64);
  CHECK_THROWS_WITH(find({{.keys = {column(negative)}}, {.keys = {column(huge)}}}),
                    ContainsSubstring("no 64-bit type"));
}

TEST_CASE("categories are distinct integers, and there may be none") {
  CHECK_THROWS_WITH(Categories({3, 8, 3}), ContainsSubstring("lists 3 twice"));
  const std::vector<double> floats{1};
  const std::vector<i32> ids{1, 0};
  CHECK_THROWS_WITH(run(HistogramOptions{{{.categories = Categories{1}}}}, {.keys = {column(floats)}}),
                    ContainsSubstring("integers"));
  for (const Statistic statistic : all_choices<Statistic>()) {
    const Outcome got =
        run(HistogramOptions{.axes = {{.categories = Categories()}}, .statistic = statistic, .counts = true},
            {.keys = {column(ids)}, .values = column(ids)});
    CHECK(got.values.empty());
    CHECK(got.counts.outside == 2);
  }
}

}  // namespace scatter::test
