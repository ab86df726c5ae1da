// Particles in openPMD 1 and 2, the BeamPhysics extension included.
#pragma once

#include "input/particles/species.hpp"

namespace scatter::input {

bool is_openpmd(hid_t file);

/// In ascending order.
std::vector<Moment> openpmd_iterations(hid_t file);

/// The species of one iteration, or of all.
std::vector<SpeciesName> openpmd_species(hid_t file, std::optional<i64> iteration = {});

/// The groups of a species that is given by name or path, in one iteration or in all.
std::vector<std::string> openpmd_paths(hid_t file, const std::string& name, std::optional<i64> iteration);

std::unique_ptr<Species> open_openpmd_species(const hdf5::Handle& file, const std::string& path, bool decode);

/// Whether a group stands for a column that has one value throughout.
bool is_constant_component(hid_t object);

}  // namespace scatter::input
