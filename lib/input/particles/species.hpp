// A group of particles, and what its file format says about them.
#pragma once

#include <memory>

#include "input/stored_column.hpp"
#include "job/job.hpp"

namespace scatter::input {

/// By itself a plain group, which gives relative paths their start and brings no defaults.
class Species {
 public:
  Species(hdf5::Handle in_file, std::string group, bool decodes)
      : file(std::move(in_file)), path(std::move(group)), decode(decodes) {}
  Species(const Species&) = delete;
  Species& operator=(const Species&) = delete;
  virtual ~Species() = default;

  [[nodiscard]] virtual Formula column(const std::string& name) const;
  /// A column that is named as `weights`.
  [[nodiscard]] virtual Formula weights(const std::string& name) const { return column(name); }
  /// Throws an Error if an expression of these columns is no fit weight.
  virtual void check_weights(const std::string& /*text*/, const std::vector<std::string>& /*names*/) const {}
  /// The name of the column; empty if the format has none.
  [[nodiscard]] virtual std::string default_weights(bool /*for_deposit*/) const { return {}; }
  /// The name of the column.
  [[nodiscard]] virtual std::string default_positions() const;
  /// The periodic box's edge, one for all axes or one for each. Empty, or 0, where the file gives none.
  [[nodiscard]] virtual std::vector<double> box() const { return {}; }
  [[nodiscard]] virtual std::string why_no_box() const { return "its format states no box"; }
  /// The number of particles, for when no column tells.
  [[nodiscard]] virtual i64 length() const { return 0; }
  [[nodiscard]] virtual Moment moment() const { return {}; }

  hdf5::Handle file;
  std::string path;
  bool decode;
};

/// A species as a job would name it.
struct SpeciesName {
  std::string name{}, path{};
  std::optional<i64> iteration{};
};

/// All species of a snapshot or an openPMD file, in every iteration.
std::vector<SpeciesName> species_in(hid_t file);

/// The paths of the groups that a species' name or path means. Without `iteration`, an openPMD file can have one in
/// each of its iterations. An empty name means the root, for results without `particles`.
std::vector<std::string> find_species(hid_t file, const std::string& name, std::optional<i64> iteration);

/// `name` is what the job calls the group at `path`.
std::unique_ptr<Species> open_species(const hdf5::Handle& file, const std::string& name, const std::string& path,
                                      bool decode);

}  // namespace scatter::input
