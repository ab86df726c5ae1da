// Input data: typed, strided references to memory that the caller owns.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace scatter {

enum class Type : std::uint8_t { int32, int64, uint32, uint64, float32, float64 };

constexpr bool is_float(Type type) { return type == Type::float32 || type == Type::float64; }

constexpr int size_of(Type type) {
  return type == Type::int32 || type == Type::uint32 || type == Type::float32 ? 4 : 8;
}

template <class T>
constexpr Type type_of() {
  static_assert(std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8), "use a 32- or 64-bit number type");
  constexpr bool narrow = sizeof(T) == 4;
  if (std::is_floating_point_v<T>) return narrow ? Type::float32 : Type::float64;
  if (std::is_signed_v<T>) return narrow ? Type::int32 : Type::int64;
  return narrow ? Type::uint32 : Type::uint64;
}

/// An int64, uint64 or float64, held without loss.
struct Number {
  constexpr Number() = default;
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  constexpr Number(T value) {
    if constexpr (std::is_floating_point_v<T>) {
      type = Type::float64;
      bits = std::bit_cast<std::uint64_t>(static_cast<double>(value));
    } else {
      bits = static_cast<std::uint64_t>(value);
      type = std::is_unsigned_v<T> && bits >> 63 != 0 ? Type::uint64 : Type::int64;
    }
  }

  template <class T>
  [[nodiscard]] constexpr T as() const {
    if (type == Type::float64) return static_cast<T>(std::bit_cast<double>(bits));
    return type == Type::int64 ? static_cast<T>(static_cast<std::int64_t>(bits)) : static_cast<T>(bits);
  }

  Type type = Type::int64;
  std::uint64_t bits = 0;
};

/// An (N) or (N,C) array in the back end's memory, a constant, or nothing.
struct Column {
  constexpr Column() = default;
  constexpr Column(Number value) : constant(value.bits), components(1), type(value.type) {}
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  constexpr Column(T value) : Column(Number(value)) {}

  /// Rows that follow each other without gaps.
  Column(const void* first, Type element, std::int64_t count, int width = 1)
      : data(static_cast<const std::byte*>(first)),
        rows(count),
        row_stride(std::int64_t{width} * size_of(element)),
        component_stride(size_of(element)),
        components(width),
        type(element) {}

  /// A Kokkos::View of rank 1 or 2 and of any layout. Nothing is copied.
  template <class View, class Memory = typename View::memory_space>
  Column(const View& view);

  [[nodiscard]] constexpr bool present() const { return components > 0; }
  [[nodiscard]] constexpr bool is_array() const { return rows >= 0; }

  [[nodiscard]] constexpr Column component(int which) const {
    Column one = *this;
    if (is_array()) one.data += which * component_stride;
    one.components = 1;
    return one;
  }

  [[nodiscard]] constexpr Column slice(std::int64_t first, std::int64_t count) const {
    Column part = *this;
    if (is_array()) {
      part.data += first * row_stride;
      part.rows = count;
    }
    return part;
  }

  const std::byte* data = nullptr;
  std::int64_t rows = -1;
  std::int64_t row_stride = 0;        ///< in bytes
  std::int64_t component_stride = 0;  ///< in bytes
  std::uint64_t constant = 0;
  int components = 0;
  Type type = Type::float64;
};

/// One batch of input. All arrays have the same length.
struct Rows {
  /// The index, the coordinates or the positions. An (N,D) column counts as D of them.
  std::vector<Column> keys{};
  Column weights{};
  Column values{};
  /// `factor` of `affine`, `expected` of `cas`, or `pick` of `argmin` and `argmax`.
  Column operand{};
  /// One column for each cut in `Settings::where`.
  std::vector<Column> cuts{};
  /// Only needed when every column is a constant.
  std::int64_t count = -1;
  /// Integers. A row whose entry is not 0 has no data: it is left out before any cut, and counted as missing.
  Column missing{};

  /// Calls `visit` on every column, in a fixed order.
  template <class Visit>
  void for_each(Visit&& visit) {
    for (Column& key : keys) visit(key);
    for (Column* column : {&weights, &values, &operand}) visit(*column);
    for (Column& cut : cuts) visit(cut);
    visit(missing);
  }
};

}  // namespace scatter
