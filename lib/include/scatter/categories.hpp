// Integer ids as the bins of a histogram's axis.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <scatter/column.hpp>
#include <span>
#include <vector>

namespace scatter {

/// Distinct 64-bit integers, in the order of their bins. Copies share them.
class Categories {
 public:
  /// With `is_unsigned`, each word holds the bits of a uint64. Throws an OptionError if an id is listed twice.
  explicit Categories(std::vector<std::int64_t> words = {}, bool is_unsigned = false);
  Categories(std::initializer_list<std::int64_t> ids) : Categories(std::vector(ids)) {}

  [[nodiscard]] std::span<const std::int64_t> words() const { return *words_; }
  /// int64 or uint64.
  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] std::int64_t size() const { return std::ssize(*words_); }
  [[nodiscard]] Number operator[](std::int64_t bin) const;

 private:
  std::shared_ptr<const std::vector<std::int64_t>> words_;
  Type type_;
};

/// The ids of both, in rising order, which each must have too. Throws an Error unless one type holds them all.
Categories united(const Categories& a, const Categories& b);

}  // namespace scatter
