#include "input/particles/openpmd.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "expression/operations.hpp"
#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "input/paths.hpp"
#include "text/text.hpp"

namespace scatter::input {
namespace {

namespace ex = expression;
using hdf5::Handle;

std::string text_or(hid_t object, const std::string& name, const std::string& fallback) {
  return hdf5::has_attribute(object, name) ? hdf5::read_string(object, name) : fallback;
}

double number_or(hid_t object, const std::string& name, double fallback) {
  return hdf5::has_attribute(object, name) ? hdf5::read_number(object, name).as<double>() : fallback;
}

/// Such as "m kg s-1". Empty for a pure number.
std::string si_unit(hid_t record) {
  constexpr std::array kBaseUnits{"m", "kg", "s", "A", "K", "mol", "cd"};
  const std::vector<Number> powers = hdf5::find_numbers(record, "unitDimension");
  std::string unit;
  for (std::size_t k = 0; k < std::min(powers.size(), kBaseUnits.size()); ++k) {
    const auto power = powers[k].as<double>();
    if (power != 0)
      unit += fmt::format("{}{}{}", unit.empty() ? "" : " ", kBaseUnits[k], power == 1 ? "" : fmt::format("{}", power));
  }
  return unit;
}

struct Iteration {
  std::optional<i64> number;
  std::string path;
};

/// The groups that `basePath` matches, in ascending order. With `around`, only one that this path leads through.
std::vector<Iteration> iterations_of(hid_t file, const std::string& around = "") {
  const std::string base = absolute_path("/", text_or(file, "basePath", "/data/%T/"));
  const std::size_t mark = base.find("%T");
  if (text_or(file, "iterationEncoding", "") == "variableBased") {
    // The path has no number. HDF5 holds one iteration of such a series, and an attribute says which.
    const std::string path = absolute_path("/", base.substr(0, mark));
    if (!hdf5::exists(file, path)) return {};
    return {{static_cast<i64>(number_or(hdf5::open(file, path), "snapshot", 0)), path}};
  }
  if (mark == std::string::npos) return {{std::nullopt, base}};
  const std::size_t begin = base.rfind('/', mark) + 1;
  const std::size_t end = std::min(base.find('/', mark), base.size());
  const std::string parent = base.substr(0, begin);
  const std::string prefix = base.substr(begin, mark - begin);
  const std::string suffix = base.substr(mark + 2, end - mark - 2);
  std::vector<Iteration> found;
  if (!hdf5::exists(file, absolute_path("/", parent))) return found;
  if (!around.empty() && !around.starts_with(parent)) return found;
  for (const std::string& name : around.empty() ? hdf5::children(hdf5::open(file, parent))
                                                : std::vector{around.substr(begin, around.find('/', begin) - begin)}) {
    if (!name.starts_with(prefix) || !name.ends_with(suffix) || name.size() <= prefix.size() + suffix.size()) continue;
    const auto number = whole_number(name.substr(prefix.size(), name.size() - prefix.size() - suffix.size()));
    if (number) found.push_back({number, std::string(base).replace(begin, end - begin, name)});
  }
  std::sort(found.begin(), found.end(), [](const Iteration& a, const Iteration& b) { return a.number < b.number; });
  return found;
}

Moment moment_of(hid_t file, const Iteration& step) {
  const Handle group = hdf5::open(file, step.path);
  return {*step.number, number_or(group, "time", 0), number_or(group, "dt", 1), number_or(group, "timeUnitSI", 1),
          true};
}

class OpenPmdSpecies : public Species {
 public:
  using Species::Species;

  [[nodiscard]] Formula column(const std::string& name) const override {
    Formula formula = in_si(name);
    if (!stores(name, Amount::of_macroparticle)) return formula;
    // A macroparticle of no weight stands for no particle. Its 0 / 0 must not turn a cell into NaN.
    const ex::Expression weighting = in_si(weighting_name()).values[0], zero = ex::constant(0.0);
    formula.transform(
        [&](const auto& x) { return ex::choose(ex::matches(weighting, 0), zero, ex::real_quotient(x, weighting)); });
    formula.conversion = "divided by " + weighting_name();
    return formula;
  }

  [[nodiscard]] Formula weights(const std::string& name) const override {
    Formula formula = in_si(name);
    if (!stores(name, Amount::of_one_particle)) return formula;
    const ex::Expression weighting = in_si(weighting_name()).values[0];
    formula.transform([&](const auto& x) { return ex::real_product(x, weighting); });
    return formula;
  }

  void check_weights(const std::string& text, const std::vector<std::string>& names) const override {
    std::string per_particle;
    for (const std::string& name : names) {
      const std::vector<std::string> steps = steps_inside(name);
      if (steps.empty()) continue;
      if (steps[0] == weighting_name()) return;
      if (number_or(hdf5::open(file, path + "/" + steps[0]), "weightingPower", 0) != 0) per_particle = steps[0];
    }
    if (per_particle.empty() || !decode || !has_weighting()) return;
    throw Error(
        fmt::format("{0}, {1}: in the weights '{2}', {3} is that of one real particle, so each macroparticle would "
                    "count as one. Multiply by {4}, as in `{3} * {4}`",
                    hdf5::file_name(file), path, text, per_particle, weighting_name()));
  }

