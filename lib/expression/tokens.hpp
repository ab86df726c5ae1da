// The words of an expression's text.
#pragma once

#include <scatter/column.hpp>
#include <string>
#include <vector>

namespace scatter::expression {

/// What is wrong at a place in a text, counted in bytes.
struct Mistake {
  std::size_t place = 0;
  std::string reason{};
  /// Whether the text would be wrong with any input.
  bool is_syntax = true;
};

struct Token {
  /// A symbol is an operator, a bracket, a comma or a keyword.
  enum class Kind : std::uint8_t { name, number, text, symbol, end };
  Kind kind = Kind::end;
  std::string text{};
  /// Its first byte, and the one after its last.
  std::size_t begin = 0, end = 0;
  Number number{};
};

/// Ends with a token of the kind `end`. Throws a Mistake.
std::vector<Token> tokens_of(const std::string& text);

/// Whether an expression could use this as a name.
bool is_name(const std::string& text);

/// The reason, and below it the text with a mark under the place.
std::string marked(const std::string& text, const Mistake& mistake);

}  // namespace scatter::expression
