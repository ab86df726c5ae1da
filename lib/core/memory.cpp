#include "core/memory.hpp"

#include <sys/mman.h>

#include <cstring>

namespace scatter {

void Ledger::charge(const char* what, i64 bytes) {
  const i64 used = used_ += bytes;
  if (used > limit_) {
    used_ -= bytes;
    throw MemoryError("not enough memory for " + std::string(what) + ": it takes at least " + format_bytes(used) +
                      " where " + format_bytes(limit_) + " is allowed");
  }
  i64 peak = peak_;
  while (used > peak && !peak_.compare_exchange_weak(peak, used)) {
  }
}

std::shared_ptr<void> charge_while_held(const std::shared_ptr<Ledger>& ledger, const char* what, i64 bytes) {
  ledger->charge(what, bytes);
  return {nullptr, [ledger, bytes](void*) { ledger->refund(bytes); }};
}

void advise_huge_pages([[maybe_unused]] void* address, [[maybe_unused]] i64 bytes) {
#ifdef MADV_HUGEPAGE
  const auto skipped = static_cast<i64>(-reinterpret_cast<std::uintptr_t>(address) % kHugePage);
  const i64 length = (bytes - skipped) / kHugePage * kHugePage;
  if (length > 0) madvise(static_cast<char*>(address) + skipped, static_cast<std::size_t>(length), MADV_HUGEPAGE);
#endif
}

void throw_no_memory(const char* what, i64 bytes) {
  throw MemoryError("the machine has no memory left for " + std::string(what) + " (" + format_bytes(bytes) + ")");
}

void Buffer::reserve_bytes(const std::shared_ptr<Ledger>& ledger, const char* label, i64 bytes) {
  if (memory_.use_count() == 1 && bytes <= bytes_) return;
  *this = {};
  charge_ = charge_while_held(ledger, label, bytes);
  memory_ = allocate_in<Memory>(label, bytes);
  bytes_ = bytes;
}

namespace {

template <class To, class From>
void copy_bytes(const Exec& space, void* to, const void* from, i64 bytes) {
  const auto count = static_cast<std::size_t>(bytes);
  if (count == 0) return;
  if constexpr (kOnGpu) {
    Kokkos::deep_copy(space, Span<char, To>(static_cast<char*>(to), count),
                      Span<const char, From>(static_cast<const char*>(from), count));
    space.fence();
  } else {
    std::memcpy(to, from, count);
  }
}

}  // namespace

void copy_to_host(const Exec& space, void* to, const void* from, i64 bytes) {
  copy_bytes<Kokkos::HostSpace, Memory>(space, to, from, bytes);
}

void copy_from_host(const Exec& space, void* to, const void* from, i64 bytes) {
  copy_bytes<Memory, Kokkos::HostSpace>(space, to, from, bytes);
}

}  // namespace scatter
