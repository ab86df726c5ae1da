#include "run/previous_log.hpp"

#include <algorithm>

#include "hdf5/dataset.hpp"
#include "hdf5/file.hpp"
#include "output/atomic_file.hpp"

namespace scatter {
namespace {

std::vector<i64> shape_with(i64 rows, const ScatterOptions& options) {
  return options.components > 0 ? std::vector<i64>{rows, options.components} : std::vector<i64>{rows};
}

char* chars_of(const Array& array) { return reinterpret_cast<char*>(array.data.get()); }

}  // namespace

PreviousLog::PreviousLog(const std::filesystem::path& checkpoint, const ScatterOptions& options)
    : checkpoint_(checkpoint), options_(options) {
  const AtomicFile never_committed(checkpoint);
  stream_.open(never_committed.temporary(), std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
  check_stream();
}

void PreviousLog::check_stream() const {
  if (!stream_) throw Error("cannot keep the `previous` values beside " + checkpoint_.string() + "; is the disk full?");
}

void PreviousLog::append(const Array& rows) {
  stream_.write(chars_of(rows), rows.size() * size_of(rows.type));
  check_stream();
  rows_ += rows.shape[0];
}

void PreviousLog::in_blocks(i64 rows, const std::function<void(const Array&)>& visit) const {
  const auto storage = std::make_shared<std::vector<std::byte>>(kMiB);
  const i64 step = kMiB / 8 / std::max(options_.components, 1);
  for (i64 first = 0; first < rows; first += step) {
    visit({{storage, storage->data()}, options_.dtype, shape_with(std::min(step, rows - first), options_), first});
  }
}

void PreviousLog::save(hid_t group) {
  const hid_t type = hdf5::native(options_.dtype);
  hdf5::Handle dataset =
      hdf5::create_dataset(group, "previous", type, shape_with(rows_, options_),
                           {.chunk = shape_with(ceil_div(4096, std::max(options_.components, 1)), options_),
                            .growable = true,
                            .checksum = true});
  stream_.seekg(0);
  in_blocks(rows_, [&](const Array& block) {
    stream_.read(chars_of(block), block.size() * size_of(block.type));
    check_stream();
    hdf5::write_rows(dataset, type, block.first, block.shape[0], block.data.get());
  });
  stream_.seekp(0, std::ios::end);
  dataset.close();
}

void PreviousLog::replay(hid_t group, const std::function<void(const Array&)>& sink) const {
  const hdf5::Handle dataset = hdf5::open(group, "previous");
  in_blocks(hdf5::shape_of(dataset).at(0), [&](const Array& block) {
    hdf5::read_block(dataset, hdf5::native(block.type),
                     options_.components > 0 ? hdf5::Shape{block.first, 0} : hdf5::Shape{block.first}, block.shape,
                     block.data.get());
    sink(block);
  });
}

}  // namespace scatter
