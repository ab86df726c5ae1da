#include "running.hpp"
#include "startup.hpp"

namespace scatter::app {
namespace {

int merge(const Arguments& arguments) {
  return perform(arguments, [&](const RunOptions& options, const World& world) {
    start_runtime(options.threads);
    const std::vector<std::string> parts = arguments.list("PART");
    return merge_parts({parts.begin(), parts.end()}, arguments.text("--output"), arguments.list("--set"), options,
                       world);
  });
}

}  // namespace

Command merge_command() {
  return {"merge", "Join the parts that run --shard wrote", "scatter-app merge -o result.h5 result.*-of-8.h5",
          with_running_options({{"PART", "All parts of one job, in any order", "", true, true},
                                {"-o,--output", "The output file", "FILE", true},
                                {"--set", "Set the job's memory, compression or report", "KEY=VALUE", false, true}}),
          merge};
}

}  // namespace scatter::app
