#include "text/text.hpp"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <iterator>
#include <numeric>
#include <sstream>
#include <utility>

namespace scatter {
namespace {

/// Controls, and the characters that break a line or change the direction of writing.
bool controls_display(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

std::string escape_controls(std::string_view text, bool keep_line_breaks) {
  const std::string valid = as_utf8(text);
  std::string safe;
  for (auto next = valid.begin(); next != valid.end();) {
    const char32_t code = utf8::next(next, valid.end());
    if (!controls_display(code) || (keep_line_breaks && code == '\n')) {
      safe += utf8_of(code);
    } else {
      const auto number = static_cast<unsigned>(code);
      safe += code < 0x100 ? fmt::format("\\x{:02x}", number) : fmt::format("\\u{:04x}", number);
    }
  }
  return safe;
}

std::size_t edit_distance(const std::string& from, const std::string& to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t k = 1; k < row.size(); ++k) {
      const std::size_t replaced = diagonal + (letter == to[k - 1] ? 0 : 1);
      diagonal = row[k];
      row[k] = std::min({replaced, row[k] + 1, row[k - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::optional<std::string> nearest_name(const std::string& typed, const std::vector<std::string>& names) {
  constexpr std::size_t kLongest = 60;
  const std::string start = lower_case(typed.substr(0, kLongest));
  std::optional<std::string> nearest;
  std::size_t least = std::min<std::size_t>(start.size() / 2, 2 + start.size() / 8) + 1;
  for (const std::string& name : names) {
    const std::size_t distance = edit_distance(start, lower_case(name.substr(0, 2 * kLongest)));
    if (!name.empty() && distance < least) least = distance, nearest = name;
  }
  return nearest;
}

bool is_utf8(std::string_view text) { return utf8::is_valid(text.begin(), text.end()); }

std::string utf8_of(char32_t code) {
  const bool is_character = code < 0xd800 || (code >= 0xe000 && code <= 0x10ffff);
  std::string text;
  utf8::append(is_character ? code : U'\ufffd', std::back_inserter(text));
  return text;
}

std::string as_utf8(std::string_view text) {
  std::string valid;
  for (auto next = text.begin(); next != text.end();) {
    const auto invalid = utf8::find_invalid(next, text.end());
    valid.append(next, invalid);
    next = invalid;
    if (next != text.end()) valid += utf8_of(static_cast<unsigned char>(*next++));
  }
  return valid;
}

std::string printable(std::string_view text) { return escape_controls(text, false); }
std::string printable_lines(std::string_view text) { return escape_controls(text, true); }

std::string aligned(const TextTable& table, const std::string& indent) {
  const auto width_of = [](const std::string& cell) {
    return static_cast<std::size_t>(utf8::unchecked::distance(cell.begin(), cell.end()));
  };
  TextTable safe = table;
  std::vector<std::size_t> widths(table.at(0).size());
  for (std::vector<std::string>& row : safe) {
    for (std::string& cell : row) cell = printable(cell);
    for (std::size_t k = 0; k + 1 < row.size(); ++k) widths[k] = std::max(widths[k], width_of(row[k]));
  }
  std::string text;
  for (const std::vector<std::string>& row : safe) {
    text += indent;
    for (std::size_t k = 0; k < row.size(); ++k)
      text += row[k] + (k + 1 < row.size() ? std::string(widths[k] + 2 - width_of(row[k]), ' ') : "\n");
  }
  return text;
}

std::string wrapped(const std::string& paragraph, const std::string& indent) {
  constexpr std::size_t kColumns = 100;
  std::string text, line;
  std::istringstream words(paragraph);
  for (std::string word; words >> word;) {
    if (!line.empty() && indent.size() + line.size() + word.size() >= kColumns)
      text += indent + std::exchange(line, "") + '\n';
    line += (line.empty() ? "" : " ") + word;
  }
  return line.empty() ? text : text + indent + line + '\n';
}

std::string listed(const std::vector<std::string>& names) {
  constexpr std::size_t kShown = 24;
  std::string text = names.empty() ? "nothing" : names.front();
  for (std::size_t k = 1; k < std::min(names.size(), kShown); ++k) text += ", " + names[k];
  return printable(names.size() > kShown ? fmt::format("{} and {} more", text, names.size() - kShown) : text);
}

}  // namespace scatter
