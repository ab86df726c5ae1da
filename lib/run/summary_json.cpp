#include <nlohmann/json.hpp>

#include "core/machine.hpp"
#include "core/names.hpp"
#include "core/runtime.hpp"
#include "run/compare/compare.hpp"
#include "run/summary.hpp"

namespace scatter {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(Number number) {
  return with_type(number.type, [&]<class T>(T) { return Json(number.as<T>()); });
}

void add_outcome(Json& json, const ResultOutcome& result, const Workload& workload) {
  const Counts& counts = result.counts;
  json["digest"] = result.digest;
  json["total"] = json_of(result.overview.total());
  json["least"] = result.overview.finite_cells() > 0 ? json_of(result.overview.least()) : Json();
  json["greatest"] = result.overview.finite_cells() > 0 ? json_of(result.overview.greatest()) : Json();
  json["rows_dropped"] = counts.dropped();
  json["rows_missing"] = counts.missing;
  json["rows_cut"] = counts.cut;
  json["rows_skipped"] = counts.skipped;
  json["rows_outside"] = counts.outside;
  json["rows_resumed"] = result.rows_resumed;
  if (std::holds_alternative<HistogramOptions>(workload)) {
    json["below"] = counts.below;
    json["above"] = counts.above;
    json["nan"] = counts.nan;
  }
  if (std::holds_alternative<DepositOptions>(workload)) json["weight_lost"] = counts.weight_lost;
  if (!result.comparison) return;
  json["strategies"] = to_json(result.comparison->strategies);
  if (result.comparison->contention) json["contention"] = to_json(*result.comparison->contention);
}

}  // namespace

std::string summary_json(const Outcome& outcome) {
  const RunPlan& plan = outcome.plan;
  const bool stopped = outcome.status == Outcome::Status::stopped;
  Json json;
  json["status"] = std::array{"done", "checked", "part", "stopped"}.at(static_cast<std::size_t>(outcome.status));
  json[stopped ? "checkpoint" : "output"] = outcome.file.string();
  if (plan.job.report && outcome.status == Outcome::Status::done) json["report"] = plan.job.report->string();
  if (!stopped) json["replaced"] = outcome.replaces;
  json["notes"] = outcome.notes;
  json["files"] = outcome.inputs.size();
  json["rows"] = outcome.rows;
  json["rows_done"] = outcome.rows_done;
  json["chunk_rows"] = plan.chunk_rows;
  json["memory_needed"] = plan.bytes_needed;
  json["memory_limit"] = plan.resources.host.bytes;
  json["back_end"] = back_end_name();
  json["threads"] = plan.resources.threads;
  json["ranks"] = outcome.ranks;
  json["machine"] = {{"cpu", cpu_name()}, {"cores", core_count()}};
  if (runs_on_gpu()) json["machine"]["gpu"] = gpu_name();
  if (plan.job.compare) json["timed_threads"] = runs_on_gpu() ? 0 : thread_counts(plan).back();
  if (outcome.status != Outcome::Status::checked) json["seconds"] = outcome.seconds;
  for (std::size_t k = 0; k < plan.results.size(); ++k) {
    const ResultSpec& spec = plan.job.results[k];
    const ResultPlan& planned = plan.results[k];
    Json& result = json["results"][spec.name];
    result["kind"] = kind_name(spec);
    result["strategy"] = name_of(spec.settings.strategy);
    result["shape"] = shape_of(plan.job, planned.workload);
    result["dtype"] = name_of(dtype_of(planned.workload));
    result["rows"] = planned.rows;
    result["memory_needed"] = planned.bytes;
    result["divided"] = planned.divided();
    if (k < outcome.results.size()) add_outcome(result, outcome.results[k], planned.workload);
  }
  // A name need not be UTF-8, and may hold characters that a terminal would obey.
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace scatter
