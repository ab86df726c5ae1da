#include "expression/tokens.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/numbers.hpp"
#include "text/text.hpp"

namespace scatter::expression {
namespace {

using Kind = Token::Kind;
using Sign = std::pair<std::string_view, std::string_view>;

constexpr std::array<std::string_view, 6> kKeywords{"and", "or", "not", "in", "if", "else"};
/// Longer ones come first.
constexpr std::array<std::string_view, 27> kSymbols{"**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&",
                                                    "||", "+",  "-",  "*",  "/",  "%",  "&",  "|",  "~",
                                                    "!",  "<",  ">",  "(",  ")",  "[",  "]",  ",",  "."};
/// What people type or paste, and what to write for it.
constexpr std::array<Sign, 17> kMistakenSigns{{{"^", "** for a power, or xor(a, b)"},
                                               {"=", "=="},
                                               {":", "an index alone, as in v[0]; all rows are meant anyway"},
                                               {"?", "where(condition, a, b)"},
                                               {"\u2212", "-"},
                                               {"\u2013", "-"},
                                               {"\u00d7", "*"},
                                               {"\u00b7", "*"},
                                               {"\u00b2", "**2"},
                                               {"\u00b3", "**3"},
                                               {"\u2264", "<="},
                                               {"\u2265", ">="},
                                               {"\u2260", "!="},
                                               {"\u201c", "a plain quote"},
                                               {"\u2018", "a plain quote"},
                                               {"\u00a0", "a plain space"},
                                               {"\u200b", "nothing"}}};

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_continuation(char byte) { return (byte & 0xc0) == 0x80; }

const Sign* mistaken_sign(std::string_view rest) {
  const auto* sign = std::ranges::find_if(kMistakenSigns, [&](const Sign& one) { return rest.starts_with(one.first); });
  return sign != kMistakenSigns.end() ? sign : nullptr;
}

/// The length of the letters, digits and underscores that `rest` begins with.
std::size_t word_length(std::string_view rest) {
  std::size_t length = 0;
  for (; length < rest.size() && mistaken_sign(rest.substr(length)) == nullptr; ++length) {
    const auto letter = static_cast<unsigned char>(rest[length]);
    if (letter < 0x80 && std::isalnum(letter) == 0 && letter != '_') break;
  }
  return length;
}

template <class T, class... Base>
bool reads_as(std::string_view text, Number& number, Base... base) {
  T value{};
  const char* const end = std::to_address(text.end());
  const auto [stop, failure] = std::from_chars(std::to_address(text.begin()), end, value, base...);
  number = value;
  return stop == end && failure == std::errc{};
}

Token number_at(std::string_view rest, std::size_t place) {
  const int base = rest.starts_with("0x") || rest.starts_with("0X") ? 16 : (rest.starts_with("0b") ? 2 : 10);
  std::size_t length = word_length(rest);
  if (base == 10 && rest.substr(length).starts_with('.')) length += 1 + word_length(rest.substr(length + 1));
  const bool has_sign = rest.substr(length).starts_with('-') || rest.substr(length).starts_with('+');
  if (base == 10 && has_sign && std::tolower(static_cast<unsigned char>(rest[length - 1])) == 'e')
    length += 1 + word_length(rest.substr(length + 1));

  Token token{Kind::number, std::string(rest.substr(0, length))};
  std::string digits = token.text.substr(base == 10 ? 0 : 2);
  std::erase(digits, '_');
  if (reads_as<u64>(digits, token.number, base) || (base == 10 && reads_as<double>(digits, token.number))) return token;
  throw Mistake{place, fmt::format("'{}' is no number that float64 holds. A product needs its *", token.text)};
}

Token token_at(std::string_view rest, std::size_t place) {
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) return number_at(rest, place);
  if (const std::string_view word = rest.substr(0, word_length(rest)); !word.empty())
    return {std::ranges::count(kKeywords, word) > 0 ? Kind::symbol : Kind::name, std::string(word)};
  if (rest[0] == '"' || rest[0] == '\'') {
    const std::size_t end = rest.find(rest[0], 1);
    if (end == std::string_view::npos) throw Mistake{place, "this quote is never closed"};
    return {Kind::text, std::string(rest.substr(1, end - 1))};
  }
  for (const std::string_view symbol : kSymbols) {
    if (rest.starts_with(symbol)) return {Kind::symbol, std::string(symbol)};
  }
  if (const Sign* sign = mistaken_sign(rest))
    throw Mistake{place, fmt::format("in place of '{}', write {}", sign->first, sign->second)};
  throw Mistake{place,
                fmt::format("'{}' has no meaning in an expression; a name that holds it needs col(\"...\")", rest[0])};
}

}  // namespace

std::vector<Token> tokens_of(const std::string& text) {
  constexpr const char* kBlanks = " \t\r\n";
  std::vector<Token> tokens;
  for (std::size_t place = text.find_first_not_of(kBlanks); place < text.size();
       place = text.find_first_not_of(kBlanks, tokens.back().end)) {
    Token& token = tokens.emplace_back(token_at(std::string_view(text).substr(place), place));
    token.begin = place;
    token.end = place + token.text.size() + (token.kind == Kind::text ? 2 : 0);
  }
  const std::size_t end = tokens.empty() ? 0 : tokens.back().end;
  tokens.push_back({Kind::end, "", end, end});
  return tokens;
}

bool is_name(const std::string& text) {
  return !text.empty() && !is_digit(text[0]) && word_length(text) == text.size() &&
         std::ranges::count(kKeywords, text) == 0;
}

std::string marked(const std::string& text, const Mistake& mistake) {
  constexpr std::size_t kContext = 50;
  std::string line = text;
  std::ranges::replace_if(line, [](char letter) { return letter == '\n' || letter == '\r' || letter == '\t'; }, ' ');
  std::size_t first = mistake.place - std::min(mistake.place, kContext),
              last = std::min(line.size(), mistake.place + kContext);
  while (first > 0 && is_continuation(line[first])) --first;
  while (last < line.size() && is_continuation(line[last])) ++last;
  const std::string before = (first > 0 ? "..." : "") + printable(line.substr(first, mistake.place - first));
  const auto columns = static_cast<std::size_t>(std::ssize(before) - std::ranges::count_if(before, is_continuation));
  return fmt::format("{}\n  {}{}{}\n  {}^", mistake.reason, before,
                     printable(line.substr(mistake.place, last - mistake.place)), last < line.size() ? "..." : "",
                     std::string(columns, ' '));
}

}  // namespace scatter::expression
