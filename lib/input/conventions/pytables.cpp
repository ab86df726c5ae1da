// PyTables, which keeps the indices of its tables in hidden groups.
#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "input/conventions/convention.hpp"

namespace scatter::input {
namespace {

constexpr const char* kVersionAttribute = "PYTABLES_FORMAT_VERSION";

class Pytables : public Convention {
 public:
  [[nodiscard]] std::string format_of(hid_t object) const override {
    return hdf5::has_attribute(object, kVersionAttribute) ? "PyTables" : "";
  }

  [[nodiscard]] bool is_bookkeeping(hid_t parent, const std::string& name) const override {
    return (name.starts_with("_i_") || name.starts_with("_p_")) &&
           hdf5::has_attribute(hdf5::open(parent, "/"), kVersionAttribute);
  }
};

}  // namespace

const Convention& pytables_convention() {
  static const Pytables convention;
  return convention;
}

}  // namespace scatter::input
