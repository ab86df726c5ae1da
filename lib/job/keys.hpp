// Every key of a job file. The parser and the JSON Schema are both made from this table.
#pragma once

#include <array>
#include <cstdint>
#include <scatter/options.hpp>
#include <string>
#include <utility>
#include <vector>

namespace scatter::job {

enum class Form : std::uint8_t {
  text,
  number,
  count,
  id_or_auto,
  flag,
  choice,
  column_or_number,
  map,
  map_or_flag,
  map_or_text,
  definitions,
  results
};

enum class Many : std::uint8_t { one, list, one_or_list };

struct Key;
using Keys = std::vector<Key>;

struct Key {
  const char* name;
  Form form;
  const char* help;
  bool required = false;
  Many many = Many::one;
  /// Of a choice, in the order of its enum. An empty name stands for a value that this key does not take.
  std::vector<std::string> choices{};
  /// Of a map.
  const Keys* keys = nullptr;
};

inline constexpr std::array kCutBounds{std::pair{"above", &Cut::above}, std::pair{"at_least", &Cut::at_least},
                                       std::pair{"below", &Cut::below}, std::pair{"at_most", &Cut::at_most},
                                       std::pair{"equals", &Cut::equals}};

const Keys& job_keys();

/// The key that decides which others a result takes.
const Key& kind_key();
/// `kind` is a position in `kind_key().choices`.
const Keys& result_keys(std::size_t kind);

}  // namespace scatter::job
