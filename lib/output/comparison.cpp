#include "output/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "core/names.hpp"
#include "output/difference.hpp"

namespace scatter {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array kReals{std::pair{"seconds", &StrategyFigures::seconds},
                            std::pair{"seconds_min", &StrategyFigures::seconds_min},
                            std::pair{"seconds_max", &StrategyFigures::seconds_max},
                            std::pair{"rows_per_second", &StrategyFigures::rows_per_second},
                            std::pair{"max_abs_error", &StrategyFigures::max_abs_error}};
constexpr std::array kTrials{std::pair{"repeats", &StrategyFigures::distinct_repeats},
                             std::pair{"threads", &StrategyFigures::distinct_threads},
                             std::pair{"shuffles", &StrategyFigures::distinct_shuffles}};

/// JSON has no infinity, so the largest number stands for it.
constexpr double kLargest = std::numeric_limits<double>::max();

std::string rate_text(double per_second) {
  if (per_second >= 0.9995e9) return fmt::format("{:.3g} G", per_second / 1e9);
  return per_second >= 0.9995e6 ? fmt::format("{:.3g} M", per_second / 1e6) : fmt::format("{:.3g} k", per_second / 1e3);
}

std::string trial_text(std::optional<int> distinct) {
  if (!distinct) return "-";
  return *distinct == 1 ? "same" : fmt::format("{} differ", *distinct);
}

std::string ulps_text(u64 ulps) {
  if (ulps == kInfiniteUlps) return "inf";
  return ulps < 1'000'000 ? std::to_string(ulps) : fmt::format("{:.2g}", static_cast<double>(ulps));
}

}  // namespace

std::string seconds_text(double seconds) {
  if (seconds >= 0.9995) return fmt::format("{:.2f} s", seconds);
  return seconds >= 0.9995e-3 ? fmt::format("{:.3g} ms", seconds * 1e3) : fmt::format("{:.3g} us", seconds * 1e6);
}

Json comparison_to_json(const Comparison& comparison) {
  Json json = Json::object();
  for (const StrategyFigures& figures : comparison) {
    Json& entry = json[name_of(figures.strategy)];
    if (!figures.not_applicable.empty()) {
      entry["not_applicable"] = figures.not_applicable;
      continue;
    }
    entry["variant"] = figures.variant;
    for (const auto& [name, member] : kReals) entry[name] = std::min(kLargest, figures.*member);
    entry["max_ulps"] = figures.max_ulps;
    entry["extra_bytes"] = figures.extra_bytes;
    for (const auto& [name, member] : kTrials)
      entry["distinct"][name] = figures.*member ? Json(*(figures.*member)) : Json();
  }
  return json;
}

std::string comparison_to_text(const Comparison& comparison) { return comparison_to_json(comparison).dump(); }

Comparison comparison_from_text(const std::string& text) {
  constexpr auto kNames = names(Strategy{});
  const Json json = Json::parse(text);
  Comparison comparison;
  for (const auto& [strategy, entry] : json.items()) {
    StrategyFigures& figures = comparison.emplace_back();
    figures.strategy = static_cast<Strategy>(std::ranges::find(kNames, strategy) - kNames.begin());
    figures.not_applicable = entry.value("not_applicable", "");
    if (!figures.not_applicable.empty()) continue;
    figures.variant = entry.at("variant");
    for (const auto& [name, member] : kReals) figures.*member = entry.at(name);
    figures.max_ulps = entry.at("max_ulps");
    figures.extra_bytes = entry.at("extra_bytes");
    for (const auto& [name, member] : kTrials) {
      if (const Json& count = entry.at("distinct").at(name); !count.is_null()) figures.*member = count.get<int>();
    }
  }
  return comparison;
}

std::vector<std::vector<std::string>> comparison_table(const Comparison& comparison) {
  const auto sort = std::ranges::find(comparison, Strategy::sort, &StrategyFigures::strategy);
  const bool has_sort = sort != comparison.end() && sort->not_applicable.empty();
  std::vector<std::vector<std::string>> table{{"strategy", "time", "spread", "rows/s", "vs sort", "memory", "repeats",
                                               "threads", "shuffles", "max ulps", "max error"}};
  for (const StrategyFigures& row : comparison) {
    if (!row.not_applicable.empty()) {
      table.push_back({name_of(row.strategy), "not applicable: " + row.not_applicable});
      continue;
    }
    table.push_back({name_of(row.strategy), seconds_text(row.seconds),
                     fmt::format("{:.0f}%", 100 * (row.seconds_max - row.seconds_min) / row.seconds),
                     rate_text(row.rows_per_second),
                     has_sort ? fmt::format("{:.2f}x", sort->seconds / row.seconds) : "-",
                     format_bytes(row.extra_bytes), trial_text(row.distinct_repeats), trial_text(row.distinct_threads),
                     trial_text(row.distinct_shuffles), ulps_text(row.max_ulps),
                     row.max_abs_error >= kLargest ? "inf" : fmt::format("{:.2g}", row.max_abs_error)});
  }
  return table;
}

std::string comparison_note(const Workload& workload) {
  const auto* deposit = std::get_if<DepositOptions>(&workload);
  if (deposit == nullptr || deposit->shape == Shape::ngp) return "";
  return "Ulps are large in nearly empty cells, as exact rounds each share to 2^-50 of its weight: see max error.";
}

std::string comparison_verdict(const Comparison& comparison) {
  const StrategyFigures* fastest = nullptr;
  const StrategyFigures* steady = nullptr;
  for (const StrategyFigures& row : comparison) {
    if (row.not_applicable.empty() && (fastest == nullptr || row.seconds < fastest->seconds)) fastest = &row;
    if (row.reproducible() && (steady == nullptr || row.seconds < steady->seconds)) steady = &row;
  }
  if (fastest == nullptr) return "None of these strategies applies.";
  const std::string name = name_of(fastest->strategy);
  if (steady == nullptr) return name + " is the fastest, and none of these kept its bits in every trial.";
  if (steady == fastest) return name + " is the fastest, and it kept its bits in every trial.";
  return fmt::format(
      "{} is the fastest; {} is the fastest that kept its bits in every trial, at {:.2f} times the time.", name,
      name_of(steady->strategy), steady->seconds / fastest->seconds);
}

}  // namespace scatter
