// Telling files apart, whatever their names.
#pragma once

#include <filesystem>
#include <utility>

#include "core/numbers.hpp"

namespace scatter::input {

/// The device and the inode.
using FileIdentity = std::pair<u64, u64>;

/// Throws an Error unless `path` is a regular file.
FileIdentity identity_of(const std::filesystem::path& path);

}  // namespace scatter::input
