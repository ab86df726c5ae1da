#include "input/stored_column.hpp"

#include <fmt/core.h>

#include <scatter/error.hpp>
#include <set>

#include "expression/operations.hpp"
#include "input/paths.hpp"

namespace scatter::input {
namespace {

namespace ex = expression;

std::shared_ptr<const StoredColumn> open_column(hid_t file, const std::string& path, bool decode) {
  auto column = std::make_shared<StoredColumn>();
  Selection& selection = column->selection = select_column(file, path, decode);
  const Meaning& meaning = column->meaning = decode ? meaning_of(selection) : Meaning{};
  if (!meaning.obstacle.empty()) {
    throw Error(fmt::format("{}, {}: {}; `decode: false` reads the stored numbers", hdf5::file_name(file),
                            selection.path, meaning.obstacle));
  }
  if (meaning.flips_sign) {
    const hdf5::Handle flipped(H5Tcopy(selection.number_type));
    hdf5::check(H5Tset_sign(flipped, H5Tget_sign(flipped) == H5T_SGN_2 ? H5T_SGN_NONE : H5T_SGN_2));
    selection.set_number_type(flipped);
  }
  if (!meaning.mask.empty()) column->mask = open_column(file, meaning.mask, false);
  static_cast<ex::Input&>(*column) = {selection.path, selection.type, std::max(selection.components, 1)};
  return column;
}

std::string axis_name(const Selection& selection, int component) {
  constexpr std::string_view kAxes = "xyz";
  std::string last_step = path_steps(selection.path).back();
  if (selection.components == 0 && last_step.size() == 1 && kAxes.find(last_step) != std::string_view::npos)
    return last_step;
  if (selection.components == 0 && selection.indices.empty()) return "";
  const auto index = static_cast<std::size_t>(selection.components > 0 ? component : selection.indices.back());
  return index < kAxes.size() ? std::string(1, kAxes[index]) : "";
}

const StoredColumn& column_of(const ex::Expression& leaf) { return static_cast<const StoredColumn&>(*leaf->input); }

}  // namespace

Formula column_formula(hid_t file, const std::string& path, bool decode) {
  const std::shared_ptr<const StoredColumn> column = open_column(file, path, decode);
  Formula formula{column->name, {}, column->selection.components > 0, column->selection.stored};
  formula.unit = column->meaning.units;
  for (int component = 0; component < column->width; ++component) {
    formula.values.push_back(ex::component_of(column, component));
    formula.axes.push_back(axis_name(column->selection, component));
  }
  if (const double scale = column->meaning.scale; scale != 1)
    formula.transform([&](const auto& x) { return ex::real_product(x, ex::constant(scale)); });
  if (const double offset = column->meaning.offset; offset != 0)
    formula.transform([&](const auto& x) { return ex::real_sum(x, ex::constant(offset)); });
  return formula;
}

std::vector<const StoredColumn*> stored_columns(const ex::Components& values) {
  std::vector<const StoredColumn*> columns;
  std::set<std::string> names;
  ex::for_each_node(values, [&](const ex::Expression& node) {
    if (node->input && names.insert(node->input->name).second) columns.push_back(&column_of(node));
  });
  return columns;
}

ex::Components missing_rows(const ex::Components& values) {
  ex::Expression missing = ex::truth(false);
  std::set<std::pair<std::string, int>> seen;
  ex::for_each_node(values, [&](const ex::Expression& node) {
    if (!node->input || !seen.emplace(node->input->name, node->component).second) return;
    const StoredColumn& column = column_of(node);
    for (const Number& marker : column.meaning.missing) missing = ex::either(missing, ex::matches(node, marker));
    if (column.mask)
      missing = ex::either(missing, ex::component_of(column.mask, std::min(node->component, column.mask->width - 1)));
  });
  return missing->is_constant() ? ex::Components{} : ex::Components{missing};
}

}  // namespace scatter::input
