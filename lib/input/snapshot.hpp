// Snapshots of Gadget, AREPO, SWIFT and GIZMO. Their headers' particle counts can be stale, and are never used.
#pragma once

#include "input/species.hpp"

namespace scatter::input {

bool is_snapshot(hid_t file);
std::vector<SpeciesName> snapshot_species(hid_t file);
std::unique_ptr<Species> open_snapshot_species(const hdf5::Handle& file, const std::string& path);

/// `NumFilesPerSnapshot`; 1 for any other file.
i64 piece_count(hid_t file);

}  // namespace scatter::input
