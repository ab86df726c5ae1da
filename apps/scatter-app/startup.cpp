#include "startup.hpp"

#include <algorithm>

#include "core/runtime.hpp"
#include "parallel/allowance.hpp"

namespace scatter::app {
namespace {

std::optional<World> world;
std::optional<Runtime> runtime;

}  // namespace

const World& start_world() { return world ? *world : world.emplace(); }

Option threads_option() {
  return {"--threads", "Threads of each process (default: OMP_NUM_THREADS, else its share of the cores)", "N"};
}

int thread_count(const Arguments& arguments) {
  const int fallback = default_threads(start_world());
  return std::min(static_cast<int>(arguments.count("--threads", 1, 1024).value_or(fallback)), most_host_threads());
}

void start_runtime(int threads) {
  spare_address_space();
  if (!runtime) runtime.emplace(threads, start_world().node_rank());
}

void start_threads(const Arguments& arguments) {
  if (start_world().size() > 1) throw UsageError("this command runs in one process; start it without a launcher");
  start_runtime(thread_count(arguments));
}

bool speaks() { return !world || world->is_root(); }

void shut_down() {
  runtime.reset();
  world.reset();
}

}  // namespace scatter::app
