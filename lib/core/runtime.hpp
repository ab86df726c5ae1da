// The back end, for code that is compiled without Kokkos.
#pragma once

#include <cfenv>
#include <functional>
#include <memory>
#include <scatter/error.hpp>
#include <scatter/result.hpp>
#include <string>

#include "core/numbers.hpp"

namespace scatter {

/// Starts Kokkos and stops it again. `node_rank` spreads a node's processes over its GPUs.
class Runtime {
 public:
  Runtime(int threads, int node_rank);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();
};

/// Rounds to nearest and keeps subnormals while it lives, whatever fast-math has done to the thread.
class StandardArithmetic {
 public:
  StandardArithmetic() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  StandardArithmetic(const StandardArithmetic&) = delete;
  StandardArithmetic& operator=(const StandardArithmetic&) = delete;
  ~StandardArithmetic() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

bool runs_on_gpu();
std::string back_end_name();
/// Empty on a CPU.
std::string gpu_name();
std::string kokkos_version();
int host_threads();
/// The most threads that the host's runtime will start, as OMP_THREAD_LIMIT sets it.
int most_host_threads();

/// This process's part of its GPU's free memory when `node_ranks` processes share the node; 0 if unknown.
i64 gpu_memory_share(int node_ranks);

/// Runs task(0) to task(count - 1) on the host's threads, and rethrows the first exception.
void on_host_threads(i64 count, const std::function<void(i64)>& task);

/// Runs `here` on the calling thread, and `meanwhile` on another if there is one.
void side_by_side(const std::function<void()>& here, const std::function<void()>& meanwhile);

/// Rows [first, first + count) of a host column's first component, as float64 or as 64-bit integers. They are in
/// `buffer` unless the column holds them so already.
const void* load_widened(const Column& column, i64 first, int count, void* buffer);

/// Uninitialised host memory that a GPU can read at full speed.
std::shared_ptr<std::byte> allocate_pinned(i64 bytes);

/// The array itself on a CPU, else a copy in host memory.
Array to_host(const Array& array);

/// Carries host columns to the back end's memory. On a CPU they stay where they are.
class Uploader {
 public:
  Uploader();
  Uploader(Uploader&&) noexcept;
  ~Uploader();

  /// The batches in the back end's memory. They stay valid until the call after the next, so one
  /// set can travel while kernels read the one before.
  std::vector<Rows> upload(std::vector<Rows> batches);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace scatter
