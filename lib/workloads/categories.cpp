#include <algorithm>
#include <functional>
#include <scatter/categories.hpp>
#include <scatter/error.hpp>
#include <string>

#include "core/numbers.hpp"

namespace scatter {
namespace {

std::string text_of(i64 word, bool is_unsigned) {
  return is_unsigned ? std::to_string(static_cast<u64>(word)) : std::to_string(word);
}

auto order_of(bool is_unsigned) {
  return [flip = is_unsigned ? INT64_MIN : 0](i64 a, i64 b) { return (a ^ flip) < (b ^ flip); };
}

}  // namespace

Categories::Categories(std::vector<i64> words, bool is_unsigned)
    : words_(std::make_shared<const std::vector<i64>>(std::move(words))),
      type_(is_unsigned ? Type::uint64 : Type::int64) {
  if (std::ranges::adjacent_find(*words_, std::not_fn(order_of(is_unsigned))) == words_->end()) return;
  std::vector<i64> sorted = *words_;
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end())
    throw OptionError("categories", "lists " + text_of(*twice, is_unsigned) + " twice");
}

Number Categories::operator[](i64 bin) const {
  const i64 word = words_->at(static_cast<std::size_t>(bin));
  return type_ == Type::uint64 ? Number(static_cast<u64>(word)) : Number(word);
}

Categories united(const Categories& a, const Categories& b) {
  i64 negative = 0, huge = 0;
  bool is_unsigned = false;
  for (const Categories* some : {&a, &b}) {
    is_unsigned = is_unsigned || some->type() == Type::uint64;
    if (some->size() == 0) continue;
    if (some->type() == Type::int64) negative = std::min(negative, some->words().front());
    if (some->type() == Type::uint64) huge = std::min(huge, some->words().back());
  }
  if (negative < 0 && huge < 0) {
    throw Error("the ids include " + text_of(negative, false) + " and " + text_of(huge, true) +
                ", and no 64-bit type holds both");
  }
  is_unsigned = is_unsigned && negative == 0;
  std::vector<i64> all;
  all.reserve(a.words().size() + b.words().size());
  std::ranges::set_union(a.words(), b.words(), std::back_inserter(all), order_of(is_unsigned));
  return Categories(std::move(all), is_unsigned);
}

}  // namespace scatter
