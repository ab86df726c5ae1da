#include <algorithm>
#include <cmath>
#include <limits>
#include <scatter/accumulator.hpp>
#include <scatter/defaults.hpp>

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

std::optional<std::int64_t> automatic_size(double greatest_index, std::int64_t rows) {
  // Beyond both, the greatest index is an id or a marker, like 2^31 - 1 for "no group".
  constexpr double kSmallSize = 0x1p24, kSlotsPerRow = 64;
  const double size = std::max(greatest_index + 1, 0.0);
  if (size > std::max(kSmallSize, kSlotsPerRow * static_cast<double>(rows))) return std::nullopt;
  return static_cast<std::int64_t>(size);
}

std::optional<std::array<double, 2>> automatic_range(std::array<double, 2> extent, std::int64_t bins, Scale scale) {
  auto& [low, high] = extent;
  const bool log = scale == Scale::log;
  if (log && low <= 0) return std::nullopt;
  if (low > high) return log ? std::array{1.0, 10.0} : std::array{0.0, 1.0};
  if (low == high) extent = log && low <= 0.5 ? std::array{low / 2, low * 2} : std::array{low - 0.5, low + 0.5};
  try {
    edges_of({bins, extent, scale});
    return extent;
  } catch (const OptionError&) {
    // Float64 cannot tell the bins apart, as around a constant 2e30. 2^32 ulps on each side are room for any number.
    const double margin = std::max(0x1p-20 * std::max(std::fabs(low), std::fabs(high)), 0x1p-1042);
    constexpr double kLargest = std::numeric_limits<double>::max();
    return std::array{std::max(low - margin, log ? low / 2 : -kLargest), std::min(high + margin, kLargest)};
  }
}

}  // namespace scatter
