// What a workload takes for a type, a size or a range that nobody names. Types follow NumPy.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <scatter/options.hpp>
#include <string>

namespace scatter {

/// A number type as a file or an array holds it.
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

/// The size of a scatter, from the greatest index that `key_extents` found. None if its slots would be nearly all
/// empty.
std::optional<std::int64_t> automatic_size(double greatest_index, std::int64_t rows);

/// The range of an axis, from the extent that `key_extents` found. None if that is not above zero on a log axis.
std::optional<std::array<double, 2>> automatic_range(std::array<double, 2> extent, std::int64_t bins, Scale scale);

}  // namespace scatter
