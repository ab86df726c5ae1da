// The functions and constants that an expression can name, and arithmetic on vectors.
#pragma once

#include <map>

#include "expression/formula.hpp"

namespace scatter::expression {

using Arguments = std::vector<Formula>;

struct Function {
  std::size_t arguments;
  /// Throws an Unsuited.
  std::function<Formula(const Arguments&)> apply;
};

/// Why arguments do not suit a function or an operator.
struct Unsuited {
  std::string reason;
};

/// All but `col` and `attr`, which take a text.
const std::map<std::string, Function>& functions();

/// Such as "pi" and "const.c".
const std::map<std::string, Formula>& constants();

/// Applies `operation` to each component in turn. An (N) column or a number meets every component.
Formula by_component(const Arguments& arguments, const std::function<Scalar(const std::vector<Scalar>&)>& operation);

/// An operator of `arithmetic`, by component.
Formula combined(const std::string& symbol, const Formula& a, const Formula& b);

void require_condition(const Formula& operand);
void require_integers(const std::string& symbol, const Formula& operand);

}  // namespace scatter::expression
