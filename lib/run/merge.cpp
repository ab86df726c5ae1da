#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "output/overwrite.hpp"
#include "run/accumulators.hpp"
#include "run/progress.hpp"
#include "run/publish.hpp"

namespace scatter {
namespace {

namespace fs = std::filesystem;

void check_overrides(const std::vector<std::string>& overrides) {
  for (const std::string& text : overrides) {
    const std::string key = text.substr(0, text.find('='));
    if (key != "memory" && key != "compression" && key != "report") {
      throw UsageError(fmt::format("--set {}: a merge can only set memory, compression and report", key));
    }
  }
}

/// Even `force` needs the same job and the same numbers of rows, or some rows would be lost or taken twice.
void check_same_task(const StateFile& part, const StateFile& first, bool force) {
  const StateHeader &own = part.header(), &other = first.header();
  const bool same_rows =
      std::ranges::equal(own.results, other.results, {}, &StateHeader::Result::rows, &StateHeader::Result::rows);
  const bool same_job = own.decodings == other.decodings && own.job.series.size() == other.job.series.size() &&
                        to_yaml({.results = own.job.results}) == to_yaml({.results = other.job.results});
  if (same_job && same_rows && force) return;
  if (const auto stamps = differing_source(own, other); stamps && same_job) {
    throw Error(fmt::format("{} is from other input than {}: one read {}, and the other {}{}", part.path().string(),
                            first.path().string(), stamps->first, stamps->second,
                            same_rows ? ". If these are copies of the same data, pass --force" : ""));
  }
  if (own.fingerprint != other.fingerprint)
    throw Error(
        fmt::format("{} is from another job, or other input, than {}", part.path().string(), first.path().string()));
}

/// Throws unless the parts are those of `first`'s job, each once.
void check_complete(const std::vector<fs::path>& parts, const StateFile& first, bool force) {
  const int count = first.header().shard.count;
  std::map<int, fs::path> seen;
  for (const fs::path& path : parts) {
    const StateFile part(path, "part");
    const Share shard = part.header().shard;
    check_same_task(part, first, force);
    if (shard.count != count) {
      throw Error(fmt::format("{} is one of {} parts, but {} is one of {}", path.string(), shard.count,
                              first.path().string(), count));
    }
    if (!seen.try_emplace(shard.index, path).second) {
      throw Error(fmt::format("part {} of {} is repeated: {} and {}", shard.index, count, seen[shard.index].string(),
                              path.string()));
    }
  }
  std::string missing;
  for (int index = 0, named = 0; index < count && named <= 20; ++index) {
    if (!seen.contains(index))
      missing += (missing.empty() ? "" : ", ") + (named++ < 20 ? std::to_string(index) : "...");
  }
  if (!missing.empty())
    throw Error(fmt::format("{} of the {} parts are here. Missing: {}", seen.size(), count, missing));
}

}  // namespace

Outcome merge_parts(const std::vector<fs::path>& parts, const fs::path& output,
                    const std::vector<std::string>& overrides, const RunOptions& options, const World& world) {
  const Stopwatch clock;
  check_overrides(overrides);
  const StateFile first(parts.at(0), "part", overrides);
  Outcome outcome{.plan = {.job = first.header().job, .stores_state = true},
                  .inputs = first.header().inputs,
                  .file = fs::absolute(output),
                  .replaces = fs::exists(output),
                  .ranks = world.size()};
  RunPlan& plan = outcome.plan;
  plan.job.output = outcome.file;
  // The job's own folder may be on another machine, so its report goes beside the output.
  if (plan.job.report && plan.job.report == StateFile(parts[0], "part").header().job.report) {
    plan.job.report = outcome.file.parent_path() / plan.job.report->filename();
  }
  if (world.is_root()) {
    check_complete(parts, first, options.force);
    std::vector<fs::path> sources = outcome.inputs;
    sources.insert(sources.end(), first.header().sources.begin(), first.header().sources.end());
    sources.insert(sources.end(), parts.begin(), parts.end());
    check_overwrite(plan.job, sources, options.force);
  }

  std::vector<i64> rows;
  for (const StateHeader::Result& result : first.header().results) rows.push_back(result.rows);
  plan.resources = measure_resources(plan.job, options.threads, world);
  fit_to_memory(plan, rows, {}, world);

  std::optional<OutputWriter> writer;
  if (world.is_root()) writer.emplace(plan.job, Provenance{outcome.inputs, options.threads, world.size()});
  outcome.results.resize(rows.size());
  std::vector<std::vector<fs::path>> parts_of_step(plan.job.step_count());
  i64 loads = 0, done = 0;
  for (const fs::path& path : parts) {
    const StateHeader header = StateFile(path, "part").header();
    for (i64 step = header.first_step; step < header.end_step; ++step, ++loads)
      parts_of_step.at(static_cast<std::size_t>(step)).push_back(path);
    for (std::size_t k = 0; k < rows.size(); ++k) outcome.results[k].rows_resumed += header.results.at(k).rows_resumed;
    outcome.rows = outcome.rows_done = std::max(outcome.rows, header.position);
  }
  {
    Progress progress("merging", "parts", loads, options.show_progress);
    for (std::size_t step = 0; step < parts_of_step.size(); ++step) {
      Accumulators accumulators(plan, step, world);
      for (const fs::path& path : parts_of_step[step]) {
        accumulators.load(StateFile(path, "part"));
        progress.update(++done);
      }
      for (std::size_t k = 0; k < rows.size(); ++k) accumulators.finish(k, writer, outcome.results[k].counts);
    }
  }
  if (writer) publish(*writer, outcome);
  outcome.seconds = clock.seconds();
  return outcome;
}

}  // namespace scatter
