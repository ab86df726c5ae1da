#include "core/pool.hpp"

#include <cstdlib>

namespace scatter {
namespace {

std::byte* pop(std::vector<std::byte*>& blocks) {
  std::byte* block = blocks.back();
  blocks.pop_back();
  return block;
}

}  // namespace

Pool::Pool(const Context& context, const char* what, i64 block_bytes)
    : ledger_(context.ledger),
      what_(what),
      block_bytes_(rounded(block_bytes)),
      workers_(static_cast<std::size_t>(context.workers)) {}

void Pool::add_slab(Worker& worker) {
  // Slabs double, so that a small job touches little. Large blocks start with a huge page.
  const i64 wanted =
      std::min({std::max(worker.held, block_bytes_ > 64 * kKiB ? kHugePage : 0), 8 * kHugePage, slab_bytes_});
  const i64 bytes = std::max<i64>(ceil_div(wanted, block_bytes_), 1) * block_bytes_;
  std::shared_ptr<void> charge = charge_while_held(ledger_, what_, bytes);
  // Kokkos must not allocate inside a kernel.
  void* memory = nullptr;
  if (posix_memalign(&memory, wanted >= kHugePage ? kHugePage : 64, static_cast<std::size_t>(bytes)) != 0)
    throw_no_memory(what_, bytes);
  advise_huge_pages(memory, bytes);
  worker.slabs.push_back({std::move(charge), {static_cast<std::byte*>(memory), std::free}, bytes});
  worker.held += bytes;
  held_ += bytes;
}

std::byte* Pool::take(int worker) {
  Worker& mine = workers_[static_cast<std::size_t>(worker)];
  taken_ += block_bytes_;
  if (!mine.returned.empty()) return pop(mine.returned);
  if (const std::scoped_lock lock(mutex_); !spare_.empty()) return pop(spare_);
  if (mine.slab < mine.slabs.size() && mine.carved + block_bytes_ > mine.slabs[mine.slab].bytes) {
    ++mine.slab;
    mine.carved = 0;
  }
  if (mine.slab == mine.slabs.size()) add_slab(mine);
  std::byte* block = mine.slabs[mine.slab].memory.get() + mine.carved;
  mine.carved += block_bytes_;
  return block;
}

void Pool::give(int worker, std::byte* block) {
  Worker& mine = workers_[static_cast<std::size_t>(worker)];
  taken_ -= block_bytes_;
  if (std::ssize(mine.returned) < kKeptByWorker) {
    mine.returned.push_back(block);
  } else {
    const std::scoped_lock lock(mutex_);
    spare_.push_back(block);
  }
}

void Pool::rewind() {
  spare_.clear();
  taken_ = 0;
  for (Worker& worker : workers_) {
    worker.returned.clear();
    worker.slab = 0;
    worker.carved = 0;
  }
}

}  // namespace scatter
