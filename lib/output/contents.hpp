// Tells whether someone has added to an output file since it was written.
#pragma once

#include <optional>
#include <string>

#include "hdf5/handle.hpp"

namespace scatter {

/// Notes in the file which objects and attributes it has. Call it last.
void record_contents(hid_t file);

/// The name of an object or attribute that the file did not have when it was written.
std::optional<std::string> find_addition(hid_t file);

}  // namespace scatter
