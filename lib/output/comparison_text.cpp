#include "output/comparison_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/names.hpp"
#include "output/difference.hpp"
#include "text/figures.hpp"

namespace scatter {
namespace {

std::string rate_text(double per_second) {
  if (per_second >= 0.9995e9) return fmt::format("{:.3g} G", per_second / 1e9);
  return per_second >= 0.9995e6 ? fmt::format("{:.3g} M", per_second / 1e6) : fmt::format("{:.3g} k", per_second / 1e3);
}

std::string agreement_text(const std::optional<Agreement>& agreement) {
  if (!agreement) return "not tried";
  return counted(agreement->results, "result") + (agreement->runs > 0 ? " in " + counted(agreement->runs, "run") : "");
}

/// Where particles spread, `exact` rounds too, relative to their weights. Ulps of a nearly empty cell mean nothing.
bool spreads(const Workload& workload) {
  const auto* deposit = std::get_if<DepositOptions>(&workload);
  return deposit != nullptr && deposit->shape != Shape::ngp;
}

std::string speed_verdict(const std::vector<StrategyFigures>& ranked) {
  const std::string fastest = name_of(ranked[0].strategy);
  if (ranked.size() == 1) return fmt::format("Only {} ran.", fastest);
  if (const std::size_t leaders = count_leaders(ranked); leaders > 1) {
    if (ranked[0].is_timed_once())
      return fmt::format("One timed run is too noisy to rank {}.", names_text(ranked, leaders));
    return fmt::format("The times of {} overlap, so they are too noisy to rank{}.", names_text(ranked, leaders),
                       leaders < ranked.size() ? "; the others are slower" : "");
  }
  return fmt::format("{} is the fastest: the next, {}, takes {} times as long.", fastest, name_of(ranked[1].strategy),
                     figure(ranked[1].timing().median / ranked[0].timing().median, 3));
}

}  // namespace

std::string timing_name(const Timing& timing) {
  return timing.threads > 0 ? counted(timing.threads, "thread") : "time";
}

TextTable speed_table(const Comparison& comparison) {
  const std::vector<StrategyFigures> ranked = comparison.ranked();
  TextTable table{{"strategy"}};
  for (const Timing& timing : ranked.empty() ? std::vector<Timing>(1) : ranked[0].timings)
    table[0].push_back(timing_name(timing));
  table[0].insert(table[0].end(),
                  {table[0].size() > 2 ? "range at " + table[0].back() : "range", "rows/s", "vs sort", "memory"});
  const auto sort = std::ranges::find(ranked, Strategy::sort, &StrategyFigures::strategy);
  for (const StrategyFigures& figures : comparison.strategies) {
    std::vector<std::string>& row = table.emplace_back(1, name_of(figures.strategy));
    if (!figures.applies()) {
      row.push_back("not applicable: " + figures.not_applicable);
      continue;
    }
    for (const Timing& timing : figures.timings) row.push_back(seconds_text(timing.median));
    const Timing& last = figures.timing();
    row.insert(row.end(),
               {seconds_text(last.least) + " to " + seconds_text(last.greatest), rate_text(figures.rows_per_second),
                sort != ranked.end() ? fmt::format("{:.2f}x", sort->timing().median / last.median) : "-",
                format_bytes(figures.extra_bytes)});
  }
  return table;
}

TextTable agreement_table(const Comparison& comparison, const Workload& workload) {
  TextTable table{{"strategy", "run again", "other thread counts", "shuffled rows", "error",
                   spreads(workload) ? "relative" : "ulps"}};
  for (const StrategyFigures& figures : comparison.strategies) {
    if (!figures.applies()) continue;
    std::string scaled = figures.max_ulps == kInfiniteUlps ? "inf" : figure(static_cast<double>(figures.max_ulps), 2);
    if (spreads(workload)) scaled = figures.max_relative_error ? figure(*figures.max_relative_error, 2) : "-";
    table.push_back({name_of(figures.strategy), agreement_text(figures.repeats), agreement_text(figures.threads),
                     agreement_text(figures.shuffles), figure(figures.max_abs_error, 2), scaled});
  }
  return table;
}

TextTable variant_table(const Comparison& comparison) {
  TextTable table{{"strategy", "what ran"}};
  for (const StrategyFigures& figures : comparison.strategies) {
    if (figures.applies()) table.push_back({name_of(figures.strategy), figures.variant});
  }
  return table;
}

std::string error_note(const Workload& workload) {
  return std::string("The error is the greatest difference from exact in any cell and run. ") +
         (spreads(workload)
              ? "The relative error divides a difference by its cell, or by the mean cell if that is greater."
              : "An ulp is the step from one number that the result can hold to the next.");
}

std::string contention_text(const Contention& contention) {
  if (contention.updates == 0) return "No row updates a cell.";
  const auto updates = static_cast<double>(contention.updates), hottest = static_cast<double>(contention.hottest);
  const double per_cell = updates / static_cast<double>(contention.cells_touched);
  std::string meaning = "Threads will seldom meet in a cell, so atomics will hardly wait for each other.";
  if (contention.hottest > 1 && hottest >= updates / 100) {
    meaning = "Atomics on one cell take turns, so they will spend much time waiting, and more with more threads.";
  } else if (contention.cells_touched < 100'000 && per_cell >= 10) {
    meaning = "With so few cells, atomics will often wait for memory that another thread has just changed.";
  } else if (contention.hottest >= 10'000) {
    meaning = "A few threads will seldom meet in a cell, but a GPU's atomics will wait on the busiest ones.";
  }
  return fmt::format("The rows make {} to {}, {} for each on average. The busiest cell gets {} of them. {}",
                     counted(contention.updates, "update"), counted(contention.cells_touched, "cell"),
                     figure(per_cell, 3), percentage(hottest, updates), meaning);
}

std::string names_text(const std::vector<StrategyFigures>& strategies, std::size_t count) {
  std::string text;
  for (std::size_t k = 0; k < count; ++k)
    text += (k == 0 ? "" : (k + 1 < count ? ", " : " and ")) + name_of(strategies[k].strategy);
  return text;
}

std::string verdict(const Comparison& comparison) {
  const std::vector<StrategyFigures> ranked = comparison.ranked();
  if (ranked.empty()) return "None of these strategies applies.";
  std::vector<StrategyFigures> steady = ranked;
  std::erase_if(steady, [](const StrategyFigures& figures) { return !figures.reproducible(); });
  std::string who = "Only " + names_text(steady, steady.size());
  if (steady.empty()) who = "No strategy";
  if (steady.size() == ranked.size()) who = ranked.size() == 1 ? "It" : "Each strategy";
  return fmt::format("{} {} gave the same result in every run.", speed_verdict(ranked), who);
}

}  // namespace scatter
