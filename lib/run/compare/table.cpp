#include "run/compare/table.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "core/runtime.hpp"
#include "run/packing.hpp"

namespace scatter {
namespace {

/// Rows are picked by 32-bit numbers.
constexpr i64 kLargestBatch = i64{1} << 31;

/// Rows of one segment.
struct Stretch {
  std::size_t segment, use;
  i64 first, count;
};

/// Stretches that make one batch. `form.count` is the sum of their rows.
struct Group {
  Rows form;
  std::vector<Stretch> stretches;
};

std::vector<Group> groups_of(Input& input, std::size_t result) {
  std::vector<Group> groups;
  for (std::size_t index = 0; index < input.segments().size(); ++index) {
    const Segment& segment = input.segments()[index];
    const auto use =
        static_cast<std::size_t>(std::ranges::find(segment.uses, result, &Segment::Use::result) - segment.uses.begin());
    if (use == segment.uses.size()) continue;
    const std::vector<i64> form = form_of(input.read(index, 0, 1)[use]);
    for (i64 first = 0; first < segment.rows; first += kLargestBatch) {
      const i64 count = std::min(kLargestBatch, segment.rows - first);
      if (groups.empty() || form_of(groups.back().form) != form || groups.back().form.count + count > kLargestBatch) {
        groups.push_back({rows_of_form(form), {}});
        groups.back().form.count = 0;
      }
      groups.back().form.count += count;
      groups.back().stretches.push_back({index, use, first, count});
    }
  }
  return groups;
}

std::vector<u32> in_order(i64 count) {
  std::vector<u32> picks(static_cast<std::size_t>(count));
  std::iota(picks.begin(), picks.end(), 0);
  return picks;
}

/// Copies rows to `targets`, one for each column, and moves those past them.
void append(const Rows& rows, std::span<const u32> picks, std::vector<std::byte*>& targets) {
  auto target = targets.begin();
  for (const Column& column : columns_of(rows)) {
    if (column.is_array()) gather(column, picks, *target, row_bytes(column));
    *target++ += std::ssize(picks) * row_bytes(column);
  }
}

}  // namespace

i64 Table::bytes_needed(Input& input, std::size_t result) {
  i64 bytes = 0;
  for (const Group& group : groups_of(input, result)) {
    for (const Column& column : columns_of(group.form)) bytes += group.form.count * row_bytes(column);
  }
  return bytes;
}

std::vector<std::byte*> Table::allocate(const Rows& rows) {
  std::vector<std::byte*> targets;
  batches_.emplace_back(rows).for_each([&](Column& column) {
    targets.push_back(column.is_array() ? storage_.emplace_back(allocate_pinned(rows.count * row_bytes(column))).get()
                                        : nullptr);
    if (column.is_array()) column = Column(targets.back(), column.type, rows.count, column.components);
  });
  return targets;
}

Table::Table(Input& input, std::size_t result, i64 chunk_rows) {
  const std::vector<u32> picks = in_order(chunk_rows);
  for (const Group& group : groups_of(input, result)) {
    std::vector<std::byte*> targets = allocate(group.form);
    for (const Stretch& stretch : group.stretches) {
      for (i64 done = 0; done < stretch.count; done += chunk_rows) {
        const i64 count = std::min(chunk_rows, stretch.count - done);
        append(input.read(stretch.segment, stretch.first + done, count)[stretch.use], std::span(picks).first(count),
               targets);
      }
    }
  }
}

Table Table::shuffled(u64 seed) const {
  std::mt19937_64 random(seed);
  std::vector<Rows> batches = batches_;
  std::shuffle(batches.begin(), batches.end(), random);
  Table copy;
  for (const Rows& batch : batches) {
    std::vector<u32> picks = in_order(batch.count);
    std::shuffle(picks.begin(), picks.end(), random);
    std::vector<std::byte*> targets = copy.allocate(batch);
    append(batch, picks, targets);
  }
  return copy;
}

}  // namespace scatter
