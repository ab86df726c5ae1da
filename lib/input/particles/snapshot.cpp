#include "input/particles/snapshot.hpp"

#include <fmt/core.h>

#include <cmath>

#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "input/paths.hpp"

namespace scatter::input {
namespace {

/// 1 for "/PartType1".
std::optional<i64> part_type(std::string_view path) {
  constexpr std::string_view kPrefix = "/PartType";
  return path.starts_with(kPrefix) ? whole_number(path.substr(kPrefix.size())) : std::nullopt;
}

/// Empty if the group, or the attribute, is not there.
std::vector<double> numbers_of(hid_t file, const std::string& name, const std::string& group = "/Header") {
  std::vector<double> numbers;
  if (!hdf5::exists(file, group)) return numbers;
  for (const Number& number : hdf5::find_numbers(hdf5::open(file, group), name)) numbers.push_back(number.as<double>());
  return numbers;
}

/// A species' entry in one of the header's lists; 0 if there is none. SWIFT links other names to PartTypeN.
double entry_of(hid_t file, const std::string& list, const std::string& path) {
  std::optional<i64> type = part_type(path);
  if (!type && hdf5::exists(file, path)) {
    const std::string address = hdf5::address_of(hdf5::open(file, path));
    for (const SpeciesName& other : snapshot_species(file)) {
      if (hdf5::address_of(hdf5::open(file, other.path)) == address) type = part_type(other.path);
    }
  }
  const std::vector<double> entries = numbers_of(file, list);
  return type && *type < std::ssize(entries) ? entries[static_cast<std::size_t>(*type)] : 0;
}

class SnapshotSpecies : public Species {
 public:
  using Species::Species;

  [[nodiscard]] Formula column(const std::string& name) const override {
    if (absolute_path(path, name) != path + "/Masses") return Species::column(name);
    for (const char* dataset : {"Masses", "Mass", "DynamicalMasses"}) {
      if (hdf5::exists(file, path + "/" + dataset)) return Species::column(dataset);
    }
    const double mass = entry_of(file, "MassTable", path);
    if (mass != 0 || length() == 0) return constant_formula(mass, "MassTable");
    throw Error(
        fmt::format("{}, {}: has neither Masses nor an entry in MassTable; name another column or a number, as in "
                    "`weights: 1`",
                    hdf5::file_name(file), path));
  }

  [[nodiscard]] std::string default_weights(bool for_deposit) const override { return for_deposit ? "Masses" : ""; }
  [[nodiscard]] std::string default_positions() const override { return "Coordinates"; }
  [[nodiscard]] i64 length() const override { return select_column(file, path + "/Coordinates", decode).rows(); }
  [[nodiscard]] Moment moment() const override { return {.time = snapshot_time(file).value_or(0)}; }

  [[nodiscard]] std::vector<double> box() const override {
    std::vector<double> edges = numbers_of(file, "BoxSize");
    if (edges.size() == 1) {
      const double nominal = edges[0];
      edges = {nominal * stretch('X'), nominal * stretch('Y'), nominal * stretch('Z')};
      if (edges == std::vector(3, nominal)) edges.resize(1);
    }
    for (double& edge : edges) edge = std::isfinite(edge) && edge > 0 ? edge : 0;
    return edges;
  }

  [[nodiscard]] std::string why_no_box() const override {
    const bool is_stretched = stretch('X') * stretch('Y') * stretch('Z') == 0;
    return is_stretched ? "its Config sets LONG_X, LONG_Y or LONG_Z, so BoxSize is not the box"
                        : "BoxSize is absent or 0";
  }

 private:
  /// Gadget-4 halves an edge LONG_X_BITS times. Under AREPO's LONG_X, BoxSize is not that edge, and the job gives it.
  [[nodiscard]] double stretch(char axis) const {
    const std::vector<double> halvings = numbers_of(file, fmt::format("LONG_{}_BITS", axis), "/Config");
    if (!halvings.empty()) return std::exp2(-halvings[0]);
    const std::vector<double> factor = numbers_of(file, fmt::format("LONG_{}", axis), "/Config");
    return factor.empty() || factor[0] == 1 ? 1 : 0;
  }
};

}  // namespace

bool is_snapshot(hid_t file) {
  for (const char* name : {"NumPart_ThisFile", "MassTable", "BoxSize"}) {
    if (!numbers_of(file, name).empty()) return true;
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

std::unique_ptr<Species> open_snapshot_species(const hdf5::Handle& file, const std::string& path, bool decode) {
  return std::make_unique<SnapshotSpecies>(file, path, decode);
}

i64 piece_count(hid_t file) {
  // Gadget-4's light cones and group catalogues use the second name.
  for (const char* name : {"NumFilesPerSnapshot", "NumFiles"}) {
    if (const std::vector<double> count = numbers_of(file, name); !count.empty())
      return count[0] > 1 ? static_cast<i64>(std::min(count[0], 0x1p53)) : 1;
  }
  return 1;
}

std::filesystem::path snapshot_name(const std::filesystem::path& piece) {
  const std::string suffix = piece.stem().extension().string();
  return !suffix.empty() && whole_number(suffix.substr(1)) ? piece.parent_path() / piece.stem().stem() : piece;
}

std::optional<double> snapshot_time(hid_t file) {
  const std::vector<double> time = numbers_of(file, "Time");
  return !time.empty() && !std::isnan(time[0]) && is_snapshot(file) ? std::optional(time[0]) : std::nullopt;
}

i64 counted_particles(hid_t file, const std::string& species) {
  const double count = entry_of(file, "NumPart_ThisFile", absolute_path("/", species));
  return count > 0 ? static_cast<i64>(std::min(count, 0x1p53)) : 0;
}

}  // namespace scatter::input
