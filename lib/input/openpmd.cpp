#include "input/openpmd.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"

namespace scatter::input {
namespace {

using hdf5::Handle;

std::string text_or(hid_t object, const std::string& name, const std::string& fallback) {
  return hdf5::has_attribute(object, name) ? hdf5::read_string(object, name) : fallback;
}

double number_or(hid_t object, const std::string& name, double fallback) {
  return hdf5::has_attribute(object, name) ? hdf5::read_number(object, name).as<double>() : fallback;
}

struct Iteration {
  std::optional<i64> number;
  std::string path;
};

/// The groups that `basePath` matches, in ascending order.
std::vector<Iteration> iterations_of(hid_t file) {
  const std::string base = absolute_path("/", text_or(file, "basePath", "/data/%T/"));
  const std::size_t mark = base.find("%T");
  if (mark == std::string::npos) return {{std::nullopt, base}};
  const std::size_t begin = base.rfind('/', mark) + 1;
  const std::size_t end = std::min(base.find('/', mark), base.size());
  const std::string parent = base.substr(0, begin);
  const std::string prefix = base.substr(begin, mark - begin);
  const std::string suffix = base.substr(mark + 2, end - mark - 2);
  std::vector<Iteration> found;
  if (!hdf5::exists(file, absolute_path("/", parent))) return found;
  for (const std::string& name : hdf5::children(hdf5::open(file, parent))) {
    if (!name.starts_with(prefix) || !name.ends_with(suffix) || name.size() <= prefix.size() + suffix.size()) continue;
    const auto number = whole_number(name.substr(prefix.size(), name.size() - prefix.size() - suffix.size()));
    if (number) found.push_back({number, std::string(base).replace(begin, end - begin, name)});
  }
  std::sort(found.begin(), found.end(), [](const Iteration& a, const Iteration& b) { return a.number < b.number; });
  return found;
}

class OpenPmdSpecies : public Species {
 public:
  using Species::Species;

  [[nodiscard]] Formula column(const std::string& name) const override {
    const std::vector<std::string> steps = steps_inside(name);
    if (steps.empty()) return Species::column(name);
    const std::string record = path + "/" + steps[0];
    Formula formula;
    formula.name = absolute_path(path, name);
    for (const std::string& component : components_of(formula.name)) {
      Part part{{term(component)}};
      const std::string offset = record + "Offset" + component.substr(record.size());
      if (hdf5::exists(file, offset)) {
        const Term added = term(offset);
        if (added.selection || added.constant.as<double>() != 0) part.terms.push_back(added);
      }
      formula.parts.push_back(std::move(part));
    }
    return formula;
  }

  [[nodiscard]] Formula weights(const std::string& name) const override {
    Formula formula = column(name);
    const std::vector<std::string> steps = steps_inside(name);
    if (steps.empty() || steps[0] == weighting_name()) return formula;
    const Handle record = hdf5::open(file, path + "/" + steps[0]);
    const double power = number_or(record, "weightingPower", 0);
    if (number_or(record, "macroWeighted", 1) != 0 || power == 0) return formula;
    if (power != 1) {
      throw Error(fmt::format("{}: has weightingPower {}, and weights need 0 or 1", hdf5::describe(record), power));
    }
    if (const Formula weighting = default_weights(true); weighting.present()) {
      for (Part& part : formula.parts) part.factor = weighting.parts[0].terms;
    }
    return formula;
  }

  [[nodiscard]] Formula default_weights(bool /*for_deposit*/) const override {
    return hdf5::exists(file, path + "/" + weighting_name()) ? column(weighting_name()) : Formula();
  }

  [[nodiscard]] std::string default_positions() const override { return "position"; }

