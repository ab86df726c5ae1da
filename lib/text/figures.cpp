#include "text/figures.hpp"

#include <fmt/core.h>

#include <cmath>

namespace scatter {
namespace {

/// Puts commas into the whole part of a decimal number.
std::string with_commas(std::string number) {
  const auto first = static_cast<i64>(number.starts_with('-'));
  for (auto at = static_cast<i64>(std::min(number.find('.'), number.size())) - 3; at > first; at -= 3)
    number.insert(static_cast<std::size_t>(at), 1, ',');
  return number;
}

}  // namespace

std::string grouped(i64 count) { return with_commas(std::to_string(count)); }

std::string counted(i64 count, const std::string& noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string figure(Number number, int digits) {
  if (number.type == Type::int64) return grouped(number.as<i64>());
  if (number.type == Type::uint64) return with_commas(std::to_string(number.bits));
  const auto value = number.as<double>();
  const std::string text = fmt::format("{:.{}g}", value, digits);
  if (text.find('e') == std::string::npos) return with_commas(text);
  return std::abs(value) >= 1 && std::abs(value) < 1e9 ? grouped(std::llround(value)) : text;
}

std::string percentage(double part, double whole) {
  const double percent = 100 * part / whole;
  if (percent >= 99.5 && part < whole) return percent < 99.995 ? figure(percent, 4) + "%" : "over 99.99%";
  return figure(percent, 2) + "%";
}

std::string lost_weight_text(double lost, double kept) {
  const bool is_part = std::isfinite(lost + kept) && (kept == 0 || (lost > 0) == (kept > 0)) && lost != 0;
  return figure(lost) + (is_part ? " (" + percentage(std::abs(lost), std::abs(lost + kept)) + ")" : "");
}

std::string seconds_text(double seconds) {
  if (seconds >= 0.9995) return fmt::format("{:.2f} s", seconds);
  return seconds >= 0.9995e-3 ? fmt::format("{:.3g} ms", seconds * 1e3) : fmt::format("{:.3g} us", seconds * 1e6);
}

}  // namespace scatter
