#include "expression/functions.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <set>

#include "expression/elementary.hpp"
#include "expression/operations.hpp"

namespace scatter::expression {
namespace {

using Scalars = std::vector<Scalar>;

Function scalar_function(std::size_t count, const std::function<Scalar(const Scalars&)>& operation) {
  return {count, [operation](const Arguments& arguments) { return by_component(arguments, operation); }};
}

Function elementary_function(Elementary function, std::size_t count = 1) {
  return scalar_function(count, [function](const Scalars& scalars) {
    Components reals;
    Expression fault;
    for (const Scalar& x : scalars) reals.push_back(to_real(x.value)), fault = both_faults(fault, x.fault);
    return Scalar{elementary(function, reals), fault};
  });
}

void require_vectors(const char* function, const Arguments& arguments, int components = 0) {
  for (const Formula& one : arguments) {
    if (one.is_vector && one.components() == (components > 0 ? components : arguments[0].components())) continue;
    throw Unsuited{fmt::format(
        "{} takes vectors{}", function,
        components > 0 ? " of three components" : (arguments.size() > 1 ? " of equal length" : ", such as [a, b, c]"))};
  }
}

/// From the first component to the last.
Scalar sum_of(const Formula& vector) {
  Scalar sum = vector.at(0);
  for (std::size_t k = 1; k < vector.values.size(); ++k) sum = arithmetic("+", sum, vector.at(k));
  return sum;
}

Formula dot(const Arguments& vectors) {
  require_vectors("dot", vectors);
  return formula_of({sum_of(combined("*", vectors[0], vectors[1]))}, false);
}

Formula norm(const Arguments& vectors) {
  require_vectors("norm", vectors);
  return formula_of({square_root(sum_of(combined("**", vectors[0], constant_formula(2))))}, false);
}

Formula cross(const Arguments& vectors) {
  require_vectors("cross", vectors, 3);
  const auto product = [&](std::size_t i, std::size_t j) {
    return arithmetic("*", vectors[0].at(i % 3), vectors[1].at(j % 3));
  };
  Scalars components;
  for (std::size_t k = 0; k < 3; ++k)
    components.push_back(arithmetic("-", product(k + 1, k + 2), product(k + 2, k + 1)));
  return formula_of(components, true);
}

Formula choice(const Arguments& arguments) {
  require_condition(arguments[0]);
  return by_component(arguments, [](const Scalars& x) { return where(x[0], x[1], x[2]); });
}

std::map<std::string, Function> all_functions() {
  std::map<std::string, Function> all{
      {"abs", scalar_function(1, [](const Scalars& x) { return absolute(x[0]); })},
      {"sqrt", scalar_function(1, [](const Scalars& x) { return square_root(x[0]); })},
      {"floor", scalar_function(1, [](const Scalars& x) { return rounded(x[0], false); })},
      {"ceil", scalar_function(1, [](const Scalars& x) { return rounded(x[0], true); })},
      {"int", scalar_function(1, [](const Scalars& x) { return truncated(x[0]); })},
      {"minimum", scalar_function(2, [](const Scalars& x) { return extreme(false, x[0], x[1]); })},
      {"maximum", scalar_function(2, [](const Scalars& x) { return extreme(true, x[0], x[1]); })},
      {"where", {3, choice}},
      {"isnan", scalar_function(1, [](const Scalars& x) { return compare("!=", x[0], x[0]); })},
      {"isfinite", scalar_function(1, [](const Scalars& x) { return is_finite(x[0]); })},
      {"xor", {2, [](const Arguments& x) { return combined("xor", x[0], x[1]); }}},
      {"offset",
       scalar_function(
           3, [](const Scalars& x) { return wrapped_around(arithmetic("-", as_kind(x[0], Kind::real), x[1]), x[2]); })},
      {"dot", {2, dot}},
      {"norm", {1, norm}},
      {"cross", {2, cross}}};
#define SCATTER_ENTRY(name, bound, arguments) all[#name] = elementary_function(Elementary::name, arguments);
  SCATTER_ELEMENTARY(SCATTER_ENTRY)
  for (const std::string name : {"sin", "cos", "tan", "tan2", "sinh", "tanh"}) all["arc" + name] = all.at("a" + name);
  all["pow"] = {2, [](const Arguments& x) { return combined("**", x[0], x[1]); }};
  return all;
}

}  // namespace

const std::map<std::string, Function>& functions() {
  static const std::map<std::string, Function> all = all_functions();
  return all;
}

const std::map<std::string, Formula>& constants() {
  // CODATA 2022, in SI.
  static const std::map<std::string, Formula> all{
      {"pi", constant_formula(std::numbers::pi, "")},        {"inf", constant_formula(HUGE_VAL, "")},
      {"nan", constant_formula(std::nan(""), "")},           {"True", formula_of({{truth(true)}}, false)},
      {"False", formula_of({{truth(false)}}, false)},        {"const.c", constant_formula(299792458.0, "")},
      {"const.e", constant_formula(1.602176634e-19, "")},    {"const.eV", constant_formula(1.602176634e-19, "")},
      {"const.m_e", constant_formula(9.1093837139e-31, "")}, {"const.m_p", constant_formula(1.67262192595e-27, "")},
      {"const.k_B", constant_formula(1.380649e-23, "")},     {"const.G", constant_formula(6.67430e-11, "")},
      {"const.h", constant_formula(6.62607015e-34, "")}};
  return all;
}

Formula by_component(const Arguments& arguments, const std::function<Scalar(const Scalars&)>& operation) {
  std::size_t width = 1;
  bool is_vector = false;
  for (const Formula& one : arguments) {
    if (width > 1 && one.values.size() > 1 && one.values.size() != width)
      throw Unsuited{fmt::format("vectors of {} and {} components cannot be combined", width, one.values.size())};
    width = std::max(width, one.values.size());
    is_vector = is_vector || one.is_vector;
  }
  Scalars results;
  std::vector<std::string> axes;
  for (std::size_t k = 0; k < width; ++k) {
    Scalars scalars;
    std::set<std::string> named;
    for (const Formula& one : arguments) {
      scalars.push_back(one.at(k));
      if (one.values.size() == width && !one.axes[k].empty()) named.insert(one.axes[k]);
    }
    results.push_back(operation(scalars));
    axes.push_back(named.size() == 1 ? *named.begin() : "");
  }
  Formula formula = formula_of(results, is_vector);
  formula.axes = axes;
  return formula;
}

void require_condition(const Formula& operand) {
  if (operand.is_complement) throw Unsuited{kComplementIsNoCondition};
}

void require_integers(const std::string& symbol, const Formula& operand) {
  if (operand.at(0).is_real())
    throw Unsuited{
        fmt::format("'{}' takes integers or conditions, but gets a float. A comparison beside it needs parentheses, "
                    "and / and ** give floats",
                    symbol)};
}

Formula combined(const std::string& symbol, const Formula& a, const Formula& b) {
  if (symbol == "xor" || symbol.find_first_of("<>&|") == 0) require_integers(symbol, a), require_integers(symbol, b);
  Formula result = by_component({a, b}, [&](const Scalars& x) { return arithmetic(symbol, x[0], x[1]); });
  result.is_complement =
      (symbol == "|" && (a.is_complement || b.is_complement)) || (symbol == "&" && a.is_complement && b.is_complement);
  return result;
}

}  // namespace scatter::expression
