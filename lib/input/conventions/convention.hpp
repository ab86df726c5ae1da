// What other programs mean by the datasets that they write, beyond what HDF5 itself says.
// A new format is one file that defines a Convention, and one line in conventions.cpp.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "input/selection.hpp"

namespace scatter::input {

/// How NumPy stores NaT, a missing date or duration.
inline constexpr i64 kNotATime = std::numeric_limits<i64>::min();

/// A name that a group offers besides its links, and the steps from the group that it stands for.
struct Alias {
  std::string name{};
  std::vector<std::string> steps{};
};

/// How the writer sees a dataset's axes.
struct Arrangement {
  bool reversed = false;
  /// A 1 x N or N x 1 array is a column of N rows, unless the path goes on with an index.
  bool has_vectors = false;
  /// The dataset stands for an array without elements.
  bool is_placeholder = false;
};

/// How a column's stored numbers become the values that its writer would read back.
struct Meaning {
  /// The bits are those of an integer of the other signedness.
  bool flips_sign = false;
  /// Stored numbers, after that, which mark an entry as missing.
  std::vector<Number> missing{};
  /// The path of a column that is not 0 where an entry is missing.
  std::string mask{};
  /// value = stored * scale + offset
  double scale = 1, offset = 0;
  std::string units{};
  /// What the writer calls the selected parts of a block of columns.
  std::vector<std::string> names{};
  /// Why the stored numbers are no values at all, as in "is only the name of a dimension".
  std::string obstacle{};

  /// What is done to the numbers, in words; empty if nothing is.
  [[nodiscard]] std::string changes() const;
};

/// Each function says nothing about objects of other formats.
class Convention {
 public:
  Convention() = default;
  Convention(const Convention&) = delete;
  Convention& operator=(const Convention&) = delete;
  virtual ~Convention() = default;

  /// The format's name, if it wrote this group or dataset.
  [[nodiscard]] virtual std::string format_of(hid_t object) const = 0;
  [[nodiscard]] virtual std::vector<Alias> aliases_in(hid_t /*group*/) const { return {}; }
  virtual void arrange(hid_t /*dataset*/, Arrangement& /*arrangement*/) const {}
  virtual void explain(const Selection& /*selection*/, Meaning& /*meaning*/) const {}
  /// Whether the group's link, or the table's field, is only for the format's own use.
  [[nodiscard]] virtual bool is_bookkeeping(hid_t /*parent*/, const std::string& /*name*/) const { return false; }
};

const Convention& astropy_convention();
const Convention& matlab_convention();
const Convention& netcdf_convention();
const Convention& pandas_convention();
const Convention& pytables_convention();

// What all conventions say together.
std::string format_of(hid_t object);
std::vector<Alias> aliases_in(hid_t group);
Arrangement arrangement_of(hid_t dataset);
Meaning meaning_of(const Selection& selection);
bool is_bookkeeping(hid_t parent, const std::string& name);

std::vector<std::string> names_of(const std::vector<Alias>& aliases);

/// The group that holds a dataset, in the dataset's own file, and the dataset's name there.
std::pair<hdf5::Handle, std::string> place_of(hid_t dataset);

}  // namespace scatter::input
