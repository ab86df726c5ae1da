#include <fmt/core.h>

#include <cmath>
#include <scatter/error.hpp>

#include "commands.hpp"
#include "job/number_text.hpp"

namespace scatter::app {

std::vector<std::string> Arguments::list(const std::string& name) const {
  return has(name) ? given.at(name) : std::vector<std::string>();
}

std::string Arguments::text(const std::string& name, const std::string& fallback) const {
  return has(name) ? given.at(name).back() : fallback;
}

std::optional<double> Arguments::number(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  const std::optional<Number> parsed = parse_number(text(name));
  const double value = parsed ? parsed->as<double>() : -1;
  if (!std::isfinite(value) || value < 0) {
    throw UsageError(fmt::format("{}: expected a number that is not negative, not '{}'", name, text(name)));
  }
  return value;
}

std::optional<i64> Arguments::count(const std::string& name, i64 least, i64 most) const {
  if (!has(name)) return std::nullopt;
  const std::optional<Number> parsed = parse_number(text(name));
  const double value = parsed ? parsed->as<double>() : std::nan("");
  if (value != std::floor(value) || std::abs(value) >= 0x1p63 || parsed->as<i64>() < least ||
      parsed->as<i64>() > most) {
    throw UsageError(fmt::format("{}: expected a whole number from {} to {}, not '{}'", name, least, most, text(name)));
  }
  return parsed->as<i64>();
}

}  // namespace scatter::app
