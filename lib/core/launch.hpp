// The few shapes of parallel loop that all kernels use.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <vector>

#include "core/machine.hpp"
#include "core/memory.hpp"
#include "core/runtime.hpp"
#include "core/schedule_model.hpp"
#include "core/strip.hpp"

namespace scatter {

struct Schedule {
  int workers = 1;
  Machine machine = this_machine;

  [[nodiscard]] bool on_device() const { return kOnGpu || machine.acts_as_device; }

  /// A thread is only worth waking for some thousand rows, whose 32 bytes or so fill an eighth of its cache.
  [[nodiscard]] int workers_for(i64 rows) const {
    return static_cast<int>(std::clamp<i64>(rows / (machine.core_cache / 256), 1, workers));
  }
};

/// Where one accumulator's kernels run.
struct Context : Schedule {
  Exec space;
  std::shared_ptr<Ledger> ledger;

  template <class T>
  T* reserve(Buffer& buffer, const char* label, i64 count) const {
    return buffer.reserve<T>(ledger, label, count);
  }

  template <class T>
  T* upload(Buffer& buffer, const char* label, const T* values, i64 count) const {
    T* target = reserve<T>(buffer, label, count);
    copy_from_host(space, target, values, count * static_cast<i64>(sizeof(T)));
    return target;
  }

  template <class T>
  std::vector<T> download(const T* values, i64 count) const {
    std::vector<T> copy(static_cast<std::size_t>(count));
    copy_to_host(space, copy.data(), values, count * static_cast<i64>(sizeof(T)));
    return copy;
  }
};

/// Runs work(0) to work(workers - 1) on the host's threads, and rethrows the first exception. No worker may wait
/// for another, since they can share a thread.
template <class HostSpace>
void run_workers(const HostSpace& space, const char* label, int workers, const std::function<void(int)>& work) {
  if (workers <= 1) return work(0);
  if (schedule_model != nullptr)
    return schedule_model->run(workers, workers, true, [&](int worker, i64) { work(worker); });
  if (host_thread_limit() < space.concurrency()) {
    for (int worker = 0; worker < workers; ++worker) work(worker);
    return;
  }
  const AllThreadsRun all_threads;
  std::vector<std::exception_ptr> failures(static_cast<std::size_t>(workers));
  Kokkos::parallel_for(label, Kokkos::RangePolicy<HostSpace>(space, 0, workers).set_chunk_size(1), [&](int worker) {
    const StandardArithmetic arithmetic;
    try {
      work(worker);
    } catch (...) {
      failures[static_cast<std::size_t>(worker)] = std::current_exception();
    }
  });
  space.fence();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

/// Runs task(worker, index) for each index, handing the next one to whichever worker is free.
template <class HostSpace, class Task>
void run_tasks(const HostSpace& space, const char* label, int workers, i64 count, const Task& task) {
  if (schedule_model != nullptr && workers > 1) return schedule_model->run(workers, count, false, task);
  std::atomic<i64> next = 0;
  run_workers(space, label, static_cast<int>(std::min<i64>(workers, count)), [&](int worker) {
    for (i64 index = next++; index < count; index = next++) task(worker, index);
  });
}

/// The same, but each worker takes its own range of the indices before it helps others. From one call to the next,
/// a task so meets the memory that its worker touched first.
template <class HostSpace, class Task>
void run_tasks_by_range(const HostSpace& space, const char* label, int workers, i64 count, const Task& task) {
  if (schedule_model != nullptr || workers == 1 || count <= workers)
    return run_tasks(space, label, workers, count, task);
  struct alignas(128) Cursor {
    std::atomic<i64> done = 0;
  };
  std::vector<Cursor> cursors(static_cast<std::size_t>(workers));
  run_workers(space, label, workers, [&](int worker) {
    for (int turn = 0; turn < workers; ++turn) {
      const int owner = (worker + turn) % workers;
      const i64 first = part_start(count, workers, owner), length = part_start(count, workers, owner + 1) - first;
      std::atomic<i64>& done = cursors[static_cast<std::size_t>(owner)].done;
      while (done.load(std::memory_order_relaxed) < length) {
        if (const i64 next = done++; next < length) task(worker, first + next);
      }
    }
  });
}

/// The same on the host's threads, whatever the back end.
template <class Task>
void run_host_tasks(const char* label, int workers, i64 count, const Task& task) {
  run_tasks(Kokkos::DefaultHostExecutionSpace(), label, workers, count, task);
}

/// GPU threads share this many sets of counters.
inline constexpr int kDeviceCounterSets = 256;

/// Calls `body` on strips that cover [0, count). On a CPU each worker has one range, and takes it in order.
template <class Body>
void for_each_strip(const Context& context, const char* label, i64 count, const Body& body) {
#if SCATTER_ON_GPU
  Kokkos::parallel_for(
      label, Range(context.space, 0, count),
      KOKKOS_LAMBDA(i64 row) { body(Strip{row, 1, static_cast<int>(row % kDeviceCounterSets)}); });
#else
  const int workers = context.workers_for(count);
  run_workers(context.space, label, workers, [&](int worker) {
    const i64 last = part_start(count, workers, worker + 1);
    for (i64 first = part_start(count, workers, worker); first < last; first += kStripRows)
      body(Strip{first, strip_rows(first, last), worker});
  });
#endif
}

/// Calls body(i) for each i in [0, count).
template <class Body>
void for_each_index(const Context& context, const char* label, i64 count, const Body& body) {
  for_each_strip(
      context, label, count, KOKKOS_LAMBDA(Strip strip) {
        for (i64 i = strip.first; i < strip.first + strip.n; ++i) body(i);
      });
}

/// The same where each call is so much work that even a few are worth sharing among threads.
template <class Body>
void for_each_task(const Context& context, const char* label, i64 count, const Body& body) {
#if SCATTER_ON_GPU
  for_each_index(context, label, count, body);
#else
  run_tasks(context.space, label, context.workers, count, [&](int /*worker*/, i64 i) { body(i); });
#endif
}

template <class T>
void fill(const Context& context, T* values, i64 count, T value) {
  for_each_index(context, "scatter::fill", count, KOKKOS_LAMBDA(i64 i) { values[i] = value; });
}

/// A flag that any thread of a kernel can raise.
class Flag {
 public:
  Flag() = default;
  Flag(const Context& context, Buffer& buffer) {
    const i64 lowered = 0;
    word_ = context.upload(buffer, "a flag", &lowered, 1);
  }

  /// A flag that was made without a buffer stays lowered.
  SCATTER_INLINE void raise() const {
    if (word_ != nullptr) Kokkos::atomic_exchange(word_, i64{1});
  }
  [[nodiscard]] bool is_raised(const Context& context) const {
    return word_ != nullptr && context.download(word_, 1)[0] != 0;
  }

 private:
  i64* word_ = nullptr;
};

}  // namespace scatter
