#include "strategies/exact/cpu/buckets/buckets.hpp"

#include <utility>

namespace scatter {
namespace {

constexpr i64 kHeaderBytes = 64;

/// With a cache of 1 MiB, a page has 4 to 32 KiB, so that a worker's open pages take about 8 MiB. Many workers make do
/// with 1.5 MiB each, and with pages down to 1 KiB.
i64 page_bytes(const Schedule& schedule, i64 tiles, i64 largest_record) {
  const i64 cache = schedule.machine.core_cache, least = cache / 256;
  const i64 fast = std::clamp<i64>(8 * cache / tiles / least, 1, 8) * least;
  const i64 thrifty = std::max(std::max(32 * cache / schedule.workers, cache * 3 / 2) / tiles, least / 4);
  return Pool::rounded(std::max(std::min(fast, thrifty), 4 * largest_record) + kHeaderBytes);
}

/// Whole strips, unless that wastes much.
i64 records_in_page(i64 page_bytes, i64 record_bytes) {
  const i64 records = (page_bytes - kHeaderBytes) / record_bytes;
  return records % kStripRows < records / 8 ? records / kStripRows * kStripRows : records;
}

std::byte*& link_of(std::byte* page) { return *reinterpret_cast<std::byte**>(page); }

template <std::size_t Bytes>
void copy_field(std::byte* const* record, i64 offset, const std::byte* from, i64 stride, int n) {
  SCATTER_UNROLL
  for (int i = 0; i < n; ++i) std::memcpy(record[i] + offset, from + i * stride, Bytes);
}

}  // namespace

void RecordPlaces::put(i64 offset, const Column& column, i64 first, int n) const {
  const i64 size = size_of(column.type), bytes = record_bytes_of(column);
  const bool adjacent = column.component_stride == size;
  for (i64 done = 0; done < bytes;) {
    const std::byte* from = column.data + first * column.row_stride + done / size * column.component_stride;
    const i64 run = adjacent ? bytes - done : size;
    const i64 step = run >= 16 ? 16 : (run >= 8 ? 8 : 4);
    (step == 16 ? copy_field<16> : (step == 8 ? copy_field<8> : copy_field<4>))(record, offset + done, from,
                                                                                column.row_stride, n);
    done += step;
  }
}

Buckets::Buckets(const Context& context, i64 tiles, i64 largest_record)
    : tiles_(tiles),
      pages_(context, "rows that wait for their tile", page_bytes(context, tiles, largest_record)),
      workers_(static_cast<std::size_t>(context.workers)) {}

void Buckets::set_record_bytes(i64 bytes) {
  record_bytes_ = bytes;
  page_capacity_ = records_in_page(pages_.block_bytes(), bytes);
}

void Buckets::use_arena(std::byte* memory, i64 bytes, i64 bytes_per_tile) {
  arena_ = memory;
  arena_bytes_ = bytes;
  arena_bytes_per_tile_ = bytes_per_tile;
  arena_pages_ = std::vector<std::atomic<i64>>(static_cast<std::size_t>(tiles_));
}

std::byte* Buckets::take_page(int worker, i64 tile) {
  if (tile == tiles_) return pages_.take(worker);
  ++workers_[static_cast<std::size_t>(worker)].pages;
  if (arena_ != nullptr) {
    // Stretches are a power of two apart, so each starts at another line and page, to spread over the cache's sets.
    const i64 bytes = pages_.block_bytes(), start = tile * arena_bytes_per_tile_ + tile % 61 * 64;
    const i64 pages = (std::min((tile + 1) * arena_bytes_per_tile_, arena_bytes_) - start) / bytes;
    std::atomic<i64>& asked = arena_pages_[static_cast<std::size_t>(tile)];
    // Once the stretch is used up, workers only read this counter.
    const i64 used = asked.load(std::memory_order_relaxed) < pages ? asked++ : pages;
    if (used < pages) return arena_ + start + (used + tile) % pages * bytes;
  }
  return pages_.take(worker);
}

[[gnu::noinline]] void Buckets::turn_page(int worker, i64 tile) {
  Worker& mine = workers_[static_cast<std::size_t>(worker)];
  Chain& chain = mine.chains[static_cast<std::size_t>(tile)];
  if (tile < tiles_ || chain.last == nullptr) {
    std::byte* page = take_page(worker, tile);
    link_of(page) = nullptr;
    (chain.last != nullptr ? link_of(chain.last) : chain.first) = page;
    chain.last = page;
    ++chain.pages;
  }
  std::byte* records = chain.last + kHeaderBytes;
  mine.cursors[static_cast<std::size_t>(tile)] = {records, records + page_capacity_ * record_bytes_};
}

template <i64 HeadBytes, i64 FieldBytes>
void Buckets::append_sized(int worker, const i32* tile, int n, const std::byte* heads, const Column& field,
                           RecordPlaces& places, Lookahead& ahead) {
  Cursor* const cursors = workers_[static_cast<std::size_t>(worker)].cursors.data();
  const std::byte* const values = field.data;
  const i64 bytes = record_bytes_, stride = field.row_stride;
  std::byte** const place = places.record;
  ahead.during(n, [=, this](i64 i) {
    Cursor& cursor = cursors[tile[i]];
    if (cursor.next == cursor.end) [[unlikely]]
      turn_page(worker, tile[i]);
    std::byte* const record = place[i] = cursor.next;
    cursor.next = record + bytes;
    __builtin_prefetch(record + 128, 1, 2);
    std::memcpy(record, heads + i * HeadBytes, HeadBytes);
    if constexpr (FieldBytes > 0) std::memcpy(record + HeadBytes, values + i * stride, FieldBytes);
  });
}

void Buckets::append(int worker, const i32* tile, int n, const void* heads, i64 head_bytes, const Column& field,
                     RecordPlaces& places, Lookahead& ahead) {
  Worker& mine = workers_[static_cast<std::size_t>(worker)];
  if (!std::exchange(mine.started, true)) {
    mine.cursors.assign(static_cast<std::size_t>(tiles_ + 1), {});
    mine.chains.assign(static_cast<std::size_t>(tiles_ + 1), {});
  }
  // Fields of the usual sizes are written in the same pass, while the record's cache line is at hand.
  const i64 field_bytes =
      field.components == 1 || field.component_stride == size_of(field.type) ? record_bytes_of(field) : -1;
  const auto* head = static_cast<const std::byte*>(heads);
  const auto with_head = [&]<i64 Head, i64... Sizes>() {
    if (((field_bytes == Sizes && (append_sized<Head, Sizes>(worker, tile, n, head, field, places, ahead), true)) ||
         ...))
      return;
    append_sized<Head, 0>(worker, tile, n, head, field, places, ahead);
    places.put(Head, field, 0, n);
  };
  if (head_bytes == 4) with_head.operator()<4, 4, 8, 12, 32>();
  if (head_bytes == 16) with_head.operator()<16, 4, 8>();
  if (head_bytes == 32) with_head.operator()<32, 4, 8>();
}

Buckets::Chain Buckets::chain_of(int worker, i64 tile) const {
  const Worker& owner = workers_[static_cast<std::size_t>(worker)];
  return owner.started ? owner.chains[static_cast<std::size_t>(tile)] : Chain{};
}

i64 Buckets::bytes() const {
  i64 pages = 0;
  for (const Worker& worker : workers_) pages += worker.pages;
  return pages * pages_.block_bytes();
}

i64 Buckets::bytes_of(const Task& task) const {
  i64 pages = 0;
  for (int w = task.first_worker; w < task.last_worker; ++w) pages += chain_of(w, task.tile).pages;
  return pages * pages_.block_bytes();
}

std::vector<Buckets::Task> Buckets::tasks(i64 least_split) const {
  const auto workers = static_cast<int>(workers_.size());
  // No task should hold more than a quarter of a worker's share.
  const i64 most_pages = std::max(bytes() / (i64{4} * workers), least_split) / pages_.block_bytes();
  const bool split = least_split != kNoLimit;
  // Worker by worker, since each one's chains lie together.
  std::vector<i64> in_tile(static_cast<std::size_t>(tiles_));
  for (const Worker& worker : workers_) {
    for (std::size_t tile = 0; split && worker.started && tile < in_tile.size(); ++tile)
      in_tile[tile] += worker.chains[tile].pages;
  }
  std::vector<Task> tasks;
  for (i64 tile = 0; tile < tiles_; ++tile) {
    tasks.push_back({tile, 0, workers});
    i64 pages = 0;
    for (int w = 0; in_tile[static_cast<std::size_t>(tile)] > most_pages && w < workers; ++w) {
      const i64 more = chain_of(w, tile).pages;
      if (pages > 0 && more > 0 && pages + more > most_pages) {
        tasks.back().last_worker = w;
        tasks.push_back({tile, w, workers});
        pages = 0;
      }
      pages += more;
    }
  }
  return tasks;
}

void Buckets::for_each_page(const Task& task, const std::function<void(const Page&)>& visit) const {
  const auto tile = static_cast<std::size_t>(task.tile);
  constexpr i64 kJoinedBytes = 16 * kKiB;
  alignas(64) std::byte joined[kJoinedBytes];
  Page waiting{joined, 0, record_bytes_, nullptr};
  const auto visit_waiting = [&] {
    if (waiting.count > 0) visit(waiting);
    waiting.count = 0;
  };
  const bool can_join = kStripRows * record_bytes_ <= kJoinedBytes;
  for (int w = task.first_worker; w < task.last_worker; ++w) {
    const Worker& worker = workers_[static_cast<std::size_t>(w)];
    for (std::byte* page = chain_of(w, task.tile).first; page != nullptr; page = link_of(page)) {
      const std::byte* const next = link_of(page);
      const std::byte* records = page + kHeaderBytes;
      i64 count = next != nullptr ? page_capacity_ : (worker.cursors[tile].next - records) / record_bytes_;
      if (!can_join || 4 * count >= 3 * kStripRows) {
        visit_waiting();
        visit({records, count, record_bytes_, next != nullptr ? next + kHeaderBytes : nullptr});
        continue;
      }
      const std::byte* const coming =
          next != nullptr ? next : chain_of(std::min(w + 1, task.last_worker - 1), task.tile).first;
      for (i64 at = 0; coming != nullptr && at < kHeaderBytes + count * record_bytes_; at += 64)
        __builtin_prefetch(coming + at);
      for (i64 some = 0; count > 0; count -= some, records += some * record_bytes_) {
        some = std::min(count, kStripRows - waiting.count);
        std::memcpy(joined + waiting.count * record_bytes_, records, static_cast<std::size_t>(some * record_bytes_));
        waiting.count += some;
        if (waiting.count == kStripRows) visit_waiting();
      }
    }
  }
  visit_waiting();
}

void Buckets::discard(int worker, const Task& task) {
  const auto tile = static_cast<std::size_t>(task.tile);
  for (int w = task.first_worker; w < task.last_worker; ++w) {
    Worker& owner = workers_[static_cast<std::size_t>(w)];
    if (!owner.started) continue;
    owner.pages -= owner.chains[tile].pages;
    for (std::byte* next = std::exchange(owner.chains[tile], {}).first; next != nullptr;) {
      std::byte* const page = std::exchange(next, link_of(next));
      if (arena_ == nullptr || page < arena_ || page >= arena_ + arena_bytes_) pages_.give(worker, page);
    }
    owner.cursors[tile] = {};
  }
}

void Buckets::clear() {
  for (Worker& worker : workers_) worker.started = false, worker.pages = 0;
  for (std::atomic<i64>& used : arena_pages_) used.store(0, std::memory_order_relaxed);
  pages_.rewind();
}

i64 Buckets::bytes_for(const Schedule& schedule, i64 tiles, i64 largest_record, i64 record_bytes, i64 rows) {
  const i64 page = page_bytes(schedule, tiles, largest_record), buckets = schedule.workers * (tiles + 1);
  return page * (std::min(rows, buckets) + rows / records_in_page(page, record_bytes)) +
         buckets * i64{sizeof(Cursor) + sizeof(Chain)};
}

}  // namespace scatter
