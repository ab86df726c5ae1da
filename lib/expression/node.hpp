// An expression gives one number for each row. It is a graph whose leaves are constants and input columns.
#pragma once

#include <functional>
#include <memory>
#include <scatter/column.hpp>
#include <string>
#include <vector>

#include "core/numbers.hpp"

namespace scatter::expression {

/// Every number takes 64 bits. A truth value is the integer 0 or 1.
enum class Kind : std::uint8_t { truth, signed_integer, unsigned_integer, real };

Kind kind_of(Type type);
Type type_of(Kind kind);

/// A column that the caller supplies. Callers derive from it, to find the column's data again.
struct Input {
  /// Inputs of one name are the same column.
  std::string name{};
  Type type = Type::float64;
  /// At least 1.
  int width = 1;
};

/// Computes `count` numbers from as many of each argument.
using Loop = void (*)(const void* const* arguments, void* out, int count);
inline constexpr std::size_t kMaxArguments = 3;

struct Node;
using Expression = std::shared_ptr<const Node>;

struct Node {
  Kind kind = Kind::real;
  /// An operation has a loop and arguments.
  Loop loop = nullptr;
  std::vector<Expression> arguments{};
  /// A leaf is one component of an input, or else the constant with these bits.
  std::shared_ptr<const Input> input{};
  int component = 0;
  u64 bits = 0;

  [[nodiscard]] bool is_constant() const { return loop == nullptr && !input; }
  [[nodiscard]] Number constant() const;
};

/// The components of one column, all of one kind. An absent column has none.
using Components = std::vector<Expression>;

/// Whether a column is absent, one constant, or neighbouring components of one input, so that nothing is computed.
bool is_passed_on(const Components& column);

Expression constant(Number number);
Expression truth(bool value);
Expression component_of(std::shared_ptr<const Input> input, int component);

/// An operation on constants is computed at once.
Expression operation(Kind kind, Loop loop, std::vector<Expression> arguments);

/// Calls `visit` once on each node that `roots` reach, and on a node's arguments before the node.
void for_each_node(const std::vector<Expression>& roots, const std::function<void(const Expression&)>& visit);

}  // namespace scatter::expression
