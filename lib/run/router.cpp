#include "run/router.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "run/packing.hpp"

namespace scatter {
namespace {

/// Rows travel as records, so that the parcels of several senders make one batch without a copy.
struct Record {
  std::vector<i64> offsets;
  i64 bytes = 0;

  explicit Record(const Rows& rows) {
    for (const Column& column : columns_of(rows)) {
      const int alignment = column.is_array() ? size_of(column.type) : 1;
      offsets.push_back(ceil_div(bytes, alignment) * alignment);
      bytes = offsets.back() + row_bytes(column);
    }
    // Never empty, since the size of a parcel tells its rows.
    bytes = std::max<i64>(8, ceil_div(bytes, 8) * 8);
  }

  void point_to(Rows& rows, const std::byte* records, i64 count) const {
    auto offset = offsets.begin();
    rows.count = count;
    rows.for_each([&](Column& column) {
      const std::byte* first = records + *offset++;
      if (!column.is_array()) return;
      column = Column(first, column.type, count, column.components);
      column.row_stride = bytes;
    });
  }
};

std::span<const i64> words_in(Parcels& parcels, std::size_t rank) {
  return {reinterpret_cast<const i64*>(parcels.at(rank)), static_cast<std::size_t>(parcels.size(rank)) / sizeof(i64)};
}

}  // namespace

void Router::pack(const Rows& rows, const Routes& routes) {
  // Files may differ in their types and constants, so each parcel goes with its form.
  const std::vector<i64> form = form_of(rows);
  const auto form_bytes = std::as_bytes(std::span(form));
  const Record record(rows);
  std::vector<i64> form_sizes;
  std::vector<i64> sizes;
  for (const std::vector<u32>& route : routes) {
    form_sizes.push_back(route.empty() ? 0 : std::ssize(form_bytes));
    sizes.push_back(std::ssize(route) * record.bytes);
  }
  forms_out_.lay_out(form_sizes);
  out_.lay_out(sizes);
  const std::vector<Column> columns = columns_of(rows);
  for (std::size_t rank = 0; rank < routes.size(); ++rank) {
    if (routes[rank].empty()) continue;
    std::ranges::copy(form_bytes, forms_out_.at(rank));
    for (std::size_t k = 0; k < columns.size(); ++k) {
      if (columns[k].is_array()) gather(columns[k], routes[rank], out_.at(rank) + record.offsets[k], record.bytes);
    }
  }
}

void Router::deliver(const Rows& rows, const Routes& routes, Accumulator& accumulator) {
  pack(rows, routes);
  world_.exchange(forms_out_, forms_in_);
  world_.exchange(out_, in_);

  arrived_.assign(routes.size(), 0);
  previous_.clear();
  for (std::size_t first = 0, last = 1; first < routes.size(); first = last++) {
    if (in_.size(first) == 0) continue;
    const std::span<const i64> form = words_in(forms_in_, first);
    while (last < routes.size() && (in_.size(last) == 0 || std::ranges::equal(form, words_in(forms_in_, last)))) ++last;

    Rows batch = rows_of_form(form);
    const Record record(batch);
    for (std::size_t rank = first; rank < last; ++rank) arrived_[rank] = in_.size(rank) / record.bytes;
    record.point_to(batch, in_.at(first), (in_.starts[last] - in_.starts[first]) / record.bytes);
    const Array previous = accumulator.add_routed(uploader_.upload({batch})[0]);
    if (previous.size() > 0) previous_.push_back(to_host(previous));
  }
}

Array Router::collect_previous(const ScatterOptions& options, const Routes& routes, i64 count) {
  const i64 bytes = std::max(options.components, 1) * size_of(options.dtype);
  std::vector<i64> sizes = arrived_;
  for (i64& size : sizes) size *= bytes;
  out_.lay_out(sizes);
  std::byte* next = out_.at(0);
  for (const Array& array : previous_) next = std::copy_n(array.data.get(), array.size() * size_of(array.type), next);
  previous_.clear();
  world_.exchange(out_, in_);

  const auto storage = std::make_shared<std::vector<std::byte>>(count * bytes);
  Array previous{{storage, storage->data()}, options.dtype, {count}};
  if (options.components > 0) previous.shape.push_back(options.components);
  with_type(options.dtype, [&]<class T>(T) {
    // For an integer type this NaN is 0.
    std::fill_n(reinterpret_cast<T*>(storage->data()), previous.size(), std::numeric_limits<T>::quiet_NaN());
  });
  for (std::size_t rank = 0; rank < routes.size(); ++rank) {
    const std::byte* value = in_.at(rank);
    for (const u32 row : routes[rank]) {
      std::copy_n(value, bytes, storage->data() + row * bytes);
      value += bytes;
    }
  }
  return previous;
}

}  // namespace scatter
