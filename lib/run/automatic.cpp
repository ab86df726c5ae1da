#include "run/automatic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <scatter/defaults.hpp>

#include "core/runtime.hpp"
#include "run/naming.hpp"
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

/// The ids that any rank has found.
Categories over_ranks(Categories found, const World& world) {
  if (world.size() == 1) return found;
  const auto from_bytes = [](std::span<const std::byte> bytes, bool is_unsigned) {
    std::vector<i64> words(bytes.size() / sizeof(i64));
    std::ranges::copy(bytes, std::as_writable_bytes(std::span(words)).begin());
    return Categories(std::move(words), is_unsigned);
  };
  const auto is_unsigned = [&]() -> i64 { return found.type() == Type::uint64 ? 1 : 0; };
  world.fold([&](const Consumer& send) { send({std::array{is_unsigned()}, std::as_bytes(found.words())}); },
             [&](const Message& message) { found = united(found, from_bytes(message.body, message.head[0] != 0)); });
  const i64 type = world.combined(world.is_root() ? is_unsigned() : 0, Combine::max);
  const std::string bytes =
      world.broadcast({reinterpret_cast<const char*>(found.words().data()), found.words().size_bytes()});
  return from_bytes(std::as_bytes(std::span(bytes)), type != 0);
}

/// What a pass finds out about the keys of one result.
class KeySearch {
 public:
  KeySearch(ResultSpec& result, const Settings& settings) : result_(result), settings_(settings) {
    const auto* histogram = std::get_if<HistogramSpec>(&result.kind);
    bool needs_extents = histogram == nullptr;
    for (std::size_t k = 0; histogram != nullptr && k < histogram->axes.size(); ++k) {
      const AxisSpec& axis = histogram->axes[k];
      if (axis.automatic() && axis.finds_categories) finders_.try_emplace(k, settings);
      needs_extents = needs_extents || (axis.automatic() && !axis.finds_categories);
    }
    if (needs_extents) extents_.assign(result.keys.size(), {kInfinity, -kInfinity});
  }

  void add(const Rows& rows) {
    for (auto& [key, finder] : finders_) finder.add(rows, static_cast<int>(key));
    if (extents_.empty()) return;
    const std::vector<Extent> found = key_extents(rows, settings_);
    for (std::size_t key = 0; key < extents_.size(); ++key)
      extents_[key] = {std::min(extents_[key][0], found.at(key)[0]), std::max(extents_[key][1], found.at(key)[1])};
  }

  /// Collective.
  void fill_in(i64 rows, const World& world) {
    for (Extent& extent : extents_)
      extent = {over_ranks(extent[0], Combine::min, world), over_ranks(extent[1], Combine::max, world)};
    if (auto* scatter = std::get_if<ScatterSpec>(&result_.kind)) return fill_in_size(*scatter, rows);
    std::vector<AxisSpec>& axes = std::get<HistogramSpec>(result_.kind).axes;
    for (auto& [key, finder] : finders_)
      naming_result(result_,
                    [&, key = key, &finder = finder] { axes[key].categories = over_ranks(finder.take(), world); });
    for (std::size_t k = 0; k < axes.size(); ++k) {
      if (!axes[k].automatic()) continue;
      axes[k].range = automatic_range(extents_[k], axes[k].bins, axes[k].scale);
      if (axes[k].range) continue;
      throw Error(fmt::format(
          "results.{}.axes.{}: {} goes down to {}, which a log axis cannot hold. Give a `range`, or cut with `where`",
          result_.name, k, result_.keys[k].text, extents_[k][0]));
    }
  }

 private:
  void fill_in_size(ScatterSpec& scatter, i64 rows) const {
    scatter.size = automatic_size(extents_[0][1], rows);
    if (scatter.size) return;
    throw Error(fmt::format(
        "results.{}: {} holds the index {:.0f}, so its {} rows would leave nearly all slots empty. If these are ids, a "
        "histogram with `categories: auto` has a bin for each. If that number is a marker, cut it with `where`. To "
        "have so many slots, give a `size`",
        result_.name, result_.keys[0].text, extents_[0][1], rows));
  }

