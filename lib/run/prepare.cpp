#include "run/prepare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/names.hpp"
#include "output/overwrite.hpp"
#include "run/automatic.hpp"
#include "run/compare/compare.hpp"
#include "run/fingerprint.hpp"

namespace scatter {
namespace {

namespace fs = std::filesystem;

/// Float `mul` depends on order and integer `mul` does not, so this is asked again once types are known.
void check_shardable(const Job& job, bool types_known) {
  for (const ResultSpec& result : job.results) {
    const auto refuse = [&](const std::string& key, const std::string& reason) {
      throw job_error(job, fmt::format("results.{}.{}", result.name, key), "--shard " + reason);
    };
    if (result.settings.strategy != Strategy::exact) {
      refuse("strategy", "needs the strategy exact, not " + name_of(result.settings.strategy));
    }
    const auto* scatter = std::get_if<ScatterSpec>(&result.kind);
    if (const auto key = automatic_key(result); key && (types_known || result.initial.text.empty())) {
      refuse(*key, fmt::format("needs {} here, since a shard sees only some of the rows",
                               key->ends_with("categories") ? "a list" : "a value"));
    }
    if (keeps_values(workload_of(result)))
      refuse("statistic", "cannot give a median or a quantile, which needs all rows. MPI ranks can share the work");
    if (scatter == nullptr) continue;
    if (scatter->previous) refuse("previous", "cannot give `previous`, which depends on the rows of other shards");
    if ((types_known || !traits_of(scatter->op).rounds) && depends_on_order(workload_of(result))) {
      refuse("op", fmt::format("cannot run {}, which depends on the order of the rows", name_of(scatter->op)));
    }
  }
}

/// The checks that need no input.
RunPlan begin_plan(Job job, const RunOptions& options, const World& world) {
  const Share shard = options.shard.value_or(Share{});
  const std::string task = fmt::format("{} {}\n{}", shard.index, shard.count, world.size() > 1 ? to_yaml(job) : "");
  if (world.broadcast(task) != task) {
    throw UsageError(
        "the ranks were given different jobs or shards. To run independent processes, set SCATTER_MPI=off");
  }
  if (options.shard) {
    if (job.compare) throw job_error(job, "compare", "--shard cannot compare strategies");
    check_shardable(job, false);
  }
  if (job.compare && world.size() > 1)
    throw job_error(job, "compare", "compares strategies in one process; start it without a launcher");
  for (const ResultSpec& result : job.results) {
    if (!job.checkpoint || !keeps_values(workload_of(result))) continue;
    throw job_error(job, "checkpoint",
                    fmt::format("cannot hold the values that the {} of result {} needs. Remove `checkpoint`, or give "
                                "that result a job of its own",
                                name_of(*std::get<HistogramSpec>(result.kind).statistic), result.name));
  }
  const bool stores_state = options.shard || job.checkpoint;
  return {std::move(job), stores_state};
}

}  // namespace

Prepared::Prepared(Job job, const RunOptions& options, const World& world)
    : plan(begin_plan(std::move(job), options, world)),
      input(plan.job),
      shard(options.shard.value_or(Share{})),
      ranks(world.size()),
      span(span_of(input.segments(), shard)),
      start(span.begin) {
  if (options.shard) check_shardable(plan.job, true);
  const auto own_name = [&](const fs::path& path) { return options.shard ? shard_path(path, shard) : path; };
  target = own_name(plan.job.output);
  if (plan.job.checkpoint) checkpoint = own_name(plan.job.checkpoint->file);

  if (world.is_root()) {
    if (options.writes_output) check_paths(options);
    if (options.shard) part_fingerprint_ = fingerprint_of(plan.job, input, FileTimes::ignored);
    if (plan.job.checkpoint) checkpoint_fingerprint_ = fingerprint_of(plan.job, input, FileTimes::included);
  }
  checkpoint_fingerprint_ = world.broadcast(checkpoint_fingerprint_);
  if (world.combined(world.is_root() && fs::exists(checkpoint) ? 1 : 0, Combine::max) == 1) open_checkpoint();

  std::vector<i64> rows(plan.job.results.size());
  for (std::size_t k = 0; k < rows.size(); ++k) rows[k] = input.rows(k);
  plan.resources = measure_resources(plan.job, options.threads, world);
  // Fitting before the search too sizes its chunks, and refuses a hopeless job without reading it.
  fit_to_memory(plan, rows, input.segments(), world);
  if (plan.job.compare) check_room_to_compare(plan, input);
  if (std::ranges::any_of(plan.job.results,
                          [](const ResultSpec& result) { return automatic_key(result).has_value(); })) {
    find_automatic_values(plan, input, world, options.show_progress);
    input.release();
    fit_to_memory(plan, rows, input.segments(), world);
    if (plan.job.compare) check_room_to_compare(plan, input);
  }
}

void Prepared::check_paths(const RunOptions& options) const {
  std::vector<fs::path> sources;
  for (const input::SourceFile& source : input.sources()) sources.push_back(source.stamp.path);
  if (options.shard) {
    check_overwrite(target, sources, options.force, "part");
  } else {
    check_overwrite(plan.job, sources, options.force);
  }
  if (!checkpoint.empty()) check_overwrite(checkpoint, sources, true);
}

void Prepared::open_checkpoint() {
  const StateHeader& saved = resumed.emplace(checkpoint, "checkpoint").header();
  const bool same_rows = saved.shard.index == shard.index && saved.shard.count == shard.count &&
                         saved.position >= span.begin && saved.position <= span.end;
  if (const auto stamps = differing_source(saved, header("checkpoint", 0))) {
    throw Error(
        fmt::format("the checkpoint {} is of another job, or the input has changed since: it was made from {}, and "
                    "this job reads {}. Remove it to start afresh",
                    checkpoint.string(), stamps->first, stamps->second));
  }
  if (saved.sources.empty() && !input.decodings().empty()) {
    throw Error(
        fmt::format("the checkpoint {} is of a release that did not decode columns ({}). Remove it to start afresh, or "
                    "set `decode: false` to go on with the stored numbers",
                    checkpoint.string(), *input.decodings().begin()));
  }
  if (saved.fingerprint != checkpoint_fingerprint_ || !same_rows) {
    throw Error(
        fmt::format("the checkpoint {} is of another job, or the input has changed since. Remove it to start afresh",
                    checkpoint.string()));
  }
  start = saved.position;
  copy_automatic_values(plan.job, saved.job);
}

bool Prepared::checkpoint_is_foreign() const {
  if (!fs::exists(checkpoint)) return false;
  try {
    return StateFile(checkpoint, "checkpoint").header().fingerprint != checkpoint_fingerprint_;
  } catch (const Error&) {
    return true;
  }
}

i64 Prepared::rows_resumed(std::size_t result) const { return rows_in(input.segments(), {span.begin, start}, result); }

StateHeader Prepared::header(const std::string& role, i64 position) const {
  StateHeader header{role,          plan.job, role == "part" ? part_fingerprint_ : checkpoint_fingerprint_,
                     input.files(), shard,    position};
  for (std::size_t k = 0; k < plan.results.size(); ++k) {
    header.results.push_back({plan.results[k].rows, rows_resumed(k), plan.results[k].settings.share.count});
  }
  for (const input::SourceFile& source : input.sources()) {
    header.sources.push_back(source.stamp.path);
    header.source_stamps.push_back(source.stamp.text());
  }
  header.decodings.assign(input.decodings().begin(), input.decodings().end());
  return header;
}

Outcome Prepared::outcome(Outcome::Status status, i64 position) const {
  return {.status = status,
          .plan = plan,
          .inputs = input.files(),
          .file = status == Outcome::Status::stopped ? checkpoint : target,
          .replaces = fs::exists(target),
          .ranks = ranks,
          .rows = span.end - span.begin,
          .rows_done = position - span.begin,
          .notes = input.notes()};
}

Outcome check_job(Job job, const RunOptions& options, const World& world) {
  const Prepared prepared(std::move(job), options, world);
  return prepared.outcome(Outcome::Status::checked, prepared.start);
}

}  // namespace scatter
