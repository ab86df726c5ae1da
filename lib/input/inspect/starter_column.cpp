#include "input/inspect/starter_column.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "core/runtime.hpp"
#include "input/input.hpp"
#include "text/text.hpp"

namespace scatter::input {
namespace {

/// A longer axis is one of a grid, and does not list the components of a vector.
constexpr i64 kMostVectorComponents = 9;

struct Candidate {
  std::string path;
  i64 rows;
  /// Floats, and integers that are scaled or have a unit.
  bool is_quantity = false;
  /// Neither auxiliary, nor bytes of text, nor named like an index.
  bool is_data = false;
};

bool is_named_like_an_index(const std::string& path) {
  const std::string name = "_" + lower_case(path.substr(path.rfind('/') + 1));
  constexpr std::array kEndings{"index", "indices", "indptr", "offset", "offsets", "_id", "ids"};
  return std::ranges::any_of(kEndings, [&](const char* ending) { return name.ends_with(ending); });
}

Candidate candidate_of(const ColumnEntry& column) {
  Candidate candidate{column.first_column, column.shape[0]};
  const auto is_long = [](i64 extent) { return extent > kMostVectorComponents; };
  if (!column.is_field && std::any_of(column.shape.begin() + 1, column.shape.end(), is_long)) {
    candidate = {column.path, 1};
    for (const i64 extent : column.shape) {
      candidate.path += is_long(extent) ? "/*" : "/0";
      candidate.rows *= is_long(extent) ? extent : 1;
    }
  }
  const Meaning& meaning = column.meaning;
  candidate.is_quantity = column.type.starts_with("float") || meaning.scale != 1 || !meaning.units.empty();
  const bool is_bytes = column.type == "int8" || column.type == "uint8" || column.type == "bool";
  candidate.is_data =
      !column.is_auxiliary && (candidate.is_quantity || (!is_bytes && !is_named_like_an_index(column.path)));
  return candidate;
}

/// Whether some numbers from the middle of the column go both up and down, as a counter or a constant does not.
bool varies(const Inventory& inventory, const Candidate& candidate) {
  Job job{.input = {{"/", inventory.file.string()}}};
  job.results = {{.kind = HistogramSpec{.axes = {AxisSpec{}}}, .keys = {{candidate.path}}}};
  Input input(job);
  const auto count = static_cast<int>(std::min<i64>(candidate.rows, 4096));
  const Column column = input.read(0, (candidate.rows - count) / 2, count).front().keys[0];
  std::vector<i64> buffer(static_cast<std::size_t>(count));
  const void* numbers = load_widened(column, 0, count, buffer.data());
  const auto is_monotonic = [&](const auto* first) {
    return std::is_sorted(first, first + count) || std::is_sorted(first, first + count, std::greater());
  };
  return !(is_float(column.type) ? is_monotonic(static_cast<const double*>(numbers))
                                 : is_monotonic(static_cast<const i64*>(numbers)));
}

}  // namespace

std::string starter_column(const Inventory& inventory) {
  std::vector<Candidate> candidates;
  i64 longest = 0;
  for (const ColumnEntry& column : inventory.columns) {
    if (column.shape.empty() || whole(column.shape).elements() == 0) continue;
    const Candidate& added = candidates.emplace_back(candidate_of(column));
    if (added.is_data) longest = std::max(longest, added.rows);
  }
  // Logs and settings are far shorter than the data.
  const auto rank = [&](const Candidate& one) { return std::pair(one.is_data, one.rows >= longest / 10); };
  std::multimap<std::tuple<std::pair<bool, bool>, bool, i64>, Candidate, std::greater<>> ranked;
  for (const Candidate& one : candidates) ranked.emplace(std::tuple(rank(one), one.is_quantity, one.rows), one);
  std::ranges::transform(ranked, candidates.begin(), [](const auto& entry) { return entry.second; });

  constexpr std::size_t kMostSampled = 16;
  const Candidate* readable = nullptr;
  for (std::size_t k = 0; k < std::min(candidates.size(), kMostSampled); ++k) {
    if (readable != nullptr && rank(candidates[k]) != rank(*readable)) break;
    try {
      if (varies(inventory, candidates[k])) return candidates[k].path;
      if (readable == nullptr) readable = &candidates[k];
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a column that cannot be read is passed over
    }
  }
  if (readable != nullptr) return readable->path;
  return candidates.empty() ? "" : candidates[0].path;
}

}  // namespace scatter::input
