#include "input/binding.hpp"

#include <fmt/core.h>

#include "core/names.hpp"
#include "hdf5/file.hpp"

namespace scatter::input {
namespace {

[[noreturn]] void refuse(const Species& species, const Formula& formula, const std::string& why) {
  throw Error(fmt::format("{}, {}: {}", hdf5::file_name(species.file), formula.name, why));
}

void require_single(const Species& species, const Formula& formula, const char* role) {
  if (formula.components() <= 1) return;
  const std::string example = formula.name + "/" + (stored_columns(formula.values).size() == 1 ? "0" : formula.axes[0]);
  refuse(species, formula,
         fmt::format("has {} components, but {} takes one, such as {}", formula.components(), role, example));
}

void require_integers(const Species& species, const Formula& formula, const std::string& role) {
  if (stored_columns(formula.values).empty() || formula.type.kind != StoredType::Kind::floating) return;
  refuse(species, formula, fmt::format("is {}, but {} needs integers", name_of(formula.type), role));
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

expression::Components all_values(const Binding& binding) {
  expression::Components all;
  for (const Formula* formula : binding.formulas())
    all.insert(all.end(), formula->values.begin(), formula->values.end());
  all.insert(all.end(), binding.missing.begin(), binding.missing.end());
  return all;
}

/// Fills in what follows from the formulas.
void finish(Binding& binding, const Species& species) {
  const std::vector<const StoredColumn*> columns = binding.stored_columns();
  binding.rows = columns.empty() ? species.length() : columns[0]->selection.rows();
  for (const StoredColumn* column : columns) {
    if (column->selection.rows() == binding.rows) continue;
    throw Error(fmt::format("{}: {} has {} rows but {} has {}, and the columns of one result must have equal lengths",
                            hdf5::file_name(species.file), columns[0]->name, binding.rows, column->name,
                            column->selection.rows()));
  }
  binding.missing = missing_rows(all_values(binding));
}

/// A vector that is made of several columns as one key for each, so that none is copied.
std::vector<Formula> split_components(const Formula& vector) {
  if (!vector.is_vector || stored_columns(vector.values).size() == 1) return {vector};
  std::vector<Formula> keys;
  for (std::size_t k = 0; k < vector.values.size(); ++k) {
    keys.push_back({vector.name + "/" + vector.axes[k],
                    {vector.values[k]},
                    false,
                    vector.type,
                    {vector.axes[k]},
                    vector.conversion});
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

std::vector<const StoredColumn*> Binding::stored_columns() const { return input::stored_columns(all_values(*this)); }

std::vector<std::string> Binding::key_names() const {
  std::vector<std::string> names;
  for (const Formula& key : keys)
    names.insert(names.end(), static_cast<std::size_t>(std::max(key.components(), 1)), key.name);
  return names;
}

Binding bind_result(const ResultSpec& result, const Species& species) {
  const auto find = [&](const ColumnSpec& spec) {
    if (spec.constant) return constant_formula(*spec.constant);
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

  binding.has_placeholder = std::ranges::any_of(
      binding.stored_columns(), [](const StoredColumn* column) { return column->selection.is_placeholder; });
  if (!binding.has_placeholder) check_roles(result, binding, species);
  if (binding.keys.size() == 1) binding.keys = split_components(binding.keys[0]);
  finish(binding, species);
  return binding;
}

std::vector<double> default_box(const Binding& binding, const Species& species) {
  const std::vector<double> edges = species.box();
  std::vector<double> upper;
  for (const Formula& key : binding.keys) {
    for (const std::string& name : key.axes) {
      // A projection takes the edges of the axes that it keeps.
      const std::size_t axis = name.empty() ? upper.size() : std::string_view("xyz").find(name);
      const double edge = edges.size() == 1 ? edges[0] : axis < edges.size() ? edges[axis] : 0;
      if (edge == 0)
        throw Error(fmt::format("{}: {}; {}", hdf5::file_name(species.file), species.why_no_box(), kAskForBox));
      upper.push_back(edge);
    }
  }
  return upper;
}

Binding bind_initial(const ResultSpec& result, const std::filesystem::path& file, bool decode) {
  Binding binding;
  if (result.initial.path.empty()) return binding;
  const hdf5::Handle handle = hdf5::open_file(file);
  const auto groups = find_species(handle, result.particles.empty() ? "" : result.particles[0], result.iteration);
  const Species plain(handle, groups.empty() ? "/" : groups[0], decode);
  binding.values = plain.column(result.initial.path);
  finish(binding, plain);
  return binding;
}

}  // namespace scatter::input
