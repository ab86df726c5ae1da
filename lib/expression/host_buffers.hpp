// Host memory for the columns of a batch, and loops over its rows on the host's threads.
#pragma once

#include <algorithm>
#include <vector>

#include "core/runtime.hpp"

namespace scatter {

/// Hands out buffers in turn. Each batch asks in the same order, so it gets the same ones.
class HostBuffers {
 public:
  void rewind() { turn_ = 0; }

  std::byte* next(i64 bytes) {
    if (turn_ == slots_.size()) slots_.emplace_back();
    Slot& slot = slots_[turn_++];
    if (bytes > slot.bytes) {
      slot = {};
      slot = {allocate_pinned(bytes), bytes};
    }
    return slot.memory.get();
  }

 private:
  struct Slot {
    std::shared_ptr<std::byte> memory{};
    i64 bytes = 0;
  };
  std::vector<Slot> slots_;
  std::size_t turn_ = 0;
};

/// Calls work(first, count) on the host's threads, for ranges that cover [0, total).
template <class Work>
void in_ranges(i64 total, i64 length, const Work& work) {
  on_host_threads(ceil_div(total, length), [&](i64 k) { work(k * length, std::min(length, total - k * length)); });
}

/// Enough rows to be worth a task, and few enough to stay in cache.
inline constexpr i64 kRowsPerTask = 16384;

}  // namespace scatter
