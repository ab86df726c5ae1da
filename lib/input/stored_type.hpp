// Number types as files hold them, and NumPy's rules for combining them.
#pragma once

#include <optional>
#include <scatter/options.hpp>
#include <string>

namespace scatter {

struct StoredType {
  enum class Kind : std::uint8_t { boolean, unsigned_integer, signed_integer, floating };
  Kind kind = Kind::floating;
  int bits = 64;

  bool operator==(const StoredType&) const = default;
};

/// Such as "int16".
std::string name_of(StoredType type);
StoredType stored_type(Type type);

/// NumPy's `promote_types`.
StoredType promote(StoredType a, StoredType b);

/// A column's type, or that of a number in the job, which is weak as a Python scalar is in NumPy 2.
struct Operand {
  StoredType type{};
  bool weak = false;
};

/// The type of a scatter that names no `dtype`.
Type default_dtype(Op op, Operand values, std::optional<Operand> initial);

}  // namespace scatter
