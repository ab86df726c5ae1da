#include <fmt/core.h>

#include <algorithm>

#include "core/machine.hpp"
#include "core/names.hpp"
#include "core/runtime.hpp"
#include "output/blocks.hpp"
#include "output/comparison_text.hpp"
#include "run/progress.hpp"
#include "run/summary.hpp"
#include "text/figures.hpp"

namespace scatter {
namespace {

/// Relative to the current folder if it lies inside it.
std::string shown(const std::filesystem::path& path) {
  const std::filesystem::path relative = path.lexically_proximate(std::filesystem::current_path());
  return printable((relative.empty() || *relative.begin() == ".." ? path : relative).string());
}

std::string heading(const Job& job, const ResultSpec& spec, const ResultPlan& plan) {
  std::string shape;
  for (const i64 extent : shape_of(job, plan.workload)) shape += (shape.empty() ? "" : " x ") + std::to_string(extent);
  return fmt::format("{}: {} of {} into {} {}, {}\n", spec.name, kind_name(spec), counted(plan.rows, "row"), shape,
                     name_of(dtype_of(plan.workload)), name_of(spec.settings.strategy));
}

std::string losses(const Counts& counts, const ResultSpec& spec) {
  std::string reasons;
  const auto add = [&](i64 count, const char* reason) {
    if (count > 0) reasons += fmt::format("{}{} {}", reasons.empty() ? "" : ", ", grouped(count), reason);
  };
  add(counts.missing, "missing");
  add(counts.cut, "cut");
  add(counts.skipped, "skipped for NaN");
  add(counts.outside, std::holds_alternative<HistogramSpec>(spec.kind) ? "in no bin" : "out of range");
  std::string text =
      reasons.empty()
          ? ""
          : fmt::format("  dropped {} ({}): {}\n", counted(counts.dropped(), "row"),
                        percentage(static_cast<double>(counts.dropped()), static_cast<double>(counts.rows)), reasons);
  for (std::size_t axis = 0; axis < counts.below.size(); ++axis) {
    if (counts.below[axis] + counts.above[axis] + counts.nan[axis] == 0) continue;
    text += fmt::format("  axis {} ({}): ", axis, printable(caption_of(spec, axis).label));
    text += std::get<HistogramSpec>(spec.kind).axes.at(axis).is_categorical()
                ? grouped(counts.above[axis]) + " not listed\n"
                : fmt::format("{} below, {} above, {} NaN\n", grouped(counts.below[axis]), grouped(counts.above[axis]),
                              grouped(counts.nan[axis]));
  }
  if (counts.weight_lost != 0) {
    text += fmt::format("  weight lost through open boundaries: {}\n",
                        lost_weight_text(counts.weight_lost, counts.weight_kept));
  }
  return text;
}

std::string overview_text(const Overview& overview, i64 cells) {
  if (overview.finite_cells() == 0) return cells > 0 ? "  every cell is NaN or infinite\n" : "";
  const i64 others = cells - overview.finite_cells();
  return fmt::format("  total {}; least {}; greatest {}{}\n", figure(overview.total()), figure(overview.least()),
                     figure(overview.greatest()),
                     others > 0 ? "; leaving out " + counted(others, "NaN or infinite cell") : "");
}

std::string comparison_text(const Comparison& comparison, const Workload& workload) {
  const std::string indent = "  ";
  std::string text = "\n" + aligned(speed_table(comparison), indent);
  if (const std::vector<StrategyFigures> ranked = comparison.ranked(); !ranked.empty()) {
    if (const int threads = ranked[0].timing().threads; threads > core_count())
      text += fmt::format("  {} threads share {} here.\n", threads, counted(core_count(), "core"));
    text += "\n" + aligned(agreement_table(comparison, workload), indent) + wrapped(error_note(workload), indent) +
            "\n" + aligned(variant_table(comparison), indent);
  }
  if (comparison.contention) text += "\n" + wrapped(contention_text(*comparison.contention), indent);
  return text + "\n" + wrapped(verdict(comparison), indent) + "\n";
}

std::string workers(const Outcome& outcome) {
  const std::string threads = counted(outcome.plan.resources.threads, "thread");
  return fmt::format("{}, {}", back_end_name(),
                     outcome.ranks > 1 ? fmt::format("{} ranks of {}", outcome.ranks, threads) : threads);
}

std::string plan_text(const Outcome& outcome) {
  const RunPlan& plan = outcome.plan;
  std::string text;
  for (std::size_t k = 0; k < plan.results.size(); ++k) {
    const char* layout = outcome.ranks == 1          ? ""
                         : plan.results[k].divided() ? " on each rank, divided"
                                                     : " on each rank, summed at the end";
    text += heading(plan.job, plan.job.results[k], plan.results[k]);
    text += fmt::format("  accumulators take {}{}\n", format_bytes(plan.results[k].bytes), layout);
  }
  text += fmt::format("reads {} from {}, {} at a time ({})\n", counted(outcome.rows, "row"),
                      counted(std::ssize(outcome.inputs), "file"), grouped(plan.chunk_rows), workers(outcome));
  if (outcome.rows_done > 0)
    text += fmt::format("resumes after {} in the checkpoint\n", counted(outcome.rows_done, "row"));
  text += fmt::format("needs {} of memory{}, and {} allows {}\n", format_bytes(plan.bytes_needed),
                      outcome.ranks > 1 ? " on each rank" : "", plan.resources.host.source,
                      format_bytes(plan.resources.host.bytes));
  return text + fmt::format("would {} {}\n", outcome.replaces ? "replace" : "write", shown(outcome.file));
}

std::string outcome_text(const Outcome& outcome) {
  const char* verb = outcome.replaces ? "replaced" : "wrote";
  const RunPlan& plan = outcome.plan;
  const std::string cost = fmt::format("in {} ({})", format_duration(outcome.seconds), workers(outcome));
  switch (outcome.status) {
    case Outcome::Status::checked: return plan_text(outcome);
    case Outcome::Status::stopped:
      return fmt::format("stopped after {} of {} and saved {}. Run the job again to resume\n",
                         grouped(outcome.rows_done), counted(outcome.rows, "row"), shown(outcome.file));
    case Outcome::Status::part:
      return fmt::format("{} {}, a part of {}, {}\n", verb, shown(outcome.file), counted(outcome.rows, "row"), cost);
    case Outcome::Status::done: break;
  }
  std::string text;
  for (std::size_t k = 0; k < outcome.results.size(); ++k) {
    const ResultOutcome& result = outcome.results[k];
    text += heading(plan.job, plan.job.results[k], plan.results[k]) +
            overview_text(result.overview, cells_of(shape_of(plan.job, plan.results[k].workload))) +
            losses(result.counts, plan.job.results[k]);
    if (result.rows_resumed > 0)
      text += fmt::format("  {} came from a checkpoint\n", counted(result.rows_resumed, "row"));
    text += fmt::format("  digest {}\n", result.digest);
    if (result.comparison) text += comparison_text(*result.comparison, plan.results[k].workload);
  }
  return text +
         fmt::format("{} {}{} {}\n", verb, shown(outcome.file),
                     plan.job.report ? (outcome.replaces ? " and wrote " : " and ") + shown(*plan.job.report) : "",
                     cost);
}

}  // namespace

std::string summary_text(const Sweep& sweep) {
  std::string text = wrapped(printable(sweep.subject), "");
  for (const std::string& result : sweep.result_names()) {
    text += fmt::format("\n{}: median times {}\n{}", printable(result), timed_on(sweep, result),
                        aligned(sweep_table(sweep, result), "  "));
  }
  return text + "\n";
}

std::string summary_text(const Outcome& outcome) {
  std::string text;
  for (const std::string& note : outcome.notes) text += "note: " + printable(note) + "\n";
  return text + printable_lines(outcome_text(outcome));
}

}  // namespace scatter
