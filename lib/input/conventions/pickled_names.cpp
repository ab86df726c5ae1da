#include "input/conventions/pickled_names.hpp"

#include <charconv>
#include <map>

#include "text/text.hpp"

namespace scatter::input {
namespace {

constexpr std::size_t kLongestName = 4096;

/// Python 3 writes Latin-1 with \uXXXX and \UXXXXXXXX. Python 2 writes bytes, with \xXX, \\ and \'.
std::string unescaped(std::string_view text, bool is_unicode) {
  std::string name;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char mark = text[at] == '\\' && at + 1 < text.size() ? text[at + 1] : '\0';
    const std::size_t digits = is_unicode ? (mark == 'u' ? 4 : (mark == 'U' ? 8 : 0)) : (mark == 'x' ? 2 : 0);
    unsigned code = static_cast<unsigned char>(text[at]);
    if (digits > 0 && at + 2 + digits <= text.size()) {
      std::from_chars(&text[at + 2], &text[at + 2] + digits, code, 16);
      at += 1 + digits;
    } else if (mark != '\0' && !is_unicode) {
      code = static_cast<unsigned char>(text[++at]);
    }
    name += is_unicode ? utf8_of(code) : std::string(1, static_cast<char>(code));
  }
  return as_utf8(name);
}

}  // namespace

std::vector<std::string> pickled_names(std::string_view pickle) {
  if (!pickle.starts_with("(l")) return {};
  std::vector<std::string> names;
  std::map<std::string_view, std::string> remembered;
  std::size_t tuple_start = 0;
  // Each instruction is one letter. Those that take an argument have the rest of their line.
  for (pickle.remove_prefix(2); !pickle.starts_with('.');) {
    if (pickle.empty()) return {};
    const char instruction = pickle[0];
    const bool has_argument = std::string_view("a(t").find(instruction) == std::string_view::npos;
    const std::size_t end = has_argument ? pickle.find('\n', 1) : 0;
    if (end == std::string_view::npos) return {};
    const std::string_view argument = pickle.substr(1, has_argument ? end - 1 : 0);
    pickle.remove_prefix(end + 1);
    switch (instruction) {
      case 'a': break;
      case '(': tuple_start = names.size(); break;
      case 't':
        if (tuple_start >= names.size()) return {};
        for (; names.size() > tuple_start + 1; names.pop_back()) names[names.size() - 2] += "/" + names.back();
        break;
      case 'p': remembered[argument] = names.empty() ? "" : names.back(); break;
      case 'g': names.push_back(remembered[argument]); break;
      case 'V': names.push_back(unescaped(argument, true)); break;
      case 'S':
        if (argument.size() < 2) return {};
        names.push_back(unescaped(argument.substr(1, argument.size() - 2), false));
        break;
      case 'I':
      case 'F':
      case 'L': names.emplace_back(argument.substr(0, argument.find('L'))); break;
      default: return {};
    }
    // A pickle can repeat a name that it has remembered, and so double it again and again.
    if (!names.empty() && names.back().size() > kLongestName) return {};
  }
  return names;
}

std::string pickled_entry(std::string_view pickle, const std::string& key) {
  // The key, a line that remembers it, and then the value.
  const std::size_t at = pickle.find("V" + key + "\np");
  const std::size_t value = at == std::string_view::npos ? at : pickle.find('\n', at + key.size() + 2);
  if (value == std::string_view::npos || !pickle.substr(value).starts_with("\nV")) return "";
  return unescaped(pickle.substr(value + 2, pickle.find('\n', value + 1) - value - 2), true);
}

}  // namespace scatter::input
