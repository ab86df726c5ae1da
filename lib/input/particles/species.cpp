#include "input/particles/species.hpp"

#include <fmt/core.h>

#include "hdf5/file.hpp"
#include "input/particles/openpmd.hpp"
#include "input/particles/snapshot.hpp"
#include "input/paths.hpp"

namespace scatter::input {

Formula Species::column(const std::string& name) const {
  return column_formula(file, absolute_path(path, name), decode);
}

std::string Species::default_positions() const {
  throw Error(hdf5::file_name(file) + " is neither a snapshot nor openPMD, so the job must give `positions`");
}

std::vector<SpeciesName> species_in(hid_t file) {
  if (is_openpmd(file)) return openpmd_species(file);
  return is_snapshot(file) ? snapshot_species(file) : std::vector<SpeciesName>{};
}

std::vector<std::string> find_species(hid_t file, const std::string& name, std::optional<i64> iteration) {
  if (name.empty()) return {"/"};
  const bool openpmd = is_openpmd(file);
  if (iteration && !openpmd) {
    throw Error(
        fmt::format("{} is not an openPMD file, so it has no `iteration` {}", hdf5::file_name(file), *iteration));
  }
  std::vector<std::string> paths =
      openpmd ? openpmd_paths(file, name, iteration) : std::vector{absolute_path("/", name)};
  std::erase_if(paths, [&](const std::string& path) { return !hdf5::exists(file, path); });
  for (const std::string& path : paths) {
    if (hdf5::is_dataset(hdf5::open(file, path)))
      throw Error(fmt::format("{}, {}: is a dataset, and `particles` names a group", hdf5::file_name(file), path));
  }
  return paths;
}

std::unique_ptr<Species> open_species(const hdf5::Handle& file, const std::string& name, const std::string& path,
                                      bool decode) {
  if (!name.empty() && is_openpmd(file)) return open_openpmd_species(file, path, decode);
  if (!name.empty() && is_snapshot(file)) return open_snapshot_species(file, path, decode);
  return std::make_unique<Species>(file, path, decode);
}

}  // namespace scatter::input
