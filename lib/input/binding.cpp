#include "input/binding.hpp"

#include <fmt/core.h>

#include "core/names.hpp"

namespace scatter::input {
namespace {

[[noreturn]] void refuse(const Species& species, const Formula& formula, const std::string& why) {
  throw Error(fmt::format("{}, {}: {}", hdf5::file_name(species.file), formula.name, why));
}

void require_single(const Species& species, const Formula& formula, const char* role) {
  if (formula.components() <= 1) return;
  const std::string example = formula.name + (formula.parts.size() > 1 ? "/x" : "/0");
  refuse(species, formula,
         fmt::format("has {} components, but {} takes one, such as {}", formula.components(), role, example));
}

void require_integers(const Species& species, const Formula& formula, const std::string& role) {
  if (!formula.present() || formula.selections().empty() || formula.stored().kind != StoredType::Kind::floating) return;
  refuse(species, formula, fmt::format("is {}, but {} needs integers", name_of(formula.stored()), role));
}

void check_scatter(const ScatterSpec& scatter, const Binding& binding, const Species& species) {
  require_single(species, binding.keys[0], "`index`");
  require_integers(species, binding.keys[0], "`index`");
  if (traits_of(scatter.op).integers_only)
    require_integers(species, binding.values, "`op: " + name_of(scatter.op) + "`");
  if (scatter.dtype && !is_float(*scatter.dtype)) {
    require_integers(species, binding.values, "`dtype: " + name_of(*scatter.dtype) + "`");
    require_integers(species, binding.operand, "`dtype: " + name_of(*scatter.dtype) + "`");
  }
  if (const int width = binding.operand.components(); width > 1 && width != binding.values.components()) {
    refuse(species, binding.operand,
           fmt::format("has {} components, but `values` has {}", width, std::max(binding.values.components(), 1)));
  }
}

void check_roles(const ResultSpec& result, const Binding& binding, const Species& species) {
  require_single(species, binding.weights, "`weights`");
  for (const Formula& cut : binding.cuts) require_single(species, cut, "a cut");
  if (const auto* scatter = std::get_if<ScatterSpec>(&result.kind)) {
    check_scatter(*scatter, binding, species);
  } else if (std::holds_alternative<HistogramSpec>(result.kind)) {
    for (const Formula& key : binding.keys) require_single(species, key, "an axis");
    require_single(species, binding.values, "a histogram's `values`");
  } else if (binding.keys.size() > 1) {
    for (const Formula& key : binding.keys) require_single(species, key, "each item of `positions`");
  } else if (const int dimensions = binding.keys[0].components(); dimensions > 3) {
    refuse(species, binding.keys[0], fmt::format("has {} components, but `positions` takes 1 to 3", dimensions));
  }
}

i64 common_length(const Binding& binding, const Species& species) {
  const Selection* first = nullptr;
  for (const Formula* formula : binding.formulas()) {
    for (const Selection* selection : formula->selections()) {
      if (first == nullptr) first = selection;
      if (selection->rows() == first->rows()) continue;
      throw Error(fmt::format("{}: {} has {} rows but {} has {}, and the columns of one result must have equal lengths",
                              hdf5::file_name(species.file), first->path, first->rows(), selection->path,
                              selection->rows()));
    }
  }
  return first != nullptr ? first->rows() : species.length();
}

/// A vector record as one key for each component, so that none is copied.
std::vector<Formula> split_parts(const Formula& whole) {
  if (whole.parts.size() == 1) return {whole};
  std::vector<Formula> keys;
  for (const Part& part : whole.parts) {
    Formula& key = keys.emplace_back();
    key.name = part.terms[0].selection ? part.terms[0].selection->path : whole.name;
    key.parts = {part};
  }
  return keys;
}

}  // namespace

std::vector<const Formula*> Binding::formulas() const {
  std::vector<const Formula*> all;
  all.reserve(keys.size() + 3 + cuts.size());
  for (const Formula& key : keys) all.push_back(&key);
  all.insert(all.end(), {&weights, &values, &operand});
  for (const Formula& cut : cuts) all.push_back(&cut);
  return all;
}

std::vector<std::string> Binding::key_names() const {
  std::vector<std::string> names;
  for (const Formula& key : keys)
    names.insert(names.end(), static_cast<std::size_t>(std::max(key.components(), 1)), key.name);
  return names;
}

Binding bind_result(const ResultSpec& result, const Species& species) {
  const auto find = [&](const ColumnSpec& spec) {
    if (spec.constant) return Formula(*spec.constant);
    return spec.present() ? species.column(spec.path) : Formula();
  };
  const bool is_deposit = std::holds_alternative<DepositSpec>(result.kind);
  Binding binding;
  for (const ColumnSpec& key : result.keys) binding.keys.push_back(find(key));
  if (result.keys.empty()) binding.keys = {species.column(species.default_positions())};
  if (result.weights.present()) {
    binding.weights = result.weights.constant ? find(result.weights) : species.weights(result.weights.path);
  } else if (!std::holds_alternative<ScatterSpec>(result.kind)) {
    binding.weights = species.default_weights(is_deposit);
  }
  binding.values = find(result.values);
  binding.operand = find(result.operand);
  for (const ColumnSpec& cut : result.cuts) binding.cuts.push_back(find(cut));

  check_roles(result, binding, species);
  if (binding.keys.size() == 1) binding.keys = split_parts(binding.keys[0]);
  binding.rows = common_length(binding, species);
  return binding;
}

std::vector<double> default_box(const Binding& binding, const Species& species) {
  const std::vector<double> edges = species.box();
  std::vector<double> upper;
  for (const Formula& key : binding.keys) {
    for (int component = 0; component < std::max(key.components(), 1); ++component) {
      // A projection takes the edges of the axes that it keeps.
      const std::vector<const Selection*> selections = key.selections();
      const bool picked = key.components() == 0 && !selections.empty() && selections[0]->indices.size() == 1;
      const std::size_t axis = picked ? static_cast<std::size_t>(selections[0]->indices[0]) : upper.size();
      const double edge = edges.size() == 1 ? edges[0] : axis < edges.size() ? edges[axis] : 0;
      if (edge == 0)
        throw Error(fmt::format("{}: BoxSize is absent or 0; {}", hdf5::file_name(species.file), kAskForBox));
      upper.push_back(edge);
    }
  }
  return upper;
}

std::unique_ptr<Species> species_for(const hdf5::Handle& file, const std::string& name, const ResultSpec& result) {
  return name.empty() ? std::make_unique<Species>(file, "/") : open_species(file, name, result.iteration);
}

}  // namespace scatter::input
