// GCC's idle OpenMP threads spin for milliseconds, so one other busy process can slow a run thirty times.
// That runtime reads its settings before `main`, so a shorter spin must be chosen earlier still.
#include <sys/auxv.h>
#include <unistd.h>

#include <cstdlib>
#include <initializer_list>

#include "core/runtime.hpp"

namespace {

[[gnu::constructor(101)]] void limit_spinning(int /*argc*/, [[maybe_unused]] char** argv) {
  // Bound threads have their cores to themselves, and a new image would inherit this thread's one core.
  for (const char* choice : {"OMP_WAIT_POLICY", "GOMP_SPINCOUNT", "OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY"}) {
    if (std::getenv(choice) != nullptr) return;
  }
  // If a call fails, the run is only slower.
  if (scatter::runs_on_gpu() || setenv("GOMP_SPINCOUNT", "3000", 1) != 0) return;
#if defined(__GLIBC__) && !defined(SCATTER_STATIC_GOMP)
  // A shared runtime has already started, so the program starts again, in place. glibc hands constructors `argv`.
  execv(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), argv);  // NOLINT(performance-no-int-to-ptr)
#endif
}

}  // namespace
