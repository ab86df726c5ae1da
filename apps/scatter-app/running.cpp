#include "running.hpp"

#include <sysexits.h>

#include <cstdio>

#include "run/summary.hpp"
#include "startup.hpp"

namespace scatter::app {

std::vector<Option> with_running_options(std::vector<Option> own) {
  own.insert(own.end(), {threads_option(),
                         {"--force", "Replace a file that would be kept; merge parts from copies of the input"},
                         {"--json", "Print one JSON document in place of the summary"},
                         {"-q,--quiet", "Print no progress and no summary"}});
  return own;
}

int perform(const Arguments& arguments, const std::function<Outcome(RunOptions, const World&)>& work) {
  const World& world = start_world();
  const bool quiet = arguments.has("--quiet");
  Outcome outcome;
  world.together([&] {
    outcome = work(
        {.threads = thread_count(arguments), .force = arguments.has("--force"), .show_progress = speaks() && !quiet},
        world);
  });
  const bool stopped = outcome.status == Outcome::Status::stopped;
  if (speaks()) {
    const bool json = arguments.has("--json");
    if (json) std::fputs(summary_json(outcome).c_str(), stdout);
    if (!quiet && (stopped || !json)) std::fputs(summary_text(outcome).c_str(), stopped ? stderr : stdout);
  }
  return stopped ? EX_TEMPFAIL : 0;
}

}  // namespace scatter::app
