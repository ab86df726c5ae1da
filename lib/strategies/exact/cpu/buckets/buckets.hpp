// Rows set aside by tile, so that each tile can later be worked on in cache and without atomics.
#pragma once

#include <cstring>

#include "core/pool.hpp"
#include "strategies/exact/cpu/lookahead.hpp"

namespace scatter {

/// Where each record of a strip goes.
struct RecordPlaces {
  StripArray<std::byte*> record;

  /// Writes one field of each record.
  template <class T>
  void put(i64 offset, const T* values, int n) const {
    SCATTER_UNROLL
    for (int i = 0; i < n; ++i) std::memcpy(record[i] + offset, values + i, sizeof(T));
  }

  /// Writes rows of a column as they are stored, if it is an array.
  void put(i64 offset, const Column& column, i64 first, int n) const;
};

/// The bytes that a column takes in a record.
inline i64 record_bytes_of(const Column& column) {
  return column.is_array() ? i64{column.components} * size_of(column.type) : 0;
}

/// A page of records.
struct Page {
  const std::byte* records;
  i64 count;
  i64 record_bytes;
  const std::byte* next_records;  ///< of the page that comes next, or null

  /// Wants the strip that is read after the one at `first`.
  [[nodiscard]] Lookahead lookahead(i64 first) const {
    const i64 wanted = first + kStripRows;
    if (wanted + kStripRows / 2 <= count) return {records + wanted * record_bytes, kStripRows * record_bytes};
    return {next_records, next_records != nullptr ? kStripRows * record_bytes : 0};
  }

  /// The field at `offset`, which was written from a column like `like`.
  [[nodiscard]] Column field(i64 offset, const Column& like) const {
    if (!like.is_array()) return like;
    Column column(records + offset, like.type, count, like.components);
    column.row_stride = record_bytes;
    return column;
  }

  template <class T>
  [[nodiscard]] Column field(i64 offset) const {
    return field(offset, Column(nullptr, type_of<T>(), 0));
  }
};

class Buckets {
 public:
  /// The rows that workers [first_worker, last_worker) set aside for one tile.
  struct Task {
    i64 tile;
    int first_worker, last_worker;
  };

  Buckets(const Context& context, i64 tiles, i64 largest_record);

  /// Lends each tile an equal stretch of `memory` for its pages, until `forget_arena`. The last may be shorter.
  void use_arena(std::byte* memory, i64 bytes, i64 bytes_per_tile);
  void forget_arena() { arena_ = nullptr; }
  [[nodiscard]] bool has_arena() const { return arena_ != nullptr; }

  /// Only while there are no rows.
  void set_record_bytes(i64 bytes);

  /// Appends a record for each row to its tile's bucket; those of tile `tiles` are thrown away. It starts
  /// with `head_bytes` (4, 16 or 32) from `heads` and the row of `field`. `places` is for any further fields.
  void append(int worker, const i32* tile, int n, const void* heads, i64 head_bytes, const Column& field,
              RecordPlaces& places, Lookahead& ahead);

  /// A task for each tile, in order; several for a crowded one, each with about `least_split` bytes or more.
  [[nodiscard]] std::vector<Task> tasks(i64 least_split = kNoLimit) const;

  /// Visits a task's pages in the order in which their rows came. Short ones are copied together first.
  void for_each_page(const Task& task, const std::function<void(const Page&)>& visit) const;

  /// The bytes of a task's pages and of all pages, and what has been allocated for pages.
  [[nodiscard]] i64 bytes_of(const Task& task) const;
  [[nodiscard]] i64 bytes() const;
  [[nodiscard]] i64 held_bytes() const { return pages_.held_bytes(); }
  void limit_slabs(i64 bytes) { pages_.limit_slabs(bytes); }

  /// Forgets a task's rows, so that its pages can be used again.
  void discard(int worker, const Task& task);
  void clear();

  /// The most that `rows` records take.
  static i64 bytes_for(const Schedule& schedule, i64 tiles, i64 largest_record, i64 record_bytes, i64 rows);

 private:
  struct Cursor {
    std::byte *next = nullptr, *end = nullptr;
  };
  /// Each page starts with the address of the next.
  struct Chain {
    std::byte *first = nullptr, *last = nullptr;
    i64 pages = 0;
  };
  struct alignas(128) Worker {
    std::vector<Cursor> cursors;
    std::vector<Chain> chains;
    std::atomic<i64> pages = 0;
    bool started = false;
  };

  [[nodiscard]] Chain chain_of(int worker, i64 tile) const;
  std::byte* take_page(int worker, i64 tile);
  void turn_page(int worker, i64 tile);
  template <i64 HeadBytes, i64 FieldBytes>
  void append_sized(int worker, const i32* tile, int n, const std::byte* heads, const Column& field,
                    RecordPlaces& places, Lookahead& ahead);

  i64 tiles_;
  i64 record_bytes_ = 1, page_capacity_ = 1;
  Pool pages_;
  std::vector<Worker> workers_;
  std::byte* arena_ = nullptr;
  i64 arena_bytes_ = 0, arena_bytes_per_tile_ = 0;
  /// How many pages each tile has asked of its stretch of the arena.
  std::vector<std::atomic<i64>> arena_pages_;
};

}  // namespace scatter
