// Cuts that no number can pass.
#include <fmt/core.h>

#include <limits>
#include <map>

#include "job/job.hpp"
#include "job/number_text.hpp"

namespace scatter {
namespace {

/// One end of the numbers that pass. A long double holds every int64, uint64 and double.
struct Limit {
  long double value;
  bool excluded = false;
  std::string text{};
};

}  // namespace

void check_cuts(const ResultSpec& result) {
  constexpr long double kInfinity = std::numeric_limits<long double>::infinity();
  std::map<std::string, std::pair<Limit, Limit>> limits;
  for (std::size_t k = 0; k < result.cuts.size(); ++k) {
    if (result.cuts[k].is_condition) continue;
    const Cut& cut = result.settings.where[k];
    auto& [lower, upper] = limits.try_emplace(result.cuts[k].text, Limit{-kInfinity}, Limit{kInfinity}).first->second;
    const auto narrow = [](Limit& limit, int side, const char* key, const std::optional<Number>& bound, bool excluded) {
      if (!bound) return;
      const auto value = bound->as<long double>();
      if (side * value > side * limit.value || (value == limit.value && excluded))
        limit = {value, excluded, fmt::format("'{}: {}'", key, number_text(*bound))};
    };
    narrow(lower, 1, "above", cut.above, true);
    narrow(lower, 1, "at_least", cut.at_least, false);
    narrow(lower, 1, "equals", cut.equals, false);
    narrow(upper, -1, "equals", cut.equals, false);
    narrow(upper, -1, "at_most", cut.at_most, false);
    narrow(upper, -1, "below", cut.below, true);
    if (lower.value < upper.value || (lower.value == upper.value && !lower.excluded && !upper.excluded)) continue;
    const char* both = lower.text.empty() || upper.text.empty() ? "" : " and ";
    throw OptionError(fmt::format("where.{}", k),
                      fmt::format("no value of {} can pass {}{}{}; a row must meet every bound", result.cuts[k].text,
                                  lower.text, both, upper.text));
  }
}

}  // namespace scatter
