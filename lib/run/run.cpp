#include "run/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "run/compare/compare.hpp"
#include "run/feeder.hpp"
#include "run/prepare.hpp"
#include "run/previous_log.hpp"
#include "run/progress.hpp"
#include "run/publish.hpp"
#include "run/signals.hpp"

namespace scatter {
namespace {

class Run {
 public:
  Run(Prepared& prepared, const RunOptions& options, const World& world)
      : prepared_(prepared),
        plan_(prepared.plan),
        options_(options),
        world_(world),
        steps_(spans_of_steps(prepared.input.segments(), plan_.job)),
        position_(prepared.start),
        counts_(plan_.results.size()) {
    if (!world.is_root()) return;
    if (!options.shard) writer_.emplace(plan_.job, Provenance{prepared.input.files(), options.threads, world.size()});
    if (!plan_.job.checkpoint) return;
    // A folder that cannot be written to should show before the work, not after it.
    const AtomicFile trial(prepared.checkpoint);
    for (std::size_t k = 0; k < plan_.results.size(); ++k) {
      if (plan_.results[k].wants_previous())
        logs_.try_emplace(k, prepared.checkpoint, std::get<ScatterOptions>(plan_.results[k].workload));
    }
  }

  Outcome to_the_end() {
    if (!run_steps()) return prepared_.outcome(Outcome::Status::stopped, position_);
    prepared_.input.require_unchanged();
    Outcome outcome = prepared_.outcome(options_.shard ? Outcome::Status::part : Outcome::Status::done, position_);
    if (part_) part_->commit();
    if (!options_.shard) write_output(outcome);
    if (world_.is_root() && plan_.job.checkpoint && !prepared_.checkpoint_is_foreign())
      std::filesystem::remove(prepared_.checkpoint);
    return outcome;
  }

 private:
  enum Pause : i64 { kNone, kSave, kSaveAndStop };

  /// Makes each step's results and hands them to the output or the part. Returns false if a signal came.
  bool run_steps() {
    const auto [first, end] = own_steps();
    if (options_.shard && world_.is_root())
      part_.emplace(prepared_.target, header("part", prepared_.span.end, first, end));
    const std::size_t start = prepared_.resumed ? restore_finished_steps(*prepared_.resumed, first) : first;
    Progress progress("accumulating", "rows", prepared_.span.end - prepared_.start, options_.show_progress);
    for (std::size_t step = start; step < end; ++step) {
      Accumulators accumulators(plan_, step, world_);
      if (!accumulate(step, step == start, accumulators, progress)) return false;
      prepared_.input.release();
      if (options_.shard) accumulators.save(part_);
      for (std::size_t k = 0; k < counts_.size() && !options_.shard; ++k) accumulators.finish(k, writer_, counts_[k]);
    }
    return true;
  }

  /// The steps in which a shard has rows. The first shard takes all, since it brings `initial` to each.
  [[nodiscard]] std::pair<std::size_t, std::size_t> own_steps() const {
    std::size_t first = 0, end = steps_.size();
    while (prepared_.shard.index > 0 && first + 1 < end && steps_[first].end <= prepared_.span.begin) ++first;
    while (prepared_.shard.index > 0 && first + 1 < end && steps_[end - 1].begin >= prepared_.span.end) --end;
    return {first, end};
  }

  bool accumulate(std::size_t step, bool is_first, Accumulators& accumulators, Progress& progress) {
    Feeder feeder(plan_, world_, prepared_.input, accumulators,
                  [&](std::size_t k, const Array& rows) { keep_previous(k, rows); });
    if (is_first && prepared_.resumed) {
      accumulators.load(*prepared_.resumed);
    } else if (prepared_.shard.index == 0) {
      feeder.start();
    }
    const RowSpan span{position_, std::min(steps_[step].end, prepared_.span.end)};
    const bool is_complete =
        run_pass(prepared_.input.segments(), span, plan_, world_, [&](const Chunk& chunk, i64 position) {
          feeder.feed(chunk);
          position_ = position;
          progress.update(position - prepared_.start);
          // Asked even without checkpoints, because this is also where ranks learn of each other's failures.
          const i64 pause = world_.combined(pause_wanted(), Combine::max);
          if (pause == kNone || position == prepared_.span.end) return true;
          feeder.wait();
          save_checkpoint(step, accumulators);
          return pause != kSaveAndStop;
        });
    feeder.wait();
    if (is_complete && std::ranges::any_of(plan_.results, keeps_values, &ResultPlan::workload))
      repeat_passes(span, feeder);
    return is_complete;
  }

