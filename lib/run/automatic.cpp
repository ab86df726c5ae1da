#include "run/automatic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <scatter/defaults.hpp>

#include "core/runtime.hpp"
#include "run/progress.hpp"
#include "run/rounds.hpp"

namespace scatter {
namespace {

using Extent = std::array<double, 2>;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Turns a double's bits into an integer of the same order, and back.
i64 reorder(i64 bits) { return bits < 0 ? bits ^ std::numeric_limits<i64>::max() : bits; }

double over_ranks(double value, Combine how, const World& world) {
  // Adding zero turns -0 into +0, so that it does not matter which came first.
  return std::bit_cast<double>(reorder(world.combined(reorder(std::bit_cast<i64>(value + 0.0)), how)));
}

void fill_in(ResultSpec& result, const std::vector<Extent>& extents, i64 rows) {
  if (auto* scatter = std::get_if<ScatterSpec>(&result.kind)) {
    scatter->size = automatic_size(extents[0][1], rows);
    if (scatter->size) return;
    throw Error(fmt::format(
        "results.{}: {} holds the index {:.0f}, so its {} rows would leave nearly all slots empty. If that number is a "
        "marker, cut it with `where`. To have so many slots, give a `size`",
        result.name, result.keys[0].text, extents[0][1], rows));
  }
  std::vector<AxisSpec>& axes = std::get<HistogramSpec>(result.kind).axes;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    if (!axes[k].automatic()) continue;
    axes[k].range = automatic_range(extents[k], axes[k].bins, axes[k].scale);
    if (axes[k].range) continue;
    throw Error(fmt::format(
        "results.{}.axes.{}: {} goes down to {}, which a log axis cannot hold. Give a `range`, or cut with `where`",
        result.name, k, result.keys[k].text, extents[k][0]));
  }
}

}  // namespace

std::optional<std::string> automatic_key(const ResultSpec& result) {
  if (const auto* scatter = std::get_if<ScatterSpec>(&result.kind); scatter != nullptr && !scatter->size) return "size";
  if (const auto* histogram = std::get_if<HistogramSpec>(&result.kind)) {
    for (std::size_t k = 0; k < histogram->axes.size(); ++k) {
      if (histogram->axes[k].automatic()) return fmt::format("axes.{}.range", k);
    }
  }
  return std::nullopt;
}

void find_automatic_values(RunPlan& plan, Input& input, const World& world, bool show_progress) {
  std::vector<ResultSpec>& results = plan.job.results;
  // Empty for a result that has nothing to find.
  std::vector<std::vector<Extent>> extents(results.size());
  for (std::size_t k = 0; k < results.size(); ++k) {
    if (automatic_key(results[k])) extents[k].assign(results[k].keys.size(), {kInfinity, -kInfinity});
  }
  const auto wanted = [&](const Segment::Use& use) { return !extents[use.result].empty(); };

  Uploader uploader;
  const RowSpan span = span_of(input.segments());
  Progress progress("finding ranges", "rows", span.end, show_progress);
  run_pass(input.segments(), span, plan, world, [&](const Chunk& chunk, i64 position) {
    progress.update(position - chunk.count);
    const std::vector<Segment::Use>& uses = input.segments()[chunk.segment].uses;
    if (chunk.count == 0 || std::ranges::none_of(uses, wanted)) return true;
    const std::vector<Rows> batches = uploader.upload(input.read(chunk.segment, chunk.first, chunk.count));
    for (std::size_t use = 0; use < uses.size(); ++use) {
      if (!wanted(uses[use])) continue;
      const std::vector<Extent> found = key_extents(batches[use], plan.results[uses[use].result].settings);
      std::vector<Extent>& known = extents[uses[use].result];
      for (std::size_t key = 0; key < known.size(); ++key) {
        known[key] = {std::min(known[key][0], found.at(key)[0]), std::max(known[key][1], found.at(key)[1])};
      }
    }
    return true;
  });

  for (std::size_t k = 0; k < results.size(); ++k) {
    for (Extent& extent : extents[k])
      extent = {over_ranks(extent[0], Combine::min, world), over_ranks(extent[1], Combine::max, world)};
    if (!extents[k].empty()) fill_in(results[k], extents[k], input.rows(k));
  }
}

void copy_automatic_values(Job& job, const Job& earlier) {
  for (std::size_t k = 0; k < job.results.size(); ++k) {
    if (automatic_key(job.results[k])) job.results[k].kind = earlier.results.at(k).kind;
  }
}

}  // namespace scatter
