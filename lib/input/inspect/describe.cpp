// An inventory as text.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "input/inspect/inventory.hpp"
#include "text/text.hpp"

namespace scatter::input {
namespace {

std::string comment(const std::string& text) { return "# " + printable(text) + "\n"; }

std::string columns_text(const std::vector<ColumnEntry>& columns) {
  constexpr std::size_t kWidestPath = 72;
  std::size_t path_width = 0, shape_width = 0;
  for (const ColumnEntry& column : columns) {
    path_width = std::min(std::max(path_width, column.path.size()), kWidestPath);
    shape_width = std::max(shape_width, shape_text(column.shape).size());
  }
  std::string text;
  for (const ColumnEntry& column : columns) {
    std::string details = column.meaning.units.empty() ? "" : "in " + column.meaning.units + "; ";
    if (const std::string changes = column.meaning.changes(); !changes.empty()) details += changes + "; ";
    text += comment(fmt::format("  {:{}}  {:{}}  {:8}  {}{}", printable(column.path), path_width,
                                column.shape.empty() ? "" : shape_text(column.shape), shape_width, column.type, details,
                                column.storage));
  }
  return text;
}

}  // namespace

std::string shape_text(const Shape& shape) { return fmt::format("({})", fmt::join(shape, ", ")); }

std::string describe(const Inventory& inventory) {
  std::string text = comment("File:   " + inventory.file.string()) +
                     comment("Format: " + (inventory.formats.empty() ? "HDF5" : listed(inventory.formats)));
  if (inventory.pieces > 1)
    text += comment(fmt::format("Pieces: {}; the counts below are this file's", inventory.pieces));
  if (!inventory.species.empty()) text += "#\n# Species:\n";
  for (const auto& [id, rows] : inventory.species) {
    const std::string iteration = id.iteration ? fmt::format(" in iteration {}", *id.iteration) : "";
    text += comment(fmt::format("  {}{}: {} particle{}", id.name, iteration, rows, rows == 1 ? "" : "s"));
  }
  if (!inventory.species.empty() && inventory.formats[0].starts_with("openPMD"))
    text += comment("  With `particles`, a record is read in SI, plus its offset record, for one real particle.");
  if (!inventory.columns.empty()) text += "#\n# Columns:\n" + columns_text(inventory.columns);
  if (!inventory.problems.empty()) text += "#\n# Not usable:\n";
  for (const std::string& problem : inventory.problems) text += comment("  " + problem);
  return text;
}

}  // namespace scatter::input
