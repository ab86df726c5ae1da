#include "input/segment_reader.hpp"

namespace scatter::input {
namespace {

/// The smallest window that holds all the selections, which are of one dataset.
Window bounding_window(const std::vector<const Selection*>& selections) {
  Window window = whole_rows(selections[0]->shape);
  for (std::size_t axis = 0; axis < window.count.size(); ++axis) {
    const auto [least, most] =
        std::minmax_element(selections.begin(), selections.end(),
                            [&](const auto* a, const auto* b) { return a->indices[axis] < b->indices[axis]; });
    if ((*least)->indices[axis] == Selection::kWholeAxis) continue;
    window.start[axis] = (*least)->indices[axis];
    window.count[axis] = (*most)->indices[axis] - window.start[axis] + 1;
  }
  return window;
}

}  // namespace

SegmentReader::SegmentReader(std::vector<Binding> bindings) : bindings_(std::move(bindings)) {
  std::map<std::string, std::vector<const Selection*>> wanted;
  for (const Binding& binding : bindings_) {
    for (const Formula* formula : binding.formulas()) {
      for (const Selection* selection : formula->selections()) wanted[selection->dataset_path].push_back(selection);
    }
  }
  for (const auto& [path, selections] : wanted) {
    Dataset& dataset = datasets_[path];
    dataset.handle = selections[0]->dataset;
    dataset.window = best_window(dataset.handle, bounding_window(selections));
    dataset.element_size = element_size(dataset.handle);
    dataset.reader = make_block_reader(dataset.handle, dataset.window);
    for (const Selection* selection : selections)
      dataset.columns.try_emplace(selection->path, *selection, dataset.window);
  }
}

BlockReader::Traits SegmentReader::traits() const {
  BlockReader::Traits all;
  for (const auto& [path, dataset] : datasets_) {
    const BlockReader::Traits& one = dataset.reader->traits;
    all.chunk_rows = std::max(all.chunk_rows, one.chunk_rows);
    all.fixed_bytes += one.fixed_bytes;
    all.bytes_per_row += one.bytes_per_row + dataset.window.elements() * dataset.element_size;
    for (const auto& [name, widener] : dataset.columns) all.bytes_per_row += widener.bytes_per_row();
  }
  for (const Binding& binding : bindings_) {
    for (const Formula* formula : binding.formulas()) all.bytes_per_row += formula->bytes_per_row();
  }
  return all;
}

std::vector<Rows> SegmentReader::read(i64 first, i64 count, Buffers& buffers) {
  buffers.rewind();
  std::map<std::string, Column> columns;
  for (auto& [path, dataset] : datasets_) {
    const i64 size = dataset.element_size;
    const i64 row_bytes = dataset.window.elements() * size;
    std::byte* data = buffers.next(std::max<i64>(count, 1) * row_bytes);
    const Target target =
        dataset.reader->traits.by_column ? Target{data, size, count * size} : Target{data, row_bytes, size};
    if (count > 0) dataset.reader->read(first, count, target);
    for (auto& [name, widener] : dataset.columns) columns[name] = widener.column(target, count, buffers);
  }

  const auto evaluate = [&](const Formula& formula) {
    return formula.evaluate([&](const Selection& selection) { return columns.at(selection.path); }, count, buffers);
  };
  std::vector<Rows> batches;
  for (const Binding& binding : bindings_) {
    Rows& rows = batches.emplace_back();
    rows.count = count;
    for (const Formula& key : binding.keys) rows.keys.push_back(evaluate(key));
    rows.weights = evaluate(binding.weights);
    rows.values = evaluate(binding.values);
    rows.operand = evaluate(binding.operand);
    for (const Formula& cut : binding.cuts) rows.cuts.push_back(evaluate(cut));
  }
  return batches;
}

}  // namespace scatter::input
