#include "run/compare/compare.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/runtime.hpp"
#include "run/compare/trials.hpp"
#include "run/packing.hpp"

namespace scatter {
namespace {

int shuffles_of(const RunPlan& plan, std::size_t result) {
  return depends_on_order(plan.results[result].workload) ? 0 : plan.job.compare->shuffles;
}

/// The memory that a comparison holds throughout: rows, a shuffled copy, `initial` and the exact result.
i64 bytes_held(const RunPlan& plan, Input& input, std::size_t result) {
  const ResultPlan& planned = plan.results[result];
  const i64 table = Table::bytes_needed(input, result);
  const i64 array = 8 * Array{.shape = shape_of(planned.workload)}.size();
  i64 reading = 0;
  for (const Segment& segment : input.segments()) {
    reading = std::max(reading, plan.chunk_rows * (segment.bytes_per_row + 4) + segment.fixed_bytes);
  }
  // The buffers for reading are freed before a shuffle begins.
  return table + std::max(reading, shuffles_of(plan, result) > 0 ? table + 4 * planned.rows : 0) +
         (input.initial_rows(result) >= 0 ? 2 : 1) * array;
}

/// A copy of the column in `storage`, which outlives the input's buffers.
Column copy_of(const Column& column, std::vector<std::byte>& storage) {
  storage.resize(static_cast<std::size_t>(column.rows * row_bytes(column)));
  for (i64 row = 0; row < column.rows; ++row) {
    constexpr u32 kOnlyRow = 0;
    gather(column.slice(row, 1), {&kOnlyRow, 1}, storage.data() + row * row_bytes(column), 0);
  }
  return {storage.data(), column.type, column.rows, column.components};
}

}  // namespace

std::vector<int> thread_counts(const RunPlan& plan) {
  const int all = plan.resources.threads;
  if (runs_on_gpu()) return {all};
  if (!plan.job.compare->threads.empty()) return plan.job.compare->threads;
  return all > 1 ? std::vector{1, all} : std::vector{1};
}

void check_room_to_compare(RunPlan& plan, Input& input) {
  const Resources& resources = plan.resources;
  for (std::size_t k = 0; k < plan.results.size(); ++k) {
    const ResultPlan& result = plan.results[k];
    const i64 held = bytes_held(plan, input, k);
    Settings settings = result.settings;
    settings.strategy = Strategy::exact;
    settings.threads = thread_counts(plan).back();
    const i64 need = held + memory_needed(result.workload, settings, result.rows, result.rows, result.like);
    const i64 on_host = resources.base_bytes + (runs_on_gpu() ? held : need);
    plan.bytes_needed = std::max(plan.bytes_needed, on_host);
    const bool host_too_small = on_host > resources.host.bytes;
    if (!host_too_small && need <= resources.room()) continue;
    throw MemoryError(fmt::format(
        "comparing strategies on result {} needs {} of memory, as it holds all rows at once, and {} allows {}. "
        "What would help: more memory, fewer input files, or `compare.shuffles: 0`",
        plan.job.results[k].name, format_bytes(host_too_small ? on_host : need),
        host_too_small ? resources.host.source : "the GPU",
        format_bytes(host_too_small ? resources.host.bytes : resources.room())));
  }
}

Comparison compare_strategies(const RunPlan& plan, Input& input, std::size_t result, bool show_progress) {
  Experiment experiment{.result = plan.results[result],
                        .spec = *plan.job.compare,
                        .room = plan.resources.room() - bytes_held(plan, input, result),
                        .host_bytes = plan.resources.host.bytes};
  experiment.spec.threads = thread_counts(plan);
  experiment.spec.shuffles = shuffles_of(plan, result);
  const Table table(input, result, plan.chunk_rows);
  std::vector<std::byte> initial;
  if (const auto& constant = plan.job.results[result].initial.constant) experiment.initial = *constant;
  if (const i64 rows = input.initial_rows(result); rows > 0)
    experiment.initial = copy_of(input.read_initial(result, 0, rows), initial);
  input.release();
  return run_trials(experiment, table, show_progress ? "comparing " + plan.job.results[result].name : "");
}

}  // namespace scatter