  [[nodiscard]] std::string default_weights(bool /*for_deposit*/) const override {
    return has_weighting() ? weighting_name() : "";
  }

  [[nodiscard]] Moment moment() const override {
    for (const Iteration& step : iterations_of(file, path + "/")) {
      if (step.number) return moment_of(file, step);
    }
    return {};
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
  enum class Amount : bool { of_one_particle, of_macroparticle };

  /// Whether a record stores this amount, and the other one differs from it by the weighting.
  [[nodiscard]] bool stores(const std::string& name, Amount amount) const {
    const std::vector<std::string> steps = steps_inside(name);
    if (!decode || steps.empty() || steps[0] == weighting_name() || !has_weighting()) return false;
    const Handle record = hdf5::open(file, path + "/" + steps[0]);
    const double power = number_or(record, "weightingPower", 0);
    const auto macro_weighted = hdf5::find_real(record, "macroWeighted");
    if (power == 0 || !macro_weighted || (*macro_weighted != 0) != (amount == Amount::of_macroparticle)) return false;
    if (power == 1) return true;
    throw Error(fmt::format("{}: has weightingPower {}, and only 0 and 1 can be read", hdf5::describe(record), power));
  }

  /// A record or one of its components, plus its offset record.
  [[nodiscard]] Formula in_si(const std::string& name) const {
    const std::vector<std::string> steps = steps_inside(name);
    if (steps.empty()) return Species::column(name);
    const std::string record = path + "/" + steps[0];
    const std::vector<std::string> components = components_of(absolute_path(path, name));
    Formula vector{.name = absolute_path(path, name), .is_vector = true, .conversion = decode ? "" : "as stored"};
    for (const std::string& component : components) {
      Formula part = component_in_si(component);
      const std::string offset = record + "Offset" + component.substr(record.size());
      if (decode && hdf5::exists(file, offset)) {
        const ex::Expression added = component_in_si(offset).values[0];
        if (!added->is_constant() || added->constant().as<double>() != 0)
          part.transform([&](const auto& x) { return ex::real_sum(x, added); });
      }
      if (!part.is_vector && component != record) part.axes = {path_steps(component).back()};
      part.conversion = vector.conversion;
      if (decode) vector.unit = part.unit = si_unit(hdf5::open(file, record));
      if (components.size() == 1) return part;
      vector.values.push_back(ex::to_real(part.values[0]));
      vector.axes.push_back(part.axes[0]);
    }
    return vector;
  }

  [[nodiscard]] bool has_weighting() const { return hdf5::exists(file, path + "/" + weighting_name()); }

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

  [[nodiscard]] Formula component_in_si(const std::string& component) const {
    Handle object = hdf5::exists(file, component) ? hdf5::open(file, component) : Handle();
    const bool is_constant = object.valid() && is_constant_component(object);
    Formula formula = is_constant ? constant_formula(hdf5::read_number(object, "value"), component)
                                  : column_formula(file, component, decode);
    if (!is_constant) object = stored_columns(formula.values)[0]->selection.dataset;
    if (const double unit = number_or(object, "unitSI", 1); decode && unit != 1)
      formula.transform([&](const auto& x) { return ex::real_product(x, ex::constant(unit)); });
    return formula;
  }
};

}  // namespace

bool is_openpmd(hid_t file) { return hdf5::has_attribute(file, "openPMD"); }

bool is_constant_component(hid_t object) { return !hdf5::is_dataset(object) && hdf5::has_attribute(object, "value"); }

std::vector<Moment> openpmd_iterations(hid_t file) {
  std::vector<Moment> moments;
  for (const Iteration& step : iterations_of(file)) {
    if (step.number) moments.push_back(moment_of(file, step));
  }
  return moments;
}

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

std::vector<std::string> openpmd_paths(hid_t file, const std::string& name, std::optional<i64> iteration) {
  const bool is_path = name.find('/') != std::string::npos;
  if (is_path && !iteration) return {absolute_path("/", name)};
  std::vector<std::string> paths;
  for (const SpeciesName& species : openpmd_species(file, iteration)) {
    if (is_path ? species.path == absolute_path("/", name) : as_utf8(species.name) == as_utf8(name))
      paths.push_back(species.path);
  }
  return paths;
}

std::unique_ptr<Species> open_openpmd_species(const Handle& file, const std::string& path, bool decode) {
  // A record's path is the species' path, a slash and a name, at the root too.
  return std::make_unique<OpenPmdSpecies>(file, path == "/" ? "" : path, decode);
}

}  // namespace scatter::input
