#include "input/chunk_reader.hpp"

#include <fmt/core.h>

#include <atomic>
#include <cstring>
#include <mutex>

#include "input/buffers.hpp"
#include "input/filters.hpp"

namespace scatter::input {
namespace {

using hdf5::Handle;

/// Positions [first, last) on one axis.
struct Span {
  i64 first = 0, last = 0;

  [[nodiscard]] i64 size() const { return last - first; }
  [[nodiscard]] Span within(Span other) const { return {std::max(first, other.first), std::min(last, other.last)}; }
  bool operator==(const Span&) const = default;
};

/// Chunks form a table. A band is one row of that table.
class ChunkReader : public BlockReader {
 public:
  ChunkReader(const Handle& dataset, const Window& window, const hdf5::Shape& chunk)
      : dataset_(dataset),
        type_(H5Dget_type(dataset)),
        filters_(filters_of(dataset)),
        rank_(chunk.size()),
        element_(element_size(dataset)),
        height_(chunk[0]),
        width_(rank_ == 2 ? chunk[1] : 1),
        chunk_bytes_(height_ * width_ * element_),
        rows_(hdf5::shape_of(dataset)[0]),
        columns_(rank_ == 2 ? Span{window.start[0], window.start[0] + window.count[0]} : Span{0, 1}),
        across_(ceil_div(columns_.last, width_) - columns_.first / width_) {
    traits.chunk_rows = height_;
    traits.by_column = width_ == 1;
    // A decoder holds two chunks, and `read` makes at most one for every two. Two bands may be kept.
    traits.bytes_per_row = columns_.size() * element_;
    traits.fixed_bytes = (4 + 2 * across_) * chunk_bytes_;
  }

  void read(i64 first, i64 count, const Target& target) override {
    const Span rows{first, first + count};
    const i64 first_band = first / height_;
    const i64 last_band = (rows.last - 1) / height_;
    const i64 chunks = (last_band - first_band + 1) * across_;
    const bool unfinished = rows.last % height_ != 0 && rows.last < rows_ && last_band != kept_.band;
    keeping_.band = -1;
    if (unfinished) keeping_.chunks.resize(static_cast<std::size_t>(across_ * chunk_bytes_));

    const i64 affordable = std::max<i64>(2, count * traits.bytes_per_row / (2 * chunk_bytes_));
    const i64 workers = std::min<i64>({host_threads(), chunks, affordable});
    if (std::ssize(decoders_) < workers) decoders_.resize(static_cast<std::size_t>(workers));
    std::atomic<i64> next = 0;
    on_host_threads(workers, [&](i64 worker) {
      for (i64 k = next++; k < chunks; k = next++) {
        const i64 band = first_band + k / across_;
        deliver(decoders_[static_cast<std::size_t>(worker)], band, k % across_, unfinished && band == last_band, rows,
                target);
      }
    });
    if (unfinished) {
      keeping_.band = last_band;
      std::swap(kept_, keeping_);
    }
  }

 private:
  /// The decoded chunks of a band that a range ended in, for the range that follows it.
  struct Band {
    i64 band = -1;
    std::vector<std::byte> chunks{};
  };

  void deliver(Decoder& decoder, i64 band, i64 position, bool keep, Span rows, const Target& target) {
    const i64 left = (columns_.first / width_ + position) * width_;
    const Span chunk_rows{band * height_, (band + 1) * height_};
    const Span wanted_rows = chunk_rows.within(rows);
    const Span wanted_columns = Span{left, left + width_}.within(columns_);
    const Target to = target.at(wanted_rows.first - rows.first, wanted_columns.first - columns_.first);
    const bool same_layout = wanted_columns.size() == width_ && to.row_stride == width_ * element_;

    const std::byte* chunk = nullptr;
    if (band == kept_.band) {
      chunk = kept_.chunks.data() + position * chunk_bytes_;
    } else {
      std::byte* place = same_layout && wanted_rows == chunk_rows ? to.data : nullptr;
      chunk = fetch(decoder, chunk_rows.first, left, keep ? keeping_.chunks.data() + position * chunk_bytes_ : place);
      if (chunk == to.data) return;
    }
    chunk += ((wanted_rows.first - chunk_rows.first) * width_ + wanted_columns.first - left) * element_;
    const auto row_bytes = static_cast<std::size_t>(wanted_columns.size() * element_);
    if (same_layout) {
      std::memcpy(to.data, chunk, static_cast<std::size_t>(wanted_rows.size()) * row_bytes);
      return;
    }
    for (i64 row = 0; row < wanted_rows.size(); ++row)
      std::memcpy(to.at(row).data, chunk + row * width_ * element_, row_bytes);
  }

  /// The decoded chunk whose corner is given, at `place` if there is one.
  const std::byte* fetch(Decoder& decoder, i64 top, i64 left, std::byte* place) {
    const std::array corner{static_cast<hsize_t>(top), static_cast<hsize_t>(left)};
    const auto bytes = static_cast<std::size_t>(chunk_bytes_);
    u32 skipped = 0;
    std::unique_lock lock(library_);
    // A thread-safe HDF5 keeps this setting for each thread.
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    hsize_t stored = 0;
    if (H5Dget_chunk_storage_size(dataset_, corner.data(), &stored) < 0 || stored == 0) {
      read_unwritten(top, left, decoder.receive(bytes));
      skipped = ~skipped;
    } else if (H5Dread_chunk(dataset_, H5P_DEFAULT, corner.data(), &skipped, decoder.receive(stored)) < 0) {
      hdf5::fail("cannot be read", dataset_);
    }
    lock.unlock();
    try {
      return decoder.decode(filters_, skipped, bytes, place);
    } catch (const Error& error) {
      lock.lock();
      throw Error(fmt::format("{}: the chunk of rows {} to {} is damaged: {}", hdf5::describe(dataset_), top,
                              std::min(top + height_, rows_) - 1, error.what()));
    }
  }

  /// Lets HDF5 say what a chunk without storage holds. A damaged index is reported here too.
  void read_unwritten(i64 top, i64 left, std::byte* chunk) const {
    hdf5::Shape corner{top, left};
    corner.resize(rank_);
    std::memset(chunk, 0, static_cast<std::size_t>(element_));
    hdf5::read_block(dataset_, type_, corner, hdf5::Shape(rank_, 1), chunk);
    for (i64 filled = element_; filled < chunk_bytes_; filled *= 2) {
      std::memcpy(chunk + filled, chunk, static_cast<std::size_t>(std::min(filled, chunk_bytes_ - filled)));
    }
  }

  Handle dataset_, type_;
  std::vector<Filter> filters_;
  std::size_t rank_;
  i64 element_, height_, width_, chunk_bytes_, rows_;
  Span columns_;
  i64 across_;
  std::mutex library_;
  std::vector<Decoder> decoders_;
  Band kept_, keeping_;
};

}  // namespace

std::unique_ptr<BlockReader> make_chunk_reader(const Handle& dataset, const Window& window) {
  const hdf5::Shape chunk = chunk_shape(dataset);
  if (chunk.empty() || chunk.size() > 2 || !Decoder::knows(filters_of(dataset))) return nullptr;
  unsigned options = 0;
  hdf5::check(H5Pget_chunk_opts(Handle(H5Dget_create_plist(dataset)), &options));
  if ((options & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS) != 0) return nullptr;
  return std::make_unique<ChunkReader>(dataset, window, chunk);
}

}  // namespace scatter::input
