// Equal blocks of host memory, which workers take and return while a kernel runs.
#pragma once

#include <mutex>
#include <vector>

#include "core/launch.hpp"

namespace scatter {

class Pool {
 public:
  /// A worker keeps this many returned blocks to itself, since they are in its cache.
  static constexpr i64 kKeptByWorker = 4;

  /// The size of a block. An odd number of cache lines keeps equal offsets in different blocks out of one cache set.
  static i64 rounded(i64 bytes) { return (ceil_div(bytes, 64) | 1) * 64; }

  Pool(const Context& context, const char* what, i64 block_bytes);

  /// A block with any content. A new one comes from the worker's own slab, so it touches it first.
  std::byte* take(int worker);
  void give(int worker, std::byte* block);

  /// Keeps slabs so small that they do not run ahead into memory that others will need.
  void limit_slabs(i64 bytes) { slab_bytes_ = bytes; }

  /// Takes back all blocks, and keeps the memory.
  void rewind();

  [[nodiscard]] i64 block_bytes() const { return block_bytes_; }
  /// What has been allocated, and what has been taken of that.
  [[nodiscard]] i64 held_bytes() const { return held_; }
  [[nodiscard]] i64 taken_bytes() const;

 private:
  struct Slab {
    std::shared_ptr<void> charge;
    std::shared_ptr<std::byte> memory;
    i64 bytes = 0;
  };
  struct alignas(128) Worker {
    std::vector<Slab> slabs;
    std::size_t slab = 0;
    i64 carved = 0;
    i64 held = 0;
    /// Blocks that it took, less those that it gave. Others only read this.
    std::atomic<i64> taken = 0;
    std::vector<std::byte*> returned;
  };

  Slab allocate(i64 bytes, bool aligned);
  void add_slab(Worker& worker);

  std::shared_ptr<Ledger> ledger_;
  const char* what_;
  i64 block_bytes_;
  i64 slab_bytes_ = 0;
  std::vector<Worker> workers_;
  std::atomic<i64> held_ = 0;
  /// Spares a worker the lock while no blocks have been returned.
  std::atomic<bool> has_spare_ = false;
  /// Guards the members below.
  alignas(128) std::mutex mutex_;
  std::vector<std::byte*> spare_;
  /// What is left of the huge pages that many workers' first slabs share.
  Slab common_;
};

}  // namespace scatter
