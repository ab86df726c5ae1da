#include "expression/node.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "core/runtime.hpp"

namespace scatter::expression {

Kind kind_of(Type type) {
  if (is_float(type)) return Kind::real;
  return type == Type::uint64 ? Kind::unsigned_integer : Kind::signed_integer;
}

Type type_of(Kind kind) {
  if (kind == Kind::real) return Type::float64;
  return kind == Kind::unsigned_integer ? Type::uint64 : Type::int64;
}

Number Node::constant() const {
  Number number;
  number.type = type_of(kind);
  number.bits = bits;
  return number;
}

bool is_passed_on(const Components& column) {
  if (column.empty() || (column.size() == 1 && column[0]->is_constant())) return true;
  int expected = column[0]->component;
  return std::ranges::all_of(column, [&](const Expression& node) {
    return node->input && node->input->name == column[0]->input->name && node->component == expected++;
  });
}

Expression constant(Number number) {
  return std::make_shared<Node>(Node{.kind = kind_of(number.type), .bits = number.bits});
}

Expression truth(bool value) { return std::make_shared<Node>(Node{.kind = Kind::truth, .bits = value ? 1U : 0U}); }

Expression component_of(std::shared_ptr<const Input> input, int component) {
  const Kind kind = kind_of(input->type);
  return std::make_shared<Node>(Node{.kind = kind, .input = std::move(input), .component = component});
}

Expression operation(Kind kind, Loop loop, std::vector<Expression> arguments) {
  if (!std::ranges::all_of(arguments, &Node::is_constant))
    return std::make_shared<Node>(Node{kind, loop, std::move(arguments)});
  const StandardArithmetic arithmetic;
  std::array<const void*, kMaxArguments> numbers{};
  for (std::size_t k = 0; k < arguments.size(); ++k) numbers.at(k) = &arguments[k]->bits;
  Node folded{kind};
  loop(numbers.data(), &folded.bits, 1);
  return std::make_shared<Node>(folded);
}

void for_each_node(const std::vector<Expression>& roots, const std::function<void(const Expression&)>& visit) {
  std::unordered_set<const Node*> seen;
  // The path from a root: each node, and how many of its arguments have been entered.
  std::vector<std::pair<const Expression*, std::size_t>> path;
  const auto enter = [&](const Expression& node) {
    if (seen.insert(node.get()).second) path.emplace_back(&node, 0);
  };
  for (const Expression& root : roots) {
    for (enter(root); !path.empty();) {
      const Expression& node = *path.back().first;
      if (const std::size_t next = path.back().second++; next < node->arguments.size()) {
        enter(node->arguments[next]);
      } else {
        visit(node);
        path.pop_back();
      }
    }
  }
}

}  // namespace scatter::expression
