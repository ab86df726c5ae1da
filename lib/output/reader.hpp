// Opens an output file again.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "hdf5/handle.hpp"

namespace scatter {

/// Throws unless `path` is a finished output file of a format that this program knows.
hdf5::Handle open_output(const std::filesystem::path& path);

/// The text of the job that made an output file, a part or a checkpoint.
std::string stored_job(const std::filesystem::path& path);

/// An attribute's strings or numbers as text; none if there is no such attribute.
std::vector<std::string> attribute_texts(hid_t object, const std::string& name);

/// Joins with `separator`.
std::string joined(const std::vector<std::string>& texts, const std::string& separator);
std::string joined(const std::vector<i64>& numbers, const std::string& separator);

}  // namespace scatter
