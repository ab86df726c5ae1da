// Allocations, counted against a limit.
#pragma once

#include <atomic>
#include <memory>
#include <scatter/error.hpp>
#include <string>

#include "core/kokkos.hpp"

namespace scatter {

/// More bytes than any machine has, with room to add a few such numbers.
inline constexpr i64 kNoLimit = i64{1} << 60;

/// The bytes that one accumulator holds.
class Ledger {
 public:
  explicit Ledger(i64 limit) : limit_(limit > 0 ? std::min(limit, kNoLimit) : kNoLimit) {}

  /// Throws a MemoryError that names `what` if the limit would be passed.
  void charge(const char* what, i64 bytes);
  void refund(i64 bytes) { used_ -= bytes; }

  [[nodiscard]] i64 limit() const { return limit_; }
  [[nodiscard]] i64 available() const { return limit_ - used_; }
  [[nodiscard]] i64 peak() const { return peak_; }

 private:
  i64 limit_;
  std::atomic<i64> used_ = 0;
  std::atomic<i64> peak_ = 0;
};

/// Counts `bytes` until the handle and its copies are gone.
std::shared_ptr<void> charge_while_held(const std::shared_ptr<Ledger>& ledger, const char* what, i64 bytes);

inline constexpr i64 kHugePage = 2 * kMiB;

/// Asks for huge pages, which make first touch and random access several times cheaper.
void advise_huge_pages(void* address, i64 bytes);

[[noreturn]] void throw_no_memory(const char* what, i64 bytes);

/// Uninitialised, so that the thread that uses a page is the first to touch it.
template <class Space>
std::shared_ptr<std::byte> allocate_in(const char* label, i64 bytes) {
  using Storage = Kokkos::View<char*, Space>;
  std::shared_ptr<Storage> storage;
  try {
    storage = std::make_shared<Storage>(Kokkos::view_alloc(std::string(label), Kokkos::WithoutInitializing),
                                        static_cast<std::size_t>(bytes));
  } catch (const std::exception&) {
    throw_no_memory(label, bytes);
  }
  if (std::is_same_v<Space, Kokkos::HostSpace>) advise_huge_pages(storage->data(), bytes);
  return {storage, reinterpret_cast<std::byte*>(storage->data())};
}

/// Back-end memory that is kept for the next use.
class Buffer {
 public:
  /// Room for `count` values. Allocates anew, without the old content, if the buffer is too small
  /// or if someone still holds what `handle` gave.
  template <class T>
  T* reserve(const std::shared_ptr<Ledger>& ledger, const char* label, i64 count) {
    reserve_bytes(ledger, label, count * static_cast<i64>(sizeof(T)));
    return data<T>();
  }

  template <class T>
  [[nodiscard]] T* data() const {
    return reinterpret_cast<T*>(memory_.get());
  }

  [[nodiscard]] std::shared_ptr<std::byte> handle() const { return memory_; }

 private:
  void reserve_bytes(const std::shared_ptr<Ledger>& ledger, const char* label, i64 bytes);

  std::shared_ptr<std::byte> memory_;
  std::shared_ptr<void> charge_;
  i64 bytes_ = 0;
};

void copy_to_host(const Exec& space, void* to, const void* from, i64 bytes);
void copy_from_host(const Exec& space, void* to, const void* from, i64 bytes);

}  // namespace scatter
