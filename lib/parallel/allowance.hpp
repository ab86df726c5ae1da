// What this process may use of its machine.
#pragma once

#include <optional>
#include <string>

#include "parallel/world.hpp"

namespace scatter {

/// The positive number that an environment variable begins with.
std::optional<i64> count_in_environment(const char* name);

/// OMP_NUM_THREADS, else this rank's share of the cores that affinity and the cgroup allow. Collective.
int default_threads(const World& world);

struct MemoryLimit {
  i64 bytes = 0;
  /// Who set it, such as "the cgroup".
  std::string source{};
};

/// This rank's share of what the cgroup, Slurm or the machine allows, whichever is least.
MemoryLimit default_memory(const World& world);

/// Has the allocator take few addresses, if `ulimit -v` limits them. Call it before any thread starts.
void spare_address_space();

/// How large the resident size may grow under `ulimit -v`.
i64 address_space_room();

/// Gives the system what the allocator keeps of freed memory.
void return_free_memory();

/// The resident size of this process now.
i64 resident_bytes();

}  // namespace scatter
