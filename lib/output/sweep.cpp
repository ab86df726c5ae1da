#include "output/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/names.hpp"
#include "job/number_text.hpp"
#include "output/comparison_text.hpp"
#include "text/figures.hpp"

namespace scatter {
namespace {

using Cells = std::vector<std::string>;

std::string csv_cell(const std::string& text) {
  std::string cell = printable(text);
  // A spreadsheet runs a cell that starts with one of these, and shows one that starts with ' as text.
  const std::size_t first = cell.find_first_not_of(' ');
  if (first != std::string::npos && cell.find_first_of("=+-@") == first && !parse_number(cell)) cell.insert(0, "'");
  // Some spreadsheets split at semicolons.
  if (cell.find_first_of("\",;") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

constexpr std::array kColumns{"result",        "strategy",      "threads",       "seconds",     "digest",
                              "seconds_min",   "seconds_max",   "extra_bytes",   "same_result", "max_ulps",
                              "max_abs_error", "cells_touched", "hottest_share", "note"};

/// The cells between `values` and `note` that `known` does not give stay empty.
std::string csv_line(const Cells& values, Cells known, const std::string& note) {
  known.resize(kColumns.size() - 1);
  known.insert(known.begin(), values.begin(), values.end());
  std::string line;
  for (const std::string& cell : known) line += csv_cell(cell) + ',';
  return line + csv_cell(note) + '\n';
}

std::string csv_lines(const Cells& values, const std::string& result, const Comparison& comparison) {
  const auto text = [](auto number) { return fmt::format("{}", number); };
  const Contention contention = comparison.contention.value_or(Contention{});
  const double hottest_share =
      static_cast<double>(contention.hottest) / static_cast<double>(std::max<i64>(contention.updates, 1));
  std::string lines;
  for (const StrategyFigures& figures : comparison.strategies) {
    const std::string strategy = name_of(figures.strategy);
    if (!figures.applies()) lines += csv_line(values, {result, strategy}, "not applicable: " + figures.not_applicable);
    for (const Timing& timing : figures.timings) {
      lines += csv_line(
          values,
          {result, strategy, text(timing.threads), text(timing.median), timing.digest, text(timing.least),
           text(timing.greatest), text(figures.extra_bytes), text(figures.reproducible()), text(figures.max_ulps),
           text(figures.max_abs_error), text(contention.cells_touched), text(hottest_share)},
          "");
    }
  }
  return lines;
}

std::string fastest_text(const Comparison& comparison) {
  const std::vector<StrategyFigures> ranked = comparison.ranked();
  if (ranked.size() < 2) return ranked.empty() ? "-" : name_of(ranked[0].strategy);
  if (const std::size_t leaders = count_leaders(ranked); leaders > 1)
    return "too noisy: " + names_text(ranked, leaders);
  return fmt::format("{}, by {:.1f}x", name_of(ranked[0].strategy),
                     ranked[1].timing().median / ranked[0].timing().median);
}

}  // namespace

const Comparison* SweepCase::find(const std::string& result) const {
  const auto found = std::ranges::find(results, result, &std::pair<std::string, Comparison>::first);
  return found != results.end() ? &found->second : nullptr;
}

std::vector<std::string> Sweep::result_names() const {
  std::vector<std::string> names;
  for (const SweepCase& one : cases) {
    for (const auto& [name, comparison] : one.results) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

std::string sweep_csv(const Sweep& sweep) {
  Cells keys;
  for (const Variation& variation : sweep.variations) keys.push_back(variation.key);
  std::string csv = csv_line(keys, {kColumns.begin(), kColumns.end()}, kColumns.back());
  for (const SweepCase& one : sweep.cases) {
    for (const auto& [result, comparison] : one.results) csv += csv_lines(one.values, result, comparison);
    if (!one.failure.empty()) csv += csv_line(one.values, {}, "failed: " + one.failure);
  }
  return csv;
}

std::string timed_on(const Sweep& sweep, const std::string& result) {
  std::set<int> counts;
  for (const SweepCase& one : sweep.cases) {
    const Comparison* comparison = one.find(result);
    for (const StrategyFigures& figures : comparison != nullptr ? comparison->ranked() : std::vector<StrategyFigures>())
      counts.insert(figures.timing().threads);
  }
  if (counts.size() != 1) return "at each case's highest thread count";
  return *counts.begin() > 0 ? "on " + counted(*counts.begin(), "thread") : "on the GPU";
}

TextTable sweep_table(const Sweep& sweep, const std::string& result) {
  std::vector<Strategy> shown = all_choices<Strategy>();
  const auto figures_of = [&](const SweepCase& one, Strategy strategy) -> const StrategyFigures* {
    const Comparison* comparison = one.find(result);
    if (comparison == nullptr) return nullptr;
    const auto found = std::ranges::find(comparison->strategies, strategy, &StrategyFigures::strategy);
    return found != comparison->strategies.end() && found->applies() ? &*found : nullptr;
  };
  std::erase_if(shown, [&](Strategy strategy) {
    return std::ranges::none_of(sweep.cases,
                                [&](const SweepCase& one) { return figures_of(one, strategy) != nullptr; });
  });

  TextTable table(1);
  for (const Variation& variation : sweep.variations) table[0].push_back(variation.key);
  for (const Strategy strategy : shown) table[0].push_back(name_of(strategy));
  table[0].emplace_back("fastest");
  for (const SweepCase& one : sweep.cases) {
    Cells& row = table.emplace_back(one.values);
    const Comparison* comparison = one.find(result);
    if (comparison == nullptr) {
      row.push_back(one.failure.empty() ? "not in this case" : "failed: " + one.failure);
      continue;
    }
    for (const Strategy strategy : shown) {
      const StrategyFigures* figures = figures_of(one, strategy);
      row.push_back(figures != nullptr ? seconds_text(figures->timing().median) : "-");
    }
    row.push_back(fastest_text(*comparison));
  }
  return table;
}

}  // namespace scatter
