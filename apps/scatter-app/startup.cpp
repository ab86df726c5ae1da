#include "startup.hpp"

#include <sys/auxv.h>
#include <unistd.h>

#include <cstdlib>

#include "core/runtime.hpp"
#include "parallel/machine.hpp"

namespace scatter::app {
namespace {

std::optional<World> world;
std::optional<Runtime> runtime;

}  // namespace

void limit_spinning(char** argv) {
  // Bound threads have their cores to themselves, and a new image would inherit this thread's one core.
  for (const char* choice : {"OMP_WAIT_POLICY", "GOMP_SPINCOUNT", "OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY"}) {
    if (std::getenv(choice) != nullptr) return;
  }
  if (runs_on_gpu()) return;
  // If either call fails, the run is only slower.
  if (setenv("GOMP_SPINCOUNT", "3000", 1) != 0) return;
  execv(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), argv);  // NOLINT(performance-no-int-to-ptr)
}

const World& start_world() { return world ? *world : world.emplace(); }

Option threads_option() {
  return {"--threads", "Threads of each process (default: OMP_NUM_THREADS, else its share of the cores)", "N"};
}

int thread_count(const Arguments& arguments) {
  const int fallback = default_threads(start_world());
  return static_cast<int>(arguments.count("--threads", 1, 1024).value_or(fallback));
}

void start_runtime(int threads) {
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
