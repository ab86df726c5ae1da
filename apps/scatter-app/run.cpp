// run, compare and check: one job file, taken to different lengths.
#include <fmt/core.h>

#include <algorithm>

#include "running.hpp"
#include "startup.hpp"

namespace scatter::app {
namespace {

std::optional<Share> shard_of(const Arguments& arguments) {
  if (!arguments.has("--shard")) return std::nullopt;
  const std::string text = arguments.text("--shard");
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) throw UsageError(fmt::format("--shard: expected I/N, such as 0/8, not '{}'", text));
  const Arguments halves{{{"--shard I", {text.substr(0, slash)}}, {"--shard N", {text.substr(slash + 1)}}}};
  const i64 count = *halves.count("--shard N", 1, 1'000'000);
  return Share{static_cast<int>(*halves.count("--shard I", 0, count - 1)), static_cast<int>(count)};
}

template <auto kWork, bool kCompare = false>
int with_job(const Arguments& arguments) {
  return perform(arguments, [&](RunOptions options, const World& world) {
    options.shard = shard_of(arguments);
    Job job = load_job(arguments.text("JOB"), arguments.list("--set"));
    if (kCompare && !job.compare) job.compare = CompareSpec{};
    const bool lists_threads = job.compare && !job.compare->threads.empty();
    start_runtime(std::max(options.threads, lists_threads ? job.compare->threads.back() : 1));
    return kWork(std::move(job), options, world);
  });
}

std::vector<Option> job_options(bool with_shard) {
  std::vector<Option> options{
      {"JOB", "The job file (YAML)", "", true},
      {"--set", "Set a key of the job; name a list's item by its number", "KEY=VALUE", false, true}};
  if (with_shard)
    options.push_back({"--shard", "Take share I (from 0) of N of the rows, and write a part for merge", "I/N"});
  return with_running_options(options);
}

}  // namespace

Command run_command() {
  return {"run", "Compute a job's results and write its output file",
          "scatter-app run job.yaml\n"
          "scatter-app run job.yaml --set results.density.cells=512 --threads 8\n"
          "mpiexec -n 4 scatter-app run job.yaml",
          job_options(true), with_job<run_job>};
}

Command compare_command() {
  return {"compare", "Run a job, then time each strategy and check which give identical results on every run",
          "scatter-app compare job.yaml\n"
          "scatter-app compare job.yaml --set compare.repeats=9 --json",
          job_options(false), with_job<run_job, true>};
}

Command check_command() {
  return {"check", "Check a job and its input, and print the plan and its memory; writes nothing",
          "scatter-app check job.yaml --set memory=4GiB", job_options(true), with_job<check_job>};
}

}  // namespace scatter::app
