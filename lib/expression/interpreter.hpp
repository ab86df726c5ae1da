// Gives a column's text its meaning: a `let` name, else a column, else an expression. docs/expressions.md is the
// manual.
#pragma once

#include <map>
#include <optional>
#include <scatter/error.hpp>

#include "expression/formula.hpp"
#include "expression/parser.hpp"

namespace scatter::expression {

/// How deep `let` names may lead into each other, and the operations on single components that a result may take.
inline constexpr int kDeepestLet = 32;
inline constexpr i64 kMostOperations = 20'000;

/// A path leads to no column.
struct NoSuchColumn : Error {
  NoSuchColumn(const std::string& message, std::string failed_step, std::vector<std::string> others)
      : Error(message), step(std::move(failed_step)), names(std::move(others)) {}
  /// The step at which it fails, and the names that there are in its place.
  std::string step;
  std::vector<std::string> names;
};

/// What the names of an expression refer to. Each function throws an Error if it has no answer.
class Scope {
 public:
  Scope() = default;
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  virtual ~Scope() = default;

  /// Throws NoSuchColumn if there is nothing at the path.
  virtual Formula column(const std::string& path) = 0;
  virtual std::vector<Number> attribute(const std::string& path) = 0;
  /// The edge of the periodic box along an axis such as "z", or else along the one at `position`.
  virtual double period(const std::string& axis, std::optional<std::size_t> position) = 0;
};

/// A text, and where the job has it.
struct Source {
  std::string text{}, place{};
};

using Definitions = std::map<std::string, Source>;

/// Throws a UsageError if `let` names form a cycle, or lead too deep.
void check_definitions(const Definitions& definitions);

class Interpreter {
 public:
  Interpreter(const Definitions& definitions, Scope& scope) : definitions_(definitions), scope_(scope) {}

  /// Throws a UsageError for a mistake of syntax, and an Error for one that depends on the input.
  Formula formula(const Source& source);

 private:
  Formula column_or_expression(const std::string& text);
  Formula evaluate(const Tree& tree);
  Formula evaluate_form(const Tree& tree);
  Formula reference(const Tree& tree);
  Formula component(const Tree& tree);
  Formula call(const Tree& tree);
  Formula comparisons(const Tree& chain);
  Formula default_period(const Formula& x);
  std::optional<std::string> path_of(const Tree& tree, char separator);
  void count_operations(i64 count, const Tree& tree);
  bool is_column(const std::string& path);
  [[nodiscard]] std::string with_suggestion(const NoSuchColumn& error) const;

  const Definitions& definitions_;
  Scope& scope_;
  std::map<std::string, Formula> known_;
  i64 operations_ = 0;
  int depth_ = 0;
};

}  // namespace scatter::expression
