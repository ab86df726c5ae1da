// From an expression's text to a tree, by Python's grammar.
#pragma once

#include "expression/tokens.hpp"

namespace scatter::expression {

inline constexpr std::size_t kLongestText = 10'000;
/// Each bracket, and each operator of a chain such as a + b + c, is one level.
inline constexpr int kDeepestNesting = 200;

struct Tree {
  /// A `chain` holds comparisons: its operands, with a `symbol` between each two. `a if c else b` is a call of `where`.
  enum class Form : std::uint8_t { number, text, name, list, field, index, call, unary, binary, chain, symbol };
  Form form = Form::number;
  /// The name, text, field, function or operator.
  Token token{};
  std::vector<Tree> parts{};
  /// For a name or a field: what follows it after a slash, if no space does. "0" in Velocities/0.
  std::string step_after{};
  int depth = 1;
  bool in_parentheses = false;
};

/// Throws a Mistake.
Tree parse(const std::string& text);

/// The names that a tree uses, without those of fields and functions.
std::vector<std::string> names_in(const Tree& tree);

}  // namespace scatter::expression
