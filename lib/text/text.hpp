// Names from files and jobs, which may hold any bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace scatter {

/// Of ASCII letters alone.
std::string lower_case(std::string text);

/// The name that `typed` is most likely a slip for, if any is near.
std::optional<std::string> nearest_name(const std::string& typed, const std::vector<std::string>& names);

bool is_utf8(std::string_view text);

/// One character; U+FFFD for a number that is none.
std::string utf8_of(char32_t code);

/// The text in UTF-8. A byte that is no part of a UTF-8 sequence is read as Latin-1.
std::string as_utf8(std::string_view text);

/// One line that is safe on a terminal. Control characters become escapes such as \x1b.
std::string printable(std::string_view text);

/// The same, but line breaks stay.
std::string printable_lines(std::string_view text);

/// Rows of cells, the headings first. A row may have fewer cells than the headings; its last then spans the rest.
using TextTable = std::vector<std::vector<std::string>>;

/// The rows as lines of aligned columns, each after `indent`.
std::string aligned(const TextTable& table, const std::string& indent);

/// A paragraph as lines that fit a terminal, each after `indent`.
std::string wrapped(const std::string& paragraph, const std::string& indent);

/// "a, b, c", printable, and cut short if there are many.
std::string listed(const std::vector<std::string>& names);

}  // namespace scatter
