#include <fmt/core.h>

#include <algorithm>

#include "core/names.hpp"
#include "core/runtime.hpp"
#include "run/progress.hpp"
#include "run/summary.hpp"
#include "text/text.hpp"

namespace scatter {
namespace {

std::string counted(i64 count, const std::string& noun) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(static_cast<std::size_t>(at), 1, ',');
  return noun.empty() ? digits : fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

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
    if (count > 0) reasons += fmt::format("{}{} {}", reasons.empty() ? "" : ", ", counted(count, ""), reason);
  };
  add(counts.missing, "missing");
  add(counts.cut, "cut");
  add(counts.skipped, "skipped for NaN");
  add(counts.outside, std::holds_alternative<HistogramSpec>(spec.kind) ? "in no bin" : "out of range");
  std::string text =
      reasons.empty() ? "" : fmt::format("  dropped {}: {}\n", counted(counts.dropped(), "row"), reasons);
  for (std::size_t axis = 0; axis < counts.below.size(); ++axis) {
    if (counts.below[axis] + counts.above[axis] + counts.nan[axis] == 0) continue;
    text +=
        fmt::format("  axis {} ({}): {} below, {} above, {} NaN\n", axis, printable(caption_of(spec, axis).label),
                    counted(counts.below[axis], ""), counted(counts.above[axis], ""), counted(counts.nan[axis], ""));
  }
  if (counts.weight_lost != 0) text += fmt::format("  weight lost through open boundaries: {}\n", counts.weight_lost);
  return text;
}

std::string comparison_text(const Comparison& comparison, const std::string& note) {
  const std::vector<std::vector<std::string>> table = comparison_table(comparison);
  std::vector<std::size_t> widths(table[0].size());
  for (const auto& row : table) {
    // A row's last cell, which may be a long reason, is not padded.
    for (std::size_t k = 0; k + 1 < row.size(); ++k) widths[k] = std::max(widths[k], row[k].size());
  }
  std::string text = "\n";
  for (const auto& row : table) {
    for (std::size_t k = 0; k < row.size(); ++k)
      text += fmt::format("  {:<{}}", row[k], k + 1 < row.size() ? widths[k] : 0);
    text += '\n';
  }
  if (!note.empty()) text += fmt::format("  {}\n", note);
  text += "\n  What ran:\n";
  for (const StrategyFigures& figures : comparison) {
    if (figures.not_applicable.empty())
      text += fmt::format("  {:<{}}  {}\n", name_of(figures.strategy), widths[0], figures.variant);
  }
  return fmt::format("{}\n  {}\n\n", text, comparison_verdict(comparison));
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
                      counted(std::ssize(outcome.inputs), "file"), counted(plan.chunk_rows, ""), workers(outcome));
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
                         counted(outcome.rows_done, ""), counted(outcome.rows, "row"), shown(outcome.file));
    case Outcome::Status::part:
      return fmt::format("{} {}, a part of {}, {}\n", verb, shown(outcome.file), counted(outcome.rows, "row"), cost);
    case Outcome::Status::done: break;
  }
  std::string text;
  for (std::size_t k = 0; k < outcome.results.size(); ++k) {
    const ResultOutcome& result = outcome.results[k];
    text += heading(plan.job, plan.job.results[k], plan.results[k]) + losses(result.counts, plan.job.results[k]);
    if (result.rows_resumed > 0)
      text += fmt::format("  {} came from a checkpoint\n", counted(result.rows_resumed, "row"));
    text += fmt::format("  digest {}\n", result.digest);
    if (!result.comparison.empty())
      text += comparison_text(result.comparison, comparison_note(plan.results[k].workload));
  }
  return text +
         fmt::format("{} {}{} {}\n", verb, shown(outcome.file),
                     plan.job.report ? (outcome.replaces ? " and wrote " : " and ") + shown(*plan.job.report) : "",
                     cost);
}

}  // namespace

std::string summary_text(const Outcome& outcome) {
  std::string text;
  for (const std::string& note : outcome.notes) text += "note: " + printable(note) + "\n";
  return text + printable_lines(outcome_text(outcome));
}

}  // namespace scatter
