#include "output/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <scatter/error.hpp>

#include "core/names.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"

namespace scatter {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array kTrials{std::pair{"repeats", &StrategyFigures::repeats},
                             std::pair{"threads", &StrategyFigures::threads},
                             std::pair{"shuffles", &StrategyFigures::shuffles}};

/// JSON has no infinity, so the largest number stands for it.
constexpr double kLargest = std::numeric_limits<double>::max();

double real_in(const Json& number) { return number == kLargest ? HUGE_VAL : number.get<double>(); }

Json to_json(const StrategyFigures& figures) {
  if (!figures.applies()) return {{"not_applicable", figures.not_applicable}};
  Json entry{{"variant", figures.variant},
             {"digest", figures.digest},
             {"seconds", figures.timing().median},
             {"seconds_min", figures.timing().least},
             {"seconds_max", figures.timing().greatest}};
  for (const Timing& timing : figures.timings) {
    entry["seconds_by_threads"][std::to_string(timing.threads)] = timing.median;
    entry["range_by_threads"][std::to_string(timing.threads)] = {timing.least, timing.greatest};
  }
  entry["rows_per_second"] = std::min(kLargest, figures.rows_per_second);
  entry["max_ulps"] = figures.max_ulps;
  entry["max_abs_error"] = std::min(kLargest, figures.max_abs_error);
  if (figures.max_relative_error) entry["max_relative_error"] = std::min(kLargest, *figures.max_relative_error);
  entry["extra_bytes"] = figures.extra_bytes;
  for (const auto& [name, member] : kTrials) {
    const std::optional<Agreement>& agreement = figures.*member;
    entry["distinct"][name] = agreement ? Json(agreement->results) : Json();
    entry["runs"][name] = agreement ? Json(agreement->runs) : Json();
  }
  return entry;
}

std::vector<Timing> timings_in(const Json& entry) {
  if (!entry.contains("seconds_by_threads"))
    return {{0, entry.at("seconds"), entry.at("seconds_min"), entry.at("seconds_max")}};
  std::vector<Timing> timings;
  for (const auto& [threads, median] : entry.at("seconds_by_threads").items()) {
    const Json& range = entry.at("range_by_threads").at(threads);
    timings.push_back({Json::parse(threads), median, range.at(0), range.at(1)});
  }
  return timings;
}

StrategyFigures figures_in(const std::string& strategy, const Json& entry) {
  constexpr auto kNames = names(Strategy{});
  StrategyFigures figures{static_cast<Strategy>(std::ranges::find(kNames, strategy) - kNames.begin()),
                          entry.value("not_applicable", "")};
  if (!figures.applies()) return figures;
  figures.variant = entry.at("variant");
  figures.digest = entry.value("digest", "");
  figures.timings = timings_in(entry);
  figures.rows_per_second = entry.at("rows_per_second");
  figures.max_ulps = entry.at("max_ulps");
  figures.max_abs_error = real_in(entry.at("max_abs_error"));
  if (entry.contains("max_relative_error")) figures.max_relative_error = real_in(entry.at("max_relative_error"));
  figures.extra_bytes = entry.at("extra_bytes");
  for (const auto& [name, member] : kTrials) {
    if (const Json& count = entry.at("distinct").at(name); !count.is_null())
      figures.*member = Agreement{count, entry.contains("runs") ? entry.at("runs").at(name).get<int>() : 0};
  }
  return figures;
}

}  // namespace

bool StrategyFigures::reproducible() const {
  return applies() && std::ranges::all_of(kTrials, [&](const auto& trial) {
           return (this->*trial.second).value_or(Agreement{}).results == 1;
         });
}

std::vector<StrategyFigures> Comparison::ranked() const {
  std::vector<StrategyFigures> order = strategies;
  std::erase_if(order, [](const StrategyFigures& figures) { return !figures.applies(); });
  std::ranges::sort(order, {}, [](const StrategyFigures& figures) { return figures.timing().median; });
  return order;
}

std::size_t count_leaders(const std::vector<StrategyFigures>& ranked) {
  std::size_t count = ranked.size();
  // A single timed run has no range, and so tells nothing apart that is within a factor of two.
  const auto reach = [&] { return ranked[0].timing().greatest * (ranked[0].is_timed_once() ? 2 : 1); };
  while (count > 1 && ranked[count - 1].timing().least > reach()) --count;
  return count;
}

Json to_json(const std::vector<StrategyFigures>& strategies) {
  Json json = Json::object();
  for (const StrategyFigures& figures : strategies) json[name_of(figures.strategy)] = to_json(figures);
  return json;
}

Json to_json(const Contention& contention) {
  const auto ratio = [](i64 part, i64 whole) {
    return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0.0;
  };
  return {{"updates", contention.updates},
          {"cells_touched", contention.cells_touched},
          {"updates_per_cell", ratio(contention.updates, contention.cells_touched)},
          {"hottest_updates", contention.hottest},
          {"hottest_share", ratio(contention.hottest, contention.updates)}};
}

void write_comparison(hid_t group, const Comparison& comparison) {
  const auto text = [](const Json& json) { return json.dump(-1, ' ', true, Json::error_handler_t::replace); };
  hdf5::write_attribute(group, "comparison", text(to_json(comparison.strategies)));
  if (comparison.contention) hdf5::write_attribute(group, "contention", text(to_json(*comparison.contention)));
}

std::optional<Comparison> read_comparison(hid_t group) try {
  if (!hdf5::has_attribute(group, "comparison")) return std::nullopt;
  Comparison comparison;
  const Json strategies = Json::parse(hdf5::read_string(group, "comparison"));
  for (const auto& [name, entry] : strategies.items()) comparison.strategies.push_back(figures_in(name, entry));
  if (hdf5::has_attribute(group, "contention")) {
    const Json entry = Json::parse(hdf5::read_string(group, "contention"));
    comparison.contention = {entry.at("updates"), entry.at("cells_touched"), entry.at("hottest_updates")};
  }
  return comparison;
} catch (const Json::exception& error) {
  throw Error("the comparison in " + hdf5::file_name(group) + " is damaged: " + error.what());
}

}  // namespace scatter
