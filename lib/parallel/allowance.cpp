#include "parallel/allowance.hpp"

#include <malloc.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <vector>

namespace scatter {
namespace {

namespace fs = std::filesystem;

/// The cores that the process was given. They are noted before any library starts, because under
/// OMP_PROC_BIND the OpenMP runtime then binds this thread to one of them.
cpu_set_t allowed;
void note_allowed_cores(int, char**, char**) { sched_getaffinity(0, sizeof allowed, &allowed); }
[[gnu::section(".preinit_array"), gnu::used]] void (*const kAtStart)(int, char**, char**) = note_allowed_cores;

/// The numbers that a file begins with. "max", or no such file, gives none.
std::vector<i64> numbers_in(const fs::path& file) {
  std::ifstream stream(file);
  std::vector<i64> numbers;
  for (i64 number = 0; stream >> number;) numbers.push_back(number);
  return numbers;
}

/// This process's cgroup and those above it, in version 2 and in version 1's `controller`.
std::vector<fs::path> cgroup_folders(const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string id, controllers, group;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, group);) {
    if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    folders.push_back(fs::path("/sys/fs/cgroup") / controllers);
    for (const fs::path& step : fs::path(group).relative_path()) folders.push_back(folders.back() / step);
  }
  return folders;
}

i64 cgroup_cores() {
  i64 cores = CPU_SETSIZE;
  for (const fs::path& folder : cgroup_folders("cpu")) {
    std::vector<i64> quota_and_period;
    for (const char* name : {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"}) {
      for (const i64 number : numbers_in(folder / name)) quota_and_period.push_back(number);
    }
    if (quota_and_period.size() == 2 && quota_and_period[0] > 0) {
      cores = std::min(cores, ceil_div(quota_and_period[0], quota_and_period[1]));
    }
  }
  return cores;
}

}  // namespace

std::optional<i64> count_in_environment(const char* name) {
  const char* text = std::getenv(name);
  const i64 count = text != nullptr ? std::strtoll(text, nullptr, 10) : 0;
  return count > 0 ? std::optional(std::min(count, i64{1} << 30)) : std::nullopt;
}

int default_threads(const World& world) {
  std::vector<i64> ranks_on_core(CPU_SETSIZE);
  for (std::size_t core = 0; core < CPU_SETSIZE; ++core) ranks_on_core[core] = CPU_ISSET(core, &allowed) ? 1 : 0;
  world.sum_on_node(ranks_on_core);

  if (const auto chosen = count_in_environment("OMP_NUM_THREADS"))
    return static_cast<int>(std::min<i64>(*chosen, CPU_SETSIZE));
  double share = 1e-6;  // Fractions that add up to a whole core count as one.
  for (std::size_t core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) share += 1 / static_cast<double>(ranks_on_core[core]);
  }
  return static_cast<int>(std::max<i64>(1, std::min(static_cast<i64>(share), cgroup_cores() / world.node_size())));
}

MemoryLimit default_memory(const World& world) {
  // A sixteenth of the machine is left to its system.
  MemoryLimit limit{sysconf(_SC_PHYS_PAGES) / 16 * 15 * sysconf(_SC_PAGESIZE), "the machine"};
  const auto lower_to = [&](i64 bytes, const char* source) {
    if (bytes > 0 && bytes < limit.bytes) limit = {bytes, source};
  };
  lower_to(count_in_environment("SLURM_MEM_PER_NODE").value_or(0) * kMiB, "Slurm");
  lower_to(count_in_environment("SLURM_MEM_PER_CPU").value_or(0) *
               count_in_environment("SLURM_CPUS_ON_NODE").value_or(0) * kMiB,
           "Slurm");
  for (const fs::path& folder : cgroup_folders("memory")) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      for (const i64 bytes : numbers_in(folder / name)) lower_to(bytes, "the cgroup");
    }
  }
  limit.bytes /= world.node_size();
  return limit;
}

void spare_address_space() {
  rlimit limit{};
  // Each thread would otherwise reserve 64 MiB for a heap of its own.
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) mallopt(M_ARENA_MAX, 1);
}

i64 address_space_room() {
  rlimit limit{};
  const std::vector<i64> pages = numbers_in("/proc/self/statm");
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur >> 62 != 0 || pages.size() < 2)
    return std::numeric_limits<i64>::max();
  // Libraries and stacks take addresses that are not resident, and aligning large blocks wastes up to an eighth.
  return (static_cast<i64>(limit.rlim_cur) - (pages[0] - pages[1]) * sysconf(_SC_PAGESIZE)) / 8 * 7;
}

void return_free_memory() { malloc_trim(0); }

i64 resident_bytes() {
  const std::vector<i64> pages = numbers_in("/proc/self/statm");
  return pages.size() > 1 ? pages[1] * sysconf(_SC_PAGESIZE) : 0;
}

}  // namespace scatter
