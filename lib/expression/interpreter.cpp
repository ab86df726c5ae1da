#include "expression/interpreter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "expression/functions.hpp"
#include "text/text.hpp"

namespace scatter::expression {
namespace {

using Form = Tree::Form;
using Scalars = std::vector<Scalar>;

/// Levels of expressions and `let` names together, which the stack must hold.
constexpr int kDeepestEvaluation = 2 * kDeepestNesting;

template <class Map>
std::vector<std::string> keys_of(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

std::string suggestion(const std::string& typed, const std::vector<std::string>& names) {
  const auto name = nearest_name(typed, names);
  return name && *name != typed ? fmt::format(". Did you mean '{}'?", printable(*name)) : "";
}

/// Whether a text is several plain names, numbers or stars with slashes between them.
bool looks_like_path(const std::string& text) {
  std::string letters = "/" + text + "/";
  for (std::size_t star = 0; (star = letters.find("/*/")) != std::string::npos;) letters.erase(star, 2);
  std::erase(letters, '/');
  return text.find('/') != std::string::npos && is_name("_" + letters);
}

const std::string& only_text(const Tree& call) {
  if (call.parts.size() == 1 && call.parts[0].form == Form::text) return call.parts[0].token.text;
  throw Mistake{call.token.begin, fmt::format("{0} takes one path in quotes, as in {0}(\"/a/b\")", call.token.text)};
}

Formula vector_of(const Arguments& items) {
  if (std::ssize(items) > kMaxComponents)
    throw Unsuited{fmt::format("a vector has {} components at most", kMaxComponents)};
  Scalars scalars;
  for (const Formula& item : items) {
    if (item.values.size() > 1) throw Unsuited{"the items of a vector cannot be vectors"};
    scalars.push_back(item.at(0));
  }
  Formula vector = formula_of(scalars, true);
  for (std::size_t k = 0; k < items.size(); ++k) vector.axes[k] = items[k].axes[0];
  return vector;
}

Formula joined(bool all, const Formula& a, const Formula& b) {
  require_condition(a);
  require_condition(b);
  return by_component({a, b}, [=](const Scalars& x) { return logical(all, x[0], x[1]); });
}

Formula prefixed(const std::string& symbol, const Formula& operand) {
  if (symbol == "+") return operand;
  if (symbol == "~") require_integers(symbol, operand);
  if (symbol == "not" || symbol == "!") require_condition(operand);
  const auto operation = symbol == "-" ? negative : (symbol == "~" ? inverted : logical_not);
  Formula result = by_component({operand}, [=](const Scalars& x) { return operation(x[0]); });
  result.is_complement = symbol == "~" && result.at(0).kind() != Kind::truth && !operand.is_complement;
  return result;
}

/// The greatest number of names on a way from this one down. `depths` has 0 for those that are being looked at.
int depth_of(const std::string& name, const Definitions& definitions, std::map<std::string, int>& depths,
             std::vector<std::string>& way) {
  const Source& source = definitions.at(name);
  const auto [known, is_new] = depths.try_emplace(name, 0);
  if (!is_new && known->second > 0) return known->second;
  way.push_back(name);
  if (!is_new)
    throw UsageError(
        fmt::format("{}: the names form a cycle: {}. To reach a column of the same name, write col(\"{}\")",
                    source.place, listed(way), name));
  std::vector<std::string> used;
  try {
    used = names_in(parse(source.text));
  } catch (const Mistake&) {  // NOLINT(bugprone-empty-catch): the text may be a column's path
  }
  int depth = 1;
  for (const std::string& other : used) {
    if (definitions.contains(other) && std::ssize(way) <= kDeepestLet)
      depth = std::max(depth, 1 + depth_of(other, definitions, depths, way));
  }
  if (std::max<i64>(depth, std::ssize(way)) > kDeepestLet)
    throw UsageError(fmt::format("{}: `let` names lead more than {} deep, the limit", source.place, kDeepestLet));
  way.pop_back();
  return depths[name] = depth;
}

}  // namespace

void check_definitions(const Definitions& definitions) {
  std::map<std::string, int> depths;
  std::vector<std::string> way;
  for (const auto& entry : definitions) depth_of(entry.first, definitions, depths, way);
}

Formula Interpreter::formula(const Source& source) {
  if (const auto defined = definitions_.find(source.text); defined != definitions_.end()) {
    if (!known_.contains(source.text)) known_.emplace(source.text, formula(defined->second));
    return known_.at(source.text);
  }
  try {
    return column_or_expression(source.text);
  } catch (const Mistake& mistake) {
    const std::string message = source.place + ": " + marked(source.text, mistake);
    if (mistake.is_syntax) throw UsageError(message);
    throw Error(message);
  }
}

Formula Interpreter::column_or_expression(const std::string& text) {
  const std::string first_step = text.substr(0, text.find('/'));
  const auto begins_with_operand = [&] {
    return definitions_.contains(first_step) || constants().contains(first_step) || is_column(first_step) ||
           !is_name(first_step);
  };
  try {
    Formula column = scope_.column(text);
    const std::size_t slashes = text.find("//");
    if (slashes != first_step.size() || slashes == 0 || !is_column(first_step)) return column;
    throw Mistake{slashes,
                  "this is a column and a division; write one slash for the first, or spaces around // for the second",
                  false};
  } catch (const NoSuchColumn& error) {
    if (text.starts_with('/')) {
      const bool has_operator = !looks_like_path(text);
      throw Error(with_suggestion(error) + (has_operator ? ". In an expression, a path stands in col(\"/...\")" : ""));
    }
    if (is_name(text) ? !constants().contains(text)
                      : looks_like_path(text) && (text.find('*') != std::string::npos || !begins_with_operand()))
      throw Error(with_suggestion(error));
  }
  Formula formula = evaluate(parse(text));
  if (formula.name.empty()) formula.name = text;
  return formula;
}

bool Interpreter::is_column(const std::string& path) {
  try {
    return scope_.column(path).present();
  } catch (const Error&) {
    return false;
  }
}

std::string Interpreter::with_suggestion(const NoSuchColumn& error) const {
  std::vector<std::string> names = keys_of(definitions_);
  names.insert(names.end(), error.names.begin(), error.names.end());
  return error.what() + suggestion(error.step, names);
}

void Interpreter::count_operations(i64 count, const Tree& tree) {
  operations_ += count;
  if (operations_ > kMostOperations)
    throw Mistake{tree.token.begin,
                  fmt::format("the result takes more than {} operations for each row, the limit", kMostOperations)};
}

Formula Interpreter::evaluate(const Tree& tree) {
  if (++depth_ > kDeepestEvaluation)
    throw Mistake{
        tree.token.begin,
        fmt::format("with its `let` names, the expression has more than {} levels, the limit", kDeepestEvaluation)};
  try {
    Formula formula = evaluate_form(tree);
    // A column of bools is read as integers.
    if (formula.type.kind == StoredType::Kind::boolean && formula.at(0).kind() != Kind::truth)
      formula = by_component({formula}, [](const Scalars& x) { return as_truth(x[0]); });
    if (!tree.parts.empty()) count_operations(std::ssize(formula.values), tree);
    --depth_;
    return formula;
  } catch (const Unsuited& unsuited) {
    throw Mistake{tree.token.begin, unsuited.reason, false};
  }
}

Formula Interpreter::evaluate_form(const Tree& tree) {
  const std::string& symbol = tree.token.text;
  if (tree.form == Form::number) return constant_formula(tree.token.number, "");
  if (tree.form == Form::text) throw Mistake{tree.token.begin, "a text can only stand in col() or attr()"};
  if (tree.form == Form::name || tree.form == Form::field || tree.form == Form::index) return reference(tree);
  if (tree.form == Form::call) return call(tree);
  if (tree.form == Form::chain) return comparisons(tree);
  Arguments parts;
  for (const Tree& part : tree.parts) parts.push_back(evaluate(part));
  if (tree.form == Form::list) return vector_of(parts);
  if (tree.form == Form::unary) return prefixed(symbol, parts[0]);
  if (symbol == "and" || symbol == "&&" || symbol == "or" || symbol == "||")
    return joined(symbol == "and" || symbol == "&&", parts[0], parts[1]);
  return combined(symbol, parts[0], parts[1]);
}

/// The path that a name, with its fields and indices, spells.
std::optional<std::string> Interpreter::path_of(const Tree& tree, char separator) {
  if (tree.form == Form::name)
    return definitions_.contains(tree.token.text) ? std::nullopt : std::optional(tree.token.text);
  if (tree.form == Form::call && tree.token.text == "col") return only_text(tree);
  const bool is_index =
      tree.form == Form::index && tree.parts[1].form == Form::number && tree.parts[1].token.number.type == Type::int64;
  const auto start = is_index || tree.form == Form::field ? path_of(tree.parts[0], separator) : std::nullopt;
  if (!start) return std::nullopt;
  return is_index ? fmt::format("{}/{}", *start, tree.parts[1].token.number.as<i64>())
                  : *start + separator + tree.token.text;
}

Formula Interpreter::reference(const Tree& tree) {
  const std::optional<std::string> path = path_of(tree, '/'), dotted = path_of(tree, '.');
  if (!path || !dotted) return tree.form == Form::name ? formula({tree.token.text}) : component(tree);
  if (const std::string& step = tree.step_after; !step.empty() && is_column(*path + "/" + step)) {
    throw Mistake{tree.token.end,
                  fmt::format("{0}/{1} is a column too. Write {0}{2} for that, or {0} / {1} to divide", *dotted, step,
                              is_name(step) ? "." + step : "[" + step + "]"),
                  false};
  }
  try {
    return scope_.column(*path);
  } catch (const NoSuchColumn& error) {
    if (*dotted != *path && is_column(*dotted)) return scope_.column(*dotted);
    if (const auto found = constants().find(*dotted); found != constants().end()) return found->second;
    if (dotted->starts_with("const."))
      throw Unsuited{"there is no such constant, only " + listed(keys_of(constants()))};
    if (tree.form == Form::index || (tree.form == Form::field && is_column(path_of(tree.parts[0], '/').value_or(""))))
      return component(tree);
    throw Unsuited{with_suggestion(error)};
  }
}

/// A component of a vector, by its position or its axis.
Formula Interpreter::component(const Tree& tree) {
  const Formula vector = evaluate(tree.parts[0]);
  if (!vector.is_vector) throw Unsuited{"this is one number for each row, with no components"};
  const i64 count = vector.components();
  i64 index = std::ranges::find(vector.axes, tree.token.text) - vector.axes.begin();
  if (tree.form == Form::index) {
    const Formula position = evaluate(tree.parts[1]);
    const Node& node = *position.values[0];
    if (position.is_vector || !node.is_constant() || node.kind != Kind::signed_integer || position.fault())
      throw Unsuited{"an index is a whole number, the same for all rows"};
    index = node.constant().as<i64>() + (node.constant().as<i64>() < 0 ? count : 0);
  }
  if (index < 0 || index >= count)
    throw Unsuited{
        fmt::format("the vector has no such component, only {}", tree.form == Form::field && !vector.axes[0].empty()
                                                                     ? listed(vector.axes)
                                                                     : fmt::format("[0] to [{}]", count - 1))};
  return vector.component(static_cast<std::size_t>(index));
}

Formula Interpreter::default_period(const Formula& x) {
  Arguments edges;
  for (std::size_t k = 0; k < x.values.size(); ++k)
    edges.push_back(constant_formula(scope_.period(x.axes[k], x.is_vector ? std::optional(k) : std::nullopt)));
  return x.is_vector ? vector_of(edges) : edges[0];
}

Formula Interpreter::call(const Tree& tree) {
  const std::string& name = tree.token.text;
  if (name == "col") return reference(tree);
  if (name == "attr") {
    Arguments numbers;
    for (const Number& number : scope_.attribute(only_text(tree))) numbers.push_back(constant_formula(number, ""));
    return numbers.size() == 1 ? numbers[0] : vector_of(numbers);
  }
  const auto function = functions().find(name);
  if (function == functions().end()) {
    const std::map<std::string, std::string> others{{"min", "minimum"}, {"max", "maximum"}, {"ln", "log"}};
    const std::string advice =
        others.contains(name) ? ". Did you mean '" + others.at(name) + "'?" : suggestion(name, keys_of(functions()));
    throw Mistake{tree.token.begin,
                  fmt::format("there is no function '{}'{}", name,
                              advice.empty() ? "; a column's name with brackets needs col(\"...\")" : advice)};
  }
  const std::size_t count = function->second.arguments;
  const bool takes_box = name == "offset" && tree.parts.size() == 2;
  if (tree.parts.size() != count && !takes_box)
    throw Mistake{tree.token.begin, fmt::format("{} takes {} argument{}", name, count, count == 1 ? "" : "s")};
  Arguments arguments;
  for (const Tree& part : tree.parts) count_operations(arguments.emplace_back(evaluate(part)).components(), tree);
  if (takes_box) arguments.push_back(default_period(arguments[0]));
  return function->second.apply(arguments);
}

Formula Interpreter::comparisons(const Tree& chain) {
  // `flags & 4 == 4` means what Python makes of it, but `n > 0 & flag` hardly does.
  for (const Tree& part : chain.parts) {
    const std::string& symbol = part.token.text;
    if (part.form != Form::binary || part.in_parentheses || (symbol != "&" && symbol != "|")) continue;
    if (evaluate(part.parts[1]).values[0]->is_constant() && chain.parts.size() == 3) continue;
    throw Mistake{part.token.begin, fmt::format("'{}' binds before a comparison; add parentheses, or use `{}`", symbol,
                                                symbol == "&" ? "and" : "or")};
  }
  Formula left = evaluate(chain.parts[0]), all;
  for (std::size_t k = 1; k < chain.parts.size(); k += 2) {
    const std::string& symbol = chain.parts[k].token.text;
    const Tree& operand = chain.parts[k + 1];
    const auto test = [&](const std::string& how, const Formula& right) {
      count_operations(std::ssize(left.values), operand);
      return by_component({left, right}, [&](const Scalars& x) { return compare(how, x[0], x[1]); });
    };
    Formula holds;
    if (symbol.ends_with("in")) {
      // Items are taken one by one, since a vector would round long integers to suit a float among them.
      Arguments items;
      if (operand.form == Form::list) {
        for (const Tree& item : operand.parts) items.push_back(evaluate(item));
      } else {
        const Formula list = evaluate(operand);
        for (std::size_t item = 0; item < list.values.size(); ++item) items.push_back(list.component(item));
      }
      for (const Formula& item : items) {
        if (item.is_vector || !item.values[0]->is_constant() || k + 2 < chain.parts.size())
          throw Mistake{operand.token.begin, "`in` takes a list of numbers, and ends a chain of comparisons"};
        holds = holds.present() ? joined(false, holds, test("==", item)) : test("==", item);
      }
      if (symbol != "in") holds = prefixed("not", holds);
    } else {
      const Formula right = evaluate(operand);
      holds = test(symbol, right);
      left = right;
    }
    all = all.present() ? joined(true, all, holds) : holds;
  }
  return all;
}

}  // namespace scatter::expression
