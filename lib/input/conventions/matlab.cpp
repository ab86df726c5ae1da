// MAT-files of version 7.3. MATLAB's first index is the fastest, so the file lists an array's axes in reverse.
#include <algorithm>
#include <array>

#include "hdf5/attribute.hpp"
#include "input/conventions/convention.hpp"

namespace scatter::input {
namespace {

bool holds_numbers(std::string_view matlab_class) {
  constexpr std::array kClasses{"double", "single", "logical", "int8",   "int16", "int32",
                                "int64",  "uint8",  "uint16",  "uint32", "uint64"};
  return std::ranges::count(kClasses, matlab_class) > 0;
}

class Matlab : public Convention {
 public:
  [[nodiscard]] std::string format_of(hid_t object) const override {
    return hdf5::has_attribute(object, "MATLAB_class") ? "MATLAB" : "";
  }

  void arrange(hid_t dataset, Arrangement& arrangement) const override {
    if (!hdf5::has_attribute(dataset, "MATLAB_class")) return;
    arrangement.reversed = arrangement.has_vectors = true;
    // An empty array is stored as the list of its extents.
    arrangement.is_placeholder = hdf5::find_real(dataset, "MATLAB_empty").value_or(0) != 0;
  }

  void explain(const Selection& selection, Meaning& meaning) const override {
    const auto matlab_class = hdf5::find_string(selection.dataset, "MATLAB_class");
    if (matlab_class && !holds_numbers(*matlab_class))
      meaning.obstacle = "is a MATLAB " + *matlab_class + ", not an array of numbers";
  }

  [[nodiscard]] bool is_bookkeeping(hid_t parent, const std::string& name) const override {
    return name == "#refs#" || name == "#subsystem#" || hdf5::has_attribute(parent, "MATLAB_sparse");
  }
};

}  // namespace

const Convention& matlab_convention() {
  static const Matlab convention;
  return convention;
}

}  // namespace scatter::input
