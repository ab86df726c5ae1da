#include "job/number_text.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <memory>

#include "core/numbers.hpp"

namespace scatter {
namespace {

template <class T, class... Base>
std::optional<Number> parse_all(std::string_view text, Base... base) {
  T value{};
  const char *first = std::to_address(text.begin()), *end = first + text.size();
  const auto parsed = std::from_chars(first, end, value, base...);
  if (parsed.ec != std::errc{} || parsed.ptr != end) return std::nullopt;
  return Number(value);
}

}  // namespace

std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (text.starts_with("0x")) return parse_all<u64>(text.substr(2), 16);
  if (const auto number = parse_all<i64>(text)) return number;
  if (const auto number = parse_all<u64>(text)) return number;

  // YAML puts a dot before inf and nan.
  std::string plain(text);
  const std::size_t dot = plain.starts_with('-') ? 1 : 0;
  if (plain.size() == dot + 4 && plain[dot] == '.' && plain.find_first_of("iInN") == dot + 1) plain.erase(dot, 1);
  return parse_all<double>(plain);
}

std::string number_text(Number number) {
  if (number.type == Type::int64) return std::to_string(number.as<i64>());
  if (number.type == Type::uint64) return std::to_string(number.as<u64>());
  const auto value = number.as<double>();
  if (std::isnan(value)) return ".nan";
  if (std::isinf(value)) return value > 0 ? ".inf" : "-.inf";
  std::string text = fmt::format("{}", value);
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

}  // namespace scatter
