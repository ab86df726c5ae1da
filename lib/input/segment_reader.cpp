#include "input/segment_reader.hpp"

#include <tuple>

namespace scatter::input {
namespace {

/// In the order of `Rows::for_each` and then the faults, one binding after the other.
std::vector<expression::Components> columns_of(const std::vector<Binding>& bindings) {
  std::vector<expression::Components> columns;
  for (const Binding& binding : bindings) {
    for (const Formula* formula : binding.formulas()) columns.push_back(formula->values);
    columns.push_back(binding.missing);
    columns.push_back(binding.faults);
  }
  return columns;
}

/// Selections with the same key are read together. Those far apart on an axis before the rows', such as two frames
/// of a trajectory, are not: all that lies between them would be read too.
auto block_key(const Selection& selection) {
  constexpr i64 kNeighbours = 8;
  const Window& window = selection.window;
  Shape neighbourhood(window.box.start.begin(), window.box.start.begin() + static_cast<i64>(window.row_axes.back()));
  for (i64& index : neighbourhood) index /= kNeighbours;
  return std::tuple(selection.dataset_path, window.row_axes, neighbourhood);
}

/// The smallest window that holds all the selections.
Window window_around(const std::vector<const Selection*>& selections) {
  Window window = selections[0]->window;
  for (const Selection* selection : selections) {
    const Box& box = selection->window.box;
    for (std::size_t axis = 0; axis < box.start.size(); ++axis) {
      const i64 end = std::max(window.box.end(axis), box.end(axis));
      window.box.start[axis] = std::min(window.box.start[axis], box.start[axis]);
      window.box.count[axis] = end - window.box.start[axis];
    }
  }
  return window;
}

}  // namespace

std::optional<std::pair<i64, i64>> first_nonzero(const Column& column, i64 rows) {
  if (!column.present() || rows == 0) return std::nullopt;
  if (!column.is_array())
    return column.constant != 0 ? std::optional(std::pair(i64{0}, static_cast<i64>(column.constant))) : std::nullopt;
  static constexpr std::array<i64, 512> kZeros{};
  std::array<i64, kZeros.size()> buffer{};
  for (i64 first = 0; first < rows; first += std::ssize(buffer)) {
    const auto count = static_cast<int>(std::min(std::ssize(buffer), rows - first));
    const auto* words = static_cast<const i64*>(load_widened(column, first, count, buffer.data()));
    if (std::equal(words, words + count, kZeros.begin())) continue;
    const i64* found = std::mismatch(words, words + count, kZeros.begin()).first;
    return std::pair(first + (found - words), *found);
  }
  return std::nullopt;
}

SegmentReader::SegmentReader(std::vector<Binding> bindings)
    : bindings_(std::move(bindings)), program_(columns_of(bindings_)) {
  expression::Components all;
  for (const expression::Components& column : columns_of(bindings_))
    all.insert(all.end(), column.begin(), column.end());
  std::map<decltype(block_key({})), std::vector<const Selection*>> wanted;
  for (const StoredColumn* column : stored_columns(all))
    wanted[block_key(column->selection)].push_back(&column->selection);
  for (const auto& [key, selections] : wanted) {
    Block& block = blocks_.emplace_back(Block{RowReader(selections[0]->dataset, window_around(selections))});
    for (const Selection* selection : selections)
      block.columns.emplace_back(selection->path, Widener(*selection, block.reader.window()));
  }
}

BlockReader::Traits SegmentReader::traits() const {
  BlockReader::Traits all{0, program_.bytes_per_row(), program_.bytes_per_thread() * host_threads()};
  for (const Block& block : blocks_) {
    const BlockReader::Traits one = block.reader.traits();
    all.chunk_rows = std::max(all.chunk_rows, one.chunk_rows);
    all.fixed_bytes += one.fixed_bytes;
    all.bytes_per_row += one.bytes_per_row;
    for (const auto& [name, widener] : block.columns) all.bytes_per_row += widener.bytes_per_row();
  }
  return all;
}

std::vector<Rows> SegmentReader::read(i64 first, i64 count, HostBuffers& buffers) {
  buffers.rewind();
  std::map<std::string, Column> stored;
  for (Block& block : blocks_) {
    const RawRows rows = block.reader.read(first, count, buffers);
    for (auto& [name, widener] : block.columns) stored[name] = widener.column(rows, buffers);
  }
  const std::vector<Column> columns =
      program_.run([&](const expression::Input& input) { return stored.at(input.name); }, count, buffers);

  std::vector<Rows> batches;
  auto next = columns.begin();
  for (const Binding& binding : bindings_) {
    Rows& rows = batches.emplace_back(Rows{.count = count});
    rows.keys.resize(binding.keys.size());
    rows.cuts.resize(binding.cuts.size());
    rows.for_each([&](Column& column) { column = *next++; });
    if (const auto fault = first_nonzero(*next++, count))
      throw Error(binding.fault_message(first + fault->first, fault->second));
  }
  return batches;
}

}  // namespace scatter::input
