// Chunked datasets, decoded on all threads.
#include <fmt/core.h>

#include <atomic>
#include <cstring>
#include <map>
#include <mutex>

#include "expression/host_buffers.hpp"
#include "input/storage/block_reader.hpp"
#include "input/storage/chunk_index.hpp"
#include "input/storage/filters.hpp"

namespace scatter::input {
namespace {

using hdf5::Handle;

/// Where rows run across so many chunks that these do not fit, some chunks are decoded more than once.
constexpr i64 kMostKeptBytes = 512 * kMiB;

class ChunkReader : public BlockReader {
 public:
  ChunkReader(const Handle& dataset, Window window, Shape chunk)
      : dataset_(dataset),
        index_(dataset),
        filters_(filters_of(dataset)),
        window_(std::move(window)),
        chunk_(std::move(chunk)),
        origin_(chunk_.size(), 0),
        element_bytes_(hdf5::element_size(dataset)),
        strides_(dense_strides(chunk_, element_bytes_)),
        chunk_bytes_(whole(chunk_).elements() * element_bytes_) {
    // The chunks that one row can leave unfinished lie in one layer across the first row axis that chunks span.
    Box layer = window_.box;
    for (const std::size_t axis : window_.row_axes) {
      layer.count[axis] = 1;
      if (chunk_[axis] > 1) break;
    }
    most_kept_ = 2 * std::min(Tiles(layer, chunk_, origin_).size(), ceil_div(kMostKeptBytes / 2, chunk_bytes_));
    if (window_.row_axes.size() == 1) traits.chunk_rows = chunk_[window_.row_axes[0]];
    // A decoder holds two chunks, and `read` makes at most one for every two chunks' worth of rows.
    traits.bytes_per_row = window_.elements_per_row() * element_bytes_;
    traits.fixed_bytes = (4 + most_kept_) * chunk_bytes_;
  }

  void read(const Box& box, const Target& target) override {
    forget_chunks_without(window_.first_row(box), window_.last_row(box));
    const Tiles chunks(box, chunk_, origin_);
    const i64 affordable = std::max<i64>(2, box.elements() * element_bytes_ / (2 * chunk_bytes_));
    const i64 workers = std::min<i64>({host_threads(), chunks.size(), affordable});
    if (std::ssize(decoders_) < workers) decoders_.resize(static_cast<std::size_t>(workers));
    std::atomic<i64> next = 0;
    try {
      on_host_threads(workers, [&](i64 worker) {
        for (i64 k = next++; k < chunks.size(); k = next++)
          deliver(decoders_[static_cast<std::size_t>(worker)], chunks[k], box, target);
      });
    } catch (...) {
      kept_.clear();
      throw;
    }
  }

 private:
  using Bytes = std::vector<std::byte>;

  void forget_chunks_without(i64 first_row, i64 last_row) {
    for (auto entry = kept_.begin(); entry != kept_.end();) {
      const Box rows = Box{entry->first, chunk_}.within(window_.box);
      if (window_.last_row(rows) >= first_row && window_.first_row(rows) <= last_row) {
        ++entry;
      } else {
        unused_.push_back(std::move(entry->second));
        entry = kept_.erase(entry);
      }
    }
  }

  void deliver(Decoder& decoder, const Box& chunk, const Box& box, const Target& target) {
    const Box part = chunk.within(box);
    const Target to = target.at(part, box);
    const bool has_later_rows = window_.last_row(chunk.within(window_.box)) > window_.last_row(box);

    std::unique_lock lock(mutex_);
    const std::byte* data = nullptr;
    if (const auto kept = kept_.find(chunk.start); kept != kept_.end()) {
      data = kept->second.data();
      lock.unlock();
    } else if (has_later_rows && std::ssize(kept_) < most_kept_) {
      data = decode(decoder, chunk, keep(chunk), lock);
    } else if (part == chunk && to.is_dense(chunk_, element_bytes_)) {
      decode(decoder, chunk, to.data, lock);
      return;
    } else {
      data = decode(decoder, chunk, nullptr, lock);
    }
    copy_box(data + offset_of(part, chunk, strides_), strides_, to, part.count, element_bytes_);
  }

  /// Room for a decoded chunk that later ranges will need.
  std::byte* keep(const Box& chunk) {
    Bytes& room = kept_[chunk.start];
    if (!unused_.empty()) {
      room = std::move(unused_.back());
      unused_.pop_back();
    }
    room.resize(static_cast<std::size_t>(chunk_bytes_));
    return room.data();
  }

  /// The decoded chunk, at `place` if there is one. Holds `lock` only while it calls HDF5.
  const std::byte* decode(Decoder& decoder, const Box& chunk, std::byte* place, std::unique_lock<std::mutex>& lock) {
    const auto bytes = static_cast<std::size_t>(chunk_bytes_);
    // A thread-safe HDF5 keeps this setting for each thread.
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    u32 skipped = ~u32{0};
    if (const auto stored = static_cast<std::size_t>(index_.stored_bytes(chunk.start)); stored == 0) {
      fill_unwritten(decoder.receive(bytes));
    } else {
      const std::vector<hsize_t> corner(chunk.start.begin(), chunk.start.end());
      if (H5Dread_chunk(dataset_, H5P_DEFAULT, corner.data(), &skipped, decoder.receive(stored)) < 0)
        hdf5::fail("cannot be read", dataset_);
      require_filters(dataset_, filters_, skipped);
    }
    lock.unlock();
    try {
      return decoder.decode(filters_, skipped, bytes, place);
    } catch (const Error& error) {
      lock.lock();
      const Box rows = chunk.within(window_.box);
      throw Error(fmt::format("{}: the chunk of rows {} to {} is damaged: {}", hdf5::describe(dataset_),
                              window_.first_row(rows), window_.last_row(rows), error.what()));
    }
  }

  void fill_unwritten(std::byte* chunk) const {
    std::memset(chunk, 0, static_cast<std::size_t>(element_bytes_));
    hdf5::read_fill_value(dataset_, Handle(H5Dget_type(dataset_)), chunk);
    for (i64 filled = element_bytes_; filled < chunk_bytes_; filled *= 2)
      std::memcpy(chunk + filled, chunk, static_cast<std::size_t>(std::min(filled, chunk_bytes_ - filled)));
  }

  Handle dataset_;
  ChunkIndex index_;
  std::vector<Filter> filters_;
  Window window_;
  Shape chunk_, origin_;
  i64 element_bytes_;
  Shape strides_;
  i64 chunk_bytes_, most_kept_ = 0;
  std::vector<Decoder> decoders_;
  /// Guards HDF5 and the members below.
  std::mutex mutex_;
  /// Decoded chunks by their corners.
  std::map<Shape, Bytes> kept_;
  std::vector<Bytes> unused_;
};

}  // namespace

std::unique_ptr<BlockReader> make_chunk_reader(const Handle& dataset, const Window& window) {
  const Shape chunk = hdf5::chunk_shape(dataset);
  if (chunk.empty() || !Decoder::knows(filters_of(dataset))) return nullptr;
  unsigned options = 0;
  hdf5::check(H5Pget_chunk_opts(Handle(H5Dget_create_plist(dataset)), &options));
  if ((options & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS) != 0) return nullptr;
  return std::make_unique<ChunkReader>(dataset, window, chunk);
}

}  // namespace scatter::input
