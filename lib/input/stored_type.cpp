#include "input/stored_type.hpp"

#include <algorithm>
#include <array>

#include "arithmetic/op_traits.hpp"

namespace scatter {

using Kind = StoredType::Kind;

std::string name_of(StoredType type) {
  if (type.kind == Kind::boolean) return "bool";
  return std::array{"", "uint", "int", "float"}.at(static_cast<std::size_t>(type.kind)) + std::to_string(type.bits);
}

StoredType stored_type(Type type) {
  const bool is_signed = type == Type::int32 || type == Type::int64;
  const Kind integer = is_signed ? Kind::signed_integer : Kind::unsigned_integer;
  return {is_float(type) ? Kind::floating : integer, 8 * size_of(type)};
}

StoredType promote(StoredType a, StoredType b) {
  if (a.kind > b.kind) std::swap(a, b);
  if (a.kind == Kind::boolean) return b;
  if (a.kind == b.kind) return {b.kind, std::max(a.bits, b.bits)};
  // A later kind needs twice the bits to hold an earlier one.
  const int bits = std::max(2 * a.bits, b.bits);
  return bits > 64 ? StoredType{Kind::floating, 64} : StoredType{b.kind, bits};
}

namespace {

StoredType result_type(Operand a, Operand b) {
  if (a.weak == b.weak) {
    const bool both_integers = a.type.kind != Kind::floating && b.type.kind != Kind::floating;
    if (a.weak && both_integers) return {std::min(a.type.kind, b.type.kind), 64};
    return promote(a.type, b.type);
  }
  if (a.weak) std::swap(a, b);
  const bool outranks =
      a.type.kind == Kind::boolean || (b.type.kind == Kind::floating && a.type.kind != Kind::floating);
  return outranks ? b.type : a.type;
}

}  // namespace

Type default_dtype(Op op, Operand values, std::optional<Operand> initial) {
  const StoredType type = initial ? result_type(values, *initial) : values.type;
  if (type.kind == Kind::floating) return type.bits > 32 ? Type::float64 : Type::float32;
  if (traits_of(op).gives_floats) return Type::float64;
  const bool wide = type.bits > 32 || traits_of(op).widens;
  if (type.kind == Kind::unsigned_integer) return wide ? Type::uint64 : Type::uint32;
  return wide ? Type::int64 : Type::int32;
}

}  // namespace scatter
