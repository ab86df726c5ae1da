// Paths inside an HDF5 file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hdf5/handle.hpp"

namespace scatter::input {

/// The steps of a path, without empty ones and dots.
std::vector<std::string> path_steps(const std::string& path);

/// `path` from the root, given that a relative one starts at `group`.
std::string absolute_path(const std::string& group, const std::string& path);

/// A step that consists of digits, as a number.
std::optional<i64> whole_number(std::string_view step);

/// The name of the group's link that `step` means, if there is one. A job is UTF-8, and a name may be Latin-1.
std::optional<std::string> find_link(hid_t group, const std::string& step);

}  // namespace scatter::input
