// Files, groups and links. No file is locked, and HDF5 prints nothing once one has been opened here.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "hdf5/handle.hpp"

namespace scatter::hdf5 {

Handle open_file(const std::filesystem::path& path);
Handle open_file_for_writing(const std::filesystem::path& path);

/// Replaces whatever is at `path`.
Handle create_file(const std::filesystem::path& path);

/// Whether `path` is a readable HDF5 file.
bool is_hdf5(const std::filesystem::path& path);

/// Whether every link on `path` exists. The last one may dangle.
bool exists(hid_t parent, const std::string& path);

/// A group or a dataset.
Handle open(hid_t parent, const std::string& path);
bool is_dataset(hid_t object);

/// The same for all names of one object, and different for any other object of its file.
std::string address_of(hid_t object);

/// Where a soft or external link points; empty for a hard link.
std::string link_target(hid_t parent, const std::string& name);

/// The names in a group, sorted.
std::vector<std::string> children(hid_t group);

/// The paths from a group of all links below it. Soft and external links are not followed.
std::vector<std::string> descendants(hid_t group);

/// Also creates missing parents. Groups carry no time stamp, so equal content gives equal bytes.
Handle create_group(hid_t parent, const std::string& path);
void create_parents(hid_t parent, const std::string& path);

}  // namespace scatter::hdf5
