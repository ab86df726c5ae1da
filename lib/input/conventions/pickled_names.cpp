#include "input/conventions/pickled_names.hpp"

#include <charconv>

#include "text/text.hpp"

namespace scatter::input {
namespace {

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
  std::vector<std::string> names;
  if (!pickle.starts_with("(l")) return {};
  // Each instruction is one letter. Those that take an argument have the rest of their line.
  for (pickle.remove_prefix(2); !pickle.starts_with('.');) {
    if (pickle.starts_with('a')) {
      pickle.remove_prefix(1);
      continue;
    }
    const std::size_t end = pickle.find('\n');
    if (end == std::string_view::npos || end == 0) return {};
    const std::string_view argument = pickle.substr(1, end - 1);
    switch (pickle[0]) {
      case 'p': break;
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
    pickle.remove_prefix(end + 1);
  }
  return names;
}

}  // namespace scatter::input
