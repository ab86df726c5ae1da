// The columns of one result, found in one file.
#pragma once

#include "input/species.hpp"
#include "job/job.hpp"

namespace scatter::input {

/// Mirrors `Rows`.
struct Binding {
  std::vector<Formula> keys{};
  Formula weights{}, values{}, operand{};
  std::vector<Formula> cuts{};
  i64 rows = 0;

  [[nodiscard]] std::vector<const Formula*> formulas() const;
  /// The name of each key, with an (N,D) one counted D times.
  [[nodiscard]] std::vector<std::string> key_names() const;
};

/// Throws an Error that names a column whose length, shape or type does not suit its role.
Binding bind_result(const ResultSpec& result, const Species& species);

/// The upper corner of the box that the file gives for these positions.
std::vector<double> default_box(const Binding& binding, const Species& species);

/// Null if the file lacks it. An empty name gives the root, for results without `particles`.
std::unique_ptr<Species> species_for(const hdf5::Handle& file, const std::string& name, const ResultSpec& result);

/// What the user can do when the file's box is of no use.
inline constexpr const char* kAskForBox = "give the deposit `lower`, `upper` and `boundary`";

}  // namespace scatter::input
