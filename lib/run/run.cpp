#include "run/run.hpp"

#include <map>
#include <utility>

#include "run/compare.hpp"
#include "run/feeder.hpp"
#include "run/prepare.hpp"
#include "run/previous_log.hpp"
#include "run/publish.hpp"
#include "run/signals.hpp"
#include "run/stopwatch.hpp"

namespace scatter {
namespace {

class Run {
 public:
  Run(Prepared& prepared, const RunOptions& options, const World& world)
      : prepared_(prepared), plan_(prepared.plan), options_(options), world_(world), accumulators_(plan_, world) {
    if (!world.is_root()) return;
    // A folder that cannot be written to should show before the work, not after it.
    if (options.shard) {
      const AtomicFile trial(prepared.target);
    } else {
      writer_.emplace(plan_.job, Provenance{prepared.input.files(), options.threads, world.size()});
    }
    if (!plan_.job.checkpoint) return;
    const AtomicFile trial(prepared.checkpoint);
    for (std::size_t k = 0; k < plan_.results.size(); ++k) {
      if (plan_.results[k].wants_previous())
        logs_.try_emplace(k, prepared.checkpoint, std::get<ScatterOptions>(plan_.results[k].workload));
    }
  }

  Outcome to_the_end() {
    const i64 position = accumulate();
    prepared_.input.release();
    if (position < prepared_.span.end) return prepared_.outcome(Outcome::Status::stopped, position);

    Outcome outcome = prepared_.outcome(options_.shard ? Outcome::Status::part : Outcome::Status::done, position);
    if (options_.shard) {
      save(prepared_.target, "part", position);
    } else {
      write_output(outcome);
    }
    if (world_.is_root() && plan_.job.checkpoint && !prepared_.checkpoint_is_foreign())
      std::filesystem::remove(prepared_.checkpoint);
    return outcome;
  }

 private:
  enum Pause : i64 { kNone, kSave, kSaveAndStop };

  /// Returns the position reached, which is short of the end if a signal came.
  i64 accumulate() {
    Feeder feeder(plan_, world_, prepared_.input, accumulators_,
                  [&](std::size_t k, const Array& rows) { keep_previous(k, rows); });
    if (prepared_.resumed) {
      resume(*prepared_.resumed);
    } else if (prepared_.shard.index == 0) {
      feeder.start();
    }

    Stopwatch unsaved;
    const auto feed = [&](const Chunk& chunk, i64 position) {
      feeder.feed(chunk);
      // Asked even without checkpoints, because this is also where ranks learn of each other's failures.
      const i64 pause = world_.combined(pause_wanted(unsaved), Combine::max);
      if (pause == kNone || position == prepared_.span.end) return true;
      feeder.wait();
      if (world_.is_root() && prepared_.checkpoint_is_foreign()) {
        throw Error(prepared_.checkpoint.string() +
                    " was written by another job while this one ran. Give each job a checkpoint of its own");
      }
      save(prepared_.checkpoint, "checkpoint", position);
      unsaved = {};
      return pause != kSaveAndStop;
    };
    const Pass pass{options_.show_progress ? "accumulating" : nullptr, {prepared_.start, prepared_.span.end}, feed};
    const i64 reached = run_pass(pass, prepared_.input.segments(), plan_, world_);
    feeder.wait();
    return reached;
  }

  [[nodiscard]] Pause pause_wanted(const Stopwatch& unsaved) const {
    if (!plan_.job.checkpoint) return kNone;
    if (stop_requested()) return kSaveAndStop;
    return world_.is_root() && unsaved.seconds() >= plan_.job.checkpoint->every_seconds ? kSave : kNone;
  }

  void keep_previous(std::size_t result, const Array& rows) {
    writer_->write_previous(result, rows, rows.first, plan_.results[result].rows);
    if (const auto log = logs_.find(result); log != logs_.end()) log->second.append(rows);
  }

  void resume(const StateFile& checkpoint) {
    accumulators_.load(checkpoint);
    for (const auto& entry : logs_) {
      entry.second.replay(checkpoint.group(entry.first), [&](const Array& rows) { keep_previous(entry.first, rows); });
    }
  }

  void save(const std::filesystem::path& path, const std::string& role, i64 position) {
    prepared_.input.require_unchanged();
    std::optional<StateWriter> file;
    if (world_.is_root()) file.emplace(path, prepared_.header(role, position));
    accumulators_.save(file);
    for (auto& [result, log] : logs_) log.save(file->group(result));
    if (file) file->commit();
  }

  void write_output(Outcome& outcome) {
    prepared_.input.require_unchanged();
    for (std::size_t k = 0; k < plan_.results.size(); ++k) {
      outcome.results.push_back({accumulators_.finish(k, writer_), prepared_.rows_resumed(k)});
    }
    for (std::size_t k = 0; plan_.job.compare && k < plan_.results.size(); ++k) {
      outcome.results[k].comparison = compare_strategies(plan_, prepared_.input, k, options_.show_progress);
      prepared_.input.require_unchanged();
    }
    if (writer_) publish(*writer_, outcome);
  }

  Prepared& prepared_;
  const RunPlan& plan_;
  const RunOptions& options_;
  const World& world_;
  Accumulators accumulators_;
  /// On rank 0.
  std::optional<OutputWriter> writer_;
  std::map<std::size_t, PreviousLog> logs_;
};

}  // namespace

Outcome run_job(Job job, const RunOptions& options, const World& world) {
  const Stopwatch clock;
  if (job.checkpoint) catch_stop_signals();
  Prepared prepared(std::move(job), options, world);
  try {
    Outcome outcome = Run(prepared, options, world).to_the_end();
    outcome.seconds = clock.seconds();
    return outcome;
  } catch (const AgreedError&) {
    throw;
  } catch (const Error&) {
    // A file that changes under the reader looks damaged, and the change is the real cause.
    prepared.input.require_unchanged();
    throw;
  }
}

}  // namespace scatter
