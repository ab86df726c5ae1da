// HDF5 caches only small chunks, and decodes a large one again for every read that touches it. This reader asks for
// a whole layer of such chunks at once, and hands it out in parts.
#include <algorithm>

#include "input/storage/block_reader.hpp"
#include "input/storage/filters.hpp"
#include "input/storage/virtual_dataset.hpp"

namespace scatter::input {
namespace {

using hdf5::Handle;

constexpr i64 kHdf5CacheBytes = kMiB, kMostLayerBytes = 256 * kMiB;

/// On each axis, the most that a chunk with filters spans, in the dataset or in a source of the same rank.
Shape largest_filtered_chunk(const Handle& dataset) {
  Shape largest(hdf5::shape_of(dataset).size(), 1);
  const auto include = [&](const Handle& one) {
    const Shape chunk = hdf5::chunk_shape(one);
    if (chunk.size() != largest.size() || filters_of(one).empty()) return;
    std::ranges::transform(largest, chunk, largest.begin(), [](i64 a, i64 b) { return std::max(a, b); });
  };
  include(dataset);
  for (const VirtualSource& source : sources_of(dataset)) include(source.open());
  return largest;
}

class LayerReader : public BlockReader {
 public:
  LayerReader(std::unique_ptr<BlockReader> inner, Box window, Shape extents, Shape origin, i64 element_bytes)
      : inner_(std::move(inner)),
        window_(std::move(window)),
        extents_(std::move(extents)),
        origin_(std::move(origin)),
        element_bytes_(element_bytes) {
    traits = inner_->traits;
    // The inner reader may copy a layer once more.
    traits.fixed_bytes += 2 * whole(extents_).elements() * element_bytes_;
  }

  void read(const Box& box, const Target& target) override {
    const Tiles layers(box, extents_, origin_);
    for (i64 k = 0; k < layers.size(); ++k) {
      const Box layer = layers[k].within(window_), part = layer.within(box);
      const Shape strides = dense_strides(layer.count, element_bytes_);
      if (layer != held_) {
        held_ = {};
        bytes_.resize(static_cast<std::size_t>(layer.elements() * element_bytes_));
        inner_->read(layer, {bytes_.data(), strides});
        held_ = layer;
      }
      copy_box(bytes_.data() + offset_of(part, layer, strides), strides, target.at(part, box), part.count,
               element_bytes_);
    }
  }

 private:
  std::unique_ptr<BlockReader> inner_;
  Box window_, held_;
  /// The grid of layers.
  Shape extents_, origin_;
  i64 element_bytes_;
  std::vector<std::byte> bytes_;
};

}  // namespace

std::unique_ptr<BlockReader> in_layers(std::unique_ptr<BlockReader> reader, const Handle& dataset,
                                       const Window& window) {
  // Such ranges of rows end where chunks do.
  if (reader->traits.chunk_rows > 0) return reader;
  const Shape chunk = largest_filtered_chunk(dataset);
  const i64 element_bytes = hdf5::element_size(dataset);
  // A layer lies across the first row axis that chunks span.
  Shape extents = window.box.count, origin = window.box.start;
  for (const std::size_t axis : window.row_axes) {
    extents[axis] = 1, origin[axis] = 0;
    if (chunk[axis] == 1) continue;
    const i64 slice_bytes = std::max<i64>(whole(extents).elements() * element_bytes, 1);
    extents[axis] = std::min(chunk[axis], kMostLayerBytes / slice_bytes);
    if (extents[axis] == 0) break;
    if (std::max(slice_bytes * extents[axis], whole(chunk).elements() * element_bytes) <= kHdf5CacheBytes) break;
    return std::make_unique<LayerReader>(std::move(reader), window.box, extents, origin, element_bytes);
  }
  return reader;
}

}  // namespace scatter::input
