#include "run/compare/own_scatter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/runtime.hpp"
#include "generate/random.hpp"
#include "job/number_text.hpp"
#include "run/compare/trials.hpp"
#include "text/figures.hpp"

namespace scatter {
namespace {

constexpr const char* kJob = R"(
input: rows
output: sums
compare: {repeats: 3, shuffles: 0}
results: {scatter: {kind: scatter, index: index, values: values}}
)";

/// One batch of a Table.
constexpr i64 kMostRows = i64{1} << 31;

double number_in(const std::string& assignment, double least, double most, bool whole) {
  const std::optional<Number> number = parse_number(assignment.substr(assignment.find('=') + 1));
  const double value = number ? number->as<double>() : std::nan("");
  if (!(value >= least && value <= most) || (whole && value != std::floor(value))) {
    throw UsageError(fmt::format("{}: expected a {}number from {} to {}", assignment, whole ? "whole " : "",
                                 figure(static_cast<i64>(least)), figure(static_cast<i64>(most))));
  }
  return value;
}

Table make_rows(const OwnScatter& scatter) {
  Table table;
  const std::vector<std::byte*> columns = table.allocate(
      {.keys = {Column(nullptr, Type::int64, 0)}, .values = Column(nullptr, Type::float64, 0), .count = scatter.rows});
  auto* const index = reinterpret_cast<i64*>(columns.at(0));
  auto* const values = reinterpret_cast<double*>(columns.at(2));
  const i64 parts = host_threads();
  on_host_threads(parts, [&](i64 part) {
    for (i64 row = part_start(scatter.rows, parts, part); row < part_start(scatter.rows, parts, part + 1); ++row) {
      generate::Random random(1, 0, row);
      index[row] = random.uniform() < scatter.crowding ? scatter.slots / 2 : random.below(scatter.slots);
      // A product has all the bits of a double, so that sums of it round.
      const double size = random.uniform();
      values[row] = size * random.centered();
    }
  });
  return table;
}

}  // namespace

OwnScatter::OwnScatter(const std::vector<std::string>& overrides) : rows(runs_on_gpu() ? 16'000'000 : 4'000'000) {
  std::vector<std::string> of_job;
  for (const std::string& assignment : overrides) {
    const std::string key = assignment.substr(0, assignment.find_first_of(".="));
    if (key == "slots") {
      slots = static_cast<i64>(number_in(assignment, 1, kMaxCells, true));
    } else if (key == "rows") {
      rows = static_cast<i64>(number_in(assignment, 1, kMostRows, true));
    } else if (key == "crowding") {
      crowding = number_in(assignment, 0, 1, false);
    } else if (key == "compare" || key == "memory") {
      of_job.push_back(assignment);
    } else {
      throw UsageError(assignment + ": without a job, the keys are slots, crowding, rows, compare and memory");
    }
  }
  job = parse_job(kJob, "the sweep", "/", of_job);
}

std::string OwnScatter::description(const std::vector<Variation>& variations) const {
  const auto fixed = [&](const std::string& key, const std::string& value) {
    return std::ranges::count(variations, key, &Variation::key) > 0
               ? ""
               : fmt::format(" Every case has {} = {}.", key, value);
  };
  return "Sums of random float64 values into slots. Crowding is the fraction of the rows that go to one slot; the "
         "others go to any slot alike." +
         fixed("rows", grouped(rows)) + fixed("slots", grouped(slots)) + fixed("crowding", figure(crowding));
}

Comparison OwnScatter::compare(const RunOptions& options, const World& world) const {
  const Resources resources = measure_resources(job, options.threads, world);
  Experiment experiment{
      .result = {.workload = ScatterOptions{slots}, .settings = {.expected_rows = rows}, .rows = rows},
      .spec = job.compare.value_or(CompareSpec{}),
      .host_bytes = resources.host.bytes};
  // The rows, a shuffled copy with its order, and the exact result.
  const i64 held = rows * (experiment.spec.shuffles > 0 ? 36 : 16) + 8 * slots;
  experiment.room = resources.room() - held;
  experiment.result.settings.threads = experiment.spec.threads.back();
  const i64 bytes = memory_needed(experiment.result.workload, experiment.result.settings, rows, rows);
  if (bytes > experiment.room || resources.base_bytes + held > resources.host.bytes) {
    throw MemoryError(fmt::format("this case needs {} of memory, more than {} allows",
                                  format_bytes(resources.base_bytes + held + bytes),
                                  runs_on_gpu() && bytes > experiment.room ? "the GPU" : resources.host.source));
  }
  return run_trials(experiment, make_rows(*this), options.show_progress ? "comparing" : "");
}

void add_default_variations(const std::vector<std::string>& overrides, std::vector<Variation>& variations) {
  for (const Variation& usual : {Variation{"crowding", {"0", "0.1", "0.5", "0.9"}},
                                 Variation{"slots", {"1", "30", "1000", "30000", "1000000", "16000000"}}}) {
    const bool is_set =
        std::ranges::any_of(overrides, [&](const std::string& text) { return text.starts_with(usual.key + "="); });
    if (!is_set && std::ranges::count(variations, usual.key, &Variation::key) == 0)
      variations.insert(variations.begin(), usual);
  }
}

}  // namespace scatter
