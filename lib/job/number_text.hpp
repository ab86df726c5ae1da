// Numbers as a job file spells them.
#pragma once

#include <optional>
#include <scatter/column.hpp>
#include <string>
#include <string_view>

namespace scatter {

/// Reads 010 (ten), 0xff, 1e6, .inf, inf and .nan. Empty if `text` is no number that float64 can hold.
std::optional<Number> parse_number(std::string_view text);

/// The shortest text that any YAML reader takes for the same number, an integer or a float as it was.
std::string number_text(Number number);

}  // namespace scatter
