#include "input/species.hpp"

#include <fmt/core.h>

#include "hdf5/file.hpp"
#include "input/openpmd.hpp"
#include "input/snapshot.hpp"

namespace scatter::input {

Formula Species::column(const std::string& name) const {
  return Formula(select_column(file, absolute_path(path, name)));
}

std::string Species::default_positions() const {
  throw Error(hdf5::file_name(file) + " is neither a snapshot nor openPMD, so the job must give `positions`");
}

std::vector<SpeciesName> species_in(hid_t file) {
  if (is_openpmd(file)) return openpmd_species(file, std::nullopt);
  return is_snapshot(file) ? snapshot_species(file) : std::vector<SpeciesName>{};
}

std::unique_ptr<Species> open_species(const hdf5::Handle& file, const std::string& name, std::optional<i64> iteration) {
  const bool openpmd = is_openpmd(file);
  if (iteration && !openpmd) {
    throw Error(
        fmt::format("{} is not an openPMD file, so it has no `iteration` {}", hdf5::file_name(file), *iteration));
  }
  const std::string path = openpmd ? openpmd_path(file, name, iteration) : absolute_path("/", name);
  if (path.empty() || !hdf5::exists(file, path)) return nullptr;
  if (hdf5::is_dataset(hdf5::open(file, path))) {
    throw Error(fmt::format("{}, {}: is a dataset, and `particles` names a group", hdf5::file_name(file), path));
  }
  if (openpmd) return open_openpmd_species(file, path);
  return is_snapshot(file) ? open_snapshot_species(file, path) : std::make_unique<Species>(file, path);
}

}  // namespace scatter::input
