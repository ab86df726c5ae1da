// Equal blocks of host memory, which workers take and return while a kernel runs.
#pragma once

#include <mutex>
#include <vector>

#include "core/launch.hpp"

namespace scatter {

class Pool {
 public:
  Pool(const Context& context, const char* what, i64 block_bytes);

  /// A block with any content. A new one comes from the worker's own slab, so it touches it first.
  std::byte* take(int worker);
  void give(int worker, std::byte* block);

  /// Keeps slabs so small that they do not run ahead into memory that others will need.
  void leave_free(i64 bytes) { left_free_ = bytes; }

  /// Takes back all blocks, and keeps the memory.
  void rewind();

  [[nodiscard]] i64 block_bytes() const { return block_bytes_; }
  [[nodiscard]] i64 held_bytes() const;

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
    std::vector<std::byte*> returned;
  };

  std::shared_ptr<Ledger> ledger_;
  const char* what_;
  i64 block_bytes_;
  i64 left_free_ = 0;
  std::vector<Worker> workers_;
  std::mutex mutex_;
  std::vector<std::byte*> spare_;
};

}  // namespace scatter
