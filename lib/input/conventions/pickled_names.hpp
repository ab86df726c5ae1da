// PyTables stores a list of names as a pickle of protocol 0, which is plain text. Nothing in it is ever run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace scatter::input {

/// The items of a pickled list of strings and numbers, as UTF-8 text. Empty if it holds anything else.
std::vector<std::string> pickled_names(std::string_view pickle);

}  // namespace scatter::input
