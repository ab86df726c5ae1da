// PyTables stores a list of names as a pickle of protocol 0, which is plain text. Nothing in it is ever run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace scatter::input {

/// The items of a pickled list of strings and numbers, as UTF-8 text. The parts of a tuple are joined by slashes.
/// Empty if it holds anything else.
std::vector<std::string> pickled_names(std::string_view pickle);

/// The string that a pickled dictionary has under `key`, at any depth. Empty if there is none.
std::string pickled_entry(std::string_view pickle, const std::string& key);

}  // namespace scatter::input
