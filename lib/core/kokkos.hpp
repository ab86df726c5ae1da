// Kokkos, and every difference between its versions and back ends.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <scatter/error.hpp>

#include "core/numbers.hpp"

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define SCATTER_ON_GPU 1
#else
#define SCATTER_ON_GPU 0
#endif

#define SCATTER_INLINE KOKKOS_FORCEINLINE_FUNCTION

namespace scatter {

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;
using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<i64>>;

inline constexpr bool kOnGpu = SCATTER_ON_GPU != 0;

/// ScatterView's atomic product does not compile in Kokkos 4.6.
inline constexpr bool kScatterViewMultiplies = !kOnGpu;

#if SCATTER_ON_GPU
using PinnedMemory = Kokkos::SharedHostPinnedSpace;
#else
using PinnedMemory = Kokkos::HostSpace;
#endif

template <class T, class Space = Memory>
using Span = Kokkos::View<T*, Space, Kokkos::MemoryUnmanaged>;

#ifdef KOKKOS_ENABLE_OPENMP

/// Kokkos divides a loop among all its threads, and skips the part of any thread that OpenMP does not start.
/// While this object lives, OpenMP starts all that it is asked for. The caller's settings return afterwards.
class AllThreadsRun {
 public:
  AllThreadsRun() {
    if (was_dynamic_) omp_set_dynamic(0);
    if (was_serial_) omp_set_max_active_levels(1);
  }
  AllThreadsRun(const AllThreadsRun&) = delete;
  AllThreadsRun& operator=(const AllThreadsRun&) = delete;
  ~AllThreadsRun() {
    if (was_dynamic_) omp_set_dynamic(1);
    if (was_serial_) omp_set_max_active_levels(0);
  }

 private:
  bool was_dynamic_ = omp_get_dynamic() != 0;
  bool was_serial_ = omp_get_max_active_levels() == 0;
};

/// The most threads that a loop can have: one inside the caller's own parallel region, else OMP_THREAD_LIMIT.
inline int host_thread_limit() { return omp_get_level() > 0 ? 1 : omp_get_thread_limit(); }

#else

struct [[maybe_unused]] AllThreadsRun {};
inline int host_thread_limit() { return 1 << 30; }

#endif

/// For Kokkos's teams, sort and ScatterView, which go wrong on fewer threads than Kokkos started with.
inline void require_all_threads() {
  if (!kOnGpu && host_thread_limit() < Exec().concurrency()) {
    throw UsageError(
        "this strategy needs all of Kokkos's threads, so it cannot run inside an OpenMP parallel region or under a "
        "lower OMP_THREAD_LIMIT");
  }
}

inline void initialize_kokkos(int threads, int device) {
  const AllThreadsRun all_threads;
  threads = std::min(threads, host_thread_limit());
#if KOKKOS_VERSION >= 30700
  Kokkos::InitializationSettings settings;
  settings.set_num_threads(threads).set_disable_warnings(true);
  if (kOnGpu) settings.set_device_id(device);
#else
  Kokkos::InitArguments settings(threads, -1, kOnGpu ? device : -1, true);
#endif
  Kokkos::initialize(settings);
}

/// How many GPUs this process can use; 1 where the back end cannot tell before it starts.
inline int visible_gpus() {
  int count = 1;
#ifdef KOKKOS_ENABLE_CUDA
  if (cudaGetDeviceCount(&count) != cudaSuccess) count = 0;
#endif
  return count;
}

/// Free bytes on the GPU, or 0 if the back end cannot tell.
inline i64 free_gpu_bytes() {
  std::size_t free = 0;
#ifdef KOKKOS_ENABLE_CUDA
  std::size_t total = 0;
  if (cudaMemGetInfo(&free, &total) != cudaSuccess) free = 0;
#endif
  return static_cast<i64>(free);
}

/// The maker's name for the GPU, else that of the back end. Empty on a CPU.
inline std::string name_of_device() {
#ifdef KOKKOS_ENABLE_CUDA
  return Exec().cuda_device_prop().name;
#else
  return kOnGpu ? Exec::name() : "";
#endif
}

/// An instance whose copies overlap the default instance's kernels.
inline Exec transfer_instance() {
#if SCATTER_ON_GPU
  return Kokkos::Experimental::partition_space(Exec(), std::vector<int>{1})[0];
#else
  return {};
#endif
}

/// A read that may race with atomic updates.
template <class T>
SCATTER_INLINE T relaxed_load(T* address) {
#if KOKKOS_VERSION >= 30700
  return Kokkos::atomic_load(address);
#else
  return Kokkos::Impl::atomic_load(address, Kokkos::Impl::memory_order_relaxed);
#endif
}

}  // namespace scatter