  /// For quantiles whose values do not fit the memory.
  void repeat_passes(const RowSpan& span, Feeder& feeder) {
    for (int pass = 2; feeder.next_pass(); ++pass) {
      Progress progress(fmt::format("pass {} for quantiles", pass), "rows", span.end - span.begin,
                        options_.show_progress);
      run_pass(prepared_.input.segments(), span, plan_, world_, [&](const Chunk& chunk, i64 position) {
        feeder.feed(chunk);
        progress.update(position - span.begin);
        return true;
      });
    }
  }

  [[nodiscard]] Pause pause_wanted() const {
    if (!plan_.job.checkpoint) return kNone;
    if (stop_requested()) return kSaveAndStop;
    return world_.is_root() && unsaved_.seconds() >= plan_.job.checkpoint->every_seconds ? kSave : kNone;
  }

  void keep_previous(std::size_t result, const Array& rows) {
    writer_->write_previous(result, rows, rows.first, plan_.results[result].rows);
    if (const auto log = logs_.find(result); log != logs_.end()) log->second.append(rows);
  }

  [[nodiscard]] StateHeader header(const std::string& role, i64 position, std::size_t first_step,
                                   std::size_t end_step) const {
    StateHeader header = prepared_.header(role, position);
    header.first_step = static_cast<i64>(first_step);
    header.end_step = static_cast<i64>(end_step);
    for (std::size_t k = 0; k < counts_.size(); ++k) header.results[k].finished = counts_[k];
    return header;
  }

  /// Finished steps are kept as the output's arrays, or as the part's accumulators.
  void save_checkpoint(std::size_t step, Accumulators& accumulators) {
    prepared_.input.require_unchanged();
    if (world_.is_root() && prepared_.checkpoint_is_foreign()) {
      throw Error(prepared_.checkpoint.string() +
                  " was written by another job while this one ran. Give each job a checkpoint of its own");
    }
    const std::size_t first = options_.shard ? own_steps().first : step;
    std::optional<StateWriter> file;
    if (world_.is_root()) file.emplace(prepared_.checkpoint, header("checkpoint", position_, first, step + 1));
    accumulators.save(file);
    if (!file) return;
    for (std::size_t k = 0; k < counts_.size(); ++k) {
      for (std::size_t finished = first; part_ && finished < step; ++finished)
        file->copy(finished, k, part_->flushed_group(k));
      if (writer_ && !plan_.job.series.empty()) writer_->save_steps(k, file->group(k));
    }
    for (auto& [result, log] : logs_) log.save(file->group(result));
    file->commit();
    unsaved_ = {};
  }

  /// Returns the step that the checkpoint was saved in.
  std::size_t restore_finished_steps(const StateFile& checkpoint, std::size_t first) {
    const auto step = static_cast<std::size_t>(checkpoint.header().end_step - 1);
    for (std::size_t k = 0; k < counts_.size(); ++k) {
      counts_[k] = checkpoint.header().results.at(k).finished;
      for (std::size_t finished = first; part_ && finished < step; ++finished)
        part_->copy(finished, k, checkpoint.group(k));
      if (writer_) writer_->restore_steps(k, checkpoint.group(k));
    }
    for (const auto& entry : logs_) {
      entry.second.replay(checkpoint.group(entry.first), [&](const Array& rows) { keep_previous(entry.first, rows); });
    }
    return step;
  }

  void write_output(Outcome& outcome) {
    for (std::size_t k = 0; k < counts_.size(); ++k) outcome.results.push_back({counts_[k], prepared_.rows_resumed(k)});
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
  std::vector<RowSpan> steps_;
  /// All rows before it have been accumulated.
  i64 position_;
  Stopwatch unsaved_;
  /// On rank 0: the counts of the finished steps, and the file that is being made.
  std::vector<Counts> counts_;
  std::optional<OutputWriter> writer_;
  std::optional<StateWriter> part_;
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
