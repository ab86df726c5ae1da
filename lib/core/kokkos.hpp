// Kokkos, and every difference between its versions and back ends.
#pragma once

#include <Kokkos_Core.hpp>

#include "core/numbers.hpp"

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

inline void initialize_kokkos(int threads, int device) {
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