  /// A constant's `shape` can be wrong, so it counts only where there is no dataset at all.
  [[nodiscard]] i64 length() const override {
    std::vector<std::string> records = hdf5::children(hdf5::open(file, path + "/"));
    std::erase(records, "particlePatches");
    if (std::erase(records, "position") > 0) records.insert(records.begin(), "position");
    std::optional<i64> claimed;
    for (const std::string& record : records) {
      for (const std::string& component : components_of(path + "/" + record)) {
        const Handle object = hdf5::open(file, component);
        if (hdf5::is_dataset(object) && !hdf5::shape_of(object).empty()) return hdf5::shape_of(object)[0];
        if (!claimed && hdf5::has_attribute(object, "shape")) claimed = hdf5::read_number(object, "shape").as<i64>();
      }
    }
    return std::max<i64>(claimed.value_or(0), 0);
  }

 private:
  [[nodiscard]] std::string weighting_name() const {
    return hdf5::exists(file, path + "/weighting") ? "weighting" : "weight";
  }

  /// Empty for a path that leads elsewhere.
  [[nodiscard]] std::vector<std::string> steps_inside(const std::string& name) const {
    const std::string whole = absolute_path(path, name);
    return whole.starts_with(path + "/") ? path_steps(whole.substr(path.size())) : std::vector<std::string>{};
  }

  /// The paths of a vector record's components; for anything else, its own.
  [[nodiscard]] std::vector<std::string> components_of(const std::string& record) const {
    std::vector<std::string> components;
    if (hdf5::exists(file, record)) {
      const Handle object = hdf5::open(file, record);
      if (!hdf5::is_dataset(object) && !is_constant_component(object)) components = hdf5::children(object);
    }
    for (std::string& component : components) component.insert(0, record + "/");
    return components.empty() ? std::vector{record} : components;
  }

  [[nodiscard]] Term term(const std::string& component) const {
    if (hdf5::exists(file, component)) {
      const Handle object = hdf5::open(file, component);
      if (is_constant_component(object))
        return {{}, hdf5::read_number(object, "value"), number_or(object, "unitSI", 1)};
    }
    const Selection selection = select_column(file, component);
    return {selection, {}, number_or(selection.dataset, "unitSI", 1)};
  }
};

}  // namespace

bool is_openpmd(hid_t file) { return hdf5::has_attribute(file, "openPMD"); }

bool is_constant_component(hid_t object) { return !hdf5::is_dataset(object) && hdf5::has_attribute(object, "value"); }

std::vector<SpeciesName> openpmd_species(hid_t file, std::optional<i64> iteration) {
  const std::string particles = text_or(file, "particlesPath", "particles/");
  std::vector<SpeciesName> found;
  for (const Iteration& step : iterations_of(file)) {
    const std::string path = absolute_path(step.path, "./" + particles);
    if ((iteration && step.number != iteration) || !hdf5::exists(file, path)) continue;
    const Handle group = hdf5::open(file, path);
    // BeamPhysics may put the records of its one species here.
    if (hdf5::exists(group, "position")) {
      found.push_back({text_or(group, "speciesType", path), path, step.number});
      continue;
    }
    for (const std::string& name : hdf5::children(group))
      found.push_back({name, absolute_path(path, name), step.number});
  }
  return found;
}

std::string openpmd_path(hid_t file, const std::string& name, std::optional<i64> iteration) {
  const bool is_path = name.find('/') != std::string::npos;
  if (is_path && !iteration) return absolute_path("/", name);
  if (const std::vector<Iteration> all = iterations_of(file); !iteration && all.size() > 1) {
    std::vector<std::string> numbers;
    numbers.reserve(all.size());
    for (const Iteration& step : all) numbers.push_back(std::to_string(*step.number));
    throw Error(
        fmt::format("{} has several iterations; set `iteration` to one of {}", hdf5::file_name(file), listed(numbers)));
  }
  for (const SpeciesName& species : openpmd_species(file, iteration)) {
    if (is_path ? species.path == absolute_path("/", name) : species.name == name) return species.path;
  }
  return "";
}

std::unique_ptr<Species> open_openpmd_species(const Handle& file, const std::string& path) {
  // A record's path is the species' path, a slash and a name, at the root too.
  return std::make_unique<OpenPmdSpecies>(file, path == "/" ? "" : path);
}

}  // namespace scatter::input
