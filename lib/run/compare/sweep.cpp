#include "run/compare/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "core/runtime.hpp"
#include "output/atomic_file.hpp"
#include "output/overwrite.hpp"
#include "report/report.hpp"
#include "run/compare/compare.hpp"
#include "run/compare/own_scatter.hpp"
#include "run/prepare.hpp"
#include "run/progress.hpp"
#include "text/figures.hpp"

namespace scatter {
namespace {

constexpr std::size_t kMostCases = 10'000;

/// Splits at the commas outside brackets and quotes, so that a value can be a list or an expression.
std::vector<std::string> split_values(const std::string& text) {
  std::vector<std::string> values(1);
  int depth = 0;
  char quote = 0;
  for (const char letter : text) {
    if (quote != 0) {
      if (letter == quote) quote = 0;
    } else if (letter == ',' && depth == 0) {
      values.emplace_back();
      continue;
    } else {
      depth += static_cast<int>(std::ranges::count("([{", letter) - std::ranges::count(")]}", letter));
      if (letter == '"' || letter == '\'') quote = letter;
    }
    values.back() += letter;
  }
  for (std::string& value : values) value.erase(0, value.find_first_not_of(' ')).erase(value.find_last_not_of(' ') + 1);
  return values;
}

Variation parse_variation(const std::string& text) {
  const std::size_t equals = text.find('=');
  const auto refuse = [&](const std::string& reason) { throw UsageError("--vary " + text + ": " + reason); };
  if (equals == std::string::npos) refuse("expected KEY=A,B,C");
  Variation variation{text.substr(0, equals), split_values(text.substr(equals + 1))};
  if (variation.key == "threads")
    refuse("every case is already timed at several counts. To choose them: --set 'compare.threads=[1, 2, 4]'");
  if (variation.key == "strategy")
    refuse("every case already runs all strategies. To choose some: --set 'compare.strategies=[atomic, exact]'");
  if (std::ranges::count(variation.values, "") > 0) refuse("a value is empty; write null to remove the key");
  if (std::set(variation.values.begin(), variation.values.end()).size() < variation.values.size())
    refuse("a value is listed twice");
  return variation;
}

std::vector<SweepCase> combinations_of(const std::vector<Variation>& variations) {
  std::vector<SweepCase> cases(1);
  for (const Variation& variation : variations) {
    if (std::ranges::count(variations, variation.key, &Variation::key) > 1)
      throw UsageError("--vary " + variation.key + " is given twice; list all its values once");
    if (cases.size() * variation.values.size() > kMostCases)
      throw UsageError("--vary gives more than " + counted(kMostCases, "combination") + ", the limit");
    std::vector<SweepCase> longer;
    for (const SweepCase& shorter : cases) {
      for (const std::string& value : variation.values) longer.emplace_back(shorter).values.push_back(value);
    }
    cases = std::move(longer);
  }
  return cases;
}

/// 1, 2, 4 and so on, and `most`.
std::vector<int> doubling_counts(int most) {
  std::vector<int> counts;
  for (int count = 1; count < most && !runs_on_gpu(); count *= 2) counts.push_back(count);
  counts.push_back(most);
  return counts;
}

std::string text_in(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace

Sweeper::Sweeper(SweepRequest request) : request_(std::move(request)) {
  for (const std::string& text : request_.varied) sweep_.variations.push_back(parse_variation(text));
  if (!request_.job) add_default_variations(request_.overrides, sweep_.variations);
  sweep_.cases = combinations_of(sweep_.variations);
  for (const SweepCase& one : sweep_.cases) {
    const Job job = request_.job ? load_job(*request_.job, overrides_of(one)) : OwnScatter(overrides_of(one)).job;
    if (job.compare && !job.compare->threads.empty())
      most_threads_ = std::max(most_threads_, job.compare->threads.back());
  }
  const std::vector<std::string> first = overrides_of(sweep_.cases[0]);
  if (request_.job) sweep_.job = to_yaml(load_job(*request_.job, first));
  sweep_.subject = request_.job ? "The results of " + request_.job->filename().string() + "."
                                : OwnScatter(first).description(sweep_.variations);
}

std::vector<std::string> Sweeper::overrides_of(const SweepCase& one) const {
  std::vector<std::string> overrides = request_.overrides;
  for (std::size_t k = 0; k < one.values.size(); ++k)
    overrides.push_back(sweep_.variations[k].key + "=" + one.values[k]);
  return overrides;
}

void Sweeper::check_paths(bool force) const {
  check_page_overwrite(page_path(), {}, force);
  check_overwrite(csv_path(), {}, true);
  // A table has no room for a mark, so the page beside it tells whether it is still as it was written.
  if (!force && std::filesystem::exists(csv_path()) && !page_vouches_for(text_in(page_path()), text_in(csv_path()))) {
    throw Error(csv_path().string() + " exists and is not as a sweep left it; choose another folder, or pass --force");
  }
}

void Sweeper::run_case(SweepCase& one, RunOptions options, const World& world) const {
  options.show_progress = options.show_progress && sweep_.cases.size() == 1;
  const auto complete = [&](Job& job) {
    if (!job.compare) job.compare.emplace();
    if (job.compare->threads.empty() || runs_on_gpu()) job.compare->threads = doubling_counts(options.threads);
  };
  if (!request_.job) {
    OwnScatter scatter(overrides_of(one));
    complete(scatter.job);
    one.results.emplace_back("scatter", scatter.compare(options, world));
    return;
  }
  Job job = load_job(*request_.job, overrides_of(one));
  complete(job);
  job.checkpoint.reset();
  job.report.reset();
  options.writes_output = false;
  Prepared prepared(std::move(job), options, world);
  for (std::size_t k = 0; k < prepared.plan.results.size(); ++k) {
    Comparison comparison = compare_strategies(prepared.plan, prepared.input, k, options.show_progress);
    prepared.input.require_unchanged();
    one.results.emplace_back(prepared.plan.job.results[k].name, std::move(comparison));
  }
}

const Sweep& Sweeper::run(const RunOptions& options, const World& world) {
  check_paths(options.force);
  {
    Progress progress("sweeping", "cases", std::ssize(sweep_.cases), options.show_progress && sweep_.cases.size() > 1);
    i64 done = 0;
    for (SweepCase& one : sweep_.cases) {
      try {
        run_case(one, options, world);
      } catch (const Error& error) {
        const std::string message = error.what();
        one.failure = message.substr(0, message.find('\n'));
      }
      // What a large case freed must not count against the next one's memory.
      return_free_memory();
      progress.update(++done);
    }
  }
  if (sweep_.result_names().empty()) throw Error("every case failed. The first: " + sweep_.cases[0].failure);

  const std::string csv = sweep_csv(sweep_);
  AtomicFile csv_file(csv_path()), page_file(page_path());
  csv_file.write(csv);
  page_file.write(render_sweep(sweep_, csv));
  csv_file.commit();
  page_file.commit();
  return sweep_;
}

}  // namespace scatter
