// Reads a virtual dataset from its sources, if they only stack whole slices of the first axis.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <scatter/error.hpp>
#include <set>

#include "input/storage/block_reader.hpp"
#include "input/storage/chunk_index.hpp"
#include "input/storage/virtual_dataset.hpp"

namespace scatter::input {
namespace {

using hdf5::Handle;

/// The selected part of a dataset, if that is whole slices without gaps.
std::optional<Box> slices_of(hid_t selection, const Shape& shape) {
  if (H5Sget_select_type(selection) == H5S_SEL_ALL) return whole(shape);
  if (H5Sget_simple_extent_ndims(selection) != std::ssize(shape)) return std::nullopt;
  Box bounds = bounds_of(selection, whole(shape));
  const bool whole_slices = std::equal(shape.begin() + 1, shape.end(), bounds.count.begin() + 1);
  if (!whole_slices || H5Sget_select_npoints(selection) != bounds.elements()) return std::nullopt;
  return bounds;
}

struct Layer {
  VirtualSource source{};
  /// Its place in the virtual dataset, and how much later its first axis is numbered in the source.
  Box place{};
  i64 shift = 0;
  /// The wanted part of the source.
  Window window{};
};

class StackReader : public BlockReader {
 public:
  explicit StackReader(std::vector<Layer> layers) : layers_(std::move(layers)) {}

  void read(const Box& box, const Target& target) override {
    const auto before = [&](const Layer& layer) { return layer.place.end(0) <= box.start[0]; };
    for (auto layer = std::ranges::partition_point(layers_, before);
         layer != layers_.end() && layer->place.start[0] < box.end(0); ++layer) {
      if (open_ != &*layer) {
        open_ = nullptr;
        reader_.reset();
        reader_ = make_block_reader(layer->source.open(), layer->window);
        open_ = &*layer;
      }
      Box part = box.within(layer->place);
      const Target to = target.at(part, box);
      part.start[0] += layer->shift;
      reader_->read(part, to);
    }
  }

 private:
  std::vector<Layer> layers_;
  const Layer* open_ = nullptr;
  std::unique_ptr<BlockReader> reader_;
};

std::unique_ptr<BlockReader> stack_of(const std::vector<VirtualSource>& sources, hid_t dataset, const Window& window) {
  const Shape shape = hdf5::shape_of(dataset);
  const Handle type(H5Dget_type(dataset));
  std::vector<Layer> layers;
  BlockReader::Traits most;
  for (const VirtualSource& source : sources) {
    const Handle inner = source.open();
    const Shape inner_shape = hdf5::shape_of(inner);
    if (inner_shape.size() != shape.size() || H5Tequal(type, Handle(H5Dget_type(inner))) <= 0) return nullptr;
    const auto to = slices_of(source.to, shape), from = slices_of(source.from, inner_shape);
    if (!to || !from || from->count != to->count) return nullptr;
    Layer layer{source, *to, from->start[0] - to->start[0], {window.box.within(*to), window.row_axes}};
    if (layer.window.box.elements() == 0) continue;
    layer.window.box.start[0] += layer.shift;
    if (window.is_row_axis(0)) layer.window.box.start[0] = 0, layer.window.box.count[0] = inner_shape[0];
    const BlockReader::Traits traits = make_block_reader(inner, layer.window)->traits;
    most.chunk_rows = std::max(most.chunk_rows, traits.chunk_rows);
    most.bytes_per_row = std::max(most.bytes_per_row, traits.bytes_per_row);
    most.fixed_bytes = std::max(most.fixed_bytes, traits.fixed_bytes);
    layers.push_back(std::move(layer));
  }
  std::ranges::sort(layers, {}, [](const Layer& layer) { return layer.place.start[0]; });
  const auto apart = [](const Layer& a, const Layer& b) { return a.place.end(0) != b.place.start[0]; };
  if (layers.empty() || std::ranges::adjacent_find(layers, apart) != layers.end() ||
      layers.front().place.start[0] > window.box.start[0] || layers.back().place.end(0) < window.box.end(0)) {
    return nullptr;
  }
  auto reader = std::make_unique<StackReader>(std::move(layers));
  reader->traits = most;
  return reader;
}

}  // namespace

std::unique_ptr<BlockReader> make_stack_reader(const Handle& dataset, const Window& window) {
  const std::vector<VirtualSource> sources = sources_of(dataset);
  if (sources.empty()) return nullptr;
  if (auto reader = stack_of(sources, dataset, window)) return reader;
  // HDF5 will keep every source open, and would take one that it has no descriptor for as missing.
  std::set<std::filesystem::path> files;
  for (const VirtualSource& source : sources) files.insert(source.file);
  if (const i64 limit = sysconf(_SC_OPEN_MAX); limit > 0 && std::ssize(files) > limit / 2) {
    throw Error(fmt::format("{}: needs its {} source files open at once; raise `ulimit -n` to {}",
                            hdf5::describe(dataset), files.size(), 2 * files.size()));
  }
  // HDF5 reads the sources unchecked, so their indices are checked here.
  for (const VirtualSource& source : sources) {
    if (const Handle inner = source.open(); !hdf5::chunk_shape(inner).empty()) ChunkIndex(inner).check_all_are_found();
  }
  return nullptr;
}

}  // namespace scatter::input
