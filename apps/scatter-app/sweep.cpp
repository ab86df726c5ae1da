#include "run/compare/sweep.hpp"

#include <fmt/core.h>

#include "commands.hpp"
#include "run/progress.hpp"
#include "run/summary.hpp"
#include "startup.hpp"

namespace scatter::app {
namespace {

int sweep(const Arguments& arguments) {
  const Stopwatch clock;
  const World& world = start_world();
  if (world.size() > 1) throw UsageError("a sweep runs in one process; start it without a launcher");
  SweepRequest request{
      .overrides = arguments.list("--set"), .varied = arguments.list("--vary"), .folder = arguments.text("--output")};
  if (arguments.has("JOB")) request.job = arguments.text("JOB");
  Sweeper sweeper(request);
  const RunOptions options{.threads = thread_count(arguments),
                           .force = arguments.has("--force"),
                           .show_progress = !arguments.has("--quiet")};
  start_runtime(std::max(options.threads, sweeper.most_threads()));
  const Sweep& measured = sweeper.run(options, world);
  if (!arguments.has("--quiet")) {
    fmt::print("{}wrote {} and {} in {}\n", summary_text(measured), printable(sweeper.page_path().string()),
               printable(sweeper.csv_path().string()), format_duration(clock.seconds()));
  }
  return 0;
}

}  // namespace

Command sweep_command() {
  return {"sweep",
          "Compare the strategies over a range of settings, and draw the curves",
          "scatter-app sweep -o sweep\n"
          "scatter-app sweep job.yaml --vary results.density.cells=64,128,256 -o sweep",
          {{"JOB", "The job file. Without one, the sweep makes scatters of many sizes and degrees of crowding"},
           {"--vary", "Compare at each of these values of a key, and at each combination of several", "KEY=A,B,C",
            false, true},
           {"--set", "Set a key for all cases", "KEY=VALUE", false, true},
           {"-o,--output", "The folder for sweep.html and sweep.csv", "FOLDER", true},
           threads_option(),
           {"--force", "Replace files that would be kept"},
           {"-q,--quiet", "Print no progress and no summary"}},
          sweep};
}

}  // namespace scatter::app
