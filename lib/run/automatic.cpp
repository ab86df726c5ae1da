#include "run/automatic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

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

Extent range_of(const Extent& extent, Scale scale) {
  const auto [least, greatest] = extent;
  const bool log = scale == Scale::log;
  if (least > greatest) return log ? Extent{1, 10} : Extent{0, 1};
  if (least < greatest) return extent;
  return log && least <= 0.5 ? Extent{least / 2, least * 2} : Extent{least - 0.5, least + 0.5};
}

/// Where float64 cannot tell the bins of a range apart, as around a constant 2e30, the range is widened.
Extent with_room_for_bins(const Extent& range, const AxisSpec& axis) {
  try {
    edges_of({axis.bins, range, axis.scale});
    return range;
  } catch (const OptionError&) {
    // 2^32 ulps on each side leave room for the most bins that an axis can have.
    const double margin = std::max(0x1p-20 * std::max(std::fabs(range[0]), std::fabs(range[1])), 0x1p-1042);
    constexpr double kLargest = std::numeric_limits<double>::max();
    return {std::max(range[0] - margin, axis.scale == Scale::log ? range[0] / 2 : -kLargest),
            std::min(range[1] + margin, kLargest)};
  }
}

i64 size_for(double greatest_index, const ResultSpec& result, i64 rows) {
  // Beyond both, the slots are nearly all empty. Such an index is an id or a marker, like 2^31 - 1 for "no group".
  constexpr double kSmallSize = 0x1p24, kSlotsPerRow = 64;
  const double size = std::max(greatest_index + 1, 0.0);
  if (size <= std::max(kSmallSize, kSlotsPerRow * static_cast<double>(rows))) return static_cast<i64>(size);
  throw Error(fmt::format(
      "results.{}: {} holds the index {:.0f}, so its {} rows would leave nearly all slots empty. If that number is a "
      "marker, cut it with `where`. To have so many slots, give a `size`",
      result.name, result.keys[0].path, greatest_index, rows));
}

void fill_in(ResultSpec& result, const std::vector<Extent>& extents, i64 rows) {
  if (auto* scatter = std::get_if<ScatterSpec>(&result.kind)) {
    scatter->size = size_for(extents[0][1], result, rows);
    return;
  }
  std::vector<AxisSpec>& axes = std::get<HistogramSpec>(result.kind).axes;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    if (!axes[k].automatic()) continue;
    if (axes[k].scale == Scale::log && extents[k][0] <= 0) {
      throw Error(fmt::format(
          "results.{}.axes.{}: {} goes down to {}, which a log axis cannot hold. Give a `range`, or cut with `where`",
          result.name, k, result.keys[k].path, extents[k][0]));
    }
    axes[k].range = with_room_for_bins(range_of(extents[k], axes[k].scale), axes[k]);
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

  const RowSpan span = span_of(input.segments());
  Progress progress("finding ranges", "rows", span.end, show_progress);
  Uploader uploader;
  for (Rounds rounds(input.segments(), span, plan, world); !rounds.done(); progress.update(rounds.position())) {
    const Chunk chunk = rounds.next();
    const std::vector<Segment::Use>& uses = input.segments()[chunk.segment].uses;
    if (chunk.count == 0 || std::ranges::none_of(uses, wanted)) continue;
    const std::vector<Rows> batches = uploader.upload(input.read(chunk.segment, chunk.first, chunk.count));
    for (std::size_t use = 0; use < uses.size(); ++use) {
      if (!wanted(uses[use])) continue;
      const std::vector<Extent> found = key_extents(batches[use], plan.results[uses[use].result].settings);
      std::vector<Extent>& known = extents[uses[use].result];
      for (std::size_t key = 0; key < known.size(); ++key) {
        known[key] = {std::min(known[key][0], found.at(key)[0]), std::max(known[key][1], found.at(key)[1])};
      }
    }
  }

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
