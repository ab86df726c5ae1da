#include "input/snapshot.hpp"

#include <fmt/core.h>

#include <cmath>

#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"

namespace scatter::input {
namespace {

/// 1 for "/PartType1".
std::optional<i64> part_type(std::string_view path) {
  constexpr std::string_view kPrefix = "/PartType";
  return path.starts_with(kPrefix) ? whole_number(path.substr(kPrefix.size())) : std::nullopt;
}

/// Empty if the header, or the attribute, is not there.
std::vector<double> header_numbers(hid_t file, const std::string& name) {
  if (!hdf5::exists(file, "/Header")) return {};
  const hdf5::Handle header = hdf5::open(file, "/Header");
  return hdf5::has_attribute(header, name) ? hdf5::read_vector<double>(header, name) : std::vector<double>{};
}

class SnapshotSpecies : public Species {
 public:
  using Species::Species;

  [[nodiscard]] Formula column(const std::string& name) const override {
    const std::string masses = path + "/Masses";
    if (absolute_path(path, name) != masses || hdf5::exists(file, masses)) return Species::column(name);
    const std::vector<double> table = header_numbers(file, "MassTable");
    const auto type = part_type(path);
    const double mass = type && *type < std::ssize(table) ? table[static_cast<std::size_t>(*type)] : 0;
    if (mass != 0 || length() == 0) return Formula(mass, "MassTable");
    throw Error(
        fmt::format("{}, {}: has neither Masses nor an entry in MassTable; name another column or a number, as in "
                    "`weights: 1`",
                    hdf5::file_name(file), path));
  }

  [[nodiscard]] Formula default_weights(bool for_deposit) const override {
    return for_deposit ? column("Masses") : Formula();
  }
  [[nodiscard]] std::string default_positions() const override { return "Coordinates"; }
  [[nodiscard]] i64 length() const override { return select_column(file, path + "/Coordinates").rows(); }

  [[nodiscard]] std::vector<double> box() const override {
    std::vector<double> edges = header_numbers(file, "BoxSize");
    for (double& edge : edges) edge = std::isfinite(edge) && edge > 0 ? edge : 0;
    return edges;
  }
};

}  // namespace

bool is_snapshot(hid_t file) {
  for (const char* name : {"NumPart_ThisFile", "MassTable", "BoxSize"}) {
    if (!header_numbers(file, name).empty()) return true;
  }
  return !snapshot_species(file).empty();
}

std::vector<SpeciesName> snapshot_species(hid_t file) {
  std::vector<SpeciesName> found;
  for (const std::string& name : hdf5::children(file)) {
    if (part_type("/" + name)) found.push_back({name, "/" + name});
  }
  return found;
}

std::unique_ptr<Species> open_snapshot_species(const hdf5::Handle& file, const std::string& path) {
  return std::make_unique<SnapshotSpecies>(file, path);
}

i64 piece_count(hid_t file) {
  const std::vector<double> count = header_numbers(file, "NumFilesPerSnapshot");
  return !count.empty() && count[0] > 1 ? static_cast<i64>(std::min(count[0], 0x1p53)) : 1;
}

}  // namespace scatter::input
