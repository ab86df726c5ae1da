#include "input/binding.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/names.hpp"
#include "hdf5/file.hpp"
#include "input/file_scope.hpp"

namespace scatter::input {
namespace {

namespace ex = expression;

[[noreturn]] void refuse(const Species& species, const Formula& formula, const std::string& why) {
  throw Error(fmt::format("{}, {}: {}", hdf5::file_name(species.file), formula.name, why));
}

void require_single(const Species& species, const Formula& formula, const char* role) {
  if (formula.components() <= 1) return;
  const std::string step = stored_columns(formula.values).size() == 1 ? "0" : formula.axes[0];
  const std::string example = formula.name.starts_with('/') ? formula.name + "/" + step : "(" + formula.name + ")[0]";
  refuse(species, formula,
         fmt::format("has {} components, but {} takes one, such as {}", formula.components(), role, example));
}

void require_integers(const Species& species, const Formula& formula, const std::string& role) {
  if (stored_columns(formula.values).empty() || formula.type.kind != StoredType::Kind::floating) return;
  refuse(species, formula,
         fmt::format("is {}, but {} needs integers{}", name_of(formula.type), role,
                     formula.name.starts_with('/') ? fmt::format("; int(col(\"{}\")) makes them", formula.name)
                                                   : "; int() makes them"));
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
  } else if (const auto* histogram = std::get_if<HistogramSpec>(&result.kind)) {
    for (std::size_t k = 0; k < binding.keys.size(); ++k) {
      require_single(species, binding.keys[k], "an axis");
      if (histogram->axes[k].is_categorical()) require_integers(species, binding.keys[k], "an axis with `categories`");
    }
  } else if (binding.keys.size() > 1) {
    for (const Formula& key : binding.keys) require_single(species, key, "each item of `positions`");
  } else if (const int dimensions = binding.keys[0].components(); dimensions > 3) {
    refuse(species, binding.keys[0], fmt::format("has {} components, but `positions` takes 1 to 3", dimensions));
  }
}

expression::Components all_values(const Binding& binding) {
  expression::Components all;
  for (const Formula* formula : binding.formulas()) {
    all.insert(all.end(), formula->values.begin(), formula->values.end());
    if (const ex::Expression fault = formula->fault()) all.push_back(fault);
  }
  all.insert(all.end(), binding.missing.begin(), binding.missing.end());
  return all;
}

/// Whether a row fails a cut, as the kernels decide it.
ex::Scalar fails(const Formula& column, const Cut& cut) {
  const ex::Scalar x{column.values[0]};
  const bool is_float64 = x.is_real() && column.blank_column().type == Type::float64;
  ex::Scalar passes{ex::truth(true)};
  for (const auto& [symbol, bound] :
       {std::pair{">", cut.above}, {">=", cut.at_least}, {"<", cut.below}, {"<=", cut.at_most}, {"==", cut.equals}}) {
    if (bound)
      passes =
          ex::logical(true, passes, ex::compare(symbol, x, {ex::constant(is_float64 ? bound->as<double>() : *bound)}));
  }
  // A cut that could not be computed excuses no row.
  return ex::logical_not(column.fault() ? ex::logical(false, passes, {column.fault()}) : passes);
}

ex::Components faults_of(const Binding& binding, const std::vector<Cut>& cuts) {
  const ex::Scalar none{ex::constant(0)};
  ex::Scalar faults = none;
  i64 position = 0;
  for (const Formula* formula : binding.formulas()) {
    if (const ex::Scalar fault{formula->fault()}; fault.value)
      faults = ex::where(fault, ex::arithmetic("|", fault, {ex::constant(kFaultsPerFormula * position)}), faults);
    ++position;
  }
  if (faults.value == none.value) return {};
  if (!binding.missing.empty()) faults = ex::where({binding.missing[0]}, none, faults);
  for (std::size_t k = 0; k < binding.cuts.size(); ++k)
    faults = ex::where(fails(binding.cuts[k], cuts[k]), none, faults);
  return {faults.value};
}

Formula condition_of(const Formula& formula, const Species& species) {
  if (formula.components() > 1) refuse(species, formula, "is a vector, but `where` takes one condition for each row");
  if (formula.at(0).is_real()) refuse(species, formula, "is a float, but `where` takes a condition, such as x > 0");
  if (formula.is_complement) refuse(species, formula, ex::kComplementIsNoCondition);
  Formula condition = ex::formula_of({ex::as_truth(formula.at(0))}, false);
  condition.name = formula.name;
  return condition;
}

Formula weights_of(const ColumnSpec& weights, const ResultSpec& result, const Species& species) {
  FileScope scope(species, result.from);
  Formula formula = ex::Interpreter(result.let, scope).formula({weights.text, weights.place});
  const bool is_plain =
      result.from.empty() && !result.let.contains(weights.text) && scope.found() == std::vector{weights.text};
  if (is_plain) return species.weights(weights.text);
  species.check_weights(weights.text, scope.found());
  return formula;
}

/// Fills in what follows from the formulas.
void finish(Binding& binding, const std::vector<Cut>& cuts, const Species& species) {
  const std::vector<const StoredColumn*> columns = binding.stored_columns();
  binding.rows = columns.empty() ? species.length() : columns[0]->selection.rows();
  for (const StoredColumn* column : columns) {
    if (column->selection.rows() == binding.rows) continue;
    throw Error(fmt::format("{}: {} has {} rows but {} has {}, and the columns of one result must have equal lengths",
                            hdf5::file_name(species.file), columns[0]->name, binding.rows, column->name,
                            column->selection.rows()));
  }
  binding.missing = missing_rows(all_values(binding));
  binding.faults = faults_of(binding, cuts);
  binding.file = hdf5::file_name(species.file);
}

/// A vector that is made of several columns as one key for each, so that none is copied.
std::vector<Formula> split_components(const Formula& vector) {
  if (!vector.is_vector || stored_columns(vector.values).size() == 1) return {vector};
  std::vector<Formula> keys;
  for (std::size_t k = 0; k < vector.values.size(); ++k) {
    keys.push_back(vector.component(k));
    if (vector.name.starts_with('/')) keys.back().name += "/" + vector.axes[k];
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

std::string Binding::fault_message(i64 row, i64 fault) const {
  const char* cause = (fault & ex::kDivisionByZero) != 0 ? "an integer is divided by zero"
                      : (fault & ex::kNegativeShift) != 0
                          ? "a shift is negative"
                          : "a number does not fit a 64-bit integer, or int() meets a NaN";
  return fmt::format("{}, {}, row {}: {}. Cut the row with `where`, or compute in floats", file,
                     formulas().at(static_cast<std::size_t>(fault / kFaultsPerFormula))->name, row, cause);
}

std::vector<std::string> Binding::key_names() const {
  std::vector<std::string> names;
  for (const Formula& key : keys)
    names.insert(names.end(), static_cast<std::size_t>(std::max(key.components(), 1)), key.name);
  return names;
}

Binding bind_result(const ResultSpec& result, const Species& species) {
  FileScope scope(species, result.from);
  ex::Interpreter interpreter(result.let, scope);
  const auto find = [&](const ColumnSpec& spec) {
    if (spec.constant) return constant_formula(*spec.constant);
    const Formula formula = spec.present() ? interpreter.formula({spec.text, spec.place}) : Formula();
    return spec.is_condition ? condition_of(formula, species) : formula;
  };
  const bool is_deposit = std::holds_alternative<DepositSpec>(result.kind);
  Binding binding;
  for (const ColumnSpec& key : result.keys) binding.keys.push_back(find(key));
  if (result.keys.empty()) binding.keys = {find({species.default_positions()})};
  if (result.weights.present()) {
    binding.weights = result.weights.constant ? find(result.weights) : weights_of(result.weights, result, species);
  } else if (!std::holds_alternative<ScatterSpec>(result.kind)) {
    if (const ColumnSpec weights{species.default_weights(is_deposit)}; weights.present())
      binding.weights = weights_of(weights, result, species);
  }
  binding.values = find(result.values);
  binding.operand = find(result.operand);
  for (const ColumnSpec& cut : result.cuts) binding.cuts.push_back(find(cut));

  binding.has_placeholder = std::ranges::any_of(
      binding.stored_columns(), [](const StoredColumn* column) { return column->selection.is_placeholder; });
  if (!binding.has_placeholder) check_roles(result, binding, species);
  if (binding.keys.size() == 1) binding.keys = split_components(binding.keys[0]);
  finish(binding, result.settings.where, species);
  if (result.particles.empty() && binding.stored_columns().empty())
    refuse(species, binding.keys[0], "uses no column, so the result has no rows");
  return binding;
}

std::vector<double> default_box(const Binding& binding, const Species& species) {
  std::vector<double> upper;
  for (const Formula& key : binding.keys) {
    for (const std::string& name : key.axes) {
      // A projection takes the edges of the axes that it keeps.
      const double edge = box_edge(species, name, upper.size());
      if (edge == 0)
        throw Error(fmt::format("{}: {}; {}", hdf5::file_name(species.file), species.why_no_box(), kAskForBox));
      upper.push_back(edge);
    }
  }
  return upper;
}

Binding bind_initial(const ResultSpec& result, const std::filesystem::path& file, bool decode) {
  Binding binding;
  if (result.initial.text.empty()) return binding;
  const hdf5::Handle handle = hdf5::open_file(file);
  const auto groups = find_species(handle, result.particles.empty() ? "" : result.particles[0], result.iteration);
  const Species plain(handle, groups.empty() ? "/" : groups[0], decode);
  FileScope scope(plain, result.from);
  binding.values = ex::Interpreter(result.let, scope).formula({result.initial.text, result.initial.place});
  if (binding.stored_columns().empty() && (binding.values.is_vector || binding.values.fault()))
    refuse(plain, binding.values, "as `initial`, it must use a column or be one valid number");
  finish(binding, {}, plain);
  return binding;
}

}  // namespace scatter::input
