// A group of particles, and what its file format says about them.
#pragma once

#include <memory>

#include "input/formula.hpp"

namespace scatter::input {

/// By itself a plain group, which gives relative paths their start and brings no defaults.
class Species {
 public:
  Species(hdf5::Handle in_file, std::string group) : file(std::move(in_file)), path(std::move(group)) {}
  Species(const Species&) = delete;
  Species& operator=(const Species&) = delete;
  virtual ~Species() = default;

  [[nodiscard]] virtual Formula column(const std::string& name) const;
  /// A column that is named as `weights`.
  [[nodiscard]] virtual Formula weights(const std::string& name) const { return column(name); }
  /// Absent if the format has none.
  [[nodiscard]] virtual Formula default_weights(bool /*for_deposit*/) const { return {}; }
  /// The name of the column.
  [[nodiscard]] virtual std::string default_positions() const;
  /// The periodic box's edge, one for all axes or one for each. Empty if the file gives none.
  [[nodiscard]] virtual std::vector<double> box() const { return {}; }
  /// The number of particles, for when no column tells.
  [[nodiscard]] virtual i64 length() const { return 0; }

  hdf5::Handle file;
  std::string path;
};

/// A species as a job would name it.
struct SpeciesName {
  std::string name{}, path{};
  std::optional<i64> iteration{};
};

/// All species of a snapshot or an openPMD file, in every iteration.
std::vector<SpeciesName> species_in(hid_t file);

/// The species with this name or path. Null if the file lacks it, or the iteration.
std::unique_ptr<Species> open_species(const hdf5::Handle& file, const std::string& name, std::optional<i64> iteration);

}  // namespace scatter::input
