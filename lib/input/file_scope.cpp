#include "input/file_scope.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "hdf5/attribute.hpp"
#include "hdf5/file.hpp"
#include "input/paths.hpp"
#include "text/text.hpp"

namespace scatter::input {

Formula FileScope::column(const std::string& path) {
  Formula formula = species_.column(from_.empty() ? path : absolute_path(from_, path));
  found_.push_back(path);
  return formula;
}

std::vector<Number> FileScope::attribute(const std::string& path) {
  const std::filesystem::path whole =
      std::filesystem::path(absolute_path(from_.empty() ? species_.path : from_, path)).lexically_normal();
  const std::string owner = whole.parent_path(), name = whole.filename();
  const auto error = [&](const std::string& why) {
    return Error(fmt::format("{}, attr(\"{}\"): {}", hdf5::file_name(species_.file), path, why));
  };
  if (owner != "/" && !hdf5::exists(species_.file, owner)) throw error("there is no " + owner);
  const hdf5::Handle object = hdf5::open(species_.file, owner);
  if (name.empty() || !hdf5::has_attribute(object, name))
    throw error(fmt::format("no such attribute; {} has {}", owner, listed(hdf5::attribute_names(object))));
  std::vector<Number> numbers = hdf5::find_numbers(object, name);
  if (numbers.empty()) throw error("it holds no numbers");
  return numbers;
}

double FileScope::period(const std::string& axis, std::optional<std::size_t> position) {
  if (const double edge = box_edge(species_, axis, position); edge > 0) return edge;
  const std::vector<double> edges = species_.box();
  const bool has_box = !edges.empty() && std::ranges::count(edges, 0) == 0;
  throw Error(fmt::format("{}: {}, so offset needs the period as its third argument", hdf5::file_name(species_.file),
                          has_box ? "the box is no cube, and the axis is not known" : species_.why_no_box()));
}

double box_edge(const Species& species, const std::string& axis, std::optional<std::size_t> position) {
  const std::vector<double> edges = species.box();
  if (!axis.empty()) position = std::string_view("xyz").find(axis);
  if (position && *position < edges.size()) return edges[*position];
  return !edges.empty() && std::ranges::count(edges, edges[0]) == std::ssize(edges) && (!position || edges.size() == 1)
             ? edges[0]
             : 0;
}

}  // namespace scatter::input