  ResultSpec& result_;
  Settings settings_;
  /// Of every key, or of none if no size or range is automatic.
  std::vector<Extent> extents_;
  std::map<std::size_t, CategoryFinder> finders_;
};

/// All that decides what a search finds. Decoding can make a row miss an entry in any of its columns.
std::string search_text(ResultSpec result, const Input& input) {
  auto* histogram = std::get_if<HistogramSpec>(&result.kind);
  if (histogram == nullptr) return to_yaml({.results = {result}});
  result.name = "any", result.caption = {};
  *histogram = {.axes = histogram->axes};
  if (input.decodings().empty() && result.settings.nan != Nan::skip)
    result.weights = result.values = result.operand = {};
  return to_yaml({.results = {result}});
}

}  // namespace

std::optional<std::string> automatic_key(const ResultSpec& result) {
  if (const auto* scatter = std::get_if<ScatterSpec>(&result.kind); scatter != nullptr && !scatter->size) return "size";
  if (const auto* histogram = std::get_if<HistogramSpec>(&result.kind)) {
    for (std::size_t k = 0; k < histogram->axes.size(); ++k) {
      const AxisSpec& axis = histogram->axes[k];
      if (axis.automatic()) return fmt::format("axes.{}.{}", k, axis.finds_categories ? "categories" : "range");
    }
  }
  return std::nullopt;
}

void find_automatic_values(RunPlan& plan, Input& input, const World& world, bool show_progress) {
  std::vector<ResultSpec>& results = plan.job.results;
  std::map<std::size_t, KeySearch> searches;
  std::vector<bool> wanted(results.size());
  // The results of a catalogue often have the same axes, and one search serves them all.
  std::map<std::string, std::size_t> first_with;
  std::map<std::size_t, std::size_t> served_by;
  for (std::size_t k = 0; k < results.size(); ++k) {
    if (!automatic_key(results[k])) continue;
    const auto [first, is_new] = first_with.try_emplace(search_text(results[k], input), k);
    wanted[k] = is_new;
    if (!is_new) served_by[k] = first->second;
  }
  // No accumulator exists yet, so the searches share all that those will have.
  i64 memory = 0;
  for (const ResultPlan& result : plan.results) memory += result.settings.memory;
  for (std::size_t k = 0; k < results.size(); ++k) {
    Settings settings = plan.results[k].settings;
    settings.memory = memory / std::ranges::count(wanted, true);
    if (wanted[k]) naming_result(results[k], [&] { searches.try_emplace(k, results[k], settings); });
  }

  Uploader uploader;
  const RowSpan span = span_of(input.segments());
  Progress progress("finding ranges and ids", "rows", span.end, show_progress);
  run_pass(input.segments(), span, plan, world, [&](const Chunk& chunk, i64 position) {
    progress.update(position - chunk.count);
    const std::vector<Segment::Use>& uses = input.segments()[chunk.segment].uses;
    if (chunk.count == 0 || std::ranges::none_of(uses, [&](const Segment::Use& use) { return wanted[use.result]; }))
      return true;
    const std::vector<Rows> batches = uploader.upload(input.read_keys(chunk.segment, chunk.first, chunk.count, wanted));
    for (std::size_t use = 0; use < uses.size(); ++use) {
      const std::size_t k = uses[use].result;
      if (wanted[k]) naming_result(results[k], [&] { searches.at(k).add(batches[use]); });
    }
    return true;
  });
  for (auto& [k, search] : searches) search.fill_in(input.rows(k), world);
  for (const auto& [k, other] : served_by)
    std::get<HistogramSpec>(results[k].kind).axes = std::get<HistogramSpec>(results[other].kind).axes;
}

void copy_automatic_values(Job& job, const Job& earlier) {
  for (std::size_t k = 0; k < job.results.size(); ++k) {
    if (automatic_key(job.results[k])) job.results[k].kind = earlier.results.at(k).kind;
  }
}

}  // namespace scatter
