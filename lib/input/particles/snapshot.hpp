// Snapshots of Gadget, AREPO, SWIFT and GIZMO. Their headers' particle counts can be stale, so lengths come from
// the datasets.
#pragma once

#include "input/particles/species.hpp"

namespace scatter::input {

bool is_snapshot(hid_t file);
std::vector<SpeciesName> snapshot_species(hid_t file);
std::unique_ptr<Species> open_snapshot_species(const hdf5::Handle& file, const std::string& path, bool decode);

/// How many files the header says that the snapshot has; 1 for any other file.
i64 piece_count(hid_t file);

/// What the names of a snapshot's pieces have in common.
std::filesystem::path snapshot_name(const std::filesystem::path& piece);

/// The header's `Time`, if the file is a snapshot that states one.
std::optional<double> snapshot_time(hid_t file);

/// How many particles of a species the header counts in this file; 0 if it does not say.
i64 counted_particles(hid_t file, const std::string& species);

}  // namespace scatter::input
